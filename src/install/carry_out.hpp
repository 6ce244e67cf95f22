#pragma once

#include "install/source.hpp"

namespace cudaenv {

/// Throws where the mirror is a directory that lacks one, as it does for what was not downloaded.
void require_parts(const Mirror& mirror, const Recipe& recipe);

/// Makes the whole thing, or throws and leaves only downloads to resume. The store must be locked.
Installed carry_out(Supplies& supplies, const Recipe& recipe, const Observer& observer);

/// The same, but it installs nothing: the store's directory becomes a mirror that has the thing.
Receipt save_for_mirror(Supplies& supplies, const Recipe& recipe, const Observer& observer);

/// Throws unless `source` is the one that an install came from.
void require_same_source(const Installed& installed, std::string_view source);

} // namespace cudaenv
