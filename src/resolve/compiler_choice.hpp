#pragma once

#include "core/error.hpp"
#include "find/host_compiler.hpp"

namespace cudaenv {

struct CompilerChoice {
    /// The compiler that nvcc is to get. It is absent where the gcc on PATH will do.
    std::optional<HostCompiler> substitute;
    /// The problem where the pin's compiler is not installed, or the toolkit refuses it.
    std::optional<Problem> unmet_pin;
    /// The problem where no compiler here suits the toolkit.
    std::optional<Problem> none_suits;
    /// The problem where a variable of the user's names a compiler that the toolkit refuses.
    std::optional<Problem> refused_variable;
    /// The major version of the gcc whose install would end the first two of these problems.
    std::optional<int> lacking_gcc;
    /// Whether CMake may be told of the substitute, without overruling the user's variables.
    bool also_for_cmake = false;
};

/// `pinned` is gcc-N or clang-N.
CompilerChoice choose_compiler(const Machine& machine, Catalog& catalog, const Toolkit& toolkit,
                               const Variables& original, const std::optional<std::string>& pinned);

/// The command that installs a gcc no newer than `limit`, on a distribution such as "debian 12".
std::string how_to_get_gcc(const std::string& distribution, int limit);

} // namespace cudaenv
