#pragma once

#include "install/installer.hpp"

namespace cudaenv {

// What `install` and `sync` both show.

/// Says what is here, what is about to be installed, its size and its licence, and what cannot be
/// had. A dry run also lists each part.
void announce(const Machine& machine, const InstallPlan& plan, const Store& store,
              const Wishes& wishes);

/// Carries a recipe out, shows its progress, and has the session look at the machine again.
Installed install_with_progress(Session& session, Supplies& supplies, const Recipe& recipe);

/// Does what --download-only asks for, and returns what the directory then has of the plan.
std::vector<Receipt> download_with_progress(const Machine& machine, Supplies& supplies,
                                            const InstallPlan& plan);

/// Says what to run on the other machine, given the command without its mirror.
void say_how_to_use_mirror(const Store& store, const std::string& command);

} // namespace cudaenv
