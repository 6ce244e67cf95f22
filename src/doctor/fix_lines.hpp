#pragma once

#include "core/text.hpp"

namespace cudaenv {

/// Ends a line after each command of a fix, so that pasting it takes no remark along.
Strings lines_of_fix(std::string_view fix);

} // namespace cudaenv
