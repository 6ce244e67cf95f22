#pragma once

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"
#include "doctor/fixes/fixes.hpp"

namespace cudaenv {

using Status = Finding::Status;

/// A finding without its id. The default one passes.
struct Verdict {
    Status status = Status::ok;
    std::string message = {};
    std::string fix = {};
};

/// A check looks at the facts, and reads nothing else.
struct Check {
    const char* id;
    /// The message when the check passes.
    const char* all_clear;
    Verdict (*run)(const Facts&);
    /// The only system on which it runs. It is `any_system` for both Linux and Windows.
    std::optional<OperatingSystem> system = OperatingSystem::gnu_linux;
};

constexpr std::nullopt_t any_system = std::nullopt;

// Each file of this folder defines one of these.
std::vector<Check> environment_checks();
std::vector<Check> toolkit_checks();
std::vector<Check> compiler_checks();
std::vector<Check> driver_checks();
std::vector<Check> framework_checks();
std::vector<Check> package_checks();
std::vector<Check> project_checks();
std::vector<Check> windows_checks();

/// Findings of the same status are shown in this order.
inline constexpr std::array check_groups{driver_checks,   environment_checks, toolkit_checks,
                                         compiler_checks, framework_checks,   package_checks,
                                         project_checks,  windows_checks};

} // namespace cudaenv
