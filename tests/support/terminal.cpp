#include "support/terminal.hpp"

#include "emit/shell.hpp"
#include "platform/descriptor.hpp"
#include "platform/process.hpp"
#include "support/respelling.hpp"

#include <array>
#include <csignal>
#include <regex>

#include <poll.h>
#include <pty.h>
#include <sys/wait.h>

namespace cudaenv::testing {
namespace {

const std::string prompt_start = "<ready ";

void write_startup_file(const Sandbox& sandbox, const std::string& shell,
                        const TerminalSetup& setup) {
    const std::string posix_init =
        setup.before + "\neval \"$(cudaenv init)\"\n" + setup.after + "\n";
    if (shell == "fish") {
        // Without this directory, fish starts a program that reads every manual page.
        make_folders(sandbox.home / ".local/share/fish/generated_completions");
        make_folders(sandbox.home / ".cache/fish/generated_completions"); // From version 4.
        write(
            sandbox.home / ".config/fish/config.fish",
            "set -g fish_greeting; set -g fish_autosuggestion_enabled 0; function fish_title; end\n"
            "function fish_prompt; printf '<ready %s>' $status; end\n" +
                setup.before + "\ncudaenv init | source\n" + setup.after + "\n");
    } else if (shell == "pwsh") {
        write(sandbox.home / ".config/powershell/profile.ps1",
              "Set-StrictMode -Version Latest; $global:LASTEXITCODE = 0; $ErrorView = "
              "'CategoryView'\n"
              "function PSConsoleHostReadLine { [Console]::In.ReadLine() }\n"
              "function prompt { $code = if ($?) { 0 } else { [Math]::Max(1, $LASTEXITCODE) }\n"
              "  $global:LASTEXITCODE = 0; \"<ready $code>\" }\n"
              "function command { (Get-Command -CommandType Application $args[-1])[0].Source }\n"
              "Remove-Alias pwd; function pwd { $PWD.Path }\n" +
                  respelled(shell, setup.before) +
                  "\ncudaenv init | Out-String | Invoke-Expression\n" + setup.after + "\n");
    } else if (shell == "tcsh") {
        write(sandbox.home / ".tcshrc",
              "set prompt = '<ready %?>' echo_style = both; unset autologout autolist\n" +
                  respelled(shell, setup.before) + "\n" + std::string(tcsh_shell.init_line) + "\n" +
                  setup.after + "\n");
    } else if (shell == "nushell") {
        write(sandbox.home / ".config/nushell/config.nu",
              "$env.config.show_banner = false; $env.config.use_ansi_coloring = false\n"
              "$env.config.shell_integration = {osc2: false osc7: false osc8: false osc133: false "
              "osc633: false reset_application_mode: false}\n"
              "$env.config.history.max_size = 0; $env.config.error_style = 'plain'\n"
              "$env.PROMPT_COMMAND = {|| $'<ready ($env.LAST_EXIT_CODE)>' }\n"
              "$env.PROMPT_COMMAND_RIGHT = ''; $env.PROMPT_INDICATOR = ''\n"
              "alias echo = print; def pwd [] { print $env.PWD }\n"
              "def place_of [name] { print (which $name).0.path }\n"
              "def text_of [name] { $env | get -o $name | default '' | append [] | str join : }\n"
              "def --env setenv [name value] { load-env {$name: (if $name == PATH { $value | split "
              "row : } else { $value })} }\n" +
                  respelled(shell, setup.before) + "\n" + std::string(nu_shell.init_line) + "\n");
        write(sandbox.home / ".config/nushell/autoload/later.nu", setup.after);
    } else if (shell == "zsh") {
        write(sandbox.home / ".zshrc",
              "PS1='<ready %?>'; unsetopt prompt_sp prompt_cr; unset zle_bracketed_paste\n" +
                  posix_init);
    } else {
        write(sandbox.home / ".bashrc", "PS1='<ready $?>'\n" + posix_init);
    }
}

} // namespace

Terminal::Terminal(const Sandbox& sandbox, std::string shell, const TerminalSetup& setup)
    : sandbox_(sandbox), shell_(std::move(shell)),
      shell_in_failures_(
          Catch::MessageBuilder("INFO", CATCH_INTERNAL_LINEINFO, Catch::ResultWas::Info)
          << "in " << shell_) {
    write_startup_file(sandbox, shell_, setup);
    Invocation invocation{setup.launcher, sandbox.variables, sandbox.directory};
    std::ranges::copy(command(), std::back_inserter(invocation.arguments));
    // SHELL always names another shell, so that the tests notice if cudaenv relies on it.
    invocation.variables["SHELL"] = is_fish() ? "/bin/bash" : "/usr/bin/fish";
    invocation.variables["VIRTUAL_ENV_DISABLE_PROMPT"] = "1";
    if (is_powershell()) {
        invocation.variables.merge(quiet_powershell());
    }
    const winsize size{50, 2000, 0, 0};
    child_ = ::forkpty(&descriptor_, nullptr, nullptr, &size);
    if (child_ == 0) {
        ::_exit(replace_process(invocation).status);
    }
    REQUIRE(child_ > 0);
    greeting_ = trim(read_past(prompt_start));
}

Terminal::~Terminal() {
    // A nested shell, or one under a launcher, has a process group of its own. If it lived to see
    // the terminal close, it would save its history while the sandbox is being removed.
    for (const std::string& name : names_in("/proc")) {
        const std::optional<int> process = parse_number(name);
        if (process && *process != child_ && ::getsid(*process) == child_) {
            ::kill(*process, SIGKILL);
        }
    }
    ::kill(-child_, SIGKILL);
    ::close(descriptor_);
    ::waitpid(child_, nullptr, 0);
}

Strings Terminal::command() const {
    if (shell_ == "bash-4.4") {
        return {test_tool("bash-4.4/bin/bash").string()};
    }
    if (is_powershell()) {
        return {test_tool("pwsh/powershell/pwsh").string(), "-NoLogo"};
    }
    if (is_nushell()) {
        return {test_tool("nushell/bin/nu").string()};
    }
    return shell_ == "zsh" ? Strings{"zsh", "--no-globalrcs"} : Strings{shell_};
}

std::string Terminal::command_line() const {
    return join(command(), " ");
}

std::string Terminal::word(const std::string& text) const {
    return find_shell(program_of(shell_)).dialect->word(text);
}

std::string Terminal::overriding(const std::string& version) const {
    if (is_tcsh()) {
        return version.empty() ? "unsetenv CUDAENV_VERSION" : "setenv CUDAENV_VERSION " + version;
    }
    return "cudaenv shell " + (version.empty() ? "--unset" : version);
}

void Terminal::make_venv(const Sandbox& sandbox, const std::string& shell, const fs::path& venv) {
    // Python's own venv has no script for Nushell.
    REQUIRE(sandbox
                .run(shell == "nushell"
                         ? Strings{test_tool("uv/bin/uv").string(), "venv", "--offline",
                                   "--no-cache", "--python", "/usr/bin/python3", venv.string()}
                         : Strings{"python3", "-m", "venv", "--without-pip", venv.string()})
                .status == 0);
}

std::string Terminal::activating(const fs::path& venv) const {
    return fmt::format(fmt::runtime(is_powershell() ? ". {}/bin/Activate.ps1"
                                    : is_fish()     ? "source {}/bin/activate.fish"
                                    : is_tcsh()     ? "source {}/bin/activate.csh"
                                    : is_nushell()  ? "overlay use {}/bin/activate.nu"
                                                    : ". {}/bin/activate"),
                       venv);
}

std::string Terminal::evaluating(const std::string& command) const {
    return fmt::format(fmt::runtime(is_powershell() ? "{} | Out-String | Invoke-Expression"
                                    : is_fish()     ? "{} | source"
                                    : is_tcsh()     ? "eval \"`{}`\""
                                    : is_nushell()  ? "{} | from json | load-env"
                                                    : "eval \"$({})\""),
                       command);
}

/// The command that prints a control character. Each typed line starts with it, so that its output
/// can be told from the terminal's echo of the line.
std::string Terminal::print_mark() const {
    return is_powershell() ? "[Console]::Write([char]1); "
           : is_tcsh()     ? R"(echo -n '\001'; )"
           : is_nushell()  ? R"(print -n "\u{1}"; )"
                           : R"(printf '\001'; )";
}

void Terminal::type(const std::string& keys) const {
    REQUIRE(write_all(descriptor_, keys));
}

std::string Terminal::read_past(const std::string& marker) {
    constexpr int patience_ms = 60'000;
    while (!contains(unread_, marker)) {
        pollfd readable{descriptor_, POLLIN, 0};
        std::array<char, 4096> buffer{};
        const ssize_t count = ::poll(&readable, 1, patience_ms) > 0
                                  ? ::read(descriptor_, buffer.data(), buffer.size())
                                  : 0;
        if (count <= 0) {
            FAIL(shell_ << " ended or hangs after printing: " << unread_);
        }
        unread_.append(buffer.data(), static_cast<std::size_t>(count));
        for (std::size_t query = 0; (query = unread_.find("\x1b[6n")) != std::string::npos;) {
            unread_.erase(query, 4);
            type("\x1b[1;1R"); // PowerShell waits to be told where the cursor is.
        }
    }
    const std::size_t at = unread_.find(marker);
    std::string before = unread_.substr(0, at);
    unread_.erase(0, at + marker.size());
    // Before its prompt fish fills a line with a sign and spaces, in case output had no line end.
    if (const std::size_t filler = before.find(std::string(1000, ' '));
        filler != std::string::npos) {
        const std::size_t start = before.rfind('\n', filler) + 1;
        before.erase(start, before.find('\r', before.find('\r', filler) + 1) - start);
    }
    std::erase(before, '\r');
    for (std::size_t escape = 0; (escape = before.find("\x1b[?2004")) != std::string::npos;) {
        before.erase(escape, 8); // Bracketed paste, on or off.
    }
    if (is_fish()) { // From version 4 it tells the terminal its directory.
        static const std::regex report("\x1b\\]7;[^\a]*\a");
        before = std::regex_replace(before, report, "");
    }
    if (is_nushell()) { // Its line editor moves the cursor about.
        static const std::regex sequence("\x1b(\\[[0-9;?]* ?[A-Za-z]|[78])");
        before = std::regex_replace(before, sequence, "");
    }
    return before;
}

std::string Terminal::read_result() {
    read_past("\001");
    const std::string output(trim(read_past(prompt_start)));
    status_ = parse_number(read_past(">")).value_or(-1);
    return output;
}

std::string Terminal::run(const std::string& line) {
    return run_as_typed(respelled(shell_, line));
}

std::string Terminal::run_as_typed(const std::string& line) {
    type(print_mark() + line + enter());
    std::string output = read_result();
    UNSCOPED_INFO(shell_ << "> " << line << "\n" << output);
    return output;
}

std::string Terminal::complete(const std::string& line) {
    if (is_powershell()) { // This is what its line editor calls.
        return run(fmt::format(
            "$l = {}; $c = TabExpansion2 $l $l.Length; iex (\"printf '%s\\n' \" + $l.Substring(0, "
            "$c.ReplacementIndex) + $c.CompletionMatches[0].CompletionText)",
            word(line)));
    }
    // Control-A goes to the start of the line, where printf then takes the rest as its arguments.
    type(line + "\t\001" + print_mark() + R"(printf '%s\n' )" + enter());
    return read_result();
}

Variables Terminal::variables() {
    const fs::path listing = sandbox_.base / "variables";
    run(R"(/bin/sh -c '/usr/bin/env -0 >"$0"' )" + word(listing.string()));
    Variables found = parse_variables(read(listing));
    for (const char* name : {"_", "PWD", "OLDPWD", "SHLVL", "CMD_DURATION_MS", "LAST_EXIT_CODE"}) {
        found.erase(name);
    }
    return found;
}

} // namespace cudaenv::testing
