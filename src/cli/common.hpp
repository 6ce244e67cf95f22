#pragma once

#include "activation/session.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace cudaenv {

// How commands get the toolkit that they work with.

/// Describes the toolkit of a stored choice, which need not match anything.
std::string describe(Session& session, const Request& request);

/// One request for each toolkit. Throws where there is none.
std::vector<Request> requests_for_all(Session& session);

/// Reports the warnings, and throws if the selection failed.
Activation activate_or_fail(Session& session, const std::optional<Request>& wanted = {});

/// The same for a version as typed, if one was.
Activation activate_typed(Session& session, const std::optional<std::string>& typed);

/// The error for a command that needs a toolkit where none is in effect.
Error nothing_selected(const Activation& activation);

} // namespace cudaenv
