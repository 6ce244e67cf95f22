#include "install/arrange.hpp"

#include "platform/host.hpp"
#include "platform/trees.hpp"
#include "view/view.hpp"

namespace cudaenv {
namespace {

/// Nsight also carries its programs for the other processors that it can profile remotely.
bool is_for_this_processor(const fs::path& program) {
    const std::string folder = program.parent_path().filename().string();
    const bool names_processor = folder.starts_with("target-") || contains(folder, "-desktop-") ||
                                 folder.starts_with("linux-");
    return !names_processor || folder.ends_with("-x64") == cuda_target_name().starts_with("x86_64");
}

/// Finds a program's copy that is nearest to the top, since that one sets up the others.
std::optional<fs::path> find_in_tree(const fs::path& tree, const std::string& name) {
    Paths found;
    walk_tree(tree, [&](const fs::path& path, const FileStatus&) {
        if (path.filename() == name && is_program(path) && is_for_this_processor(path)) {
            found.push_back(path);
        }
    });
    const auto nearest = std::ranges::min_element(
        found, {}, [](const fs::path& each) { return std::distance(each.begin(), each.end()); });
    return nearest != found.end() ? std::optional(*nearest) : std::nullopt;
}

} // namespace

void add_launchers(const fs::path& tree, const Components& components) {
    const Strings present = names_in(tree / "bin");
    for (const std::string& component : components) {
        const std::string name =
            listed_component(component).empty() ? "" : component_row(component)["program"];
        if (name.empty() || is_one_of(name + program_suffix, present) ||
            is_one_of(name + ".bat", present)) {
            continue;
        }
        if (const auto program = find_in_tree(tree, name + program_suffix)) {
            write_launcher(tree / "bin" / name, program->lexically_relative(tree / "bin"));
        }
    }
}

} // namespace cudaenv
