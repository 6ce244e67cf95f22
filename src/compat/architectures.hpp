#pragma once

#include "core/error.hpp"
#include "core/version.hpp"

namespace cudaenv {

/// The compute capabilities that a toolkit can target, for an nvcc too old to list them itself.
std::vector<Version> architectures_of(const Version& toolkit);

/// What to build for a GPU: its own capability, or else the nearest lower one whose code can run
/// on it. Nothing where the toolkit has dropped the GPU.
std::optional<Version> architecture_for(const Version& gpu, const std::vector<Version>& targets);

/// The compute capabilities in the output of `nvcc --list-gpu-code`.
std::vector<Version> parse_gpu_codes(std::string_view listing);

/// One thing to compile for.
struct Architecture {
    Version capability;
    /// "a" for code that runs on this very capability, "f" for its family, and otherwise empty.
    std::string suffix = {};
    /// Whether PTX is kept too, from which later GPUs compile their own code.
    bool has_ptx = false;

    /// Reads "8.6", "86", "sm_90a", "9.0+PTX", "compute_90" and "80-real".
    static std::optional<Architecture> parse(std::string_view text);
};

/// The common GPUs that a toolkit can target, for a build on a machine that has none.
std::vector<Architecture> usual_architectures(const Version& toolkit);

/// The value for TORCH_CUDA_ARCH_LIST, such as "8.0;9.0+PTX".
std::string list_for_torch(const std::vector<Architecture>& architectures);
/// The value for CUDAARCHS, such as "80-real;90".
std::string list_for_cmake(const std::vector<Architecture>& architectures);

/// Says which of a pin's architectures a toolkit is known not to have, if any.
std::optional<Problem> untargetable(const std::vector<Architecture>& architectures,
                                    const Version& toolkit);

/// The toolkits and drivers that serve a compute capability. An absent end is not known yet.
struct ArchitectureSupport {
    Version first_toolkit;
    std::optional<Version> last_toolkit;
    std::optional<int> last_driver_branch;
};

std::optional<ArchitectureSupport> support_for(const Version& capability);

} // namespace cudaenv
