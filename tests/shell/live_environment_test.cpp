#include "support/terminal.hpp"

#include <thread>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

/// Two toolkits, each pinned by a project, and the older one also on the user's own PATH.
struct TwoProjects : Sandbox {
    fs::path old = install("11.3");
    fs::path recent = install("12.4");
    fs::path a = project("a", "11.3");
    fs::path b = project("b", "12.4");

    TwoProjects() { variables["PATH"] += fmt::format(":{}/bin:/last", old); }
};

std::string prepend_to_path(const fs::path& directory) {
    return fmt::format(R"(export PATH="{}:$PATH")", directory);
}

} // namespace

TEST_CASE("shell: what the user changes inside a project survives leaving it") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const TwoProjects box;
    Terminal terminal(box, shell);
    const std::string path = terminal.variables()["PATH"];

    terminal.run("cd b");
    terminal.run(R"(export PATH="/front:$PATH:/back" LD_LIBRARY_PATH="$LD_LIBRARY_PATH:/mine")");
    const std::string message = terminal.run("export CUDA_HOME=/by/hand");
    CHECK_THAT(message, has("cudaenv shell"));
    CHECK(terminal.run("echo $CUDA_HOME") == box.recent);
    terminal.run("cd");
    Variables after = terminal.variables();
    CHECK(after["PATH"] == "/front:" + path + ":/back");
    CHECK(after["LD_LIBRARY_PATH"] == "/mine");
    CHECK(after["CUDA_HOME"] == "/by/hand");
}

TEST_CASE("shell: an assignment for one command is not taken for a lasting change") {
    const std::string shell = GENERATE("bash", "bash-4.4", "zsh", "fish"); // PowerShell has none.

    NEEDS(shell)
    TwoProjects box;
    box.variables["LD_LIBRARY_PATH"] = fmt::format("{}/lib64:/mine", box.old);
    Terminal terminal(box, shell);
    const Variables before = terminal.variables();

    terminal.run("cd b");
    CHECK(terminal.run("LD_LIBRARY_PATH=/once CUDA_HOME=/once cudaenv exec -- true").empty());
    CHECK(terminal.run("CUDAENV_VERSION=11.3 cudaenv exec -- nvcc; nvcc") ==
          "release 11.3\nrelease 12.4");
    terminal.run("cd");
    CHECK(terminal.variables() == before);
    if (!terminal.is_fish()) { // Its functions cannot change their caller's local variables.
        terminal.run("build() { pushd a; popd; }; LD_LIBRARY_PATH=/once PATH=/once build");
        CHECK(terminal.variables() == before);
    }
}

TEST_CASE("shell: a variable that was never exported comes back as it was") {
    // In tcsh and Nushell, variables of the shell and of the environment have nothing to do with
    // each other.
    const std::string shell = GENERATE("bash", "bash-4.4", "zsh", "fish", "pwsh");
    NEEDS(shell)
    const TwoProjects box;
    Terminal terminal(box, shell,
                      {shell == "fish"   ? "set -g CUDA_HOME private"
                       : shell == "pwsh" ? "$global:CUDA_HOME = 'private'"
                                         : "CUDA_HOME=private"});

    CHECK(terminal.run("cd b; printenv CUDA_HOME") == box.recent);
    CHECK(terminal.run(shell == "pwsh" ? "cd; ${CUDA_HOME}" : "cd; echo $CUDA_HOME") == "private");
    CHECK_FALSE(terminal.variables().contains("CUDA_HOME"));
}

TEST_CASE("shell: a real venv and a pin can be entered and left in any order") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell, "python3")
    const TwoProjects box;
    Terminal::make_venv(box, shell);
    Terminal terminal(box, shell);
    const std::string activate = terminal.activating(box.home / "venv");
    const std::string path = terminal.variables()["PATH"];

    for (const Strings& steps : {Strings{"cd ~/b", activate, "cd", "deactivate"},
                                 Strings{"cd ~/b", activate, "deactivate", "cd"},
                                 Strings{activate, "cd ~/b", "deactivate", "cd"},
                                 Strings{"cd ~/a", activate, "cd ~/b", "deactivate", "cd"},
                                 Strings{"cd ~/b; " + activate + "; cd; deactivate"},
                                 Strings{"cd ~/b", activate,
                                         terminal.evaluating("cudaenv env --cuda 11.3") + "; " +
                                             terminal.overriding("") + " >/dev/null",
                                         "cd", "deactivate"}}) {
        for (const std::string& step : steps) {
            CAPTURE(step);
            CHECK_THAT(terminal.run(step), !has("cudaenv") && !has("rror"));
            Variables now = terminal.variables();
            const bool in_b = terminal.run("pwd") == box.b;
            CHECK(terminal.run("nvcc") == (in_b ? "release 12.4" : "release 11.3"));
            CHECK((now["CUDA_HOME"] == box.recent) == in_b);
            CHECK(contains(terminal.run("command -v python3"), "venv") ==
                  now.contains("VIRTUAL_ENV"));
        }
        if (terminal.is_nushell()) { // Its deactivate also goes back to where it was activated.
            terminal.run("cd");
        }
        CHECK(terminal.variables()["PATH"] == path);
    }

    terminal.run("cd ~/b");
    terminal.run(activate);
    CHECK(terminal.run(activate + " && nvcc && deactivate && nvcc") ==
          "release 12.4\nrelease 12.4");
    terminal.run("cd");
    terminal.run(prepend_to_path(box.recent / "bin"));
    CHECK(terminal.variables()["PATH"] == fmt::format("{}/bin:{}", box.recent, path));
}

TEST_CASE(
    "shell: a pin stays in front of an activated conda environment, whose Python still runs") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell, "cuda-12.0")
    const TwoProjects box;
    const fs::path conda = box.home / "conda";
    make_folders(conda / "conda-meta");
    write_script(conda / "bin/python3", "echo conda python");
    make_link(conda / "bin/nvcc", test_tool("cuda-12.0/bin/nvcc"));
    Terminal terminal(box, shell);

    terminal.run("cd b");
    terminal.run(prepend_to_path(conda / "bin") + " CONDA_PREFIX=" + conda.string());
    CHECK(terminal.run("nvcc; python3") == "release 12.4\nconda python");
    CHECK_THAT(terminal.run("cd; nvcc --version"), has("release 12.0"));
}

TEST_CASE("shell: a default beats the start-up files, but steps aside for a later activation") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const Sandbox box;
    const fs::path old = box.install("11.3");
    const fs::path recent = box.install("12.4");
    const fs::path module = GENERATE(true, false) ? old : box.install("10.2");
    REQUIRE(box.cudaenv({"default", "12.4"}).status == 0);
    Terminal terminal(box, shell, {prepend_to_path(old / "bin") + " CUDA_HOME=" + old.string()});
    CHECK(terminal.greeting().empty());
    CHECK(terminal.run("nvcc; echo $CUDA_HOME") == "release 12.4\n" + recent.string());

    terminal.run(fmt::format(R"(export PATH="$PATH:{}/bin")", box.install("9.2")));
    CHECK(terminal.run("nvcc") == "release 12.4");

    CHECK(terminal.run(prepend_to_path(module / "bin") + " CUDA_HOME=" + module.string()).empty());
    CHECK(terminal.run("command -v nvcc; echo $CUDA_HOME") ==
          fmt::format("{0}/bin/nvcc\n{0}", module));
    CHECK_THAT(terminal.run("cudaenv current"), has("steps aside"));

    const std::string path = terminal.variables()["PATH"];
    terminal.run("export PATH=" + path.substr(path.find(':') + 1));
    CHECK(terminal.run("nvcc; echo $CUDA_HOME") == "release 12.4\n" + recent.string());
}

TEST_CASE(
    "shell: stepping aside brings no stale value back, and never happens for the same toolkit") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    TwoProjects box;
    box.variables["CUDA_HOME"] = box.old.string();
    box.variables["LD_LIBRARY_PATH"] = fmt::format("{}/lib64:/mine", box.old);
    REQUIRE(box.cudaenv({"default", "12.4"}).status == 0);
    Terminal terminal(box, shell);

    terminal.run(prepend_to_path(box.recent / "bin"));
    CHECK(terminal.run("nvcc; echo $CUDA_HOME") == "release 12.4\n" + box.recent.string());
    terminal.run(prepend_to_path(box.install("10.2") / "bin"));
    CHECK(terminal.run("nvcc; echo $LD_LIBRARY_PATH") == "release 10.2\n/mine");
    CHECK_FALSE(terminal.variables().contains("CUDA_HOME"));
    terminal.run(terminal.overriding("off"));
    CHECK(terminal.variables()["CUDA_HOME"] == box.old);
}

TEST_CASE("shell: the link's CUDA_HOME survives being put on PATH by hand") {
    const Sandbox box;
    make_link(box.root / "usr/local/cuda", box.install("12.4"));
    Terminal terminal(box, "bash");
    terminal.run(prepend_to_path("$CUDA_HOME/bin"));
    CHECK(terminal.run("$CUDA_HOME/bin/nvcc") == "release 12.4");
}

TEST_CASE("shell: a nested shell keeps the toolkit that a default stepped aside for") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const Sandbox box;
    const fs::path old = box.install("11.3");
    box.install("12.4");
    REQUIRE(box.cudaenv({"default", "12.4"}).status == 0);
    Terminal terminal(box, shell);

    terminal.run(prepend_to_path(old / "bin"));
    terminal.run(terminal.command_line());
    CHECK(terminal.run("nvcc") == "release 11.3");
}

TEST_CASE("shell: only the site's default steps aside for an inherited toolkit") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    Sandbox box;
    const fs::path old = box.install("11.3");
    box.install("12.4");
    write(box.root / "etc/cudaenv/config.toml", "default = \"12.4\"\n");

    CHECK(Terminal(box, shell, {prepend_to_path(old / "bin")}).run("nvcc") == "release 12.4");
    box.variables["PATH"] = (old / "bin:").string() + box.variables["PATH"];
    CHECK(Terminal(box, shell).run("nvcc") == "release 11.3");
    REQUIRE(box.cudaenv({"default", "12.4"}).status == 0);
    CHECK(Terminal(box, shell).run("nvcc") == "release 12.4");
}

TEST_CASE("shell: a login shell in real tmux resets PATH under inherited variables") {
    const std::string shell = GENERATE("bash", "zsh", "fish");
    NEEDS(shell, "tmux")
    TwoProjects box;
    box.variables["TERM"] = "xterm";
    // As Debian's /etc/profile does.
    const std::string login_path = fmt::format("{}/bin:/usr/bin:/bin", box.base);
    write(box.home / ".bash_profile", "PATH=" + login_path + "; . ~/.bashrc\n");
    write(box.home / ".zprofile", "PATH=" + login_path + "\n");
    write(box.home / ".config/fish/conf.d/login.fish",
          "status is-login; and set PATH " + login_path + "\n");
    Terminal terminal(box, shell);
    // Returns the environment that a login shell in a new tmux has once it is in the home.
    const auto log_in = [&](const std::string& name) {
        const std::string tmux = fmt::format("tmux -S {}/{} -f /dev/null ", box.base, name);
        terminal.run(tmux + "new-session -d " + terminal.command_line() + " -l");
        terminal.run(tmux +
                     "send-keys 'nvcc >~/in; echo $CUDA_HOME >>~/in; cd; env -0 >~/out; touch ~/" +
                     name + "' Enter");
        for (int tries = 0; tries < 1200 && !path_exists(box.home / name); ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        }
        terminal.run(tmux + "kill-server");
        return parse_variables(read(box.home / "out"));
    };

    Variables from_home = log_in("first");
    terminal.run("cd b");
    Variables from_project = log_in("second");
    CHECK(read(box.home / "in") == fmt::format("release 12.4\n{}\n", box.recent));
    CHECK(from_home["PATH"].starts_with(login_path));
    for (const char* name : {"PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDACXX"}) {
        CHECK(from_project[name] == from_home[name]);
    }
}

TEST_CASE("shell: exec and env with --cuda hold in a hooked shell") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const TwoProjects box;
    Terminal terminal(box, shell);

    terminal.run("cd a");
    terminal.run("cudaenv exec --cuda 12.4 -- " + terminal.command_line());
    CHECK(terminal.run("nvcc") == "release 12.4");
    terminal.run("exit");
    CHECK(terminal.run("nvcc") == "release 11.3");
    CHECK(terminal.run(terminal.evaluating("cudaenv env --cuda 12.4")).empty());
    CHECK(terminal.run("nvcc") == "release 12.4");
}
