#pragma once

#include "core/error.hpp"
#include "core/unicode.hpp"
#include "platform/host.hpp"

namespace cudaenv {

/// Writes a result to stdout exactly as it is. Throws if it cannot.
void print(std::string_view text);

/// One line for people, in which no path or name can drive the terminal.
template <typename... Values>
void say(fmt::format_string<Values...> format, Values&&... values) {
    print(printable(fmt::format(format, std::forward<Values>(values)...)) + "\n");
}

enum class Colour { red = 31, green = 32, yellow = 33 };

/// Plain unless the stream is a terminal that wants colour.
std::string painted(Stream stream, Colour colour, std::string_view text);

enum class Severity { note, warning, error };

std::string message_for(Severity severity, const Problem& problem);
void report(Severity severity, const Problem& problem);
void report_each(Severity severity, const std::vector<Problem>& problems);

/// Rows with their cells lined up and made printable.
std::string columns(std::vector<Strings> rows);

} // namespace cudaenv
