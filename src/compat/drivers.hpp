#pragma once

#include "core/version.hpp"

namespace cudaenv {

enum class OperatingSystem { gnu_linux, windows };

/// How well two things go together. `limited` runs, with a restriction that is worth stating.
enum class Fit { full, unknown, limited, none };

/// The oldest drivers that run the programs of one CUDA.
struct DriverNeed {
    /// From this driver on, everything works.
    Version full;
    /// From this driver on, machine code runs, but PTX and newer features do not. NVIDIA calls that
    /// minor-version compatibility.
    Version floor;
};

/// Every series of CUDA in data/drivers.tsv, oldest first.
std::vector<Version> known_series();

/// `cuda` is a series, or a major version for its oldest series. Nothing if the table lacks it.
std::optional<DriverNeed> driver_need(const Version& cuda, OperatingSystem system);

Fit driver_fit(const Version& driver, const Version& cuda, OperatingSystem system);

/// The newest known series that a driver supports fully.
std::optional<Version> driver_ceiling(const Version& driver, OperatingSystem system);

} // namespace cudaenv
