#include "cli/command.hpp"

#include "core/error.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::string see_help(const Command& command) {
    return fmt::format("see: cudaenv {} --help", command.name);
}

[[noreturn]] void refuse(const Command& command, const std::string& word) {
    Strings flags{"--help"};
    for (const Parameter& option : command.options) {
        flags.push_back(option.flag);
    }
    const bool is_flag = word.starts_with('-');
    const auto meant = is_flag ? closest(word.substr(0, word.find('=')), flags) : std::nullopt;
    throw UsageError(
        fmt::format("{} takes no {} '{}'", command.name, is_flag ? "option" : "argument", word),
        meant ? fmt::format("did you mean {}?", *meant) : see_help(command));
}

/// Takes the option at `words[at]` into `arguments`. Returns the index of its last word.
std::size_t take_option(const Command& command, const Strings& words, std::size_t at,
                        Arguments& arguments) {
    const std::string& word = words[at];
    const std::string flag = word.substr(0, word.find('='));
    if (word == "-h" || word == "--help") {
        arguments.given["--help"].emplace_back();
        return at;
    }
    const auto option = std::ranges::find(command.options, flag, &Parameter::flag);
    if (option == command.options.end()) {
        refuse(command, word);
    }
    std::string value = word.substr(std::min(flag.size() + 1, word.size()));
    if (option->value.empty() && !value.empty() && value != "true") {
        throw UsageError(fmt::format("{} takes no value", flag), see_help(command));
    }
    if (!option->value.empty() && word == flag) {
        if (++at == words.size()) {
            throw UsageError(fmt::format("{} needs {}", flag, option->value), see_help(command));
        }
        value = words[at];
    }
    arguments.given[flag].push_back(value);
    return at;
}

} // namespace

std::size_t start_of_program(const Command& command, const Strings& words) {
    std::size_t at = 0;
    while (at < words.size() && words[at].starts_with('-')) {
        if (words[at] == "--") {
            return at + 1;
        }
        const auto option = std::ranges::find(command.options, words[at], &Parameter::flag);
        at += option != command.options.end() && !option->value.empty() ? 2 : 1;
    }
    return std::min(at, words.size());
}

Arguments parse_arguments(const Command& command, Strings words) {
    Arguments arguments;
    if (command.operand.completes == Completes::command) {
        const std::size_t start = start_of_program(command, words);
        arguments.command.assign(words.begin() + static_cast<std::ptrdiff_t>(start), words.end());
        words.resize(start);
    }
    // A version can be several words: CUDA 11.0.3 Update 1.
    const bool takes_words =
        command.operand.value.starts_with("[VERSION") || command.operand.value.ends_with("...]");
    bool after_dashes = false;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        if (word == "--" && !std::exchange(after_dashes, true)) {
            continue;
        }
        if (word.starts_with('-') && word != "-" && !after_dashes) {
            at = take_option(command, words, at, arguments);
            continue;
        }
        if (command.operand.value.empty() || (arguments.operand && !takes_words)) {
            refuse(command, word);
        }
        arguments.operand = arguments.operand ? *arguments.operand + " " + word : word;
    }
    const bool is_required =
        !command.operand.value.empty() && !command.operand.value.starts_with('[');
    if (is_required && !arguments.operand && arguments.command.empty() &&
        !arguments.has("--help")) {
        throw UsageError(fmt::format("{} needs {}", command.name, command.operand.help),
                         fmt::format("for example: {}", command.examples.front()));
    }
    return arguments;
}

} // namespace cudaenv
