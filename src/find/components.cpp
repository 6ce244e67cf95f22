#include "find/components.hpp"

#include "compat/sources.hpp"
#include "find/layouts/layout.hpp"
#include "find/places.hpp"
#include "find/version_files.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

bool has_files_of(const Toolkit& toolkit, const Row& component) {
    if (!component["program"].empty()) {
        return path_exists(toolkit.root / "bin" / (component["program"] + program_suffix));
    }
    Paths includes{toolkit.headers, toolkit.root / "extras/CUPTI/include"};
    for (const fs::path& libraries : toolkit.layout->library_directories(toolkit)) {
        includes.push_back(libraries.parent_path() / "include");
    }
    return component["header"].empty() || toolkit.version < Version::parse(component["since"]) ||
           std::ranges::any_of(
               includes,
               [&](const fs::path& each) { return path_exists(each / component["header"]); });
}

} // namespace

Components lacking_components(const Toolkit& toolkit, const Components& wanted) {
    Components lacking;
    // An install's receipt also knows the components that keep their programs outside bin.
    const std::string receipt =
        wanted.empty() ? "" : read_head(toolkit.root / receipt_name, 64 << 10).value_or("");
    for (const std::string& component : wanted) {
        const std::string holder = *components_in_release({component}, toolkit.version).begin();
        if (!contains(receipt, "\ncomponent " + holder + "\n") &&
            !has_files_of(toolkit, component_row(component))) {
            lacking.insert(component);
        }
    }
    return lacking;
}

std::string how_to_add(const Machine& machine, const Toolkit& toolkit, const Components& components,
                       const std::string& source) {
    const bool is_installed = path_exists(toolkit.root / receipt_name);
    if (!is_installed && toolkit.layout->how_to_add != nullptr) {
        std::vector<Row> rows;
        std::ranges::transform(components, std::back_inserter(rows), component_row);
        return "run: " + toolkit.layout->how_to_add(toolkit, rows);
    }
    const std::string command = fmt::format("cudaenv install {} --with {}", toolkit.version.text(),
                                            join(short_names(components), ","));
    if (!is_installed) {
        return "add them in the way that it was installed, or for a copy of your own: " + command +
               from_flag(source, sources_of_toolkit(toolkit.version)) +
               // A second copy of one version is chosen only where the pin names what the
               // first one lacks.
               " && " + replaced(command, "cudaenv install", "cudaenv use");
    }
    const fs::path store = toolkit.root.parent_path();
    const bool is_own = std::ranges::any_of(stores_of(machine), [&](const fs::path& each) {
        return same_file(each, store) && can_create_in(each);
    });
    return is_own ? "run: " + command
                  : fmt::format("have its owner run: {} --prefix {}", command,
                                shell_word(store.string()));
}

} // namespace cudaenv
