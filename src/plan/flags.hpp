#pragma once

#include "plan/inspector.hpp"

namespace cudaenv {

/// A path among the options in a variable such as CFLAGS.
struct FlagPath {
    std::size_t start;
    std::size_t size;
    /// The path without any backslashes that escape its characters.
    std::string path;
};

std::vector<FlagPath> paths_in_flags(std::string_view flags);

/// `flags` with the target's counterpart for each path into another toolkit. A directory that holds
/// other things too, such as a conda environment's lib, stays, and the target's goes before it.
std::string corrected_flags(const std::string& flags, const Target& target,
                            const Inspector& inspector);

/// Undoes in `flags` the corrections that turned `before` into `after`. Later edits are kept.
std::string without_corrections(std::string flags, const std::string& before,
                                const std::string& after);

} // namespace cudaenv
