#include "plan/inspector.hpp"

#include "find/layouts/layout.hpp"
#include "platform/files.hpp"
#include "project/python.hpp"

namespace cudaenv {
namespace {

/// Whether it is the include or lib of an unpacked archive or a wheel, with that library alone.
bool holds_only(const Machine& machine, const LibraryKind& kind, const fs::path& directory) {
    const auto real = real_path(directory);
    if (!real || machine.is_shared_prefix(real->parent_path()) ||
        is_conda_prefix(real->parent_path()) ||
        !path_exists(real->parent_path() / "include" / kind.header)) {
        return false;
    }
    const auto is_of_kind = [&](const std::string& name) {
        return kind.has_header_file(name) || kind.has_library_file(name);
    };
    const Strings names = names_in(*real);
    return std::ranges::any_of(names, is_of_kind) &&
           std::ranges::all_of(names, [&](const std::string& name) {
               return is_of_kind(name) || name.starts_with("__") || name == "pkgconfig" ||
                      name == "cmake";
           });
}

} // namespace

Inspector inspector_for(const Machine& machine, Catalog& catalog, const Toolkit& toolkit,
                        const Target& target) {
    const auto owner_of = [&catalog](std::string_view path) { return catalog.owner_of(path); };
    const auto directory = [&machine, owner_of, root = toolkit.root,
                            target](std::string_view path) {
        const auto owner = owner_of(path);
        if (owner && same_file(*owner, target.home)) {
            return Relation::same_toolkit;
        }
        // CPATH comes before the headers that CMake adds, so any other copy of a pinned library has
        // to go, even the one in the toolkit behind the view.
        const fs::path named{std::string(path)};
        for (const LibraryTarget& pinned : target.pinned) {
            const LibraryKind& kind = *pinned.kind;
            if (owner ? path_exists(named / kind.header) ||
                            path_exists(named / ("lib" + kind.library + ".so"))
                      : holds_only(machine, kind, named) ||
                            holds_only(machine, kind, named / "include")) {
                return Relation::other_toolkit;
            }
        }
        return !owner           ? Relation::unrelated
               : *owner == root ? Relation::same_toolkit
                                : Relation::other_toolkit;
    };
    const auto compiler = [nvcc = target.nvcc](std::string_view text) {
        const fs::path path{std::string(text)};
        // By its directory: the nvcc behind a view lacks what the view adds.
        if (nvcc && same_file(path.parent_path(), nvcc->parent_path())) {
            return Relation::same_toolkit;
        }
        // ccache's link of that name finds the real one on PATH.
        const bool is_wrapper = real_path(path).value_or(path).stem() != "nvcc";
        return is_wrapper ? Relation::unrelated : Relation::other_toolkit;
    };
    const auto leads_elsewhere = [owner_of, home = target.home](std::string_view path) {
        const fs::path named{std::string(path)};
        if (const auto owner = owner_of(path)) {
            return !same_file(*owner, home);
        }
        const fs::path root = named.filename() == "bin" ? named.parent_path() : named;
        return is_rooted(root) && path_exists(root / nvcc_file) && !same_file(root, home);
    };
    return {directory, compiler, leads_elsewhere, path_exists};
}

} // namespace cudaenv
