#include "support/documents.hpp"
#include "support/mirror_fixture.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;
using namespace std::string_literals;

namespace {

/// Whether the real machine has an NVIDIA GPU, which the sandbox does not hide from the program
/// that smoke builds. Under WSL, /dev/dxg stands for a GPU of any maker.
bool has_gpu() {
    return std::ranges::any_of(names_in("/dev"), [](const std::string& name) {
        const bool is_card = name.starts_with("nvidia") && parse_number(name.substr(6));
        return is_card || (name == "dxg" && path_exists("/usr/lib/wsl/lib/libcuda.so.1"));
    });
}

} // namespace

TEST_CASE_METHOD(Mirrored, "readme: its examples run, and print what it shows") {
    NEEDS("make", "cuda-12.4")
    lay_out_real_toolkit("cuda-12.4");
    // Plain tar files, because compressing a real toolkit would take most of the test's time.
    for (const char* name : {"cuda_nvcc", "cuda_cudart"}) {
        shell(fmt::format("cd {0}/parts; tar -cf {1}.tar {1}; rm -r {1}", base, name));
        publish_file("12.4.1", name, base / "parts" / fmt::format("{}.tar", name));
    }
    publish_fake_toolkit("11.8.0");
    for (const char* name : {"cublas", "cusolver", "cusparse"}) { // PyTorch's headers need these.
        write(component("lib"s + name) / "lib" / fmt::format("lib{}.so", name), "");
        publish("12.4.1", "lib"s + name);
    }
    write(project("detector", "") / "requirements.txt", "torch==2.6.0\n");
    const fs::path link = root / "usr/local/cuda";
    make_link(link, install("11.3"));
    make_folders(home / ".local/bin");
    make_link(home / ".local/bin/cudaenv", tested_binary());
    remove_tree(binary); // A newcomer's shell has neither the hook, nor the program on its PATH.
    Terminal terminal(*this, "bash", {"if false; then", "fi"});
    const Strings blocks = blocks_under("README.md", "# cudaenv");
    std::string output;
    for (const std::string& shown : split(blocks.at(1) + "\n" + blocks.at(2), '\n')) {
        // The mirror stands in for conda-forge.
        const std::string line =
            replaced(replaced(shown, " --from conda-forge", ""), "/usr/local/cuda", link.string());
        if (line.starts_with("$ ")) {
            output = terminal.run(line.substr(2));
            CAPTURE(line, output);
            CHECK(terminal.status() == (line.ends_with("doctor") ? 1 : 0));
        } else {
            CHECK_THAT(output, has(line.substr(0, line.find(" ..."))));
        }
    }
    terminal.run("unset CUDA_HOME; cd ~/detector");
    CHECK_THAT(terminal.run("cudaenv smoke"), has(has_gpu() ? "\npassed" : "\ncompiled, not run"));

    terminal.run("cudaenv install 11.8");
    fake_toolkit(home / "data/cuda-12.4", "12.4");
    write(home / "detector/Makefile", "all:");
    write_script(home / "detector/test.sh", "nvcc --version");
    write_script(base / "bin/pip", "echo 'nvcc fatal : Unsupported gpu architecture compute_90'");
    int commands = 0;
    for (const std::string& row : split(read(CUDAENV_SOURCE "/README.md"), '\n')) {
        const Strings cells =
            row.starts_with("| ") && row.ends_with("` |") ? split(row, '`') : Strings{};
        if (cells.size() > 2) {
            const std::string command =
                replaced(replaced(replaced(cells[cells.size() - 2], "\\|", "|"), "/data", "~/data"),
                         "cudaenv link 12.4", "cudaenv link 12.4 --force");
            terminal.run(command);
            CHECK(terminal.status() == 0);
            ++commands;
        }
    }
    CHECK(commands > 10);
}
