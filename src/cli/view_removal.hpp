#pragma once

#include "platform/machine.hpp"

namespace cudaenv {

/// A view has to stay if /usr/local/cuda leads to it, or if it holds the user's files. In either
/// case this tells the user why, and returns false.
bool can_remove_view(const Machine& machine, const fs::path& view);

/// Removes the views that can go, with a warning for each.
void remove_views(const Machine& machine, const Paths& views);

} // namespace cudaenv
