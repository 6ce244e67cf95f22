#pragma once

#include "compat/drivers.hpp"
#include "core/text.hpp"

#include <map>

namespace cudaenv {

/// One CUDA build of a framework.
struct FrameworkBuild {
    /// A series, or a bare major version.
    Version cuda;
    /// The toolkits that it goes with.
    VersionRange accepted;
    /// The major versions that this build is known to need, by the keys of data/libraries.tsv.
    std::map<std::string, int> library_majors = {};
    std::optional<Version> oldest_gpu = {};
    std::optional<Version> newest_gpu = {};
    /// Whether `oldest_gpu` and `newest_gpu` are verified. Only a verified one rules a GPU out.
    bool is_oldest_sure = false;
    bool is_newest_sure = false;
    /// Whether newer GPUs can compile its code for themselves.
    bool has_ptx = false;
    /// Every architecture that it has machine code for, where an installed build lists them.
    std::vector<Version> targets = {};
    /// The oldest architecture that such a build has PTX for.
    std::optional<Version> oldest_ptx = {};

    bool accepts(const Version& series) const { return accepted.contains(series); }
    std::optional<int> major_of(const std::string& library) const;
    Fit gpu_fit(const Version& capability) const;
};

struct Framework {
    /// torch, tensorflow, paddlepaddle, jax, cupy or onnxruntime.
    std::string name;
    std::string version;
    /// The installed build, or all that were published. Empty for a CPU build, and for a version
    /// that the table does not have.
    std::vector<FrameworkBuild> builds;

    std::string label() const;
};

/// The published builds of a version. If `cuda` is given, only the builds for that series or major
/// version count, and one is assumed where the table has none. A build whose oldest GPU is not
/// listed keeps that of the last release before it with the same major version of CUDA.
std::vector<FrameworkBuild> builds_of(std::string_view name, const Version& version,
                                      const std::optional<Version>& cuda);

/// One `Framework` for each known build of those versions, oldest first.
std::vector<Framework> releases_of(std::string_view name, const VersionRange& versions);

/// What PyPI gives to someone who names no other index.
struct PlainBuild {
    /// The leading numbers of the framework's version.
    Version version;
    /// Absent for a build without CUDA.
    std::optional<Version> cuda;
    /// The platforms whose wheel has that CUDA.
    Strings platforms;
    /// Whether a later release, with another CUDA, would also be taken.
    bool may_change = false;
};

/// The plain build of the newest known release among `versions`.
std::optional<PlainBuild> plain_build(std::string_view package, const VersionRange& versions);

/// Reads "torch==1.10", "torch==2.5.1+cu124", "cupy-cuda12x". Throws for what it cannot read.
Framework parse_requirement(std::string_view requirement);

} // namespace cudaenv
