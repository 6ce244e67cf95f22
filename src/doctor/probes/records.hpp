#pragma once

#include "core/path.hpp"
#include "core/text.hpp"

namespace cudaenv {

/// An installed Python package that has compiled files.
struct PackageRecord {
    /// As in the name of its record: in lower case, with underscores.
    std::string name;
    std::string version;
    /// The file that has its requirements.
    fs::path metadata;
    /// Its shared libraries, each with the size that it was installed with, or zero.
    std::vector<std::pair<fs::path, std::uint64_t>> files = {};

    /// What pip is given to build it again, where it is not from an index.
    std::string origin = {};

    /// "nvidia-nccl-cu12==2.21.5".
    std::string requirement() const { return replaced(name, "_", "-") + "==" + version; }
};

/// Reads the records in each site-packages. A package that was built in place has no list of its
/// files, so its directory is searched.
std::vector<PackageRecord> compiled_packages(const Paths& sites);

} // namespace cudaenv
