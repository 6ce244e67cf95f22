// docs/walkthrough.md, typed into a real shell.

#include "platform/host.hpp"
#include "support/documents.hpp"
#include "support/mirror_fixture.hpp"
#include "support/terminal.hpp"

#include <regex>
#include <set>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

struct PageCommand {
    std::string line;
    /// The output that the page shows for it, where "..." stands for any text.
    std::string shown;
};

/// The commands of the page's first section, and then those of the section for "uv" or "conda".
std::vector<PageCommand> walkthrough_with(const std::string& manager) {
    Strings blocks = blocks_under("docs/walkthrough.md", "## Before you start");
    append(blocks, blocks_under("docs/walkthrough.md", "## With " + manager));
    std::vector<PageCommand> commands;
    for (const std::string& line : split(join(blocks, ""), '\n')) {
        if (line.starts_with("$ ")) {
            commands.push_back({line.substr(2), ""});
        } else {
            REQUIRE_FALSE(commands.empty());
            commands.back().shown += line + "\n";
        }
    }
    return commands;
}

/// Takes out what depends on the day or the machine: sizes, CUDA's update, the g++ and the GPU.
std::string without_particulars(std::string text) {
    for (const auto& [pattern, replacement] :
         {std::pair{R"([\d.]+ [kMG]B)", "SIZE"},
          {R"(((CUDA |cuda-)\d+\.\d+)\.\d+)", "$1"},
          {R"(gcc [\d.]*\d)", "gcc"},
          {", and a kernel ran on the GPU", ". There is no GPU to run it on"}}) {
        text = std::regex_replace(text, std::regex(pattern), replacement);
    }
    return text;
}

void check_as_shown(const std::string& output, const std::string& shown) {
    std::string rest = without_particulars(output) + "\n";
    for (const std::string& piece :
         split(replaced(without_particulars(std::string(trim(shown))), "...", "\1"), '\1')) {
        const std::string text(trim(piece));
        CHECK_THAT(rest, has(text));
        if (contains(rest, text)) {
            rest.erase(0, rest.find(text) + text.size());
        }
    }
}

struct Walkthrough : Mirrored {
    fs::path clone = home / "twice";

    /// The page deletes files, so it does not start in the real checkout.
    Walkthrough() {
        directory = base / "checkout";
        make_folders(directory);
        make_link(directory / "examples", CUDAENV_SOURCE "/examples");
    }

    /// A bash that lacks the hook, since the page has the line for that.
    Terminal newcomers_shell(const std::string& startup = "") const {
        return {*this, "bash", {startup + "\nif false; then", "fi"}};
    }

    static void type(Terminal& terminal, const PageCommand& command) {
        const std::string output = terminal.run(command.line);
        CAPTURE(command.line, output);
        REQUIRE(terminal.status() == 0);
        check_as_shown(output, command.shown);
        if (command.line.starts_with("cudaenv")) {
            CHECK_THAT(output, !has("warning"));
        }
    }

    /// A conda client that at once gives a stand-in for this series of CUDA.
    void fake_conda_forge(const std::string& series) const {
        const fs::path environment = base / "environment";
        const std::string target = fmt::format("targets/{}/", cuda_target_name());
        write_script(environment / "bin/nvcc", R"([ "$1" = -o ] || exit 0
            echo "#!/bin/sh
                echo cudaenv runtime-file $CUDA_HOME/lib64/libcudart.so
                echo cudaenv error 35 cudaErrorInsufficientDriver; exit 1" >"$2"
            [ "$2" != host.ii ] || echo 'cudaenv_host_compiler = "gcc 12.2";' >"$2"
            chmod +x "$2")");
        fake_conda_toolkit(environment, series + ".0");
        fake_conda_package(environment, "libcublas-dev-" + series + ".0",
                           {target + "include/cublas_v2.h", target + "include/cusolverDn.h",
                            target + "include/cusparse.h"});
        write_script(base / "bin/micromamba", fmt::format(R"(case $* in
            *--dry-run*) echo '{{"actions": {{"LINK": [{{"name": "cuda", "size": 1000000}}]}}}}' ;;
            *) until [ "$1" = --prefix ]; do shift; done; cp -R {} "$2" ;;
            esac)",
                                                          shell_word(environment.string())));
    }
};

/// With the real uv, conda, PyTorch and toolkit.
struct RealWalkthrough : Walkthrough {
    /// `Terminal` gives up on a shell that is silent for a minute, as a compiler can be.
    static constexpr const char* keep_talking = R"((while sleep 20; do printf '\r'; done &))";

    RealWalkthrough() {
        reach_package_indexes();
        variables["CONDA_PKGS_DIRS"] = (home / ".conda/pkgs").string();
        variables["CONDA_ENVS_PATH"] = (home / ".conda/envs").string();
        variables["CONDA_CHANNELS"] = "conda-forge";
        variables["PYTHONDONTWRITEBYTECODE"] = "1"; // conda's would go among the test tools.
        variables["UV_PYTHON_DOWNLOADS"] = "never";
    }

    /// A filter with a wildcard selects hidden tests too, and these download gigabytes.
    static bool is_asked_for() {
        if (value_of(process_variables(), "CUDAENV_TEST_WALKTHROUGH").empty()) {
            WARN("Set CUDAENV_TEST_WALKTHROUGH=1 to run this.");
            return false;
        }
        return true;
    }

    /// Another CUDA in the compiler's own directories would hide a header that the toolkit lacks.
    void check_headers(Terminal& terminal) const {
        const fs::path toolkit = terminal.variables()["CUDA_HOME"];
        REQUIRE(is_within(toolkit, store));
        // The build's own commands, but with -M, because -MMD leaves those directories out.
        terminal.run("(cd build/temp.* && ninja -t commands | sed 's/ -MMD / -M /' | sh -e && "
                     "cat *.o.d >~/headers)");
        REQUIRE(terminal.status() == 0);
        std::set<std::string> from_toolkit;
        std::set<fs::path> from_elsewhere;
        for (const fs::path header : words_in(read(home / "headers"), " \\\n")) {
            const std::string name = header.filename().string();
            if (is_within(real_path(header).value_or(header), toolkit)) {
                from_toolkit.insert(name);
            } else if (is_within(header, "/usr/local") ||
                       (header.parent_path().filename() == "include" &&
                        path_exists(toolkit / "include" / name))) {
                from_elsewhere.insert(header);
            }
        }
        CAPTURE(from_elsewhere);
        CHECK(from_elsewhere.empty());
        for (const char* name : {"cuda_runtime.h", "cublas_v2.h", "cusolverDn.h", "cusparse.h"}) {
            CAPTURE(name);
            CHECK(from_toolkit.contains(name));
        }
    }

    /// The extension has to share PyTorch's runtime, which is in the Python environment.
    void check_runtime(Terminal& terminal, const fs::path& environment) const {
        write(home / "loaded.py", "import torch, twice\n"
                                  "print(*{line.split()[-1] for line in open('/proc/self/maps')\n"
                                  "        if '/libcudart' in line})\n");
        terminal.run(fmt::format("{}/bin/python ~/loaded.py >~/loaded", environment));
        REQUIRE(terminal.status() == 0);
        const Strings loaded = words_in(read(home / "loaded"), " \n");
        CAPTURE(loaded);
        REQUIRE(loaded.size() == 1);
        CHECK(is_within(loaded.front(), environment));
        CHECK_THAT(terminal.run("readelf -d build/lib.*/twice.*.so"), has("[libcudart.so.12]"));
    }

    void follow(const std::string& manager, const fs::path& environment,
                const std::string& startup = "") const {
        Terminal terminal = newcomers_shell(startup + "\n" + keep_talking);
        for (const PageCommand& command : walkthrough_with(manager)) {
            type(terminal, command);
        }
        check_headers(terminal);
        check_runtime(terminal, environment);
    }
};

} // namespace

TEST_CASE_METHOD(Walkthrough,
                 "walkthrough: sync prints what the page shows and the page follows its advice") {
    const auto [manager, series] =
        GENERATE(table<std::string, std::string>({{"uv", "12.8"}, {"conda", "12.9"}}));
    fake_conda_forge(series);
    write_script(base / "bin" / manager, "exit 1"); // sync only looks for it.
    Terminal terminal = newcomers_shell();
    Strings advice;
    std::string left_out;
    for (const PageCommand& command : walkthrough_with(manager)) {
        if (std::regex_search(command.line, std::regex("(^| )(uv|conda|pip) |python "))) {
            left_out += command.line + "\n";
        } else {
            type(terminal, command);
            append(advice, split(command.shown, '\n'));
        }
    }
    std::erase_if(advice, [](const std::string& line) {
        return !line.starts_with("  ") || line.starts_with("  #");
    });
    CHECK(advice.size() == 2);
    for (const std::string& line : advice) {
        CHECK_THAT(left_out, has(line.substr(2) + "\n"));
    }
    CHECK(read(clone / ".cudaversion") == series + "\n");
}

TEST_CASE_METHOD(RealWalkthrough, "walkthrough: the extension builds with uv", "[.walkthrough]") {
    if (is_asked_for()) {
        NEEDS("uv", "ninja")
        make_link(base / "bin/uv", test_tool("uv/bin/uv"));
        follow("uv", clone / ".venv");
    }
}

TEST_CASE_METHOD(RealWalkthrough, "walkthrough: the extension builds with conda",
                 "[.walkthrough]") {
    if (is_asked_for()) {
        NEEDS("shell-tools")
        variables.erase("MAMBA_EXE"); // cudaenv, too, is to use conda.
        follow("conda", home / ".conda/envs/twice",
               fmt::format(". {}/etc/profile.d/conda.sh", test_tool("shell-tools")));
    }
}
