"""Builds the extension. PyTorch finds the CUDA toolkit through CUDA_HOME, which cudaenv sets."""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="twice",
    version="1.0",
    ext_modules=[CUDAExtension("twice", ["twice.cpp", "kernel.cu"], depends=["kernel.cuh"])],
    cmdclass={"build_ext": BuildExtension},
)
