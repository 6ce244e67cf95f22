#include "install/sources/python_client.hpp"

#include "platform/trees.hpp"
#include "project/formats/package.hpp"
#include "project/formats/tree.hpp"

namespace cudaenv {
namespace {

/// Whether the user has told a client where to get packages, by a variable or in a file.
bool has_settings(const Supplies& supplies, std::string_view prefix, const Strings& files) {
    const bool has_variable = std::ranges::any_of(supplies.variables, [&](const auto& variable) {
        const std::string& name = variable.first;
        return name.starts_with(prefix) && (contains(name, "INDEX") || name.ends_with("LINKS") ||
                                            name.ends_with("CONFIG_FILE"));
    });
    const Machine& machine = supplies.machine;
    const Paths places{machine.config_directory.value_or("/x/y").parent_path(),
                       machine.home.value_or("/"), machine.site_directory.parent_path()};
    return has_variable || std::ranges::any_of(places, [&](const fs::path& place) {
               return std::ranges::any_of(
                   files, [&](const std::string& file) { return path_exists(place / file); });
           });
}

} // namespace

std::string python_spec(const std::string& package, const VersionRange& wanted) {
    if (wanted.from == wanted.to) {
        return package + (wanted.to.numbers.empty() ? "" : "==" + wanted.to.text() + ".*");
    }
    Version beyond = wanted.to;
    if (!beyond.numbers.empty()) {
        ++beyond.numbers.back();
    }
    return fmt::format("{}>={}{}", package, wanted.from.numbers.empty() ? "0" : wanted.from.text(),
                       beyond.numbers.empty() ? "" : ",<" + beyond.text());
}

PythonClient::PythonClient(const Supplies& supplies) : supplies_(supplies) {
    const Strings path = entries_of(supplies.variables, "PATH");
    const auto uv = find_program("uv", path);
    const auto find_pip = [&]() -> Strings {
        for (const char* name : {"pip3", "pip"}) {
            if (const auto pip = find_program(name, path)) {
                return {pip->string()};
            }
        }
        for (const char* name : {"python3", "python", "py"}) {
            const auto python = find_program(name, path);
            program_ = {python.value_or("").string(), "-m", "pip"};
            if (python &&
                run_captured(command({"--version"}), std::chrono::seconds(30)).succeeded()) {
                return program_;
            }
        }
        return {};
    };
    const bool prefers_uv =
        uv && (has_settings(supplies, "UV_", {"uv/uv.toml"}) ||
               !has_settings(supplies, "PIP_",
                             {"pip/pip.conf", ".pip/pip.conf", "pip.conf", "pip/pip.ini"}));
    program_ = prefers_uv ? Strings{} : find_pip();
    is_uv_ = program_.empty();
    if (is_uv_ && !uv) {
        throw Error("PyPI needs pip or uv, and neither is on PATH", "install one of them");
    }
    program_ = is_uv_ ? Strings{uv->string(), "pip"} : program_;
}

std::string PythonClient::origin() const {
    return "PyPI, through " + program_.front();
}

Invocation PythonClient::command(const Strings& arguments) const {
    Strings words = program_;
    append(words, arguments);
    Variables variables = client_variables(supplies_);
    // Nothing goes into a Python environment, whatever the user's habits are.
    variables["PIP_REQUIRE_VIRTUALENV"] = "0";
    variables["PIP_USER"] = "0";
    variables["PIP_DISABLE_PIP_VERSION_CHECK"] = "1";
    variables["PIP_ROOT_USER_ACTION"] = "ignore";
    if (const auto cache = client_cache(supplies_)) {
        variables["PIP_CACHE_DIR"] = (*cache / "pypi" / "pip").string();
        variables["UV_CACHE_DIR"] = (*cache / "pypi" / "uv").string();
    }
    // It runs outside the project, whose indexes uv would use and whose files Python would import.
    return {words, variables, is_windows ? supplies_.machine.root : "/"};
}

std::string PythonClient::ask(const Strings& arguments) const {
    const Invocation client = command(arguments);
    const Completion answer = run_captured(client, std::chrono::minutes(10));
    if (!answer.succeeded()) {
        throw client_failure(
            client, answer.output,
            {"cannot get that from its index",
             "check its settings, or choose from: cudaenv list --remote --from pypi"});
    }
    return answer.output;
}

std::optional<std::vector<Part>> PythonClient::wheels_for(const Strings& specs) const {
    if (!is_uv_) {
        return std::nullopt;
    }
    const TemporaryFolder folder(supplies_.machine.temporary_directory);
    const fs::path lock = folder.path() / "pylock.toml";
    Strings arguments{
        "compile",    (folder.path() / "in.txt").string(), "--only-binary=:all:", "--quiet", "-o",
        lock.string()};
    std::string requirements;
    for (const std::string& spec : specs) {
        if (spec.starts_with('-')) {
            arguments.push_back(spec);
        } else {
            requirements += spec + "\n";
        }
    }
    write_new_file(folder.path() / "in.txt", requirements);
    ask(arguments);
    std::vector<Part> parts;
    const Node resolved = toml_tree(read_head(lock, 16 << 20).value_or(""), true);
    for (const Node& package : resolved["packages"].children) {
        const auto wheels = package["wheels"].elements();
        parts.push_back({package["name"].text,
                         wheels.empty() ? 0 : parse_size(wheels.front()["size"].text).value_or(0),
                         package["version"].text});
    }
    return parts;
}

std::vector<Version> PythonClient::versions(const std::string& package,
                                            const VersionRange& wanted) const {
    Strings listed;
    if (const auto parts = wheels_for({"--no-deps", python_spec(package, wanted)})) {
        std::ranges::transform(*parts, std::back_inserter(listed), &Part::path);
    } else {
        const std::string answer = ask({"index", "versions", package});
        std::string_view rest = std::string_view(answer).substr(
            std::min(answer.find("Available versions:"), answer.size()));
        listed = words_in(take_line(rest), " ,");
    }
    std::vector<Version> found;
    for (const std::string& each : listed) {
        const auto version = Version::parse_leading(each);
        if (version && wanted.contains(*version) && !is_one_of(version->first(3), found)) {
            found.push_back(version->first(3));
        }
    }
    if (found.empty()) {
        throw Error(fmt::format("the index of {} has no {}", fs::path(program_.front()).filename(),
                                python_spec(package, wanted)),
                    "choose from: cudaenv list --remote --from pypi");
    }
    return found;
}

void PythonClient::install(const Strings& specs, const fs::path& site,
                           const Observer& observer) const {
    // Its cache is deleted below, which a symbolic link into it would not survive.
    Strings arguments{"install", "--target", site.string(),
                      "--only-binary=:all:", is_uv_ ? "--link-mode=hardlink" : "--no-compile"};
    append(arguments, specs);
    Invocation client = command(arguments);
    const fs::path cache = supplies_.store.cache() / "pypi";
    remove_tree(cache / "tmp");
    make_folders(cache / "tmp");
    for (const char* name :
         {"TMPDIR", "TEMP", "TMP"}) { // pip unpacks there, and /tmp is often small.
        client.variables[name] = (cache / "tmp").string();
    }
    // uv unpacks as it downloads, so there is no total to compare that with.
    run_client(client, observer, [&] {
        return Progress{.downloaded = disk_usage({cache / (is_uv_ ? "uv" : "pip")}).bytes};
    });
    remove_tree(cache);
}

} // namespace cudaenv
