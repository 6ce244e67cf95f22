"""Builds the extension. PyTorch finds the CUDA toolkit through CUDA_HOME, which cudaenv sets."""

from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension

extension = CUDAExtension(
    "twice",
    ["twice.cpp", "kernel.cu"],
    depends=["kernel.cuh"],
    # PyPI's PyTorch adds this itself. conda-forge's looks for CUDA's headers only in the conda environment.
    include_dirs=[f"{CUDA_HOME}/include"],
)

setup(name="twice", version="1.0", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
