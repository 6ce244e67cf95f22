#include "core/file_operations.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

TEST_CASE("shell: a pin applies on entering and is undone exactly on leaving") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    Sandbox box;
    const fs::path old = box.install("11.3");
    const fs::path recent = box.install("12.4");
    box.project("a", "11.3");
    box.project("a/deep/er", "");
    box.project("b", "12.4");
    box.variables["PATH"] += fmt::format(":{0}/bin:/twice:{0}/bin:/twice", old);
    box.variables["LD_LIBRARY_PATH"] = fmt::format("/first:{}/lib64:/last", old);
    box.variables["CUDA_PATH"] = "";
    Terminal terminal(box, shell);
    CHECK(terminal.greeting().empty());
    const Variables before = terminal.variables();

    CHECK(terminal.run("cd b && nvcc") == "release 12.4");
    Variables inside = terminal.variables();
    CHECK(inside["CUDA_HOME"] == recent);
    CHECK(inside["CUDA_PATH"] == recent);
    CHECK(inside["CUDAToolkit_ROOT"] == recent);
    CHECK(inside["CUDACXX"] == recent / "bin/nvcc");
    CHECK(inside["LD_LIBRARY_PATH"] == fmt::format("{}/lib64:/first:/last", recent));
    CHECK_THAT(inside["PATH"], !has(old.string()));
    CHECK(terminal.run("cd ../a/deep/er && echo $CUDA_HOME") == old);
    terminal.run("cd");
    CHECK(terminal.variables() == before);

    terminal.run(terminal.is_fish()         ? "for i in (seq 100); cd a; cd ../b; cd; end"
                 : terminal.is_powershell() ? "foreach ($i in 1..100) { cd a; cd ../b; cd }"
                 : terminal.is_tcsh()       ? "repeat 100 eval 'cd a; cd ../b; cd'"
                 : terminal.is_nushell()    ? "for i in 1..100 { cd a; cd ../b; cd }"
                                            : "for i in $(seq 100); do cd a; cd ../b; cd; done");
    CHECK(terminal.variables() == before);
    terminal.run("cd b");
    CHECK(terminal.variables() == inside);
}

TEST_CASE("shell: pushd, popd and subshells switch, and a captured cd prints nothing extra") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const Sandbox box;
    box.install("11.3");
    box.install("12.4");
    box.project("a", "11.3");
    box.project("b", "12.4");
    const fs::path broken = box.project("broken", "9.9");
    Terminal terminal(box, shell);

    terminal.run("cd a");
    CHECK(terminal.run(terminal.is_nushell() // It has no pushd.
                           ? "cd ../b; nvcc; cd -; nvcc"
                           : "pushd ../b >/dev/null && nvcc && popd >/dev/null && nvcc") ==
          "release 12.4\nrelease 11.3");
    if (terminal.is_tcsh()) {
        CHECK_THAT(terminal.run("echo \"[`cd ../broken; pwd`]\""),
                   has(fmt::format("[{}]", broken)));
    } else if (terminal.is_nushell()) {
        CHECK(terminal.run("do { cd ../b; nvcc }; nvcc") == "release 12.4\nrelease 11.3");
    } else if (!terminal.is_powershell()) { // Its messages cannot be captured in the first place.
        CHECK(terminal.run("echo \"$(cd ../broken; pwd)\"") == broken);
    }
    if (terminal.is_bash() || shell == "zsh" ||
        terminal.is_tcsh()) { // The others have no subshells.
        CHECK_THAT(terminal.run("(cd ../broken && true) | cat"), has("no toolkit matches"));
        CHECK(terminal.run("(cd ../b && nvcc); nvcc") == "release 12.4\nrelease 11.3");
    }
}

TEST_CASE("shell: use, shell and default take effect at once and pass their status on") {
    const std::string shell = GENERATE(from_range(shells_with_functions));
    NEEDS(shell)
    const Sandbox box;
    const fs::path old = box.install("11.3");
    box.install("12.4");
    box.project("detector", "");
    Terminal terminal(box, shell);

    CHECK(terminal.run("cd detector && cudaenv use cu113 && nvcc") ==
          fmt::format("CUDA 11.3 ({}), pinned in ~/detector/.cudaversion\nrelease 11.3", old));
    CHECK(terminal.run("cudaenv shell 12 && nvcc").ends_with("for this shell\nrelease 12.4"));
    CHECK(terminal.run("cudaenv shell") == "12");
    CHECK_THAT(terminal.run("cudaenv use 11.3"), has("cudaenv shell --unset"));
    terminal.run("cudaenv shell off");
    CHECK_FALSE(terminal.variables().contains("CUDA_HOME"));
    CHECK(terminal.run("cudaenv shell --unset >/dev/null && nvcc").ends_with("release 11.3"));
    CHECK_THAT(terminal.run("cudaenv shell --help"), has("Usage: cudaenv shell"));
    CHECK(terminal.run("cd; cudaenv default 12.4 >/dev/null && nvcc").ends_with("release 12.4"));

    terminal.run("cudaenv shell 9.9");
    CHECK(terminal.status() == 1);
    terminal.run("cudaenv use --nonsense");
    CHECK(terminal.status() == 2);
    terminal.run("cudaenv exec -- sh -c 'exit 42'");
    CHECK(terminal.status() == 42);
}

TEST_CASE("shell: in tcsh, use takes effect at the prompt, and shell names the command that does") {
    NEEDS("tcsh")
    const Sandbox box;
    box.install("11.3");
    box.install("12.4");
    Terminal terminal(box, "tcsh");

    box.project("a", "12.4");
    CHECK(box.run({"tcsh", "-c", "foreach d ( a )\ncd $d\nnvcc\nend"}).out == "release 12.4\n");
    terminal.run("cudaenv use cu113");
    CHECK(terminal.run("nvcc") == "release 11.3");
    const std::string refusal = terminal.run("cudaenv shell 12");
    CHECK(terminal.status() == 1);
    terminal.run(refusal.substr(refusal.find("run: ") + 5));
    CHECK(terminal.run("nvcc; cudaenv shell") == "release 12.4\n12");
    CHECK_THAT(terminal.run("cudaenv shell --unset"), has("run: unsetenv CUDAENV_VERSION"));
    CHECK_THAT(terminal.run("echo 'nvcc: not found' | cudaenv explain | cat"), has("nvcc"));
    terminal.run("cudaenv exec -- sh -c 'exit 42'");
    CHECK(terminal.status() == 42);
}

TEST_CASE("shell: a command's words arrive as they would at any program") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const Sandbox box;
    box.install("12.10");
    write(box.home / "kernel.cu", "");
    Terminal terminal(box, shell);

    terminal.run("cudaenv use 12.10");
    CHECK(read(box.home / ".cudaversion") == "12.10\n");
    if (!terminal.is_powershell()) { // It expands no glob for a function.
        CHECK(terminal.run("cudaenv exec -- /bin/echo 1.10 010 *.cu ~/a") ==
              fmt::format("1.10 010 kernel.cu {}/a", box.home));
    }
}

TEST_CASE("shell: changes made elsewhere are followed at the next prompt") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    const Sandbox box;
    const fs::path old = box.install("11.3");
    const fs::path recent = box.install("12.4");
    Terminal terminal(box, shell);
    const auto home_after_a_prompt = [&] {
        terminal.run("true");
        return terminal.variables()["CUDA_HOME"];
    };

    SECTION("a pin edited in place, to the same length") {
        const fs::path pin = box.home / ".cudaversion";
        for (const auto encode : {+[](const std::string& text) { return text; },
                                  +[](const std::string& text) { return utf16(text); }}) {
            write(pin, encode("# note\r\n11.3\r\n"));
            CHECK(home_after_a_prompt() == old);
            write(pin, encode("# note\r\n12.4\r\n"));
            CHECK(home_after_a_prompt() == recent);
        }
        remove_tree(pin);
        CHECK(home_after_a_prompt().empty());
    }
    SECTION("a pin above one that names no version") {
        write(box.home / ".cudaversion", "11.3");
        terminal.cd(box.project("sub", "library_path = 'on'"));
        write(box.home / ".cudaversion", "12.4");
        CHECK(home_after_a_prompt() == recent);
    }
    SECTION("the default, the site's default and the link") {
        REQUIRE(box.cudaenv({"link", "11.3"}).status == 0);
        CHECK(home_after_a_prompt() == old);
        REQUIRE(box.cudaenv({"link", "12.4"}).status == 0);
        CHECK(home_after_a_prompt() == recent);
        write(box.root / "etc/cudaenv/config.toml", "11.3");
        CHECK(home_after_a_prompt() == old);
        REQUIRE(box.cudaenv({"default", "12.4"}).status == 0);
        CHECK(home_after_a_prompt() == recent);
    }
    SECTION("a newer toolkit installed") {
        write(box.home / ".cudaversion", "12");
        CHECK(home_after_a_prompt() == recent);
        const fs::path newer = box.install("12.9");
        CHECK(home_after_a_prompt() == newer);
    }
    SECTION("a toolkit added, then deleted") {
        write(box.home / ".cudaversion", "10.2");
        CHECK(home_after_a_prompt().empty());
        const fs::path added = Sandbox::fake_toolkit(box.base / "elsewhere", "10.2");
        REQUIRE(box.cudaenv({"add", added.string()}).status == 0);
        CHECK(home_after_a_prompt() == added);
        remove_tree(added);
        CHECK(home_after_a_prompt().empty());
    }
    SECTION("the project renamed beneath the shell") {
        if (terminal.is_nushell()) { // It then runs nothing but a bare cd.
            return;
        }
        terminal.cd(box.project("before", "12.4"));
        fs::rename(box.home / "before", box.home / "after");
        CHECK((terminal.is_powershell() ||
               home_after_a_prompt() == recent)); // It knows its place only by name.
        terminal.cd(box.home);
        CHECK(home_after_a_prompt().empty());
    }
}

TEST_CASE(
    "shell: a pin that matches nothing selects nothing, warns once, and is tried at each cd") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    Sandbox box;
    const fs::path own = box.install("11.3");
    box.install("12.4");
    box.project("good", "12.4");
    const fs::path broken = box.project("broken", "10.2");
    box.project("broken/sub", "");
    box.variables["PATH"] += ":" + (own / "bin").string();
    Terminal terminal(box, shell);

    terminal.run("cd good");
    const std::string warning = terminal.run("cd ../broken");
    CHECK_THAT(warning, has((broken / ".cudaversion").string()) && has("cudaenv add") &&
                            has(fmt::format("will still find {}/bin/nvcc", own)));
    CHECK(warning.rfind("warning") == warning.find("warning"));
    CHECK_FALSE(terminal.variables().contains("CUDA_HOME"));
    CHECK(terminal.run("true").empty());
    CHECK(terminal.run("cd sub").empty());
    box.install("10.2");
    CHECK(terminal.run("cd .. && nvcc") == "release 10.2");
}

TEST_CASE("shell: awkward names of directories, toolkits and the binary stay text") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    Sandbox box;
    const fs::path toolkit = Sandbox::fake_toolkit(box.base / awkward_name, "12.4");
    const std::string name = "it's \"my\" $(touch ran) 深度 #1";
    REQUIRE(box.cudaenv({"add", toolkit.string(), "--name", name}).status == 0);
    const fs::path project = box.project(replaced(awkward_name, "\\", shell == "pwsh" ? "" : "\\") +
                                             (shell == "nushell" ? "" : "\n"),
                                         ""); // Its cd trims.
    const fs::path programs = box.home / ("bin " + awkward_name);
    make_folders(programs);
    make_link(programs / "cudaenv", tested_binary());
    box.variables["PATH"] = programs.string() + ":" + box.variables["PATH"];
    box.variables["CUDA_HOME"] = awkward_name + "\n";
    Terminal terminal(box, shell);
    const Variables before = terminal.variables();

    terminal.cd(project);
    terminal.run_as_typed("cudaenv use " + terminal.word(name));
    CHECK(terminal.variables()["CUDA_HOME"] == toolkit);
    CHECK(terminal.run("nvcc") == "release 12.4");
    write(project / ".cudaversion", "$(touch ran)`touch ran`(touch ran)\n");
    CHECK_THAT(terminal.run("true"), has("no toolkit matches '$(touch ran)"));
    terminal.run("cd");
    CHECK(terminal.variables() == before);
    CHECK(box.run({"find", box.base.string(), "-name", "ran"}).out.empty());
}
