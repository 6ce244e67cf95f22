#include "support/layout_fixtures.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

struct Switching : Sandbox {
    fs::path old = install("11.8");
    fs::path recent = install("12.4");

    Switching() {
        project("a", "11.8");
        project("b", "12.4");
    }

    /// Makes the binary a script that runs `line`, and then the real one.
    void intercept(const std::string& line) const {
        remove_tree(binary);
        write_script(binary, fmt::format("{}\nexec {} \"$@\"", line, shell_word(tested_binary())));
    }
};

} // namespace

TEST_CASE_METHOD(Switching, "switch: Ctrl-C at any step of it loses nothing") {
    const std::string shell = GENERATE("bash", "bash-4.4", "zsh");
    NEEDS(shell)
    variables["CUDA_HOME"] = recent.string();
    Terminal terminal(*this, shell,
                      {shell == "zsh" ? "CUDACXX=private" : "CUDACXX=private; set -T"});
    const Variables before = terminal.variables();
    for (const char* change : {"cd ~/a", "cd ~"}) {
        int interruptions = 0;
        for (int step = 1; step < 60; step += 2) {
            CAPTURE(change, step);
            terminal.run(change[4] == '/' ? "cd ~" : "cd ~/a");
            // The trap counts the commands of the answer, and sends the signal once.
            terminal.run(fmt::format(
                "n=0; trap '[[ {} ]] || ((++n != {})) || {{ : >~/sent; kill -INT $$; }}' DEBUG",
                shell == "zsh" ? R"($funcstack != *"(eval) _cudaenv_apply"*)"
                               : "-z $_CUDAENV_PENDING",
                step));
            terminal.run(change);
            interruptions += path_exists(home / "sent") ? 1 : 0;
            remove_tree(home / "sent");
            terminal.run("trap - DEBUG");
            CHECK(terminal.run("echo $CUDAENV_ACTIVE") == (change[4] == '/' ? "11.8" : ""));
            terminal.run("cd ~");
            REQUIRE(terminal.variables() == before);
            REQUIRE(terminal.run("echo $CUDACXX") == "private");
        }
        CHECK(interruptions > 5);
    }
}

TEST_CASE_METHOD(Switching, "switch: fish finishes an answer that Ctrl-C stopped") {
    NEEDS("fish")
    variables["CUDA_HOME"] = recent.string();
    Terminal terminal(*this, "fish");
    const Variables before = terminal.variables();
    terminal.run(
        "function stop -v CUDA_HOME; functions -e stop; kill -INT $fish_pid; sleep 0.2; end");
    CHECK_THAT(terminal.run("cd a; echo ended"), !has("ended"));
    CHECK(terminal.run("nvcc") == "release 11.8");
    terminal.run("cd");
    CHECK(terminal.variables() == before);
}

TEST_CASE_METHOD(Switching, "switch: a read-only variable stops all of it, with one message") {
    const std::string shell = GENERATE("bash", "bash-4.4", "zsh");
    NEEDS(shell)
    Terminal terminal(*this, shell);
    terminal.run("cd a");
    terminal.run("readonly CUDA_PATH");
    const Variables before = terminal.variables();
    CHECK_THAT(terminal.run("cd ../b"), has("CUDA_PATH is read-only"));
    CHECK(terminal.run("cd .").empty());
    CHECK(terminal.variables() == before);
    CHECK_THAT(terminal.run("cudaenv current"), has("this shell still has") && has("cuda-11.8"));
    CHECK_THAT(terminal.run("cudaenv doctor"), has("does not have it") && !has("cudaenv init"));
    if (shell == "zsh") {
        CHECK(terminal.run("typeset +r CUDA_PATH; cd .; nvcc") == "release 12.4");
    }
}

TEST_CASE_METHOD(Switching, "switch: a variable that cannot matter runs nothing, until it can") {
    const std::string shell = GENERATE("bash", "zsh", "fish");
    const bool has_link = GENERATE(false, true);
    NEEDS(shell)
    if (has_link) {
        make_link(root / "usr/local/cuda", recent);
    }
    Terminal terminal(*this, shell);
    intercept("echo run >>~/runs");
    terminal.run(fmt::format("export CUDA_ROOT={}", old));
    CHECK_FALSE(path_exists(home / "runs"));
    terminal.run("export CUDA_HOME=/nowhere");
    CHECK(read(home / "runs") == "run\n");
    CHECK(terminal.run("cd b; echo $CUDA_ROOT") == recent.string());
    terminal.run(fmt::format("export CUDA_BIN_PATH={}", old));
    CHECK(terminal.run("echo $CUDA_BIN_PATH") == recent.string());
}

TEST_CASE_METHOD(Switching, "switch: an entry of PATH that is not UTF-8 stays as it is") {
    const std::string shell = GENERATE("bash", "zsh", "fish");
    NEEDS(shell)
    variables["PATH"] += ":/opt/caf\xe9";
    Terminal terminal(*this, shell);
    terminal.run("cd a");
    CHECK(value_of(terminal.variables(), "PATH") ==
          fmt::format("{}/bin:{}", old, variables["PATH"]));
    terminal.run("cd");
    CHECK(value_of(terminal.variables(), "PATH") == variables["PATH"]);
}

TEST_CASE_METHOD(Switching, "switch: nocasematch hides no change from bash's hook") {
    const std::string shell = GENERATE("bash", "bash-4.4");
    NEEDS(shell)
    Terminal terminal(*this, shell);
    terminal.run("cd a; shopt -s nocasematch");
    terminal.run("CUDA_PATH=${CUDA_PATH^^}");
    CHECK(terminal.run("echo $CUDA_PATH") == old.string());
}

TEST_CASE_METHOD(Switching, "switch: set -a passes nothing of bash's hook on to programs") {
    const std::string shell = GENERATE("bash", "bash-4.4");
    NEEDS(shell)
    const std::string leaks = "env | cut -d= -f1 | grep -i '^[A-Z_]*_cudaenv_'";
    for (const TerminalSetup& order : {TerminalSetup{}, TerminalSetup{.before = "set -a"}}) {
        CAPTURE(order.before);
        Terminal terminal(*this, shell, order);
        terminal.run("cd a");
        terminal.run("set -a");
        CHECK(terminal.run(leaks) == "_CUDAENV_STATE");
        CHECK(terminal.run("cd ../b; " + leaks) == "_CUDAENV_STATE");
        CHECK_THAT(terminal.run("bash -c 'cd ~/a && cudaenv current'"), has("CUDA 11.8"));
    }
}

TEST_CASE_METHOD(Switching, "switch: a failed run is said once, and tried again") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    Terminal terminal(*this, shell);
    terminal.run("cd a");
    intercept("if [ -e ~/broken ]; then echo trouble >&2; exit 9; fi");
    write(home / "broken", "");
    CHECK_THAT(terminal.run("cd ../b"), has("trouble") && has("failed with status 9"));
    CHECK(terminal.run("true").empty());
    remove_tree(home / "broken");
    CHECK(terminal.run("true").empty());
    CHECK(terminal.run("nvcc") == "release 12.4");
}

TEST_CASE_METHOD(Switching, "switch: a run that hangs gives the prompt back, with one message") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    fake_conda_toolkit(home / "miniforge3", "12.0.76");
    directory = project("view", "12.0");
    variables["CUDAENV_TIMEOUT"] = "1";
    // A lock that is never released stands in for the mount.
    make_folders(home / ".local/share/cudaenv/views");
    std::optional<FileLock> lock(home / ".local/share/cudaenv/views/.lock");
    Terminal terminal(*this, shell);
    CHECK_THAT(terminal.greeting(), has("not switched") && has("mount"));
    CHECK(terminal.run("cd .").empty());
    lock.reset();
    terminal.run("export CUDAENV_TIMEOUT=50");
    CHECK_THAT(terminal.run("cd .; nvcc"), has("12.0.76"));
}

TEST_CASE_METHOD(Switching, "switch: a toolkit that is upgraded in place is followed") {
    const std::string shell = GENERATE(from_range(tested_shells));
    const bool has_real_names = GENERATE(true, false);
    NEEDS(shell)
    const auto put = [&](const std::string& version) {
        const fs::path toolkit = root / "opt/cuda";
        remove_tree(toolkit / "lib64/libcudart.so");
        fake_toolkit(toolkit, version);
        if (has_real_names) {
            write(toolkit / "lib64" / ("libcudart.so." + version + ".99"), "");
            replace_link(toolkit / "lib64/libcudart.so", "libcudart.so." + version + ".99");
        }
    };
    put("12.1");
    directory = project("c", "12.1");
    Terminal terminal(*this, shell);
    REQUIRE(terminal.run("nvcc") == "release 12.1");
    put("12.2");
    CHECK_THAT(terminal.run("true"), has("no toolkit matches '12.1'"));
    CHECK_FALSE(terminal.variables().contains("CUDA_HOME"));
}

TEST_CASE_METHOD(Switching, "switch: an entry that comes back is not taken for the user's") {
    // The hooks of tcsh and Nushell cannot look through the shell's variables for a copy.
    const std::string shell = GENERATE("bash", "bash-4.4", "zsh", "fish", "pwsh");
    NEEDS(shell)
    if (GENERATE(true, false)) {
        cudaenv({"default", "12.4"});
    }
    Terminal terminal(*this, shell);
    const Variables before = terminal.variables();
    std::vector<Strings> ways{{terminal.is_fish()         ? "set saved $PATH"
                               : terminal.is_powershell() ? "$saved = $PATH"
                                                          : "saved=$PATH",
                               "cd ~",
                               terminal.is_fish() ? "set PATH $saved" : "export PATH=\"$saved\""}};
    if (terminal.is_bash() || shell == "zsh") {
        ways.push_back({"f() { local PATH=/tools:$PATH CUDA_HOME=$CUDA_HOME; cd ~/b; cd ~; }; f"});
        ways.push_back({"g() { local was=$PATH; cd ~; PATH=$was; }; g"});
        ways.push_back({"PATH=/tools:$PATH cd ~"});
        ways.push_back({"h() { local CUDA_HOME=$CUDA_HOME; cd ~; }; h"});
        ways.push_back({"i() { local CUDA_PATH=$CUDA_PATH; cd ~; }; i"});
        ways.push_back({"saved=$LD_LIBRARY_PATH", "cd ~", "export LD_LIBRARY_PATH=$saved"});
        ways.push_back({"saved=$PATH", "cd ~", "PATH=/more:$saved", "PATH=${PATH/\\/more:}"});
    }
    for (const Strings& lines : ways) {
        terminal.run("cd ~/a");
        for (const std::string& line : lines) {
            terminal.run(line);
        }
        CHECK(terminal.variables() == before);
        terminal.run(terminal.is_fish()         ? "set saved"
                     : terminal.is_powershell() ? "$saved = 0"
                                                : "saved=");
    }
    terminal.run(fmt::format("export PATH=\"{}/bin:$PATH\"", old));
    CHECK(terminal.run("nvcc") == "release 11.8");
}

TEST_CASE_METHOD(Switching, "switch: programs still start where its record is over 128 KB") {
    const std::string shell = GENERATE("bash", "zsh", "fish");
    NEEDS(shell)
    Strings entries;
    for (int number = 0; number * (old.string().size() + 12) < 100'000; ++number) {
        entries.push_back(fmt::format("{}/lib64/{}", old, number));
    }
    variables["LD_LIBRARY_PATH"] = join_entries(entries);
    Terminal terminal(*this, shell);
    const Variables before = terminal.variables();
    CHECK(terminal.run("cd b; nvcc") == "release 12.4");
    CHECK(terminal.variables().contains("_CUDAENV_STATE_2"));
    CHECK(terminal.run("cudaenv exec --cuda 11.8 -- nvcc") == "release 11.8");
    terminal.run("cd ~");
    CHECK((terminal.variables() == before));
}

TEST_CASE_METHOD(Switching, "switch: z and aliases of cd switch before the next command") {
    const std::string shell = GENERATE("bash", "bash-4.4");
    NEEDS(shell, "shell-tools")
    make_link(base / "bin/zoxide", test_tool("shell-tools/bin/zoxide"));
    for (const auto& [setup, command] :
         {std::pair{R"x(eval "$(zoxide init bash)")x", "z"},
          {R"x(eval "$(zoxide init bash --cmd cd)")x", "cd"},
          {R"(my::go-to() { builtin cd "$@"; }; alias j=my::go-to cd=j)", "cd"},
          {"alias cd='builtin cd -P'", "cd"}}) {
        for (const TerminalSetup& order :
             {TerminalSetup{.before = setup}, TerminalSetup{.after = setup}}) {
            CAPTURE(order.before, order.after);
            Terminal terminal(*this, shell, order);
            terminal.run(". ~/.bashrc");
            CHECK(terminal.run(fmt::format("{0} ~/a && nvcc && {0} ~/b && nvcc", command)) ==
                  "release 11.8\nrelease 12.4");
        }
    }
}

TEST_CASE_METHOD(Switching, "switch: starship draws the version of a pin that was just edited") {
    NEEDS("shell-tools")
    make_link(base / "bin/starship", test_tool("shell-tools/bin/starship"));
    write(home / ".config/starship.toml",
          "add_newline = false\nformat = '${env_var.CUDAENV_ACTIVE}<ready "
          "0>'\n[env_var.CUDAENV_ACTIVE]\nformat = '$env_value'\n");
    variables["TERM"] = "vt100";
    directory = home / "a";
    const std::string setup = R"x(eval "$(starship init bash)")x";
    Terminal terminal(*this, "bash",
                      GENERATE(true, false) ? TerminalSetup{.before = setup}
                                            : TerminalSetup{.after = setup});
    CHECK(terminal.run("echo 12.4 >.cudaversion") == "12.4");
}

TEST_CASE_METHOD(Switching,
                 "switch: zsh takes init under sh emulation, and keeps a tied variable tied") {
    NEEDS("zsh")
    write(home / ".profile", R"x(eval "$(cudaenv init)")x");
    for (const char* start :
         {"emulate sh -c '. ~/.profile'", "setopt sh_glob ksh_arrays; . ~/.profile",
          "emulate ksh; . ~/.profile"}) {
        const Outcome outcome =
            run({"zsh", "-fc",
                 fmt::format("{}; cd a; nvcc; cudaenv shell 12.4 >/dev/null; nvcc", start)});
        CHECK(outcome.out + outcome.err == "release 11.8\nrelease 12.4\n");
    }
    Terminal terminal(*this, "zsh", {"typeset -T LD_LIBRARY_PATH ld_library_path"});
    const Variables before = terminal.variables();
    terminal.run("cd a; cd ~");
    CHECK(terminal.variables() == before);
    CHECK(terminal.run("ld_library_path+=(/x /y); echo $LD_LIBRARY_PATH") == "/x:/y");
}
