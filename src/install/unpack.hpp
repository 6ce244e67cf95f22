#pragma once

#include "install/staged_tree.hpp"

#include <atomic>

namespace cudaenv {

/// Where an entry of an archive goes in the tree, by the parts of its name. Empty to leave it out.
using Placement = std::function<std::string(Strings parts)>;

/// Shared with the thread that reads a file.
struct Reading {
    std::atomic<bool> is_cancelled = false;
    std::atomic<std::uint64_t> bytes = 0;
};

/// In lower-case hex.
std::string sha256_of(const fs::path& file, const Reading& reading);

/// A tar or cpio file, plain or gzip. On Linux also xz, and behind the script of a .run file, which
/// is skipped. On Windows also a zip.
/// Throws for one that expands past 25 times its size and 256 MB, or has over 200,000 entries.
void unpack(const fs::path& file, const Placement& placement, StagedTree& tree, Reading& reading);

} // namespace cudaenv
