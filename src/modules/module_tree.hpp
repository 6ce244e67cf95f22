#pragma once

#include "activation/session.hpp"
#include "emit/modulefile.hpp"

namespace cudaenv {

/// Makes one module for each toolkit and each library. Their views go into `directory`, since other
/// users may be unable to read this user's home.
std::vector<Module> plan_modules(Session& session, const fs::path& directory,
                                 std::vector<Problem>& warnings);

/// What to do with a modulefile that cudaenv wrote on another host.
enum class OtherHosts { keep, take_over };

struct ModuleChanges {
    Strings written;
    Strings removed;
};

/// Writes each module in Lua and in Tcl, and removes the files of earlier modules that are gone.
ModuleChanges write_modules(const Machine& machine, const fs::path& directory,
                            const std::vector<Module>& modules, OtherHosts other_hosts,
                            std::vector<Problem>& warnings);

} // namespace cudaenv
