#pragma once

#include "core/toolkit.hpp"
#include "core/variables.hpp"

namespace cudaenv {

/// Where a toolkit has Visual Studio's build rules. CMake's -T cuda=ROOT looks for them there.
constexpr const char* msbuild_folder = "extras/visual_studio_integration/MSBuildExtensions";

struct Msvc {
    /// _MSC_VER, such as 1929.
    int number = 0;
    fs::path cl;

    /// "14.29", as vcvarsall's -vcvars_ver takes it.
    std::string toolset() const { return fmt::format("14.{}", number - 1900); }
};

/// Where vswhere says that Visual Studio or its Build Tools are, with C++.
Paths visual_studios(const Variables& variables);

/// Newest first.
std::vector<Msvc> toolsets_in(const Paths& studios);

/// The one that nvcc takes by itself. Its number is zero where its path does not tell.
std::optional<Msvc> msvc_on_path(const Variables& variables);

/// What a toolkit's crt/host_config.h accepts. It allows all where that does not say.
struct MsvcLimits {
    int oldest = 0;
    int newest = 9999;

    static MsvcLimits of(const Toolkit& toolkit);
    bool allow(const Msvc& msvc) const { return msvc.number >= oldest && msvc.number <= newest; }
};

/// What CMake needs on Windows to take that toolkit: Path alone does not steer its generator for
/// Visual Studio, and that one cannot work without the build rules.
std::string cmake_option_for(const fs::path& root);

} // namespace cudaenv
