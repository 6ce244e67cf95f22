#pragma once

#include "core/path.hpp"

namespace cudaenv {

/// Writes what is in `tree` to a new .cpio.gz, in a form that `unpack` accepts. It leaves out the
/// links that lead outside the tree.
void write_pack(const fs::path& tree, const fs::path& file);

} // namespace cudaenv
