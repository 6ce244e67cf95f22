#pragma once

#include "activation/session.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "project/decision.hpp"
#include "smoke/smoke.hpp"

#include <chrono>

namespace cudaenv {

// What several commands share.

/// Describes the toolkit of a stored choice, which need not match anything.
std::string describe(Session& session, const Request& request);

/// One request for each toolkit. Throws where there is none.
std::vector<Request> requests_for_all(Session& session);

/// A version as typed on the command line, where a path is taken too. Throws `UsageError`.
Request typed_request(const Machine& machine, std::string_view typed);

/// The same, for a choice that is stored: a path becomes the version or name that finds it.
/// Unless forced, it must match a toolkit.
Request storable_request(Session& session, const Arguments& arguments);

/// Throws `UsageError` if both the flag and the operand were given.
void refuse_operand_with(const Arguments& arguments, std::string_view flag);

/// Reports the warnings, and throws if the selection failed.
Activation activate_or_fail(Session& session, const std::optional<Request>& wanted = {});

/// The same for a version as typed, if one was.
Activation activate_typed(Session& session, const std::optional<std::string>& typed);

/// The error for a command that needs a toolkit where none is in effect.
Error nothing_selected(const Activation& activation);

/// After a choice was stored, says what keeps it from taking effect as `expected`, or from
/// compiling.
void report_on_choice(Session& session, ChosenBy expected);

/// Warns if this machine's driver or GPUs cannot run a CUDA's programs.
void report_obstacle(const Machine& machine, const Version& cuda);

/// Reports what matters to someone who is about to build with a stack.
void report_build_advice(const Session& session, const Activation& activation);

/// Does both.
void report_advice(const Session& session, const Activation& activation);

/// Warns of each of the project's files that rules a series out.
void report_disagreements(const Evidence& evidence, const Version& series);

/// Says why a smoke test failed or did not run, with the end of what the failing program printed.
void report_smoke_problem(const SmokeReport& result);

/// A view has to stay if the system link leads to it, or it holds the user's files. This says so.
bool can_remove_view(const Machine& machine, const fs::path& view);

/// Removes the views that can go, with a warning for each.
void remove_views(const Machine& machine, const Paths& views);

/// The value of --timeout, if it was given. Throws `UsageError`.
std::optional<std::chrono::seconds> typed_seconds(const Arguments& arguments);

/// Prints the tables of `list`, and reports the toolkits that are broken.
void print_toolkits(Session& session);

} // namespace cudaenv
