#pragma once

#include "install/mirror.hpp"
#include "install/recipe.hpp"
#include "install/unpack.hpp"

namespace cudaenv {

struct Progress {
    /// Each counts the bytes of the archives. The total is zero where it is not known.
    std::uint64_t total = 0;
    std::uint64_t downloaded = 0;
    std::uint64_t unpacked = 0;
};

struct Observer {
    std::function<void(const Progress&)> on_progress;
    /// The event is "downloaded", and then "unpacked" or "verified".
    std::function<void(const Part&, std::string_view event)> on_event;
};

/// Says where an entry of a part goes in the tree, as a `Placement` does for one archive.
using PartPlacement = std::function<std::string(const Part&, Strings entry)>;

/// A part's file, where it is on this machine already and so is read in place.
std::optional<fs::path> file_in_place(const Part& part, const Mirror& mirror);

/// Where a part's download is kept.
inline fs::path download_of(const Part& part, const fs::path& downloads) {
    return downloads / part.sha256;
}

/// Downloads four parts at a time, and meanwhile verifies and unpacks those that have come.
/// Without a `placement`, it only verifies them.
void gather_parts(const std::vector<Part>& parts, const Mirror& mirror, const fs::path& downloads,
                  const PartPlacement& placement, StagedTree& tree, const Observer& observer);

} // namespace cudaenv
