#pragma once

#include "core/text.hpp"
#include "core/version.hpp"

namespace cudaenv {

/// The system that a project's packages would be installed on.
struct Platform {
    bool is_windows = false;
    bool is_arm = false;
    /// The version of Python, where the project names one.
    std::optional<Version> python = {};

    /// Windows or Linux, on this machine's processor.
    static Platform of(bool windows);
    /// Its name in data/pypi_builds.tsv, and in conda's channels.
    std::string name() const;
    std::string conda_name() const;

    /// Evaluates a marker such as `sys_platform == "linux"`. What is unknown or malformed is true.
    bool may_satisfy(std::string_view marker) const;
};

} // namespace cudaenv
