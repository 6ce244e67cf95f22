#pragma once

#include "activation/session.hpp"

namespace cudaenv {

/// Prints the tables of `list`, and reports the toolkits that are broken.
void print_toolkits(Session& session);

} // namespace cudaenv
