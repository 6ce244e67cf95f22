#pragma once

#include "support/sandbox.hpp"

namespace cudaenv::testing {

/// "bash-4.4", "pwsh" and "nushell" are the test tools of those names.
inline const Strings tested_shells{"bash", "bash-4.4", "zsh", "fish", "pwsh", "tcsh", "nushell"};

/// In these, `cudaenv` is a function, and can change the shell at once.
inline const Strings shells_with_functions{"bash", "bash-4.4", "zsh", "fish", "pwsh", "nushell"};

inline std::string program_of(const std::string& shell) {
    return shell == "nushell" ? "nu" : shell.substr(0, shell.find('-'));
}

/// Without these, PowerShell calls its maker's servers.
inline Variables quiet_powershell() {
    return {{"POWERSHELL_TELEMETRY_OPTOUT", "1"},
            {"POWERSHELL_UPDATECHECK", "Off"},
            {"DOTNET_EnableDiagnostics", "0"},
            {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"}};
}

struct TerminalSetup {
    /// Lines of the start-up file, around `init`.
    std::string before = {};
    std::string after = {};
    /// A program that starts the shell, such as strace.
    Strings launcher = {};
};

/// A real interactive shell on a pseudo-terminal, whose start-up file evaluates `cudaenv init`.
class Terminal {
public:
    Terminal(const Sandbox& sandbox, std::string shell, const TerminalSetup& setup = {});
    ~Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    /// Types a line, and returns all that appears up to the next prompt, trimmed. The line is
    /// respelled for shells that are unlike sh.
    std::string run(const std::string& line);
    std::string run_as_typed(const std::string& line);
    /// The status that the last prompt showed.
    int status() const { return status_; }
    const std::string& greeting() const { return greeting_; }

    /// What programs see, without what the shell itself keeps changing.
    Variables variables();
    std::string cd(const fs::path& directory) {
        return run_as_typed((is_powershell() ? "cd -LiteralPath " : "cd ") +
                            word(directory.string()));
    }
    /// The words that a line has after Tab is pressed at its end, one on each line.
    std::string complete(const std::string& line);

    bool is_fish() const { return shell_ == "fish"; }
    bool is_powershell() const { return shell_ == "pwsh"; }
    bool is_tcsh() const { return shell_ == "tcsh"; }
    bool is_nushell() const { return shell_ == "nushell"; }
    bool has_local_variables() const { return is_bash() || shell_ == "zsh"; }
    bool is_bash() const { return shell_.starts_with("bash"); }
    std::string word(const std::string& text) const;
    /// The line that does what `cudaenv shell` does with a version, or with none ends the override.
    std::string overriding(const std::string& version) const;
    /// Makes a real venv that this shell can activate.
    static void make_venv(const Sandbox& sandbox, const std::string& shell,
                          const fs::path& venv = "venv");
    /// The line that activates a venv.
    std::string activating(const fs::path& venv) const;
    /// The line that evaluates what a command prints.
    std::string evaluating(const std::string& command) const;
    /// The command that starts another such shell, with the same start-up file.
    std::string command_line() const;

private:
    Strings command() const;
    std::string print_mark() const;
    std::string enter() const { return is_nushell() ? "\r" : "\n"; }
    void type(const std::string& keys) const;
    std::string read_past(const std::string& marker);
    std::string read_result();

    const Sandbox& sandbox_;
    std::string shell_;
    /// Names the shell in every failure while the terminal is open, as INFO does in a block.
    Catch::ScopedMessage shell_in_failures_;
    int descriptor_ = -1;
    int child_ = -1;
    int status_ = 0;
    std::string unread_;
    std::string greeting_;
};

} // namespace cudaenv::testing
