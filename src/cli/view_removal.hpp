#pragma once

#include "platform/machine.hpp"

namespace cudaenv {

/// A view has to stay if the system link leads to it, or it holds the user's files. This says so.
bool can_remove_view(const Machine& machine, const fs::path& view);

/// Removes the views that can go, with a warning for each.
void remove_views(const Machine& machine, const Paths& views);

} // namespace cudaenv
