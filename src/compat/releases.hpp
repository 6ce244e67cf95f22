#pragma once

#include "core/toolkit.hpp"

namespace cudaenv {

/// Fills in a toolkit's release and nvcc build, if what is known of it fits only one release.
void infer_release(Toolkit& toolkit, const std::optional<Version>& cudart_build);

/// The runtime's soname: libcudart.so.10.2, libcudart.so.11.0 for all of 11, libcudart.so.12.
std::string cudart_soname(const Version& cuda);

struct ReleaseBuilds {
    std::optional<Version> nvcc;
    std::optional<Version> cudart;
};

ReleaseBuilds builds_in_release(const Version& release);

/// 12.4.1 for nvcc 12.4.131. Any other version stays as it is.
Version release_of_build(const Version& version);

} // namespace cudaenv
