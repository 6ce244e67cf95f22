#pragma once

#include "core/text.hpp"

namespace cudaenv {

/// Splits a fix into lines that end after each command, so that a pasted line has no remark in it.
Strings lines_of_fix(std::string_view fix);

} // namespace cudaenv
