#pragma once

#include "compat/components.hpp"
#include "compat/libraries.hpp"
#include "core/path.hpp"

namespace cudaenv {

// These give a staged tree the layout that NVIDIA's installer has on this system.

/// For NVIDIA's archives, laid over each other. `platform` is the manifests' name for the system.
void complete_archives_layout(const fs::path& tree, const std::string& platform);

/// For the toolkit at `root` inside `tree`, which is a conda environment or a directory of wheels.
void make_classic(const fs::path& tree, const fs::path& root, const Version& release);

/// For a library whose wheel was unpacked into `site`.
void lift_library(const fs::path& tree, const fs::path& site, const LibraryKind& kind);

/// Puts into bin the program of each component that keeps it elsewhere, as ncu and nsys do.
void add_launchers(const fs::path& tree, const Components& components);

/// Rewrites the files that name the directory which the tree is in.
void relocate(const fs::path& tree, const fs::path& from, const fs::path& to);

} // namespace cudaenv
