#include "core/text.hpp"

#include "core/native.hpp"

#include <charconv>
#include <climits>

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Edits between two words, where swapping neighbours counts as one.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector table(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
    for (std::size_t i = 0; i <= from.size(); ++i) {
        for (std::size_t j = 0; j <= to.size(); ++j) {
            if (i == 0 || j == 0) {
                table[i][j] = i + j;
                continue;
            }
            table[i][j] = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                                    table[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
                table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
            }
        }
    }
    return table.back().back();
}

bool is_plain_word(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, [](char each) {
        return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || is_digit(each) ||
               std::string_view("_/-.+:,@").find(each) != std::string_view::npos;
    });
}

} // namespace

Strings split(std::string_view text, char separator) {
    Strings pieces;
    pieces.reserve(text.empty() ? 0 : std::ranges::count(text, separator) + 1);
    for (std::size_t start = 0; !text.empty() && start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        pieces.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
    return pieces;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line.substr(0, line.find_last_not_of('\r') + 1);
}

Strings words_in(std::string_view text, std::string_view separators) {
    Strings words;
    for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) < text.size();) {
        words.emplace_back(text.substr(at, text.find_first_of(separators, at) - at));
        at += words.back().size();
    }
    return words;
}

std::string join(const Strings& pieces, std::string_view separator) {
    std::string text;
    for (const std::string& piece : pieces) {
        if (&piece != pieces.data()) {
            text += separator;
        }
        text += piece;
    }
    return text;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower(std::string_view text) {
    std::string result(text);
    for (char& character : result) {
        if (character >= 'A' && character <= 'Z') {
            character += 'a' - 'A';
        }
    }
    return result;
}

bool consume(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) {
        return false;
    }
    text.remove_prefix(prefix.size());
    return true;
}

std::optional<int> parse_number(std::string_view text) {
    const auto number = parse_size(text);
    return number && *number <= INT_MAX ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
    std::uint64_t number = 0;
    if (!std::ranges::all_of(text, is_digit) ||
        std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{}) {
        return std::nullopt;
    }
    return number;
}

std::string size_text(std::uint64_t bytes) {
    const auto amount = static_cast<double>(bytes);
    return amount >= 999.5e6   ? fmt::format("{:.1f} GB", amount / 1e9)
           : amount >= 999.5e3 ? fmt::format("{:.0f} MB", amount / 1e6)
                               : fmt::format("{:.0f} kB", amount / 1e3);
}

std::string replaced(std::string text, std::string_view part, std::string_view with) {
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += with.size()) {
        text.replace(at, part.size(), with);
    }
    return text;
}

std::optional<int> defined_number(std::string_view header, std::string_view name) {
    const std::string definition = fmt::format("#define {}", name);
    for (std::size_t at = header.find(definition); at != std::string_view::npos;
         at = header.find(definition, at + 1)) {
        std::string_view rest = header.substr(at + definition.size());
        if (consume(rest, " ") || consume(rest, "\t")) {
            rest = trim(rest);
            const std::string_view alias = rest.substr(0, rest.find_first_of(" \t\r\n/"));
            const auto number = parse_number(rest.substr(0, rest.find_first_not_of("0123456789")));
            // Only the text above is searched for the other macro, so that a cycle ends.
            return number || alias.empty() ? number : defined_number(header.substr(0, at), alias);
        }
    }
    return std::nullopt;
}

std::string stable_hash(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (const char character : text) {
        hash = (hash ^ static_cast<unsigned char>(character)) * 0x100000001b3;
    }
    return fmt::format("{:016x}", hash);
}

std::optional<std::string> closest(std::string_view typed, const Strings& candidates) {
    constexpr std::size_t longest_word = 100;
    std::optional<std::string> best;
    std::size_t best_distance = typed.size() <= 4 ? 2 : 3;
    for (const std::string& candidate : candidates) {
        const std::size_t distance =
            edit_distance(lower(typed.substr(0, longest_word)), lower(candidate));
        if (distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

std::string posix_word(std::string_view text) {
    return is_plain_word(text) ? std::string(text)
                               : "'" + replaced(std::string(text), "'", R"('\'')") + "'";
}

std::string shell_word(std::string_view text) {
    if (!is_windows || is_plain_word(text)) {
        return posix_word(text);
    }
    std::string word(text);
    // Each of these ends a quoted string in PowerShell, unless it is doubled.
    for (const std::string quote : {"'", "‘", "’", "‚", "‛"}) {
        word = replaced(word, quote, quote + quote);
    }
    return "'" + word + "'";
}

} // namespace cudaenv
