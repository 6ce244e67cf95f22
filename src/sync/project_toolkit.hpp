#pragma once

#include "sync/goal.hpp"

namespace cudaenv {

/// A toolkit in the project's own environment, which would spare a download.
struct OwnToolkit {
    Problem advice;
    /// Whether the project's own tool uses it without any pin, as `pixi run` does.
    bool works_unaided = false;
};
std::optional<OwnToolkit> own_toolkit(Session& session, const Goal& goal);

} // namespace cudaenv
