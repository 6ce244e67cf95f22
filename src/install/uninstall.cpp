#include "install/uninstall.hpp"

#include "platform/json_file.hpp"

namespace cudaenv {
namespace {

std::vector<Installed> installs_of_product(const Store& store, const Receipt& wanted) {
    std::vector<Installed> found = store.everything();
    std::erase_if(found, [&](const Installed& each) { return each.product() != wanted.product(); });
    return found;
}

/// The words that `uninstall` takes for exactly this one.
std::string arguments_for(const Installed& installed) {
    if (installed.library == nullptr) {
        return (installed.is_gcc ? "gcc-" : "") + installed.version.text();
    }
    return fmt::format("{}--{} {}", installed.cuda ? installed.cuda->text() + " " : "",
                       installed.library->key, installed.version.text());
}

} // namespace

std::vector<Installed> installs_meant_by(const Store& store, const Receipt& wanted) {
    std::vector<Installed> meant = installs_of_product(store, wanted);
    std::erase_if(meant, [&](const Installed& each) {
        return !each.version.starts_with(wanted.version) ||
               (wanted.cuda && !(each.cuda && wanted.cuda->starts_with(*each.cuda)));
    });
    return meant;
}

Installed find_installed(const Machine& machine, const Store& store, const Receipt& wanted) {
    const std::vector<Installed> meant = installs_meant_by(store, wanted);
    // An exact match wins: an install that is known only as 12.4 has no longer version to name it
    // by.
    if (meant.size() == 1 ||
        (wanted.is_toolkit() && !meant.empty() && meant.back().version == wanted.version)) {
        return meant.back();
    }
    Strings choices;
    std::ranges::transform(installs_of_product(store, wanted), std::back_inserter(choices),
                           arguments_for);
    throw Error(fmt::format("cudaenv installed {} {} in {}", meant.empty() ? "no" : "more than one",
                            wanted.label(), machine.display(store.directory())),
                choices.empty()
                    ? "it removes only what it installed; for another directory, give --prefix DIR"
                    : "give one of: " + join(choices, ", "));
}

std::optional<fs::path> conda_cache_behind(const Installed& installed) {
    for (const char* records : {".conda/conda-meta", "conda-meta"}) {
        for (const fs::path& file : children(installed.root / records)) {
            const auto record = JsonFile::read(file);
            if (const fs::path package = record ? record->text("/link/source") : "";
                !package.empty() && is_folder(package)) {
                return package.parent_path();
            }
        }
    }
    return std::nullopt;
}

std::optional<std::string> dependant_of(Session& session, const Installed& installed) {
    const Machine& machine = session.machine();
    const fs::path root = real_root(installed.root);
    if (real_root(machine.system_link()) == root) {
        return machine.system_link().string();
    }
    for (const SettingsFile* settings : {&session.settings().user, &session.settings().site}) {
        const Choice& choice = settings->choice;
        const auto toolkit = choice.cuda ? session.catalog().match(*choice.cuda) : std::nullopt;
        bool is_used = toolkit && toolkit->root == root;
        for (const auto& [kind, version] : choice.preferences.libraries) {
            const auto library =
                toolkit ? session.catalog().find_library(*kind, version, *toolkit) : std::nullopt;
            is_used = is_used || (library && is_within(library->directory, root));
        }
        if (is_used) {
            return "the default in " + machine.display(settings->file);
        }
    }
    return std::nullopt;
}

} // namespace cudaenv
