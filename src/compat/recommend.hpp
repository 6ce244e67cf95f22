#pragma once

#include "compat/frameworks.hpp"
#include "compat/gpus.hpp"
#include "core/text.hpp"

namespace cudaenv {

/// What a toolkit has to suit. What is absent or unknown rules nothing out.
struct Demands {
    OperatingSystem system = OperatingSystem::gnu_linux;
    std::optional<Version> driver;
    std::vector<Gpu> gpus;
    /// Only the first framework can rule a toolkit out. The others may bring their own CUDA.
    std::vector<Framework> frameworks;
    /// The versions that the project's files allow, if they say. Any one of these ranges will do.
    std::vector<VersionRange> stated = {};
};

/// How well one series of CUDA meets the demands.
struct Assessment {
    /// Why it cannot run. Empty where it can.
    Strings obstacles;
    /// The restrictions with which it runs.
    Strings limits;
};

Assessment assess(const Demands& demands, const Version& series);

/// The first reason why programs that are built with a series cannot run, if there is one.
std::optional<std::string> obstacle_to_running(const Demands& demands, const Version& series);

struct Recommendation {
    std::optional<Version> version;
    /// The best of `installed` that fits as well.
    std::optional<Version> installed;
    Strings reasons;
};

Recommendation recommend(const Demands& demands, const std::vector<Version>& installed);

} // namespace cudaenv
