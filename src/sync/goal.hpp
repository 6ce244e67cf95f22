#pragma once

#include "activation/session.hpp"
#include "project/decision.hpp"

namespace cudaenv {

/// The pin that `sync` works towards, whether it exists already or is to be written.
struct Goal {
    Evidence evidence;
    /// How the version was chosen. It is absent where a pin already names it.
    std::optional<Decision> decision;
    Request cuda;
    /// The pin's file, which need not exist yet.
    fs::path pin;
    /// The directory in which a changed pin is written. A pin above the repository is shared with
    /// other projects, and stays as it is.
    fs::path pin_directory;
    /// The components that the project's framework needs.
    Components needed;
    /// The driver and the GPUs.
    Demands hardware;
};

/// Reads the project, chooses a version if there is no pin, and has the session act as if that pin
/// were written. Throws for a pin that cannot be read, and where nothing can be decided.
Goal find_goal(Session& session, Evidence evidence);

/// The series that the goal leads to, if that can be told before anything is installed.
std::optional<Version> series_of(const Goal& goal, const Stack& stack);

/// What the machine lacks for the stack to build with. It is empty where there is nothing to get.
std::vector<Problem> lacks_of(const Machine& machine, const Stack& stack);

/// What has to be written for the pin to select this stack, if anything.
std::optional<PinChange> pin_change_for(Session& session, const Goal& goal, const Stack& stack,
                                        bool is_exact);

} // namespace cudaenv
