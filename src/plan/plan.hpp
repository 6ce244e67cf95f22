#pragma once

#include "plan/inspector.hpp"
#include "plan/variable_table.hpp"

namespace cudaenv {

/// The entries to put in front of a list such as PATH, and those to take out of it.
struct ListChange {
    Strings front;
    Strings dropped;
};

/// The changes to make to an environment.
struct Plan {
    /// Variables to set. An absent value unsets.
    std::map<std::string, std::optional<std::string>> scalars;
    std::map<std::string, ListChange> lists;
};

/// What has to change in the user's original environment for everything to see the target.
Plan make_plan(const Target& target, const Variables& original, const Inspector& inspector);

/// The plan for one library without a toolkit, as in a modulefile.
Plan make_library_plan(const LibraryTarget& library);

/// After `module load` or `conda activate`, that toolkit wins over a default. This plan then only
/// removes the paths that lead to other toolkits.
Plan make_clearing_plan(const Variables& original, const Inspector& inspector);

} // namespace cudaenv
