#pragma once

#include <string>

namespace cudaenv::testing {

/// Translates a line for sh, with its `export` and `$NAME`, into another shell's syntax. One
/// scenario can then serve every shell.
std::string respelled(const std::string& shell, const std::string& line);

} // namespace cudaenv::testing
