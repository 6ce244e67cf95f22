#include "cli/install_options.hpp"

#include "cli/options.hpp"
#include "compat/releases.hpp"
#include "compat/sources.hpp"

namespace cudaenv {

Parameter from_option() {
    return {"--from", "SOURCE", "install from nvidia, conda-forge, pypi or a .run file",
            Completes::source};
}

Parameter mirror_option() {
    return {"--mirror", "URL", "a copy of NVIDIA's server, or a directory from --download-only"};
}

Parameter download_only_option() {
    return {"--download-only", "DIR",
            "install nothing, and make DIR a mirror for a machine with no network",
            Completes::directory};
}

Parameter stall_timeout_option() {
    return {"--timeout", "SECONDS", "how long a download may stall; by default, 60"};
}

Supplies supplies_for(const Session& session, const Arguments& arguments,
                      const StoreChoice& store) {
    auto url = arguments.value("--mirror");
    if (url && !url->empty() && !contains(*url, "://")) {
        const fs::path directory = session.machine().absolute(*url);
        if (!is_folder(directory)) {
            throw UsageError(
                fmt::format("the mirror '{}' is not a directory, or an http, https or file URL",
                            *url),
                "check the path");
        }
        url = directory.string();
    }
    for (const SettingsFile* settings : {&session.settings().user, &session.settings().site}) {
        // An unreadable file may name a mirror, and NVIDIA's server must not silently replace that.
        if (!url && settings->failure) {
            throw Error(*settings->failure);
        }
        url = url ? url : settings->mirror;
    }
    // --mirror overrides the source setting, which could lead past the mirror to conda or pip.
    const std::string source = arguments.has("--mirror") ? "" : session.settings().source();
    return {session.machine(), session.original(),
            Mirror(url.value_or(std::string(nvidia_server)), session.original(),
                   typed_seconds(arguments).value_or(std::chrono::seconds(60))),
            Store(store.directory, store.readers),
            source.empty() ? source_names().front() : source};
}

std::vector<StoreChoice> stores_for(const Session& session, const Arguments& arguments) {
    const Machine& machine = session.machine();
    if (const auto prefix = arguments.value("--prefix")) {
        if (prefix->empty()) {
            throw UsageError("--prefix is empty", "give a directory, such as /opt/cuda");
        }
        return {{machine.absolute(*prefix), Readers::everyone}};
    }
    const auto& site = session.settings().site.store;
    std::vector<StoreChoice> stores;
    for (const fs::path& directory : stores_of(machine)) {
        const bool is_for_all = site && !site->is_personal && site->directory == directory;
        stores.push_back({directory, is_for_all ? Readers::everyone : Readers::owner});
    }
    if (stores.empty()) {
        throw Error("there is no place for toolkits, because HOME is not set",
                    "set HOME or XDG_DATA_HOME, or give --prefix DIR");
    }
    return stores;
}

StoreChoice store_to_fill(const Session& session, const Arguments& arguments) {
    if (const auto typed = arguments.value("--download-only")) {
        const fs::path directory = session.machine().absolute(*typed);
        if (typed->empty() || arguments.has("--prefix") || arguments.has("--check") ||
            !Store(directory).everything().empty()) {
            throw UsageError("--download-only takes a directory that holds no installs, and "
                             "neither --prefix nor --check",
                             "for example: --download-only cuda-mirror");
        }
        return {directory};
    }
    const Settings& settings = session.settings();
    for (const SettingsFile* file : {&settings.user, &settings.site}) {
        // An unreadable file may name a store.
        if (file->failure && !arguments.has("--prefix")) {
            throw Error(*file->failure);
        }
    }
    const auto& setting = settings.user.store ? settings.user.store : settings.site.store;
    if (setting && setting->failure && !arguments.has("--prefix")) {
        throw Error(*setting->failure); // Gigabytes must not go to the home instead.
    }
    const std::vector<StoreChoice> stores = stores_for(session, arguments);
    const bool is_closed = !settings.user.store && stores.front().readers == Readers::everyone &&
                           !can_create_in(stores.front().directory);
    const StoreChoice& store = is_closed ? stores.back() : stores.front();
    if (store.directory.string().find(list_separator) != std::string::npos) {
        throw Error(fmt::format("{} contains '{}', which separates the entries of PATH",
                                store.directory, list_separator),
                    "choose another with --prefix DIR");
    }
    return store;
}

std::optional<fs::path> typed_file(const Machine& machine, const std::string& typed) {
    const fs::path file = machine.absolute(typed);
    const bool is_word = typed.empty() || is_one_of(typed, source_names()) || Version::parse(typed);
    const bool is_file = has_separator(typed) || contains(typed, ".t") || typed.ends_with(".run") ||
                         typed.ends_with(".zip") || (!is_word && path_exists(file));
    if (is_file && !path_exists(file)) {
        throw Error(fmt::format("{} does not exist", file), "check the path");
    }
    return is_file ? std::optional(file) : std::nullopt;
}

void take_source_option(Wishes& wishes, const Machine& machine, const Arguments& arguments) {
    wishes.run_file = typed_file(machine, arguments.value("--from").value_or(""));
    wishes.source = wishes.run_file ? std::nullopt : arguments.value("--from");
}

void report_wait(const Machine& machine, const Store& store) {
    report(Severity::note, {fmt::format("waiting for another cudaenv that is at work in {}",
                                        machine.display(store.directory())),
                            ""});
}

Version version_asked_by(const Request& request) {
    if (request.version.numbers.empty() && request.kind != Request::Kind::latest) {
        throw UsageError(fmt::format("'{}' is not a version", request.text()),
                         request.label.ends_with(".run")
                             ? "for a file, give: --from FILE.run"
                             : "choose one from: cudaenv list --remote");
    }
    return release_of_build(request.version);
}

Version typed_library_version(const LibraryKind& kind, const std::string& typed) {
    try {
        return lower(typed) == "latest" ? Version{} : kind.parse_version(typed);
    } catch (const Error& error) {
        throw UsageError(error.what(),
                         fmt::format("give --{} its leading numbers, or latest", kind.key));
    }
}

} // namespace cudaenv
