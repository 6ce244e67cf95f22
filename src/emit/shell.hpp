#pragma once

#include "emit/dialect.hpp"
#include "platform/host.hpp"

#include <array>

namespace cudaenv {

/// A shell that cudaenv can write code for. Each is defined in one file of shells/.
struct Shell {
    std::string_view name;
    /// The names that its process may have, with spaces between them.
    std::string_view programs;
    /// How `cudaenv env` writes for it.
    Format format;
    /// Whether its PATH has the Unix form, even on Windows.
    bool is_unix = true;
    /// The shell whose hook is suggested to its users, if it has none itself.
    std::string_view nearest_hook = "bash";

    // Only a shell with a hook has the rest.

    const Dialect* dialect = nullptr;
    std::string_view hook_file = {};
    std::string_view completion_file = {};
    std::string_view startup_file = {};
    std::string_view init_line = {};
    /// A command that evaluates the hook's source under known options, where `eval` would not.
    std::string_view evaluator = {};
    /// Whether `cudaenv` is a function there, which can change the shell.
    bool has_function = true;
};

extern const Shell bash_shell, cmd_shell, fish_shell, nu_shell, powershell, sh_shell, tcsh_shell,
    zsh_shell;

inline constexpr std::array all_shells{&sh_shell,   &bash_shell, &zsh_shell, &fish_shell,
                                       &tcsh_shell, &powershell, &nu_shell,  &cmd_shell};

/// Names the shell whose `cudaenv` function is about to evaluate what is printed.
constexpr const char* evaluator_variable = "_CUDAENV_EVAL";

/// The shell with that name or program, or null.
const Shell* shell_named(std::string_view name);

/// The shell with a hook that a name or a path means, such as "-zsh". Throws `UsageError`.
const Shell& find_shell(std::string_view name);

/// The nearest shell above this process.
const Shell& calling_shell(const std::vector<Ancestor>& above, const Variables& variables);

/// The shell itself if it has a hook, or else the one to suggest.
const Shell& hooked_shell_for(const Shell& caller);

/// Throws `UsageError` on Windows for a Unix shell, such as Git Bash, whose PATH has another form.
void require_native_shell(std::string_view name);

} // namespace cudaenv
