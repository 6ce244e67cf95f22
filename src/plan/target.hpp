#pragma once

#include "resolve/stack.hpp"

namespace cudaenv {

/// Where builds are to find one of the pin's libraries.
struct LibraryTarget {
    const LibraryKind* kind = nullptr;
    /// The directory above its `include`.
    fs::path home;
    /// The directory that the linker takes it from.
    fs::path libraries;
    /// The directory that it loads from, if it is outside CUDA_HOME.
    std::optional<fs::path> apart = {};
};

/// The paths of a stack as an environment is to show them, which may be those of its view.
struct Target {
    fs::path home = {};
    /// The toolkit's root, where CMake is to take libraries from there and not from `home`.
    std::optional<fs::path> shared_home = {};
    /// These three are absent where the toolkit lacks them.
    std::optional<fs::path> bin = {};
    std::optional<fs::path> nvcc = {};
    std::optional<fs::path> libraries = {};
    /// The directory of the toolkit's DLLs, where that is not `bin`.
    std::optional<fs::path> dlls = {};
    /// CUPTI's directory, where its headers and libraries are not with the toolkit's others.
    std::optional<fs::path> cupti = {};
    /// The directory of its pkg-config files.
    std::optional<fs::path> pkg_config = {};
    /// The host compiler that CMake is told of.
    std::optional<fs::path> host_compiler = {};
    std::vector<LibraryTarget> pinned = {};
    bool is_on_library_path = false;
    /// Whether nvcc has to give programs a run path to `libraries`.
    bool needs_run_path = false;
    bool is_fallback = false;
    /// The toolkit's version, for a prompt to show.
    std::string version = {};
    std::vector<Architecture> architectures = {};

    /// Where a kind of library is, or null if it is not pinned.
    const LibraryTarget* library(std::string_view key) const;
};

/// `home` is the stack's toolkit or its view.
Target target_for(const Stack& stack, const fs::path& home);

} // namespace cudaenv
