#pragma once

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"

namespace cudaenv {

/// The picture of the stack, as labels and values.
std::vector<Strings> stack_summary(const Machine& machine, const Facts& facts);

/// For each framework, the files that it will get and their versions. It is empty where there is
/// none.
std::string loading_report(const Machine& machine, const Facts& facts);

void print_finding(const Finding& finding);

/// Markdown for a bug report, without the home directory and the names of the user and the host.
std::string bug_report(const Machine& machine, const Facts& facts,
                       const std::vector<Finding>& findings);

} // namespace cudaenv
