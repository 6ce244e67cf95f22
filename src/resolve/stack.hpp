#pragma once

#include "project/pin.hpp"
#include "resolve/compiler_choice.hpp"
#include "resolve/selection.hpp"

namespace cudaenv {

/// Which toolkit, host compiler and libraries a project gets, and what is wrong with them.
/// Everything beyond the selection is empty unless a toolkit is in effect.
struct Stack : Selection {
    explicit Stack(const Selection& selection = {}) : Selection(selection) {}

    CompilerChoice compiler;
    /// The libraries that the pin asks for and that were found.
    Libraries libraries;
    bool is_on_library_path = false;
    /// The Python environment's library that keeps the toolkit off LD_LIBRARY_PATH.
    std::optional<fs::path> shadowed;
    /// Whether it is a site's toolkit whose view only changes the compiler. Programs are then
    /// linked to the toolkit itself, which other users can read too.
    bool has_shared_libraries = false;
    /// Whether nvcc's programs need a run path to the toolkit. They do where it is kept off
    /// LD_LIBRARY_PATH, and where conda's gcc gives them one to its environment's CUDA.
    bool needs_run_path = false;
    /// Whether another Python, or other packages in it, could change that.
    bool depends_on_python = false;
    /// What the pin asks for and does not get. These are among the warnings too.
    std::vector<Problem> unmet;
    /// What matters only to someone who is about to compile. The hook does not print it.
    std::vector<Problem> advice;
    /// The paths whose appearing or vanishing would change any of this.
    Paths evidence;

    /// The toolkit, for code that runs only when there is one.
    const Toolkit& required_toolkit() const;
};

/// Completes a selection. This reads files, but writes none and runs no program. `original` is the
/// user's environment without cudaenv's changes.
Stack resolve_stack(const Machine& machine, const Project& project, Catalog& catalog,
                    const Selection& selection, const Variables& original);

/// Whether its CUDA_HOME is a view in which programs find other libraries than at the toolkit's
/// root.
bool shows_own_libraries(const Stack& stack);

/// The pin that names these very releases. Throws where the toolkit's cannot be told.
PinChange exact_pin(const Machine& machine, const Stack& stack);

std::string how_to_get_library(const LibraryKind& kind, const Version& wanted, const Version& cuda,
                               const std::string& source);

/// Says what it costs that the toolkit is kept off LD_LIBRARY_PATH, if it is.
std::optional<Problem> library_path_note(const Stack& stack);

/// Says which of its libraries lack headers, or turn out to be built for another CUDA. This reads
/// megabytes, so the hook does not call it.
std::vector<Problem> library_faults(const Stack& stack);

} // namespace cudaenv
