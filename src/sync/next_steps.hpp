#pragma once

#include "sync/goal.hpp"

namespace cudaenv {

/// What is left to the user once a series is in place, as lines that can be pasted into a shell.
/// A line that starts with "#" explains the next.
Strings next_steps(Session& session, const Goal& goal, const Version& series);

} // namespace cudaenv
