#pragma once

#include "activation/session.hpp"
#include "cli/command.hpp"

#include <chrono>

namespace cudaenv {

// The operands and options that several commands take.

/// Reads a version, a name or a path from the command line. Throws `UsageError`.
Request typed_request(const Machine& machine, std::string_view typed);

/// Reads the operand for a pin or a default. Those cannot hold a path, so a path becomes the
/// version or the name that selects its toolkit. Without --force, it must match a toolkit.
Request storable_request(Session& session, const Arguments& arguments);

/// Throws `UsageError` if both flags were given.
void refuse_together(const Arguments& arguments, std::string_view first, std::string_view second);

/// Throws `UsageError` if both the flag and the operand were given.
void refuse_operand_with(const Arguments& arguments, std::string_view flag);

/// The value of --timeout, if it was given. Throws `UsageError`.
std::optional<std::chrono::seconds> typed_seconds(const Arguments& arguments);

Parameter json_option();
Parameter python_option();

/// Adds a copy of `flag` for each kind of library, with the library's name for "{}" in its help.
/// The copies go in front of the option `before`, or else last.
Command with_library_flags(Command command, const Parameter& flag, std::string_view before = "");

} // namespace cudaenv
