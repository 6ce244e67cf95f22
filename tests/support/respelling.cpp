#include "support/respelling.hpp"

#include "core/text.hpp"

#include <fmt/format.h>
#include <regex>

namespace cudaenv::testing {
namespace {

const std::regex variable(R"(\$([A-Z][A-Z_]{3,}))");

/// Writes each assignment of an `export` by a pattern, which takes the name and the quoted value.
std::string with_exports(std::string line, std::string_view pattern) {
    static const std::regex exported(R"re(^export (\w+)=("[^"]*"|\S+) *)re");
    std::string code;
    for (std::smatch match; std::regex_search(line, match, exported);) {
        const std::string value = match[2];
        code += fmt::format(fmt::runtime(pattern), match[1].str(),
                            value.starts_with('"') ? value : '"' + value + '"');
        line = match.suffix().length() > 0 ? "export " + match.suffix().str() : "";
    }
    return code + line;
}

/// Applies `change` outside single quotes only, since text inside them is for another program.
template <typename Change>
std::string outside_quotes(const std::string& line, Change change) {
    Strings pieces = split(line, '\'');
    for (std::size_t at = 0; at < pieces.size(); at += 2) {
        pieces[at] = change(pieces[at]);
    }
    return join(pieces, "'");
}

std::string as_powershell(const std::string& line) {
    const bool is_call = line.starts_with('$') && contains(line, "/");
    return outside_quotes((is_call ? "& " : "") + with_exports(line, "$env:{} = {}; "),
                          [](const std::string& text) {
                              return replaced(std::regex_replace(text, variable, "$${env:$1}"),
                                              "`${env:HOME}", "`$HOME");
                          });
}

std::string as_tcsh(const std::string& line) {
    static const std::regex echoed(R"(echo \$([A-Z_]+)(?=$|;))");
    // An alias that is defined on the same line needs eval.
    return outside_quotes(
        with_exports(replaced(line, " deactivate", " eval deactivate"), "setenv {} {}; "),
        [](const std::string& text) {
            // In tcsh an unset variable is an error, and a colon after a name starts a modifier.
            return replaced(
                std::regex_replace(std::regex_replace(text, echoed, "sh -c 'echo \"$$$1\"'"),
                                   variable, "$${$1}"),
                "command -v", "which");
        });
}

std::string as_nushell(const std::string& line) {
    static const std::regex interpolated(R"re("([^"\\]*\$[A-Z][^"\\]*)")re");
    static const std::regex program(R"((^|; )(true|false|touch|rm)\b)");
    static const std::regex bare(R"((^| )\$([A-Z_]+)(/[\w/.]+))");
    return outside_quotes(with_exports(line, "setenv {} {}; "), [](std::string text) {
        text = replaced(replaced(text, " && ", "; "), " >/dev/null", " | ignore");
        text = std::regex_replace(text, interpolated, "$$\"$1\"");
        text = std::regex_replace(text, bare, "$1^((text_of $2) + '$3')");
        text = std::regex_replace(text, program, "$1^$2");
        return replaced(std::regex_replace(text, variable, "(text_of $1)"), "command -v",
                        "place_of");
    });
}

} // namespace

std::string respelled(const std::string& shell, const std::string& line) {
    return shell == "pwsh"      ? as_powershell(line)
           : shell == "tcsh"    ? as_tcsh(line)
           : shell == "nushell" ? as_nushell(line)
                                : line;
}

} // namespace cudaenv::testing
