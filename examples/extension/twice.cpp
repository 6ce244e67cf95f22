#include "kernel.cuh"

#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

namespace {

at::Tensor twice(const at::Tensor& values) {
    TORCH_CHECK(values.is_cuda(), "twice needs a tensor on a GPU");
    const c10::cuda::CUDAGuard on_its_device(values.device());
    at::Tensor result = values.clone(at::MemoryFormat::Contiguous);
    launch_twice(result.data_ptr<float>(), result.numel(), at::cuda::getCurrentCUDAStream());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    return result;
}

} // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
    module.def("twice", &twice, "Doubles a float32 tensor on a GPU.");
    module.def("nvcc_release", &nvcc_release, "The release of the nvcc that built this module.");
}
