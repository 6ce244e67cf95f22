#pragma once

#include "activation/session.hpp"
#include "doctor/checks/checks.hpp"

namespace cudaenv {

/// Runs every probe. `python` names an environment to examine in place of the project's. A probe
/// that fails is noted, and the rest go on.
Facts gather_facts(Session& session, const std::optional<std::string>& python);

/// One finding for each check, worst first.
std::vector<Finding> run_checks(const Facts& facts);

} // namespace cudaenv
