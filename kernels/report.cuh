#pragma once

// The programs here are C++11 and use only what every toolkit from 10.0 on has. They tell cudaenv
// what they find in lines of the form "cudaenv KEY VALUE".

#include <cstdio>
#include <cstdlib>

#include <cuda_runtime_api.h>

#include "loader.cuh"

#define REPORT(format, ...) (std::printf("cudaenv " format "\n", __VA_ARGS__), std::fflush(stdout))

inline void check(cudaError_t result) {
    if (result != cudaSuccess) {
        // From CUDA 13 on Windows the names are in the driver, and are null without it.
        const char* name = cudaGetErrorName(result);
        REPORT("error %d %s", static_cast<int>(result), name != nullptr ? name : "unnamed");
        std::exit(1);
    }
}

// Reports the file that the loader took `address` from.
inline void report_file(const char* key, const void* address) {
    const std::string file = file_of(address);
    if (!file.empty()) {
        REPORT("%s %s", key, file.c_str());
    }
}
