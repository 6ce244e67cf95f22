#include "project/settings.hpp"

#include "compat/sources.hpp"
#include "core/unicode.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

constexpr int format = 1;
constexpr std::size_t settings_size_limit = 64 << 10;
constexpr const char* file_name = "config.toml";

Document read_document(const fs::path& file) {
    Document document = Document::read(file, settings_size_limit);
    const Document::Entry* stated = document.find("format");
    if (stated != nullptr && stated->value != std::to_string(format)) {
        throw Error(fmt::format("{} is not in format {}, which this cudaenv reads", file, format),
                    "upgrade cudaenv");
    }
    return document;
}

Registration registration_in(const Machine& machine, const Document& document,
                             const Document::Section& section) {
    const auto text = [&](std::string_view key) {
        const auto entry = std::ranges::find(section.entries, key, &Document::Entry::key);
        return entry == section.entries.end() ? "" : entry->value.value_or("");
    };
    const std::string path = text("path");
    if (!is_absolute_text(path) && !path.starts_with("~/")) {
        throw Error(document.problem_at(section.line, "a toolkit needs an absolute path",
                                        R"(write it as: path = "/data/cuda-12.4")"));
    }
    return {machine.absolute(path), text("name")};
}

/// Replaces $NAME and ${NAME}. Throws for a variable that is unset or empty.
std::string with_variables(std::string_view text, const Variables& variables) {
    constexpr std::string_view letters =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    std::string result;
    for (std::size_t at = 0; (at = text.find('$')) != std::string_view::npos;) {
        result += text.substr(0, at);
        text.remove_prefix(at + 1);
        const bool has_braces = consume(text, "{");
        const std::string name(text.substr(0, text.find_first_not_of(letters)));
        text.remove_prefix(name.size());
        if (name.empty() || (has_braces && !consume(text, "}"))) {
            throw Error("the store has a '$' that starts no variable", "write $NAME or ${NAME}");
        }
        if (value_of(variables, name).empty()) {
            throw Error(fmt::format("the store depends on ${}, which is not set", name),
                        "export it before cudaenv starts, or write the directory out");
        }
        result += value_of(variables, name);
    }
    return result + std::string(text);
}

StoreSetting store_in(const Machine& machine, const Variables& variables, const Document& document,
                      const Document::Entry& entry) {
    const std::string written = entry.value.value_or("");
    try {
        const std::string path = with_variables(written, variables);
        if (!is_absolute_text(path) && !(path.starts_with("~/") && machine.home)) {
            throw Error("the store needs an absolute path",
                        R"(write it as: store = "/scratch/$USER/cudaenv")");
        }
        if (path.find(list_separator) != std::string::npos) {
            throw Error(fmt::format("the store contains '{}', which separates the entries of PATH",
                                    list_separator),
                        "name another directory");
        }
        return {machine.absolute(path), path != written || path.starts_with('~')};
    } catch (const Error& error) {
        return {{}, false, document.problem_at(entry.line, error.what(), error.problem().remedy)};
    }
}

SettingsFile read_settings_file(const Machine& machine, const Variables& variables,
                                const fs::path& file) {
    SettingsFile settings;
    settings.file = file;
    machine.trace("reading settings from {}", file);
    try {
        const Document document = read_document(file);
        settings.choice =
            read_choice(document, {"default", "format", "mirror", "source", "store", "toolkit"},
                        settings.warnings);
        if (const Document::Entry* mirror = document.find("mirror")) {
            settings.mirror = mirror->value;
        }
        if (const Document::Entry* source = document.find("source")) {
            // A slip must not stop the hook. It stops install, which never takes another source
            // silently.
            settings.source = lower(trim(source->value.value_or("?")));
            if (!is_one_of(*settings.source, source_names())) {
                settings.warnings.push_back(document.problem_at(
                    source->line, fmt::format("there is no source '{}'", *settings.source),
                    "choose from: " + join(source_names(), ", ")));
            }
        }
        if (const Document::Entry* store = document.find("store")) {
            settings.store = store_in(machine, variables, document, *store);
            if (const auto& failure = settings.store->failure) {
                settings.warnings.push_back(*failure);
            }
        }
        for (const Document::Section& section : document.sections()) {
            if (section.name == "toolkit") {
                settings.registered.push_back(registration_in(machine, document, section));
            }
        }
    } catch (const Error& error) {
        return {file, {}, {}, error.problem(), {}};
    }
    return settings;
}

template <typename Change>
void edit(const Machine& machine, Change change) {
    if (!machine.config_directory) {
        throw Error("there is no place for settings, because HOME is not set",
                    "set HOME or XDG_CONFIG_HOME");
    }
    make_folders(*machine.config_directory);
    const FileLock lock(*machine.config_directory / ".lock");
    // Through a link, since people keep such files in a repository of their own.
    const fs::path named = *machine.config_directory / file_name;
    Document document = read_document(real_path(named).value_or(named));
    document.set("format", format);
    change(document);
    if (document.text().size() > settings_size_limit) {
        throw Error(fmt::format("{} would grow past {} KiB", named, settings_size_limit / 1024),
                    "list directories of toolkits in CUDAENV_PATH instead");
    }
    replace_file(document.file(), document.text());
}

void erase_section(const Machine& machine, Document& document, const fs::path& path) {
    for (const Document::Section& section : document.sections()) {
        if (section.name != "toolkit") {
            continue;
        }
        const fs::path registered = registration_in(machine, document, section).path;
        if (registered == path || same_file(registered, path)) {
            document.erase(section);
            return;
        }
    }
}

} // namespace

Settings Settings::read(const Machine& machine, const Variables& variables) {
    return {machine.config_directory
                ? read_settings_file(machine, variables, *machine.config_directory / file_name)
                : SettingsFile{},
            read_settings_file(machine, variables, machine.site_directory / file_name)};
}

Paths Settings::stores() const {
    Paths directories;
    for (const auto& store : {user.store, site.store}) {
        if (store && !store->failure) {
            directories.push_back(store->directory);
        }
    }
    return directories;
}

std::vector<Registration> Settings::registered() const {
    std::vector<Registration> all = user.registered;
    append(all, site.registered);
    return all;
}

void store_default(const Machine& machine, const std::optional<Request>& request) {
    edit(machine, [&](Document& document) {
        const bool is_pin_like = document.find(Document::version_key) != nullptr;
        const std::string_view key = is_pin_like ? Document::version_key : "default";
        if (request) {
            document.set(key, request->text());
        } else {
            document.erase(key);
        }
    });
}

Registration store_registration(const Machine& machine, Registration registration) {
    const std::string path = registration.path.string();
    if (valid_utf8(path) != path) {
        throw Error(fmt::format("{} is not UTF-8, so settings cannot hold it", path),
                    "rename the directory, or list it in CUDAENV_PATH");
    }
    edit(machine, [&](Document& document) {
        const std::string name = registration.name;
        for (const Document::Section& section : document.sections()) {
            const Registration other = section.name == "toolkit"
                                           ? registration_in(machine, document, section)
                                           : Registration{};
            if (same_file(other.path, registration.path)) {
                registration.name = name.empty() ? other.name : name;
            } else if (!name.empty() && other.name == name) {
                throw Error(fmt::format("'{}' is already the name of {}", name,
                                        machine.display(other.path)),
                            "choose another, or first run: cudaenv forget " + shell_word(name));
            }
        }
        erase_section(machine, document, registration.path);
        Document::Section section{"toolkit", 0, {{"path", path}}};
        if (!registration.name.empty()) {
            section.entries.push_back({"name", registration.name});
        }
        document.append(section);
    });
    return registration;
}

void erase_registration(const Machine& machine, const fs::path& path) {
    edit(machine, [&](Document& document) { erase_section(machine, document, path); });
}

} // namespace cudaenv
