#pragma once

#include <cstdint>
#include <string>

#include <cuda_runtime_api.h>

/// Doubles `count` values in the GPU's memory.
void launch_twice(float* values, std::int64_t count, cudaStream_t stream);

/// The release of the nvcc that compiled the kernel, such as "12.8".
std::string nvcc_release();
