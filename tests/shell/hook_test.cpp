#include "core/file_operations.hpp"
#include "support/layout_fixtures.hpp"
#include "support/terminal.hpp"

#include <sys/stat.h>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

const std::string posix_init = R"line(eval "$(cudaenv init)")line";

/// Whether a line of strace's log opens a file that a shell writes with or without the hook. The
/// last two come from background threads, at moments that depend on the machine's load.
bool is_shells_housekeeping(const std::string& line) {
    // fish and Nushell save each command that is typed.
    return contains(line, "/.local/share/fish/fish_history") ||
           contains(line, "/nushell/history.txt") ||
           // PowerShell's runtime starts threads as it needs them, and names each through /proc.
           (contains(line, "\"/proc/self/task/") && contains(line, "/comm\"")) ||
           // PowerShell saves what it knows of its modules, some seconds after it starts.
           contains(line, "/.cache/powershell/ModuleAnalysisCache");
}

/// Reads strace's log, a piece at a time.
class Calls {
public:
    explicit Calls(fs::path log) : log_(std::move(log)) {}

    /// Lines of the log, by what the call does.
    struct Lines {
        Strings processes;
        Strings runs_of_cudaenv;
        Strings writes;
    };

    /// The calls that were logged since the last time.
    Lines take() {
        const std::string log = read(log_);
        Lines lines;
        for (const std::string& line : split(log.substr(std::exchange(taken_, log.size())), '\n')) {
            const bool starts =
                contains(line, "fork(") || contains(line, "clone(") || contains(line, "clone3(");
            if (starts && !contains(line, "CLONE_THREAD")) {
                lines.processes.push_back(line);
            }
            if (contains(line, "execve(") && contains(line, "/cudaenv\", [")) {
                lines.runs_of_cudaenv.push_back(line);
            }
            const bool writes = contains(line, "O_WRONLY") || contains(line, "O_RDWR");
            if (writes && !is_shells_housekeeping(line)) {
                lines.writes.push_back(line);
            }
        }
        return lines;
    }

private:
    fs::path log_;
    std::size_t taken_ = 0;
};

} // namespace

TEST_CASE("hook: an unchanged prompt starts no process, and init and a switch start one") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell, "strace")
    Sandbox box;
    box.install("11.3");
    box.install("12.4");
    box.directory = box.project("a", "11.3");
    box.project("a/sub", "");
    box.project("b", "12.4");
    box.project("broken", "9.9");
    fake_conda_toolkit(box.home / "miniforge3", "12.0.76");
    fake_wheel(box.project("conda", "12.0") / ".venv", "cublas_cu12-12.1.3.1",
               {"cublas/lib/libcublas.so.12"});
    // tcsh goes by the times of files, and asks again while one is too new to tell.
    box.run({"find", box.base.string(), "-exec", "touch", "-h", "-d", "1 minute ago", "{}", "+"});
    Calls calls(box.base / "calls");
    Terminal terminal(box, shell,
                      {.launcher = {"strace", "-f", "-qq", "-e", "trace=%process,openat", "-o",
                                    (box.base / "calls").string()}});
    const auto at_start = calls.take();
    {
        CAPTURE(at_start.runs_of_cudaenv);
        // These two cannot take the first answer along with init.
        CHECK(at_start.runs_of_cudaenv.size() ==
              (terminal.is_tcsh() || terminal.is_nushell() ? 2 : 1));
    }
    CHECK_THAT(terminal.run("echo $CUDA_HOME"), has("cuda-11.3"));

    for (const char* place : {"~/b", "~", "~/broken", "~/conda", "~/a"}) {
        calls.take();
        const std::string said = terminal.run(fmt::format("cd {}", place));
        const auto on_switch = calls.take();
        CAPTURE(place, on_switch.processes, on_switch.runs_of_cudaenv);
        // See print_within for the first. tcsh needs sh to write a warning.
        CHECK(on_switch.processes.size() ==
              1U + (has_fuse_mounts() ? 1 : 0) +
                  (terminal.is_tcsh() && contains(said, "warning") ? 1 : 0));
        CHECK(on_switch.runs_of_cudaenv.size() == 1);
        for (int prompt = 0; prompt < 5; ++prompt) {
            terminal.run(terminal.is_powershell() ? "$null"
                         : terminal.is_nushell()  ? "null"
                         : terminal.is_tcsh()     ? ":"
                                                  : "true");
        }
        const auto unchanged = calls.take();
        CHECK_THAT(join(unchanged.processes, "\n"), Catch::Matchers::Equals(""));
        CHECK_THAT(join(unchanged.writes, "\n"), Catch::Matchers::Equals(""));
    }
    terminal.run("cd sub");
    CHECK(calls.take().processes.size() == (terminal.is_tcsh() ? 1 : 0)); // It asks at every cd.
}

TEST_CASE("hook: it keeps the status, other hooks and traps, also when init runs twice") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const Sandbox box;
    box.install("12.4");
    box.project("a", "12.4");
    const std::map<std::string, TerminalSetup> setups{
        {"bash",
         {"PROMPT_COMMAND='echo before $?;'; trap 'echo trapped' USR1",
          "PROMPT_COMMAND+=$'\\n''echo after'\n" + posix_init}},
        {"zsh",
         {"precmd() { echo before $? }; trap 'echo trapped' USR1",
          "later() { echo after }; precmd_functions+=(later)\n" + posix_init}},
        {"pwsh",
         {"$own = $function:prompt; function prompt { $text = & $own; Write-Host \"before $($text "
          "-replace '\\D')`nafter\"; $text }",
          "cudaenv init | Out-String | Invoke-Expression"}},
        {"tcsh", {R"(alias precmd 'echo before $status; echo after')", R"(eval "`cudaenv init`")"}},
        {"nu",
         {"$env.config.hooks.pre_prompt = [{|| print $'before ($env.LAST_EXIT_CODE)' }]",
          "$env.config.hooks.pre_prompt ++= [{|| print after }]"}},
        {"fish",
         {"function a -e fish_prompt; echo before $status; end; function t -s USR1; echo trapped; "
          "end",
          "function b -e fish_prompt; echo after; end\ncudaenv init | source"}}};
    Terminal terminal(box, shell, setups.at(program_of(shell)));

    CHECK(terminal.run("cd a; sh -c 'exit 7'") == "before 7\nafter");
    CHECK(terminal.status() == 7);
    const Variables once = terminal.variables();
    terminal.run(terminal.is_nushell() ? "source ~/.config/nushell/autoload/cudaenv.nu"
                                       : terminal.evaluating("cudaenv init"));
    CHECK(terminal.variables() == once);
    if (terminal.has_local_variables() || terminal.is_fish()) { // The others cannot trap signals.
        CHECK_THAT(terminal.run("sh -c 'kill -USR1 $PPID'"), has("trapped"));
    }
    terminal.run("cd /no/such/place");
    CHECK(terminal.status() == 1);
}

TEST_CASE("hook: bash passes the status on to a prompt command that follows it") {
    const std::string shell = GENERATE("bash", "bash-4.4");
    NEEDS(shell)
    const Sandbox box;
    Terminal terminal(box, shell, {"", "PROMPT_COMMAND+='; echo saw $?'"});
    CHECK(terminal.run("(exit 9)") == "saw 9");
}

TEST_CASE("hook: bash runs it after every element of an array of prompt commands") {
    const Sandbox box;
    box.install("12.4");
    write(box.home / ".cudaversion", "12.4");
    Terminal terminal(box, "bash", {"own=$PATH; PROMPT_COMMAND=(: 'PATH=$own'); IFS=_"});
    CHECK(terminal.run("nvcc") == "release 12.4");
}

TEST_CASE("hook: the user's own cd function or alias keeps working") {
    const std::string shell = GENERATE("bash", "bash-4.4", "zsh");
    const std::string own =
        GENERATE("cd() { builtin cd \"$@\" && echo mine; }", "alias cd='echo mine; cd'",
                 "cd() { builtin cd \"$@\" && echo mine; }; alias cd='cd -P'");
    NEEDS(shell)
    const Sandbox box;
    box.install("12.4");
    box.project("a", "12.4");
    Terminal terminal(box, shell, {own, posix_init});
    CHECK(terminal.greeting().empty());
    CHECK(terminal.run("cd a && nvcc") == "mine\nrelease 12.4");
}

TEST_CASE("hook: a cd function that moves and then fails still switches") {
    const Sandbox box;
    box.install("12.4");
    box.project("a", "12.4");
    Terminal terminal(box, "bash", {"cd() { builtin cd \"$@\"; false; }"});
    CHECK(terminal.run("cd a; echo $?; nvcc") == "1\nrelease 12.4");
}

TEST_CASE("hook: an exported cd function and PROMPT_COMMAND work in a bash without the hook") {
    const Sandbox box;
    Terminal terminal(
        box, "bash",
        {"cd() { builtin cd \"$@\" && echo mine; }; export -f cd; export PROMPT_COMMAND=:"});
    CHECK(terminal.run("bash -ec 'cd /; eval \"$PROMPT_COMMAND\"; echo fine'") == "mine\nfine");
}

TEST_CASE("hook: under set -u, a pin whose read fails still ends the last project's toolkit") {
    const Sandbox box;
    box.install("12.4");
    box.project("a", "12.4");
    // This file has a size and may be read, but every read of it fails.
    make_link(box.project("failing", "") / ".cudaversion", "/sys/class/net/lo/speed");
    Terminal terminal(box, "bash", {"set -u"});
    CHECK(terminal.run("cd a && nvcc") == "release 12.4");
    CHECK_THAT(terminal.run("cd ../failing"), has("warning") && !has("unbound"));
    CHECK_FALSE(terminal.variables().contains("CUDA_HOME"));
}

TEST_CASE("hook: it works under strict options, and in a deleted directory") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const Sandbox box;
    box.install("12.4");
    box.project("a", "12.4");
    const fs::path doomed = box.project("a/doomed", "");
    box.project("broken", "9.9");
    const std::string strict =
        shell == "fish" || shell == "nushell" ? ""
        : shell == "tcsh"                     ? "set noclobber anyerror backslash_quote"
        : shell == "pwsh"                     ? "$ErrorActionPreference = 'Stop'"
        : shell == "zsh"
            ? "set -eu; setopt ksh_arrays sh_word_split rc_quotes warn_create_global"
            : "set -euEa -o pipefail -o posix; shopt -s failglob; IFS=:; trap 'echo ERR' ERR";
    Terminal terminal(box, shell, {strict});
    CHECK(terminal.greeting().empty());

    CHECK(terminal.run("false && true").empty());
    CHECK_THAT(terminal.run("cd broken"), has("warning") && !has("ERR"));
    CHECK(terminal.run("cd ../a/doomed && nvcc") == "release 12.4");
    if (!terminal.is_nushell()) { // It would run nothing but a bare cd.
        remove_tree(doomed);
    }
    CHECK(terminal.run("export CUDACXX=other").empty());
    CHECK_THAT(terminal.run("cudaenv current; echo $CUDACXX"),
               has(shell == "pwsh" ? "" : "CUDA 12.4") && has("12.4/bin/nvcc"));
    CHECK_THAT(terminal.run("cd ~"), !has("cudaenv"));
    CHECK_FALSE(terminal.variables().contains("CUDA_HOME"));
}

TEST_CASE("hook: a hostile pin gets one warning and never hangs the prompt") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const Sandbox box;
    box.install("12.4");
    const auto pin_of = [&](const char* name) { return box.project(name, "") / ".cudaversion"; };
    REQUIRE(::mkfifo(pin_of("fifo").c_str(), 0600) == 0);
    make_folders(pin_of("directory"));
    make_link(pin_of("loop"), ".cudaversion");
    make_link(pin_of("endless"), "/dev/zero");
    write(pin_of("huge"), "");
    fs::resize_file(pin_of("huge"), 1 << 30);
    write(pin_of("long"), std::string(1 << 20, 'x'));
    Terminal terminal(box, shell);

    for (const char* name : {"fifo", "directory", "loop", "endless", "huge", "long"}) {
        CHECK_THAT(terminal.cd(box.home / name), has("cannot read"));
        CHECK(terminal.run("true").empty());
    }
}

TEST_CASE("hook: saved init output applies nothing stale") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    Sandbox box;
    box.variables.merge(quiet_powershell());
    box.install("11.3");
    box.install("12.4");
    write(box.home / ".cudaversion", "11.3");
    write(box.home / "saved.ps1", box.cudaenv({"init", program_of(shell)}).out);
    write(box.home / ".cudaversion", "12.4");
    const std::string program = is_folder(test_tool(shell))
                                    ? (test_tool(shell) / "bin" / program_of(shell)).string()
                                    : shell;
    CHECK(box.run({program, "-c",
                   shell == "tcsh"                         ? R"(eval "`cat saved.ps1`"; nvcc)"
                   : shell == "fish" || shell == "nushell" ? "source ./saved.ps1; nvcc"
                                                           : ". ./saved.ps1; nvcc"})
              .out == "release 12.4\n");
}

TEST_CASE("hook: a bash that was started without PATH keeps its built-in one") {
    Sandbox box;
    box.install("12.4");
    write(box.home / ".cudaversion", "12.4");
    box.variables.erase("PATH");
    const Outcome outcome = box.run(
        {"/usr/bin/env", "-u", "PATH", "/bin/bash", "-c",
         fmt::format("own=$PATH; eval \"$({} init)\"; nvcc; [[ $PATH == *:$own ]]", box.binary)});
    CHECK(outcome.out == "release 12.4\n");
    CHECK(outcome.status == 0);
}

TEST_CASE("hook: an open shell outlives an upgrade and the removal of the binary") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const Sandbox box;
    box.install("12.4");
    box.project("a", "12.4");
    const auto upgrade = [&] {
        box.run(
            {"sh", "-c", R"(cp "$0" new && mv new "$1")", tested_binary(), box.binary.string()});
    };
    upgrade();
    Terminal terminal(box, shell);
    const Variables before = terminal.variables();
    terminal.run("cd a");
    upgrade();
    terminal.run("cd");
    CHECK(terminal.variables() == before);

    terminal.run("cd a");
    remove_tree(box.binary);
    CHECK_THAT(terminal.run("cd; echo alive"), has("cudaenv is gone") && has("\nalive"));
    CHECK(terminal.run("true").empty());
    CHECK(terminal.status() == 0);
    upgrade();
    terminal.run("true");
    CHECK(terminal.variables() == before);
}

TEST_CASE("hook: plain sh is told what to use, and goes on") {
    NEEDS("dash")
    const Sandbox box;
    const Outcome outcome = box.run({"dash", "-ec", posix_init + "; echo alive"});
    CHECK(outcome.out == "alive\n");
    CHECK_THAT(outcome.err, has("cudaenv env"));
}

TEST_CASE("hook: Tab completes commands, flags and installed versions") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    Sandbox box;
    box.variables["TERM"] =
        shell == "tcsh" ? "vt100" : "dumb"; // It has no line editor on a dumb one.
    const fs::path toolkit = box.install("11.3");
    write(toolkit / "include/cudnn.h",
          "#define CUDNN_MAJOR 8\n#define CUDNN_MINOR 9\n#define CUDNN_PATCHLEVEL 2\n");
    write(toolkit / "lib64/libcudnn.so.8", "");
    write_script(box.base / "bin/a-rare-program", "");
    const fs::path added = Sandbox::fake_toolkit(box.home / "somewhere", "12.4");
    REQUIRE(box.cudaenv({"add", added.string(), "--name", "work $it"}).status == 0);
    Terminal terminal(box, shell,
                      {"", shell == "zsh" ? "bindkey -e; autoload compinit; compinit -u -D" : ""});

    CHECK(terminal.complete("cudaenv smo") == "cudaenv\nsmoke");
    CHECK(terminal.complete("cudaenv smoke --ba") == "cudaenv\nsmoke\n--bandwidth");
    CHECK(terminal.complete("cudaenv use 11") == "cudaenv\nuse\n11.3");
    CHECK(terminal.complete("cudaenv exec --cuda 12") == "cudaenv\nexec\n--cuda\n12.4");
    CHECK(terminal.complete("cudaenv env --cuda=11") == "cudaenv\nenv\n--cuda=11.3");
    if (!terminal.is_tcsh()) { // It splits a choice at spaces.
        CHECK(terminal.complete("cudaenv forget wo") == "cudaenv\nforget\nwork $it");
    }
    terminal.run("cudaenv use 11.3");
    CHECK(terminal.complete("cudaenv which nvc") == "cudaenv\nwhich\nnvcc");
    CHECK(terminal.complete("cudaenv exec -- a-rare-prog") == "cudaenv\nexec\n--\na-rare-program");
    CHECK_THAT(terminal.complete("cudaenv exec a-rare-prog"), has("a-rare-program"));
    write(box.home / "build.log", "");
    CHECK_THAT(terminal.complete("cudaenv exec -- cat bui"), has("build.log"));
    CHECK(terminal.complete("cudaenv install --with nvjp") == "cudaenv\ninstall\n--with\nnvjpeg");
    CHECK(terminal.complete("cudaenv use --with npp,nvjp") == "cudaenv\nuse\n--with\nnpp,nvjpeg");
    CHECK(terminal.complete("cudaenv install --cudss 1") == "cudaenv\ninstall\n--cudss\n1.0");
    CHECK(terminal.complete("cudaenv use --cudnn 8") == "cudaenv\nuse\n--cudnn\n8.9");
    CHECK_THAT(terminal.complete("cudaenv add somew"), has("somewhere"));
}
