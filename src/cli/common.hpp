#pragma once

#include "activation/session.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace cudaenv {

// How commands get the toolkit that they work with.

/// Describes the toolkit that a request selects, or says that it is not on this machine.
std::string describe(Session& session, const Request& request);

/// Gives one request for each toolkit on the machine. Throws where there is no toolkit.
std::vector<Request> requests_for_all(Session& session);

/// Activates `wanted`, or else the selected toolkit. Reports the warnings, and throws on failure.
Activation activate_or_fail(Session& session, const std::optional<Request>& wanted = {});

/// Does the same for a version from the command line, if one was given.
Activation activate_typed(Session& session, const std::optional<std::string>& typed);

/// The error for a command that needs a toolkit where none is in effect.
Error nothing_selected(const Activation& activation);

} // namespace cudaenv
