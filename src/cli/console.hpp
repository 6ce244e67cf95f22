#pragma once

#include "core/error.hpp"
#include "core/unicode.hpp"
#include "platform/host.hpp"

namespace cudaenv {

/// Writes a result to stdout exactly as it is. Throws if it cannot.
void print(std::string_view text);

/// Prints one line for people. Control characters in a path or a name never reach the terminal.
template <typename... Values>
void say(fmt::format_string<Values...> format, Values&&... values) {
    print(printable(fmt::format(format, std::forward<Values>(values)...)) + "\n");
}

enum class Colour { red = 31, green = 32, yellow = 33 };

/// The text in a colour, if the stream is a terminal that wants colour, and otherwise plain.
std::string painted(Stream stream, Colour colour, std::string_view text);

enum class Severity { note, warning, error };

std::string message_for(Severity severity, const Problem& problem);
void report(Severity severity, const Problem& problem);
void report_each(Severity severity, const std::vector<Problem>& problems);

/// Lines rows up as a table, and makes each cell safe to print.
std::string columns(std::vector<Strings> rows);

} // namespace cudaenv
