#pragma once

#include "activation/session.hpp"
#include "doctor/facts.hpp"

#include <functional>

namespace cudaenv {

// Probes change nothing, and every program that they run has a time limit.

std::optional<ToolkitFacts> probe_toolkit(Session& session, const Stack& stack);
EnvironmentFacts probe_environment(Session& session, const Stack& stack,
                                   const std::optional<ToolkitFacts>& toolkit);

PythonFacts probe_python(const Machine& machine, const Variables& variables,
                         const fs::path& environment);

/// Adds which of the components that the frameworks need the toolkit lacks, and how to get them.
void probe_components(Facts& facts, const Machine& machine);

/// Adds the facts that are gathered in one way on Linux and in another on Windows.
void probe_natively(Facts& facts, Session& session);

/// Runs a probe. If it fails, that is noted in the facts, and the others go on.
inline void attempt(Facts& facts, const char* subject, const std::function<void()>& probe) {
    try {
        probe();
    } catch (const std::exception& error) {
        facts.failed_probes.push_back(fmt::format("{}: {}", subject, error.what()));
    }
}

/// Whether the toolkit is the distribution's package, used where it lies and not through a view.
bool is_package_without_view(const ToolkitFacts& facts);

/// The CUDA release that nvcc or ptxas reports for --version.
std::optional<Version> release_of_program(const fs::path& program, const Variables& variables);

/// The file that a program without a run path would get for a soname or a DLL.
std::optional<fs::path> loadable_library(const Machine& machine, const Variables& variables,
                                         const std::string& name);

/// The toolkit that an nvcc belongs to, or a directory holds.
std::optional<Toolkit> toolkit_of_nvcc(const Machine& machine, const fs::path& nvcc);
std::optional<Toolkit> toolkit_in(const Machine& machine, const fs::path& directory);

} // namespace cudaenv
