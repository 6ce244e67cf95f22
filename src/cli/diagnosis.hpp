#pragma once

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"

namespace cudaenv {

/// The table that `doctor` prints first. Each row is a label and a value.
std::vector<Strings> stack_summary(const Machine& machine, const Facts& facts);

/// Lists the files that each framework will load, with their versions. It is empty without a
/// framework.
std::string loading_report(const Machine& machine, const Facts& facts);

void print_finding(const Finding& finding);

/// Markdown for a bug report, without the home directory and the names of the user and the host.
std::string bug_report(const Machine& machine, const Facts& facts,
                       const std::vector<Finding>& findings);

} // namespace cudaenv
