#pragma once

#include "plan/plan.hpp"
#include "platform/files.hpp"
#include "platform/machine.hpp"
#include "platform/process.hpp"

namespace cudaenv {

/// A temporary directory with the sources from kernels/, in which programs are built and run.
class Workshop {
public:
    Workshop(const Machine& machine, Variables variables, std::chrono::seconds limit);

    const fs::path& path() const { return folder_.path(); }
    Completion run(const Strings& arguments, Variables more = {}) const;

private:
    TemporaryFolder folder_;
    Variables variables_;
    std::chrono::seconds limit_;
};

/// The values of the lines "cudaenv KEY VALUE" that a program from kernels/ printed.
Strings reported(const Completion& completion, std::string_view key);

/// The first such value, or empty.
std::string first_reported(const Completion& completion, std::string_view key);

/// What differs between gcc with ld.so, and MSVC with DLLs.
struct Toolchain {
    std::string object_suffix;
    /// For every run of nvcc.
    Strings flags;
    Strings link_flags;
    /// Also for nvcc.
    Variables variables = {};
    /// Whether cudart only loads a runtime that comes with the driver, as on Windows from CUDA 13.
    bool is_hybrid = false;

    /// The value for nvcc's -cudart.
    std::string runtime() const { return is_hybrid ? "hybrid" : "shared"; }

    static Toolchain find(const Toolkit& toolkit, const Target& target, const Variables& variables,
                          const Workshop& workshop);
};

/// The file under `home` that loads for a library such as "cudart".
std::optional<fs::path> library_file(const fs::path& home, const std::string& name);

constexpr std::string_view how_to_unshadow =
    is_windows ? "remove that copy, or take its directory out of Path"
               : "take that directory out of LD_PRELOAD and LD_LIBRARY_PATH";

} // namespace cudaenv
