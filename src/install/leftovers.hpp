#pragma once

#include "install/store.hpp"
#include "platform/machine.hpp"

namespace cudaenv {

/// Something of cudaenv's own that nothing needs.
struct Leftover {
    /// What it is, in words for the user, such as "abandoned downloads".
    std::string what;
    fs::path path;
    std::uint64_t bytes = 0;
};

/// What unfinished installs, and the clients that cudaenv ran, have left in a store.
std::vector<Leftover> leftovers_in(const Store& store);

/// What cudaenv keeps in the user's cache. On Windows that directory holds the store too, so this
/// picks entries by their names.
std::vector<Leftover> leftovers_in_cache(const Machine& machine);

} // namespace cudaenv
