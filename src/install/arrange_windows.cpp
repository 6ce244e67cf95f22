#include "install/arrange.hpp"

#include "find/layouts/layout.hpp"
#include "install/source.hpp"

namespace cudaenv {
namespace {

/// Gives the top of a tree the files of a wheel's directory, as hard links, which need no
/// privilege.
void lift_wheel(const fs::path& tree, const fs::path& directory) {
    StagedTree(tree).share_files_of(directory);
    if (const fs::path dlls = tree / "bin" / "x86_64"; is_folder(dlls)) {
        StagedTree(tree / "bin" / "x64").share_files_of(dlls); // NVIDIA's installer has them there.
        remove_tree(dlls);
    }
}

} // namespace

void complete_archives_layout(const fs::path& tree, const std::string& /*platform*/) {
    // Some zips have these straight in lib, where neither nvcc nor the loader looks.
    for (const fs::path& file : children(tree / "lib")) {
        const std::string kind = lower(file.extension().string());
        if (kind == ".dll" || kind == ".lib") {
            const fs::path place = kind == ".dll" ? tree / "bin" : tree / "lib" / "x64";
            make_folders(place);
            if (!try_to_move(file, place / file.filename())) {
                throw file_error("move", file);
            }
        }
    }
}

void make_classic(const fs::path& tree, const fs::path& root, const Version& release) {
    lift_wheel(tree, root);
    declare_release(tree, release, std::nullopt);
}

void lift_library(const fs::path& tree, const fs::path& site, const LibraryKind& kind) {
    Paths directories = children(site / "nvidia");
    append(directories, children(site));
    for (const fs::path& directory : directories) {
        if (path_exists(directory / "include" / kind["header"])) {
            lift_wheel(tree, directory);
            return;
        }
    }
}

// On Windows, no installed file holds the tree's own path.
void relocate(const fs::path& /*tree*/, const fs::path& /*from*/, const fs::path& /*to*/) {}

} // namespace cudaenv
