#include "cli/command.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

TEST_CASE_METHOD(Sandbox, "cli: a slip gets a suggestion, and wrong usage exits 2") {
    install("12.4");
    const auto [words, status, hint] = GENERATE(table<Strings, int, std::string>({
        {{"lsit"}, 2, "did you mean: cudaenv list"},
        {{"12.4"}, 2, "cudaenv use 12.4"},
        {{"list", "--jsno"}, 2, "did you mean --json?"},
        {{"list", "all"}, 2, "takes no argument"},
        {{"use", "12.5"}, 1, "did you mean 12.4?"},
        {{"use", "lastest"}, 1, "did you mean latest?"},
        {{"use", "124"}, 2, "may mean 12.4"},
        {{"use", "12.4", "--unset"}, 2, "one or the other"},
        {{"exec"}, 2, "cudaenv exec -- make"},
        {{"env", "--cuda"}, 2, "--cuda"},
        {{"add"}, 2, "needs"},
        {{"env", "--format", "csv"}, 2, "sh, fish, tcsh"},
        {{"init", "ksh"}, 2, "bash, zsh, fish, tcsh, pwsh or nu"},
        {{"smoke", "--timeout", "soon"}, 2, "seconds"},
        {{"shell", "12.4"}, 1, "cudaenv init"},
        {{}, 2, "Usage"},
    }));
    const Outcome outcome = cudaenv(words);
    CHECK(outcome.status == status);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, has(hint));
    CHECK_FALSE(path_exists(home / ".cudaversion"));
}

TEST_CASE_METHOD(Sandbox, "cli: use lists the choices, takes several words, and can be forced") {
    install("11.0.3");
    CHECK_THAT(cudaenv({"use"}).out, has("11.0.3"));
    CHECK(cudaenv({"use", "CUDA", "11.0.3", "Update", "1"}).status == 0);
    CHECK(read(home / ".cudaversion") == "11.0.3\n");
    CHECK(cudaenv({"use", "--force", "cu99"}).status == 0);
    CHECK(read(home / ".cudaversion") == "9.9\n");
    CHECK(cudaenv({"use", "--unset"}).status == 0);
    CHECK_FALSE(path_exists(home / ".cudaversion"));
}

TEST_CASE_METHOD(Sandbox, "cli: which finds the selected toolkit's tools and no other") {
    const fs::path toolkit = install("12.4");
    write_script(toolkit / "nvvm/bin/cicc", "");
    cudaenv({"use", "12.4"});
    CHECK(cudaenv({"which"}).out == fmt::format("{}/bin/nvcc\n", toolkit));
    CHECK(cudaenv({"which", "cicc"}).out == fmt::format("{}/nvvm/bin/cicc\n", toolkit));
    CHECK(cudaenv({"which", "ls"}).status == 1);
}

TEST_CASE_METHOD(Sandbox, "cli: env works in plain sh, and twice leaves no more than once") {
    install("11.3");
    const fs::path awkward = fake_toolkit(home / ("cuda-" + awkward_name), "12.4");
    const Outcome outcome = run({"sh", "-ec", R"script(eval "$(cudaenv env --cuda 11.3)"
        eval "$(cudaenv env --cuda 12.4)"; eval "$(cudaenv env)"; env -0)script"});
    Variables seen = parse_variables(outcome.out);
    CHECK(seen["PATH"] == fmt::format("{}/bin:{}", awkward, variables["PATH"]));
    CHECK(seen["CUDAENV_VERSION"] == "12.4");
    CHECK_FALSE(path_exists(home / "ran"));
}

TEST_CASE_METHOD(Sandbox, "cli: exec passes arguments and status through") {
    install("12.4");
    CHECK(cudaenv({"exec", "--cuda=12", "printf", "%s|", "[a,b]", "", "--help", "--", "--cuda"})
              .out == "[a,b]||--help|--|--cuda|");
    CHECK(cudaenv({"exec", "--", "sh", "-c", "exit 42"}).status == 42);
    CHECK(cudaenv({"exec", "--", "no-such-program"}).status == 127);
    CHECK(cudaenv({"exec", "--", "/"}).status == 126);
}

TEST_CASE_METHOD(Sandbox,
                 "cli: exec runs once for each toolkit, twins too, and ends with a table") {
    const fs::path old = install("11.3");
    const fs::path recent = install("12.4");
    const fs::path twin = fake_toolkit(home / "cuda-twin", "12.4");
    const Outcome all =
        cudaenv({"exec", "--all", "--", "sh", "-c", "echo $CUDA_HOME; nvcc | grep -q 12.4"});
    CHECK(all.status == 1);
    CHECK(all.out ==
          fmt::format(
              "{0}\n{1}\n{2}\n\n12.4  pass             {0}\n12.4  pass             ~/cuda-twin\n"
              "11.3  FAIL (status 1)  {2}\n",
              recent, twin, old));
    const Outcome two = cudaenv({"exec", "--cuda", "11", "--cuda", "12", "--", "nvcc"});
    CHECK(two.status == 0);
    CHECK(two.out.starts_with("release 11.3\nrelease 12.4\n"));
    CHECK(cudaenv({"exec", "--cuda", "11", "--cuda", "9", "--", "nvcc"}).out.empty());
}

TEST_CASE_METHOD(Sandbox, "cli: colour shows only on a terminal, and never under NO_COLOR") {
    variables["TERM"] = "xterm";
    CHECK_THAT(cudaenv({"nonsense"}).err, !has("\x1b"));
    Terminal terminal(*this, "bash");
    CHECK_THAT(terminal.run("cudaenv nonsense"), has("\x1b[31m"));
    CHECK_THAT(terminal.run("NO_COLOR=1 cudaenv nonsense"), !has("\x1b[31m"));
}

TEST_CASE_METHOD(Sandbox, "cli: output that cannot be written is a failure") {
    install("12.4");
    CHECK(run({"sh", "-c", "cudaenv env --cuda 12.4 >/dev/full"}).status == 1);
}

TEST_CASE_METHOD(Sandbox, "cli: the help and the manual have every command and flag") {
    std::string manual = read(CUDAENV_SOURCE "/man/cudaenv.1");
    std::erase(manual, '\\');
    const std::string overview = cudaenv({"--help"}).out;
    CHECK(cudaenv({"help", "help"}).out == overview);
    CHECK(cudaenv({"help", "--help"}).out == overview);
    for (const Command& command : all_commands()) {
        CHECK_THAT(overview, has("\n  " + command.name + " "));
        const std::string help = cudaenv({command.name, "--help"}).out;
        CHECK_THAT(help, has("Examples:\n  " + command.examples.front()));
        const std::size_t start = manual.find("\n.Ss " + command.name + "\n");
        REQUIRE(start != std::string::npos);
        const std::string section = manual.substr(start, manual.find("\n.S", start + 1) - start);
        for (const Parameter& option : command.options) {
            CHECK_THAT(help, has(option.flag));
            CHECK_THAT(section, has("Fl " + option.flag.substr(1)));
        }
    }
    CHECK(cudaenv({"--version"}).out.starts_with("cudaenv 0."));
}

TEST_CASE_METHOD(Sandbox,
                 "cli: an installed tree has the binary, the manual and working completions") {
    NEEDS("cmake", "zsh", "fish")
    REQUIRE(
        run({"cmake", "--install", CUDAENV_BUILD, "--prefix", (base / "prefix").string()}).status ==
        0);
    const fs::path share = base / "prefix/share";
    CHECK(is_program(base / "prefix/bin/cudaenv"));
    CHECK(path_exists(share / "man/man1/cudaenv.1"));
    CHECK(path_exists(share / "man/man5/cudaenv-files.5"));
    CHECK(read(share / "bash-completion/completions/cudaenv") ==
          cudaenv({"completions", "bash"}).out);
    CHECK_THAT(
        run({"fish", "-c",
             fmt::format(
                 "source {}/fish/vendor_completions.d/cudaenv.fish; complete -C 'cudaenv smo'",
                 share)})
            .out,
        has("smoke"));
    Terminal zsh(
        *this, "zsh",
        {"", fmt::format("unfunction _cudaenv _cudaenv_register; bindkey -e; "
                         "fpath+=({}/zsh/site-functions); autoload compinit; compinit -u -D",
                         share)});
    CHECK(zsh.complete("cudaenv smo") == "cudaenv\nsmoke");
}
