#pragma once

#include "resolve/stack.hpp"

namespace cudaenv {

/// The directory to use as CUDA_HOME. That is a classic toolkit itself, where the stack replaces
/// nothing in it. Otherwise it is a view in the classic layout, which is made or repaired here.
fs::path prepare_home(const Machine& machine, const Stack& stack);

/// The CUDA_HOME of a toolkit that all users share. Where that is a view, it is under
/// /var/lib/cudaenv, and only `prepare_site_home` makes it.
fs::path site_home(const Machine& machine, const Toolkit& toolkit);
void prepare_site_home(const Machine& machine, const Toolkit& toolkit);

/// A view that holds only one library, in include and lib.
fs::path prepare_library_home(const Machine& machine, const Library& library);

/// The files and directories whose modification makes a stack's view out of date.
Paths view_inputs(const Stack& stack);

/// The views of the toolkit with that root.
Paths views_of(const Machine& machine, const fs::path& root);

/// The views that show a library of that kind from under `directory`.
Paths views_with_library(const Machine& machine, const LibraryKind& kind,
                         const fs::path& directory);

/// The views whose toolkit or library is gone. A view on a network file system does not count if
/// its source was on a local disk, because another node may still have that source.
Paths orphaned_views(const Machine& machine);

/// Creates a view's directories, links and generated files in `staged`, to be moved to `view`.
void write_view_tree(const Machine& machine, const fs::path& staged, const fs::path& view,
                     const Toolkit& toolkit, const Stack& stack);

/// Gives `tree` the classic layout, with relative links to a toolkit that lies inside it.
void write_classic_tree(const fs::path& tree, const Toolkit& toolkit);

/// Writes a script that runs the program at a path relative to itself, also when it is reached
/// through a link. On Windows, ".bat" is added to its name.
void write_launcher(const fs::path& file, const fs::path& relative);

void write_library_tree(const Machine& machine, const fs::path& staged, const Library& library);

/// The files that the user has copied into a view, as cuDNN's instructions have people do.
Strings own_files_in(const fs::path& view);

/// Carries the user's files over from a view to `staged`, its next version. It also keeps each link
/// that `staged` lacks and whose target still exists.
void carry_own_files(const fs::path& view, const fs::path& staged);

} // namespace cudaenv
