#include "platform/host.hpp"
#include "support/layout_fixtures.hpp"
#include "support/terminal.hpp"

#include <nlohmann/json.hpp>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

struct CondaFixture : Sandbox {
    fs::path prefix = fake_conda_toolkit(base / "env", "12.4.131");
    std::string target = fmt::format("targets/{}/", cuda_target_name());

    CondaFixture() {
        fake_conda_package(prefix, "python-3.12.0", {"bin/python3", "lib/libstdc++.so.6"});
        write(home / ".cudaversion", "12.4");
        variables["CUDAENV_PATH"] = prefix.string();
    }

    fs::path view() const { return exec_variables()["CUDA_HOME"]; }
};

} // namespace

TEST_CASE_METHOD(Sandbox, "view: a real conda toolkit gets the classic layout") {
    NEEDS("cuda-12.4")
    CHECK(cudaenv({"add", test_tool("cuda-12.4").string()}).status == 0);
    CHECK(json({"list"})["toolkits"][0]["release"] == "12.4.1");
    const fs::path view = exec_variables({"--cuda", "12.4"})["CUDA_HOME"];
    CHECK(is_within(view, home / ".local/share/cudaenv"));
    for (const char* part : {"bin/nvcc.profile", "bin/crt/link.stub", "include/cuda_runtime.h",
                             "lib64/libcudart.so", "lib64/stubs/libcuda.so", "nvvm/bin/cicc"}) {
        CHECK(path_exists(view / part));
    }
    CHECK(read(view / "version.txt") == "CUDA Version 12.4.1\n");
    CHECK_FALSE(is_link(view / "bin/ptxas"));
    CHECK_THAT(run({(view / "bin/ptxas").string(), "--version"}).out, has("release 12.4"));
}

TEST_CASE_METHOD(CondaFixture,
                 "view: it shows CUDA's files alone, and follows its source at one path") {
    const fs::path made = view();
    CHECK(names_in(made / "bin") == Strings{"nvcc", "nvcc.profile", "ptxas"});
    CHECK(names_in(made / "lib64") == Strings{"libcudart.so"});

    fake_conda_package(prefix, "libcublas-12.4.5.8", {target + "lib/libcublas.so"});
    CHECK(view() == made);
    CHECK(path_exists(made / "lib64/libcublas.so"));
    remove_tree(made / "bin");
    CHECK(cudaenv({"exec", "--", "nvcc"}).out == "cuda-nvcc-tools-12.4.131\n");
}

TEST_CASE_METHOD(CondaFixture, "view: many shells can make it at once") {
    const Outcome outcome =
        run({"sh", "-c", "for i in $(seq 20); do cudaenv exec -- nvcc & done; wait"});
    CHECK(split(trim(outcome.out), '\n') == Strings(20, "cuda-nvcc-tools-12.4.131"));
    CHECK(names_in(view().parent_path()) == Strings{".lock", view().filename().string()});
}

TEST_CASE_METHOD(CondaFixture, "view: switching works with a read-only home, or none") {
    set_mode(home, 0555);
    CHECK(cudaenv_unprivileged({"exec", "--", "nvcc"}).out == "cuda-nvcc-tools-12.4.131\n");
    CHECK_FALSE(path_exists(home / ".local"));
    variables.erase("HOME");
    CHECK(is_within(view(), base / "tmp"));
}

TEST_CASE_METHOD(CondaFixture, "view: forget removes it, with a warning, and not its source") {
    variables.erase("CUDAENV_PATH");
    cudaenv({"add", prefix.string()});
    const fs::path made = view();
    CHECK_THAT(cudaenv({"forget", "12.4"}).err, has("configure again"));
    CHECK_FALSE(path_exists(made));
    CHECK(path_exists(prefix / target / "include/cuda.h"));
}

TEST_CASE_METHOD(CondaFixture,
                 "view: a package installed beneath an open shell shows at the next prompt") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    Terminal terminal(*this, shell);
    fake_conda_package(prefix, "libcublas-12.4.5.8", {target + "lib/libcublas.so"});
    // Some shells tell times apart only by the second.
    run({"touch", "-d", "+2 seconds", (prefix / "conda-meta").string()});
    terminal.run("true");
    CHECK(terminal.run("$CUDA_HOME/lib64/libcublas.so") == "libcublas-12.4.5.8");
}

TEST_CASE_METHOD(CondaFixture, "view: the user's own files in it outlive a change and forget") {
    if (GENERATE(true, false)) { // Outside the home, it is updated in place.
        prefix = fake_conda_toolkit(home / "env", "12.4.131");
    }
    variables.erase("CUDAENV_PATH");
    cudaenv({"add", prefix.string()});
    fake_conda_package(prefix, "cuda-nvtx-12.4.127", {target + "include/replaced.h"});
    const fs::path made = view();
    write(home / "mine.h", "linked");
    write(made / "include/cudnn.h", "copied");
    write(made / "include/new/deep.h", "deep");
    write(made / "lib64/libcudnn.so.9", "library");
    make_link(made / "lib64/libcudnn.so", "libcudnn.so.9");
    make_link(made / "include/mine.h", home / "mine.h");
    remove_tree(made / "include/replaced.h");
    write(made / "include/replaced.h", "replaced");

    fake_conda_package(prefix, "libcufft-11.2.1", {target + "include/cufft.h"});
    CHECK(view() == made);
    CHECK(path_exists(made / "include/cufft.h"));
    CHECK_THAT(cudaenv({"forget", "12.4"}).err, has("files of yours"));
    for (const auto& [file, content] : {std::pair{"include/cudnn.h", "copied"},
                                        {"include/new/deep.h", "deep"},
                                        {"lib64/libcudnn.so", "library"},
                                        {"include/mine.h", "linked"},
                                        {"include/replaced.h", "replaced"}}) {
        CHECK(read(made / file) == content);
    }
}
