#pragma once

#include "compat/libraries.hpp"
#include "core/text.hpp"

#include <set>

namespace cudaenv {

/// Names from data/components.tsv, which is the allow-list.
using Components = std::set<std::string>;

/// "minimal" or "default". Throws `UsageError`.
Components components_of_profile(std::string_view profile);

/// As typed: libnpp, npp, cuda-gdb, ncu. Throws `UsageError` for what is not on the list.
std::string typed_component(std::string_view typed);

/// The components, and all those that they need.
Components with_needs(Components components);

/// Our name for a component of a manifest or an installer. Empty for what is not on the list.
std::string listed_component(std::string_view name);

const Row& component_row(const std::string& component);

/// Its name as people write it: nvjpeg for libnvjpeg.
std::string short_name(std::string_view component);
Strings short_names(const Components& components);

/// Those that a framework needs from a toolkit.
Components components_used_by(std::string_view framework);

/// Those that a library needs from a toolkit.
Components components_needed_by(const LibraryKind& library);

/// The same components, except that in an early CUDA one may be part of another.
Components components_in_release(const Components& components, const Version& cuda);

} // namespace cudaenv
