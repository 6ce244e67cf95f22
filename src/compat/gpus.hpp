#pragma once

#include "compat/drivers.hpp"

namespace cudaenv {

struct Gpu {
    std::string name;
    std::optional<Version> capability;
    std::string uuid = {};

    /// "GeForce RTX 3090 (8.6)".
    std::string label() const;
};

/// The compute capability of a model, by the name that the driver gives it. Nothing for one that
/// NVIDIA does not list, or lists under two capabilities.
std::optional<Version> capability_of_model(std::string_view name);

/// The compute capability of a device id from /sys, such as "0x2329". Nothing for a chip that the
/// table lacks.
std::optional<Version> capability_of_pci_id(std::string_view id);

/// Whether it is known to refuse a libcuda that is newer than the kernel module, with error 804.
bool lacks_forward_compatibility(const Gpu& gpu);

/// How a compiler with these targets serves a GPU. It is `limited` where the GPU must run code for
/// an older architecture of the same major version.
Fit gpu_fit(const Version& capability, const std::vector<Version>& targets);

/// The same with a toolkit's targets from the table. It is `unknown` for a GPU or a toolkit that is
/// newer than the table.
Fit gpu_fit(const Version& capability, const Version& toolkit);

} // namespace cudaenv
