#pragma once

#include "install/source.hpp"

namespace cudaenv {

/// Throws if the mirror is a directory that lacks one of the recipe's parts.
void require_parts(const Mirror& mirror, const Recipe& recipe);

/// Installs a recipe whole, or throws and leaves only its downloads, for the next run to resume.
/// The store must be locked.
Installed carry_out(Supplies& supplies, const Recipe& recipe, const Observer& observer);

/// Does --download-only: it installs nothing, and makes the store's directory a mirror that has
/// what the recipe needs.
Receipt save_for_mirror(Supplies& supplies, const Recipe& recipe, const Observer& observer);

/// Throws unless `source` is the one that an install came from.
void require_same_source(const Installed& installed, std::string_view source);

} // namespace cudaenv
