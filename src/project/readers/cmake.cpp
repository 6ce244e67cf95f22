#include "project/readers/readers.hpp"

#include "compat/architectures.hpp"
#include <map>

namespace cudaenv {
namespace {

struct CMakeCommand {
    std::string name;
    Strings arguments;
    std::size_t line = 0;
};

/// The text without its #[[ comments ]], on the same lines.
std::string without_block_comments(std::string text) {
    for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos;) {
        const std::size_t second = text.find_first_not_of('=', at + 2);
        if (text.compare(at, 2, "#[") != 0 || second == std::string::npos || text[second] != '[') {
            at = text.find('\n', at);
            continue;
        }
        const std::string closing =
            "]" + std::string(std::min<std::size_t>(second - at - 2, 80), '=') + "]";
        const std::size_t end = std::min(text.find(closing, second), text.size()) + closing.size();
        for (; at < std::min(end, text.size()); ++at) {
            text[at] = text[at] == '\n' ? '\n' : ' ';
        }
    }
    return text;
}

/// The commands, without their comments. Parentheses inside a condition are dropped.
std::vector<CMakeCommand> cmake_commands(std::string_view text) {
    std::vector<CMakeCommand> commands;
    std::ptrdiff_t depth = 0;
    for (std::size_t number = 1; !text.empty() && number < 20'000; ++number) {
        std::string_view line = take_line(text).substr(0, 2000);
        line = line.substr(0, line.find('#'));
        const std::size_t open = line.find('(');
        if (depth <= 0 && open == std::string_view::npos) {
            continue;
        }
        if (depth <= 0) {
            commands.push_back({lower(trim(line.substr(0, open))), {}, number});
            line.remove_prefix(open);
            depth = 0;
        }
        depth += std::ranges::count(line, '(') - std::ranges::count(line, ')');
        append(commands.back().arguments, words_in(line, " \t;\"()"));
    }
    return commands;
}

using CMakeVariables = std::map<std::string, Strings>;

/// The numbers that a command gives to CUDA_ARCHITECTURES, or to nvcc as in -arch=sm_35.
Strings architectures_in(const CMakeCommand& command, const CMakeVariables& variables) {
    Strings numbers;
    bool is_in_list = false;
    for (const std::string& word : command.arguments) {
        const auto variable = word.starts_with("${")
                                  ? variables.find(word.substr(2, word.size() - 3))
                                  : variables.end();
        if (is_in_list) {
            append(numbers, variable != variables.end() ? variable->second : Strings{word});
        }
        for (const std::string_view flag : {"arch=sm_", "arch=compute_"}) {
            if (const std::size_t at = word.find(flag); at != std::string::npos) {
                numbers.push_back(word.substr(at + flag.size()));
            }
        }
        is_in_list = word != "CACHE" && (is_in_list || word.ends_with("CUDA_ARCHITECTURES"));
    }
    return numbers;
}

/// The toolkits that can compile for all of these architectures.
std::optional<VersionRange> toolkits_for(const Strings& architectures) {
    VersionRange range;
    for (const std::string& word : architectures) {
        const auto number = Version::parse_leading(word);
        if (const auto support =
                number ? support_for(Version::from_sm_number(number->at(0))) : std::nullopt) {
            const auto common = range.overlap_with(
                {support->first_toolkit, support->last_toolkit.value_or(Version{})});
            if (!common) { // No toolkit has them all, so the project must filter this list.
                return std::nullopt;
            }
            range = *common;
        }
    }
    return range == VersionRange{} ? std::nullopt : std::optional(range);
}

} // namespace

void read_cmake(ProjectReading& reading, const fs::path& file, const std::string& text) {
    // For each open `if`, whether its branch may be skipped: it tests a version, the processor or
    // an option that is off, or it is an `else`. Such a branch gives no clue.
    std::vector<bool> is_conditional;
    CMakeVariables variables;
    std::set<std::string> options_off;
    for (const CMakeCommand& command : cmake_commands(without_block_comments(text))) {
        const Strings& arguments = command.arguments;
        std::optional<VersionRange> cuda;
        std::string subject = "the architectures";
        if (command.name == "if") {
            const std::string condition = lower(join(arguments, " "));
            is_conditional.push_back(contains(condition, "version") ||
                                     contains(condition, "processor") ||
                                     contains(condition, "jetson") ||
                                     (!is_one_of("NOT", arguments) &&
                                      std::ranges::any_of(arguments, [&](const std::string& word) {
                                          return options_off.contains(word);
                                      })));
        } else if (command.name == "option" && !arguments.empty()) {
            // Someone who builds with CUDA turns on an option such as USE_CUDA, but leaves the
            // others off.
            const std::string name = lower(arguments.front());
            if (!is_one_of(lower(arguments.back()), std::array{"on", "true", "yes", "1"}) &&
                !name.ends_with("cuda") && !name.ends_with("gpu")) {
                options_off.insert(arguments.front());
            }
        } else if (command.name.starts_with("else") && !is_conditional.empty()) {
            is_conditional.back() = true;
        } else if (command.name == "endif" && !is_conditional.empty()) {
            is_conditional.pop_back();
        } else if (command.name.starts_with("set") || command.name.starts_with("cuda_add") ||
                   command.name.ends_with("compile_options") ||
                   (command.name == "list" && is_one_of("APPEND", arguments))) {
            cuda = toolkits_for(architectures_in(command, variables));
        } else if (const auto least =
                       arguments.size() > 1 ? Version::parse(arguments[1]) : std::nullopt;
                   least && command.name == "find_package" &&
                   is_one_of(arguments[0], std::array{"CUDAToolkit", "CUDA"})) {
            cuda = {least->first(2), is_one_of("EXACT", arguments) ? least->first(2) : Version{}};
            subject = fmt::format("find_package({} {})", arguments[0], least->first(3).text());
        }
        if (command.name == "set" && !arguments.empty()) {
            const bool is_certain = !is_one_of(true, is_conditional) && arguments.size() < 32;
            variables[arguments.front()] =
                is_certain ? Strings(arguments.begin() + 1, arguments.end()) : Strings{};
        }
        if (cuda && !is_one_of(true, is_conditional)) {
            reading.clues.push_back(
                {.rank = Clue::Rank::bounds,
                 .cuda = *cuda,
                 .subject = subject,
                 .file = file,
                 .line = command.line,
                 // Every bound must hold. With equal rows they would count as alternatives.
                 .row = reading.clues.size()});
        }
    }
}

} // namespace cudaenv
