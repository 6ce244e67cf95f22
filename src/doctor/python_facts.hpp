#pragma once

#include "find/libraries.hpp"
#include "project/installed_frameworks.hpp"

namespace cudaenv {

/// The CUDA files that a framework will load when it is imported and used.
struct FrameworkLoading {
    struct File {
        /// A soname, "ptxas" or "libdevice".
        std::string name;
        fs::path path;
        /// It is empty where it is unknown.
        std::string version;
    };
    /// A symbol that one library needs, and that is missing from the library that should define it.
    struct Unresolved {
        std::string symbol;
        fs::path needed_by;
        /// The loaded copy of the library that should define it.
        File lacking;
        /// The entries of LD_LIBRARY_PATH that lead to that copy.
        Strings entries = {};
    };

    InstalledFramework framework;
    std::vector<File> files = {};
    /// The sonames that it opens and that cannot be found.
    Strings missing = {};
    /// Those of `missing` that a wheel has, in a directory that this framework does not search.
    Strings only_in_wheels = {};
    /// The wheels' library directories, if they hold all that is missing and cuBLAS too. The
    /// framework then needs no toolkit.
    Paths sufficient_wheel_directories = {};
    bool looks_in_wheels = true;
    /// The command that adds the missing libraries to the toolkit in effect, if they are components
    /// that it lacks.
    std::string how_to_add = {};
    std::optional<Unresolved> unresolved = {};
    bool lacks_libdevice = false;
    /// Whether `files` is all that it loads: its compiled files could be read, or it asks
    /// cuda-pathfinder.
    bool is_exact = false;
};

/// A compiled package that will not work as it stands.
struct PackageFault {
    std::string name;
    std::string version;
    /// The CUDA libraries that it needs and that cannot be found.
    Strings missing = {};
    /// The CUDA that its files name.
    std::optional<VersionRange> built_for = {};
    /// A library or a symbol of torch's that it needs, and that the installed torch lacks.
    std::string lacked_by_torch = {};
    /// The torch that its record demands, where it demands one release.
    std::string demanded_torch = {};
    /// What pip is given to build it again, where it is not from an index.
    std::string origin = {};
    /// Whether some of its compiled files do load.
    bool is_partial = false;
    /// Whether it was built without CUDA.
    bool lacks_cuda = false;
    /// Whether it loads, but has code for another major version of CUDA than torch has.
    bool differs_from_torch = false;
};

/// Two packages that have installed the same compiled file.
struct Overwriting {
    /// Each as "name==version". The file is now that of the first, as far as its size tells.
    std::string kept;
    std::string lost;
    fs::path file;
};

struct PythonFacts {
    std::optional<fs::path> environment;
    Paths sites;
    /// The command that installs a package there.
    std::string pip_install = "pip install";
    std::vector<InstalledFramework> frameworks;
    std::vector<FrameworkLoading> loading;
    std::vector<PackageFault> faults;
    std::vector<Overwriting> overwritings;
    std::optional<Version> deepspeed;
    /// The libraries among its wheels.
    Libraries libraries;
    bool has_apex = false;
    Strings torch_companions;
    /// A directory on LD_LIBRARY_PATH, and the environment's library that it overrides.
    std::optional<std::pair<std::string, fs::path>> shadowing;
    bool is_shadowed_by_older = false;

    /// Null where it is not installed.
    const InstalledFramework* framework(std::string_view name) const {
        const auto found = std::ranges::find(frameworks, name, &Framework::name);
        return found == frameworks.end() ? nullptr : &*found;
    }
    /// The CUDA of the installed torch, if that has one.
    std::optional<Version> cuda_of_torch() const {
        const InstalledFramework* torch = framework("torch");
        return torch == nullptr || torch->builds.empty()
                   ? std::nullopt
                   : std::optional(torch->builds.front().cuda);
    }
};

} // namespace cudaenv
