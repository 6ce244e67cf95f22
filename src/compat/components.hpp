#pragma once

#include "compat/libraries.hpp"
#include "core/text.hpp"

#include <set>

namespace cudaenv {

/// Names from data/components.tsv, which lists all that cudaenv may install.
using Components = std::set<std::string>;

/// `profile` is "minimal" or "default". Throws `UsageError` for any other.
Components components_of_profile(std::string_view profile);

/// The component that a user means by a name such as libnpp, npp, cuda-gdb or ncu. Throws
/// `UsageError` if the table has none.
std::string typed_component(std::string_view typed);

/// The components, and all those that they need.
Components with_needs(Components components);

/// The table's name for a component of a manifest or an installer. Empty if the table lacks it.
std::string listed_component(std::string_view name);

const Row& component_row(const std::string& component);

/// A component's name as people write it: nvjpeg for libnvjpeg.
std::string short_name(std::string_view component);
Strings short_names(const Components& components);

/// The components that a framework needs from a toolkit.
Components components_used_by(std::string_view framework);

/// The components that a library needs from a toolkit.
Components components_needed_by(const LibraryKind& library);

/// Replaces each component with the one that holds its files in that CUDA. Before 11.8, for
/// example, cuda_profiler_api is part of cuda_nvprof.
Components components_in_release(const Components& components, const Version& cuda);

} // namespace cudaenv
