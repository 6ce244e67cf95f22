#pragma once

#include "compat/components.hpp"
#include "compat/libraries.hpp"
#include "core/path.hpp"

namespace cudaenv {

// These give a staged tree the layout that NVIDIA's installer has on this system.

/// Arranges NVIDIA's archives, once they are unpacked over each other. `platform` is the manifests'
/// name for the system.
void complete_archives_layout(const fs::path& tree, const std::string& platform);

/// Arranges the toolkit at `root` inside `tree`, which is a conda environment or a directory of
/// wheels.
void make_classic(const fs::path& tree, const fs::path& root, const Version& release);

/// Brings a library to the top of `tree`, from its wheel that was unpacked into `site`.
void lift_library(const fs::path& tree, const fs::path& site, const LibraryKind& kind);

/// Puts into bin the program of each component that keeps it elsewhere, as ncu and nsys do.
void add_launchers(const fs::path& tree, const Components& components);

/// Replaces `from` with `to` in the files that hold the tree's own path, such as pkg-config's.
void relocate(const fs::path& tree, const fs::path& from, const fs::path& to);

} // namespace cudaenv
