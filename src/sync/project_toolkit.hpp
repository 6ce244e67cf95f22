#pragma once

#include "sync/goal.hpp"

namespace cudaenv {

/// A toolkit in the project's own environment, which would spare a download.
struct ProjectToolkit {
    Problem advice;
    /// Whether the project's own tool uses it without any pin, as `pixi run` does.
    bool works_without_pin = false;
};
std::optional<ProjectToolkit> project_toolkit(Session& session, const Goal& goal);

} // namespace cudaenv
