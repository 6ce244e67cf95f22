#include "doctor/fix_lines.hpp"

#include <array>

namespace cudaenv {
namespace {

bool starts_command(std::string_view text) {
    const std::string_view word = text.substr(0, text.find(' '));
    constexpr std::array programs{"cudaenv", "eval",  "export", "unset", "sudo",
                                  "mkdir",   "conda", "pip",    "uv"};
    return is_one_of(word, programs) || word.starts_with("$env:") || contains(word, "=") ||
           contains(word, "/bin/");
}

} // namespace

Strings lines_of_fix(std::string_view fix) {
    Strings lines(fix.empty() ? 0 : 1);
    bool is_in_command = false;
    char quote = 0;
    for (; !fix.empty(); fix.remove_prefix(1)) {
        is_in_command = is_in_command || ((lines.back().empty() || lines.back().ends_with(": ")) &&
                                          starts_command(fix));
        if (is_in_command && quote == 0 && (fix.starts_with("; ") || fix.starts_with(", ")) &&
            !starts_command(fix.substr(2))) {
            lines.emplace_back();
            fix.remove_prefix(1);
            is_in_command = false;
            continue;
        }
        if (is_in_command && (quote == 0 ? fix[0] == '\'' || fix[0] == '"' : fix[0] == quote)) {
            quote = quote == 0 ? fix[0] : '\0';
        }
        lines.back() += fix[0];
    }
    return lines;
}

} // namespace cudaenv
