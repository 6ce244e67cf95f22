#pragma once

#include "activation/session.hpp"
#include "project/decision.hpp"
#include "smoke/smoke.hpp"

namespace cudaenv {

// The warnings and notes that several commands give about a toolkit.

/// After `use` or `default`, says what overrides the new choice, or keeps its toolkit from
/// compiling. `expected` is the kind of choice that was stored.
void report_on_choice(Session& session, ChosenBy expected);

/// Warns if this machine's driver or GPUs cannot run a CUDA's programs.
void report_obstacle(const Machine& machine, const Version& cuda);

/// Reports what matters to someone who is about to build with a stack.
void report_build_advice(const Session& session, const Activation& activation);

/// Calls `report_obstacle` and `report_build_advice`.
void report_advice(const Session& session, const Activation& activation);

/// Warns of each of the project's files that rules a series out.
void report_disagreements(const Evidence& evidence, const Version& series);

/// Says why a smoke test failed or did not run, with the end of what the failing program printed.
void report_smoke_problem(const SmokeReport& result);

} // namespace cudaenv
