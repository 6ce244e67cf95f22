#pragma once

#include <string>

namespace cudaenv::testing {

/// Respells `export`, `$NAME` and the like of a line for sh, so that one scenario serves every
/// shell.
std::string respelled(const std::string& shell, const std::string& line);

} // namespace cudaenv::testing
