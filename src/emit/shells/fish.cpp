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
    return fmt::format(
        "function _cudaenv_look\nset -g _CUDAENV_NOW \"${}\"\ntest {}; or set -p _CUDAENV_NOW "
        "'!'\n{}{}end\n",
        join(answer.variables, "\" \"$"), parts.facts.empty() ? "-e /" : join(parts.facts, " -a "),
        parts.calls,
        answer.runtime.empty() ? "" : "_cudaenv_look_behind " + fish_word(answer.runtime) + "\n");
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
