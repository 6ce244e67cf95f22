#include "kernel.cuh"

namespace {

constexpr int block_size = 256;

__global__ void twice(float* values, std::int64_t count) {
    const std::int64_t index = std::int64_t{blockIdx.x} * block_size + threadIdx.x;
    if (index < count) {
        values[index] *= 2;
    }
}

} // namespace

void launch_twice(float* values, std::int64_t count, cudaStream_t stream) {
    const auto blocks = static_cast<unsigned>((count + block_size - 1) / block_size);
    if (blocks > 0) {
        twice<<<blocks, block_size, 0, stream>>>(values, count);
    }
}

std::string nvcc_release() {
    return std::to_string(__CUDACC_VER_MAJOR__) + "." + std::to_string(__CUDACC_VER_MINOR__);
}
