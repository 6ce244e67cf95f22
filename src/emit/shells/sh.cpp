#include "emit/shell.hpp"

namespace cudaenv {

namespace {

/// Quotes even the plain text that `posix_word` leaves bare, since bash expands quotes faster.
std::string quoted_word(const std::string& text) {
    const std::string word = posix_word(text);
    return word == text ? "'" + text + "'" : word;
}

std::string look_with(const HookAnswer& answer, const Look& parts, std::size_t names_in_a_word) {
    Strings facts;
    for (const auto& [test, path] : parts.facts) {
        facts.push_back(fmt::format("{} {}", test, quoted_word(path)));
    }
    if (!answer.runtime.empty()) {
        facts.push_back(quoted_word(answer.runtime) + " -ef " + quoted_word(answer.runtime_file));
    }
    // Unset and empty look alike here, since both lead to the same plan.
    std::string values = "_cudaenv_now=";
    for (std::size_t at = 0; at < answer.variables.size(); ++at) {
        values.append(at > 0 && at % names_in_a_word == 0 ? " _cudaenv_now+=$" : "$")
            .append(answer.variables[at])
            .append("/");
    }
    return fmt::format("function _cudaenv_look {{\n"
                       "if [[ -o nounset ]]; then _cudaenv_look_at_variables; else {}; fi\n"
                       "[[ {} ]] || _cudaenv_now='!'$_cudaenv_now\n{}}}\n",
                       values, facts.empty() ? "-e /" : join(facts, " && "), parts.calls);
}

std::string bash_look(const HookAnswer& answer, const Look& parts) {
    return look_with(answer, parts, answer.variables.size());
}

/// zsh's time for one word grows with the square of the expansions in it.
std::string zsh_look(const HookAnswer& answer, const Look& parts) {
    return look_with(answer, parts, 12);
}

} // namespace

constexpr Dialect posix_dialect{
    .word = posix_word,
    .export_pattern = "export {}={}\n",
    .unset_pattern = "unset -v {}\n",
    .private_pattern = "{}={}\n",
    .update_pattern = "{}={}\n",
    .list_pattern = "{}=({})\n",
    .block_pattern = "{{\n{}}}\n",
    .guard_pattern = "if _cudaenv_can_set {}; then\n{}fi\n",
    .if_unchanged_pattern =
        "if [[ ' {} ' == *\" $$ \"* && \"${{PWD-}}:${{PATH-}}${{_OLD_VIRTUAL_PATH-}}\" == {} ]]; "
        "then\n{}else\n{}fi\n",
    .look = bash_look,
};

constexpr Dialect zsh_dialect = [] {
    Dialect dialect = posix_dialect;
    dialect.look = zsh_look;
    return dialect;
}();

constexpr Format sh_format{"sh", "sh, bash and zsh",
                           [](const Assignments& all) { return posix_dialect.assign_all(all); }};

// Plain "sh" is no clue: other programs run their commands through it.
const Shell sh_shell{.name = "sh", .programs = "dash ksh busybox", .format = sh_format};

const Shell bash_shell{
    .name = "bash",
    .programs = "bash",
    .format = sh_format,
    .dialect = &posix_dialect,
    .hook_file = "shell/hook.bash",
    .completion_file = "completions/cudaenv.bash",
    .startup_file = "~/.bashrc",
    .init_line = R"line(eval "$(cudaenv init)")line",
};

const Shell zsh_shell{
    .name = "zsh",
    .programs = "zsh",
    .format = sh_format,
    .dialect = &zsh_dialect,
    .hook_file = "shell/hook.zsh",
    .completion_file = "completions/_cudaenv",
    .startup_file = "~/.zshrc",
    .init_line = R"line(eval "$(cudaenv init)")line",
    .evaluator = "emulate zsh -c",
};

} // namespace cudaenv
