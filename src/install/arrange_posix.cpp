#include "install/arrange.hpp"

#include "find/layouts/layout.hpp"
#include "install/source.hpp"
#include "platform/host.hpp"
#include "view/view.hpp"

namespace cudaenv {
namespace {

/// NVIDIA's pkg-config files name /usr/local/cuda-X.Y, and conda's name the staging directory.
void relocate_pkg_config(const fs::path& tree, const fs::path& from, const fs::path& to) {
    const std::string target = fmt::format("/targets/{}", cuda_target_name());
    for (const char* directory : {"lib/pkgconfig", "pkgconfig"}) {
        for (const fs::path& file : children(tree / directory)) {
            Strings lines = split(read_head(file, 1 << 20).value_or(""), '\n');
            for (std::string& line : lines) {
                line = line.starts_with("cudaroot=") ? "cudaroot=" + to.string()
                                                     : replaced(line, from.string(), to.string());
                line = is_folder(tree / "targets") ? line : replaced(line, target, "");
            }
            // This edits the file behind a link, so the edit survives when the links are made
            // again.
            if (const auto real = real_path(file); real && file.extension() == ".pc" &&
                                                   is_within(*real, real_path(tree).value_or(""))) {
                replace_file(*real, join(lines, "\n"));
            }
        }
    }
}

/// gcc finds its own files wherever it is, but its specs give each program a run path to them.
void relocate_gcc(const fs::path& tree, const fs::path& from, const fs::path& to) {
    for (const fs::path& triple : children(tree / "lib/gcc")) {
        for (const fs::path& version : children(triple)) {
            for (const char* name : {"specs", "conda.specs"}) {
                if (const auto specs = read_head(version / name, 1 << 20)) {
                    replace_file(version / name, replaced(*specs, from.string(), to.string()));
                }
            }
        }
    }
}

} // namespace

void complete_archives_layout(const fs::path& tree, const std::string& platform) {
    replace_link(tree / "lib64", "lib"); // nvcc looks for its libraries there.
    // The loader's configuration from NVIDIA's packages names this directory's lib.
    const fs::path target = tree / "targets" / (platform.substr(platform.find('-') + 1) + "-linux");
    make_folders(target);
    for (const char* name : {"include", "lib"}) {
        if (!link_status(target / name)) {
            make_link(target / name, fs::path("../..") / name);
        }
    }
}

void make_classic(const fs::path& tree, const fs::path& root, const Version& release) {
    const Layout& layout = layout_of(root);
    if (auto toolkit = layout.read(root)) {
        toolkit->layout = &layout;
        write_classic_tree(tree, *toolkit);
        declare_release(tree, release, toolkit->nvcc_build);
    }
}

void lift_library(const fs::path& tree, const fs::path& site, const LibraryKind& kind) {
    const Libraries found = libraries_in_wheels({&kind, 1}, site);
    if (const auto headers = found.empty() ? std::nullopt : found.front().headers) {
        replace_folder(tree / "lib", found.front().directory);
        replace_folder(tree / "include", *headers);
    }
}

void relocate(const fs::path& tree, const fs::path& from, const fs::path& to) {
    relocate_pkg_config(tree, from, to);
    relocate_gcc(tree, from, to);
}

} // namespace cudaenv
