#pragma once

#include "doctor/probes/records.hpp"
#include "doctor/python_facts.hpp"
#include "machine/image_posix.hpp"

namespace cudaenv {

/// A Python environment as the loader sees it.
struct PythonContext {
    PythonContext(const Machine& host, const Variables& exported, const Loader& system_loader,
                  const PythonFacts& python);

    /// The file of that name among the wheels, if any. A name that ends in "." matches any version.
    std::optional<fs::path> in_wheels(const std::string& soname) const;

    const Machine& machine;
    const Variables& variables;
    const Loader& loader;
    fs::path environment;
    Paths sites;
    std::vector<PackageRecord> packages;
    /// The directories in which wheels have CUDA's libraries.
    Paths wheel_directories;
    /// The process before it has imported anything.
    ProcessImage bare;
};

/// Follows a framework's steps in data/loading.tsv. `image` becomes the process that has imported
/// it.
FrameworkLoading load_framework(const PythonContext& context, const InstalledFramework& framework,
                                ProcessImage& image);

/// Tries every other compiled package. `with_torch` is the process that has imported torch, if
/// there is one.
std::vector<PackageFault> try_packages(const PythonContext& context, const PythonFacts& python,
                                       const std::optional<ProcessImage>& with_torch);

std::vector<Overwriting> find_overwritings(const std::vector<PackageRecord>& packages);

} // namespace cudaenv
