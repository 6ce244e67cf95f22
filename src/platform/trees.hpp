#pragma once

#include "platform/files.hpp"

#include <chrono>

namespace cudaenv {

/// Calls `visit` for `top` and all that is under it, each directory before its entries. It follows
/// no link.
void walk_tree(const fs::path& top,
               const std::function<void(const fs::path&, const FileStatus&)>& visit);

/// Whether a path was last modified longer ago than that.
bool is_older_than(const fs::path& path, std::chrono::days age);

struct DiskUsage {
    /// The size of the files. One that has several names counts once.
    std::uint64_t bytes = 0;
    /// The part of that in files that also have a name elsewhere, which deleting would not free.
    std::uint64_t held_elsewhere = 0;

    std::uint64_t freeable() const { return bytes - held_elsewhere; }
};

DiskUsage disk_usage(const Paths& trees);

} // namespace cudaenv
