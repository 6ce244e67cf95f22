#pragma once

#include "core/toolkit.hpp"
#include "platform/machine.hpp"

namespace cudaenv {

struct HostCompiler {
    /// "gcc" or "clang".
    std::string family;
    int major = 0;
    fs::path c;
    fs::path cxx;
    /// What it has to be given on every run.
    Strings flags = {};
    /// The system's g++, where that is to link what this compiles with headers of an older glibc.
    std::optional<fs::path> linker = {};

    std::string name() const { return fmt::format("{}-{}", family, major); }
};

/// From the program's name and the files around it: a switch has no time to run it.
std::optional<HostCompiler> identify_compiler(const fs::path& program);

/// The version of the C library whose headers a compiler uses. conda's compilers bring their own.
/// For null, that of the system.
std::optional<Version> glibc_headers_of(const Machine& machine, const HostCompiler* compiler);

/// Whether a toolkit declares math functions that glibc's headers declare too, in another way.
bool clashes_with_glibc(const Toolkit& toolkit, const std::optional<Version>& glibc);

/// The gcc that nvcc finds by itself, behind any ccache.
std::optional<fs::path> default_gcc(const Toolkit& toolkit, const Variables& variables);

/// The newest major versions that a toolkit's crt/host_config.h accepts, where it says.
struct CompilerLimits {
    std::optional<int> gcc;
    std::optional<int> clang;

    static CompilerLimits of(const Toolkit& toolkit);
    bool allow(const HostCompiler& compiler) const;
};

/// The g++ of each conda environment, and those that `sync` installed. This takes a scan.
std::vector<HostCompiler> find_conda_compilers(const Machine& machine, const Variables& variables);

class Catalog;

/// The first compiler that `is_wanted`, newest first within each kind of place: gcc on PATH and in
/// Red Hat's toolsets, clang on PATH, and last, since that takes a scan, gcc in conda environments.
std::optional<HostCompiler>
find_compiler(const Machine& machine, Catalog& catalog, const Variables& variables,
              const std::function<bool(const HostCompiler&)>& is_wanted);

} // namespace cudaenv
