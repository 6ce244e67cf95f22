#pragma once

#include "activation/session.hpp"
#include "install/store.hpp"

namespace cudaenv {

/// The installs in a store that `wanted` could mean. Its version is leading numbers, and its `cuda`
/// picks among a library's builds.
std::vector<Installed> installs_meant_by(const Store& store, const Receipt& wanted);

/// The one install that `wanted` means. Throws where there is none, or more than one.
Installed find_installed(const Machine& machine, const Store& store, const Receipt& wanted);

/// The user's own conda cache, where an install's files are hard links into that.
std::optional<fs::path> conda_cache_behind(const Installed& installed);

/// Names the default, or /usr/local/cuda, if that uses the install.
std::optional<std::string> dependant_of(Session& session, const Installed& installed);

} // namespace cudaenv
