#include "emit/shell.hpp"

namespace cudaenv {
namespace {

std::string fish_word(std::string_view text) {
    std::string word = "'";
    for (const char character : text) {
        if (character == '\'' || character == '\\') {
            word += '\\';
        }
        word += character;
    }
    return word + "'";
}

std::string fish_look(const HookAnswer& answer, const Look& parts) {
    Strings facts;
    for (const auto& [test, path] : parts.facts) {
        facts.push_back(fmt::format("{} {}", test, fish_word(path)));
    }
    if (!answer.runtime.empty()) {
        facts.push_back("-e " + fish_word(answer.runtime));
    }
    // fish cannot test whether two paths are one file.
    const std::string runtime = answer.runtime.empty()
                                    ? ""
                                    : fmt::format("and set -a _CUDAENV_NOW (builtin realpath {})\n",
                                                  fish_word(answer.runtime));
    return fmt::format("function _cudaenv_look\nset -g _CUDAENV_NOW $$_CUDAENV_VARIABLES\n"
                       "test {}\n{}or set -p _CUDAENV_NOW '!'\n{}end\n",
                       facts.empty() ? "-e /" : join(facts, " -a "), runtime, parts.calls);
}

} // namespace

// fish itself splits a value at ':' where the variable's name ends in PATH.
const Dialect fish_dialect{
    .word = fish_word,
    .export_pattern = "set -gx {} {}\n",
    .unset_pattern = "set -eg {}; or true\n",
    .private_pattern = "set -g {} {}\n",
    .list_pattern = "set -g {} {}\n",
    .block_pattern = "begin\n{}end\n",
    .if_unchanged_pattern =
        "if contains $fish_pid {}; and test \"$PWD:$PATH\" = {}\n{}else\n{}end\n",
    .look = fish_look,
};

const Shell fish_shell{
    .name = "fish",
    .programs = "fish",
    .format = {"fish", "fish", [](const Assignments& all) { return fish_dialect.assign_all(all); }},
    .dialect = &fish_dialect,
    .hook_file = "shell/hook.fish",
    .completion_file = "completions/cudaenv.fish",
    .startup_file = "config.fish",
    .init_line = "cudaenv init | source",
};

} // namespace cudaenv
