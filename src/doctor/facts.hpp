#pragma once

#include "compat/components.hpp"
#include "compat/frameworks.hpp"
#include "core/error.hpp"
#include "doctor/python_facts.hpp"
#include "find/host_compiler.hpp"
#include "find/libraries.hpp"
#include "find/msvc.hpp"
#include "machine/hardware.hpp"
#include "project/decision.hpp"
#include "project/evidence.hpp"
#include "project/installed_frameworks.hpp"

namespace cudaenv {

// What the probes find for the checks. An absent value is unknown, unless a comment says otherwise.

/// The toolkit that a build started here would use.
struct ToolkitFacts {
    Toolkit toolkit;
    fs::path home;
    std::string selected_by;
    bool is_applied_by_cudaenv = false;
    /// The release that `nvcc --version` reports.
    std::optional<Version> nvcc_release;
    /// The compute capabilities that nvcc lists. An old nvcc lists none.
    std::vector<Version> targets = {};
    std::optional<Version> cudart;
    /// The soname of its runtime, if the loader should find that and does not.
    std::string unfound_cudart;
    /// Libraries whose names are not their sonames, as "name is really soname".
    Strings renamed_libraries;
    bool has_libdevice = false;
    /// The components that the toolkit lacks, and whose headers the installed torch includes.
    Components lacking_for_torch;
    std::string how_to_add_for_torch;
    /// Whether its math functions clash with those of the system's glibc.
    bool clashes_with_glibc = false;
    CompilerLimits limits;
};

struct CompilerFacts {
    /// What chose it: "PATH", "CUDAHOSTCXX" and the like.
    std::string source;
    std::string program;
    bool exists = false;
    bool has_cxx = false;
    std::optional<HostCompiler> identity;
    /// Whether it brings the headers of an old glibc, as conda's compilers do.
    bool brings_sysroot = false;
};

struct EnvironmentFacts {
    struct Mention {
        std::string variable;
        std::string value;
        /// Whether the variable is a search list, rather than one that decides what builds use.
        bool is_in_list = false;
    };
    struct StartupLine {
        std::string place;
        std::string text;
    };

    Variables variables;
    std::optional<fs::path> nvcc;
    /// A newer nvcc, further back on PATH than the distribution's.
    std::optional<fs::path> hidden_nvcc;
    /// The real nvcc, if the one on PATH is a link through which nvcc cannot find its files.
    std::optional<fs::path> linked_nvcc;
    /// The first ptxas on PATH and its CUDA version, unless it lies beside the first nvcc.
    std::optional<std::pair<fs::path, Version>> stray_ptxas;
    /// The entries of LD_LIBRARY_PATH with a conda environment's copies of the system's libraries.
    Strings conda_library_directories;
    std::optional<Toolkit> cuda_home_toolkit;
    bool cuda_home_has_lib64 = false;
    /// Where a variable names another toolkit than the one in effect.
    std::vector<Mention> other_toolkits;
    Strings missing_library_directories;
    std::vector<StartupLine> startup_lines;
    bool uses_hook = false;
    std::optional<Problem> selection_failure;
    /// The pin or setting whose toolkit is not the one in effect.
    std::string unapplied_choice;
    /// What the pin asks for besides the toolkit, and does not get.
    std::vector<Problem> unmet;
    /// What a build would take from a CUDA other than the selected one.
    std::vector<Problem> borrowed;
    /// What CuPy or Numba would load from a CUDA other than the selected one.
    std::vector<Problem> python_leaks;
    /// Set if programs built here would look for libraries under the user's home.
    std::optional<Problem> private_run_path;
    /// Set if the toolkit is kept off LD_LIBRARY_PATH, so that it shadows no wheel.
    std::optional<Problem> off_library_path;
    /// Whether a pin or setting asks for no toolkit.
    bool wants_no_toolkit = false;
    /// What is wrong with /usr/local/cuda, if anything.
    std::optional<Problem> link_fault;
    bool is_link_dangling = false;
    std::vector<Problem> stale_caches;
};

/// The cuDNN that the compiler would find, pinned or not.
struct CudnnFacts {
    fs::path headers;
    std::optional<Version> header_version;
    std::optional<Version> library_version;
    std::optional<LoadedLibrary> loaded;
    std::optional<int> built_for_cuda;
    Strings missing_files;
    /// Its sub-libraries that are, or would load as, another version than the main one.
    Strings foreign_parts;
};

struct WindowsFacts {
    std::optional<Msvc> msvc_on_path;
    std::vector<Msvc> toolsets;
    MsvcLimits limits;
    /// The toolkit's directory of DLLs, if it is not on Path.
    std::optional<fs::path> unlisted_dlls;
    bool has_vc_runtime = true;
    bool has_driver_library = false;
    /// The BuildCustomizations directories that lack this toolkit's files.
    Paths lacking_integration;
    /// Where the toolkit has its copy of those files.
    std::optional<fs::path> integration_files;
};

struct Facts {
    SystemFacts system;
    HardwareFacts hardware;
    std::vector<Toolkit> installed;
    /// The toolkit. It is absent where there is none.
    std::optional<ToolkitFacts> toolkit;
    /// The compiler that nvcc runs, and then any that a variable names for CMake.
    std::vector<CompilerFacts> compilers;
    /// The libraries that the pin chose, and then those that came with the toolkit.
    Libraries libraries;
    EnvironmentFacts environment;
    std::optional<CudnnFacts> cudnn;
    PythonFacts python;
    Evidence evidence;
    /// The series that a pin or a setting selects, whether or not this environment has it.
    std::optional<Version> selected;
    /// The `source` setting, which the fixes respect.
    std::string source;
    /// The facts about Windows. They are absent on Linux.
    std::optional<WindowsFacts> windows;
    /// What each probe that failed said.
    Strings failed_probes;
};

/// The toolkit in effect if it has an nvcc, and otherwise null.
inline const ToolkitFacts* compiling_toolkit(const Facts& facts) {
    return facts.toolkit && facts.toolkit->toolkit.nvcc ? &*facts.toolkit : nullptr;
}

/// Whether this is a container or a pod, whose driver is that of its host.
bool is_in_container(const Facts& facts);

/// What a toolkit must suit: this hardware, and the installed frameworks that use a GPU.
Demands demands_of(const Facts& facts);

/// The CUDA for this project on this machine.
Decision decide(const Facts& facts);

} // namespace cudaenv
