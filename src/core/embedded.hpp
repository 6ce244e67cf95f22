#pragma once

#include "core/text.hpp"

namespace cudaenv {

/// A file of the source tree that the build put into the binary, such as "data/variables.tsv".
std::string_view embedded_file(std::string_view name);

/// The names of those files that start with `prefix`.
Strings embedded_names(std::string_view prefix);

} // namespace cudaenv
