#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudaenv {

using Strings = std::vector<std::string>;

/// Keeps empty pieces, so that `join` undoes it. Empty text has no pieces.
Strings split(std::string_view text, char separator);
/// Takes the first line off `text`, and returns it without its end.
std::string_view take_line(std::string_view& text);
/// The pieces between any of the `separators`. None is empty.
Strings words_in(std::string_view text, std::string_view separators = " \t");
std::string join(const Strings& pieces, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower(std::string_view text);

/// Drops `prefix` from the front of `text` if it is there.
bool consume(std::string_view& text, std::string_view prefix);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

template <typename Range, typename Value>
bool is_one_of(const Value& value, const Range& range) {
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <typename Value>
void append(std::vector<Value>& values, const std::vector<Value>& more) {
    values.insert(values.end(), more.begin(), more.end());
}

template <typename Prefixes>
bool starts_with_any(std::string_view text, const Prefixes& prefixes) {
    return std::ranges::any_of(prefixes,
                               [&](std::string_view each) { return text.starts_with(each); });
}

inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/// The whole of `text` as a decimal number without a sign.
std::optional<int> parse_number(std::string_view text);
std::optional<std::uint64_t> parse_size(std::string_view text);

/// "53 MB", "1.7 GB".
std::string size_text(std::uint64_t bytes);

/// Replaces each `part` in `text`.
std::string replaced(std::string text, std::string_view part, std::string_view with);

/// The number in a C header's `#define NAME number`. The value may also be an earlier macro.
std::optional<int> defined_number(std::string_view header, std::string_view name);

/// Sixteen hex digits that are the same in every release: stored paths are made from them.
std::string stable_hash(std::string_view text);

/// The candidate that `typed` is most likely a misspelling of.
std::optional<std::string> closest(std::string_view typed, const Strings& candidates);

/// `text` as one literal word for a POSIX shell.
std::string posix_word(std::string_view text);
/// The same for a command that the user is to type, which on Windows is for PowerShell.
std::string shell_word(std::string_view text);

} // namespace cudaenv
