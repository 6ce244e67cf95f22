#pragma once

#include "activation/session.hpp"
#include "doctor/explain/signs.hpp"
#include "doctor/facts.hpp"
#include "doctor/finding.hpp"

namespace cudaenv {

/// The causes that a log shows, each with what this machine says of it and its fix. They come in
/// the log's order. If the log names no cause but hints at a set-up problem, doctor's errors are
/// returned.
std::vector<Finding> explain(const LogReader& log, Session& session, const Facts& facts);

} // namespace cudaenv
