#include "platform/host.hpp"
#include "support/layout_fixtures.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

struct Cluster : Sandbox {
    fs::path modules = base / "modules";
    fs::path old = install("11.3");
    fs::path recent = fake_toolkit(home / R"(cuda-it's "a" $HOME [pwd] {x \)", "12.4");

    Cluster() { become("login1"); }

    void become(const std::string& host) const {
        write(root / "proc/sys/kernel/hostname", host + "\n");
    }

    Outcome with_modules(const std::string& system, const std::string& script) const {
        const fs::path init = system == "Lmod" ? "/usr/share/lmod/lmod/init/bash"
                                               : test_tool("environment-modules/init/bash");
        return run(
            {"bash", "-c",
             fmt::format("own=$PATH; . {}; PATH=$own; module use {}; {}", init, modules, script)});
    }
};

} // namespace

TEST_CASE_METHOD(Cluster,
                 "modules: they load, swap and unload in Lmod and in Environment Modules") {
    NEEDS("/usr/share/lmod", "environment-modules")
    const std::string system = GENERATE("Lmod", "Environment Modules");
    fake_conda_toolkit(home / "miniforge3", "12.0.76");
    fake_cudnn(home / "cudnn_cuda12/include", home / "cudnn_cuda12/lib", "9.1.0");
    cudaenv({"add", "cudnn_cuda12"});
    REQUIRE(cudaenv({"modulefiles", modules.string()}).out ==
            "cuda/12.4\ncuda/12.0\ncuda/11.3\ncudnn/9.1.0-cuda12\n");

    Variables loaded = parse_variables(
        with_modules(system, "module load cuda/11.3; module swap cuda cuda/12.4; env -0").out);
    Variables hooked = exec_variables({"--cuda", "12.4"});
    for (const char* name : {"PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "CUDACXX",
                             "CUDAToolkit_ROOT", "CUDAENV_ACTIVE"}) {
        CHECK(loaded[name] == hooked[name]);
    }
    CHECK(with_modules(system, "module load cuda/12.0 cudnn; nvcc; $CUDNN_ROOT/lib/libcudnn.so; "
                               "echo ${CUDA_HOME%/.cudaenv/*}")
              .out == fmt::format("cuda-nvcc-tools-12.0.76\ncuDNN 9.1.0\n{}\n", modules));
    CHECK(with_modules(system, "module load cuda/12.4 cudnn; module unload cudnn cuda; echo "
                               "\"$PATH|$CUDA_HOME$LD_LIBRARY_PATH$CPATH\"")
              .out == variables["PATH"] + "|\n");

    remove_tree(old / "bin/nvcc"); // As on a node that has only the runtime.
    const Outcome for_jobs = with_modules(system, "module load cuda/11.3 && echo $CUDA_HOME");
    CHECK_THAT(for_jobs.out, has("11.3"));
    CHECK_THAT(for_jobs.err, has("lacks " + (old / "bin/nvcc").string()));

    remove_tree(old); // As on a node that lacks it.
    const Outcome elsewhere =
        with_modules(system, "module load cuda/11.3 || echo refused$CUDA_HOME");
    CHECK(elsewhere.out == "refused\n");
    CHECK_THAT(elsewhere.err, has("made for a node"));
}

TEST_CASE_METHOD(Sandbox, "modules: what is unloaded or swapped under a pin is so on leaving") {
    NEEDS("/usr/share/lmod", "environment-modules")
    const fs::path init =
        GENERATE(fs::path("/usr/share/lmod/lmod"), test_tool("environment-modules")) / "init/bash";
    install("11.3");
    install("12.4");
    project("a", "12.4");
    cudaenv({"modulefiles", "modules"});
    Terminal terminal(*this, "bash", {fmt::format(". {}; module use ~/modules", init)});
    const std::string path = terminal.variables()["PATH"];
    const auto after = [&](const Strings& lines) {
        std::ranges::for_each(lines, [&](const std::string& line) { terminal.run(line); });
        return terminal.variables()["PATH"];
    };
    CHECK(after({"module load cuda/11.3", "cd a", "module purge", "cd"}) == path);
    CHECK(after({"module load cuda/12.4", "cd a", "module unload cuda", "cd"}) == path);
    CHECK(after({"module load cuda/11.3", "cd a", "module swap cuda cuda/12.4", "cd"}) ==
          fmt::format("{}/usr/local/cuda-12.4/bin:{}", root, path));
}

TEST_CASE_METHOD(Cluster, "modules: only its own stale files are removed, and no other host's") {
    write(modules / "cuda/9.0.lua", "-- the site's own");
    write(modules / "cuda/12.4", "#%Module");
    const Outcome first = cudaenv({"modulefiles", modules.string()});
    CHECK(first.status == 1);
    CHECK_THAT(first.err, has("12.4 stays as it is"));
    CHECK(names_in(modules / "cuda") == Strings{"11.3", "11.3.lua", "12.4", "9.0.lua"});

    write(modules / "cuda/copy.lua", read(modules / "cuda/11.3.lua"));
    remove_tree(old);
    become("node7");
    cudaenv({"modulefiles", modules.string()});
    CHECK(path_exists(modules / "cuda/11.3.lua"));
    fake_toolkit(root / "opt/cuda", "11.3");
    CHECK_THAT(cudaenv({"modulefiles", modules.string()}).err, has("written for login1"));

    remove_tree(root / "opt");
    become("login1");
    cudaenv({"modulefiles", modules.string()});
    CHECK(names_in(modules / "cuda") == Strings{"12.4", "9.0.lua", "copy.lua"});
    CHECK(read(modules / "cuda/12.4") == "#%Module");
}

TEST_CASE_METHOD(Sandbox, "modules: nodes that share a home never get each other's view") {
    // Each node is a directory that takes its turn at being /opt.
    const auto on = [&](const char* node, const std::string& script) {
        const Outcome outcome = run(
            {"sh", "-c",
             fmt::format("mv {0}/{1} {2}/opt; {3}; mv {2}/opt {0}/{1}", base, node, root, script)});
        return outcome.out;
    };
    const std::string library = fmt::format("targets/{}/lib/libcublas.so", cuda_target_name());
    fake_conda_package(fake_conda_toolkit(base / "full/cuda", "12.4.131"), "libcublas-12.4.5.8",
                       {library});
    fake_conda_toolkit(base / "minimal/cuda", "12.4.131");
    fake_conda_toolkit(base / "older/cuda", "12.4.99");
    write(home / ".cudaversion", "12.4");
    const std::string ask =
        "cudaenv exec -- sh -c 'cat $CUDA_HOME/version.txt; $CUDA_HOME/lib64/libcublas.so'";

    CHECK(on("minimal", ask) == "CUDA Version 12.4\n");
    CHECK(on("full", ask) == "CUDA Version 12.4\nlibcublas-12.4.5.8\n");
    const std::string view(trim(on("full", "cudaenv exec -- printenv CUDA_HOME")));
    CHECK(on("older", ask) == "CUDA Version 12.4.0\n");
    run({"touch", (base / "minimal/cuda/conda-meta").string()});
    CHECK(on("minimal", ask) == "CUDA Version 12.4\n");
    // A job that is still running there, and does not ask again.
    CHECK(on("full", fmt::format("cat {0}/version.txt; {0}/lib64/libcublas.so", view)) ==
          "CUDA Version 12.4\nlibcublas-12.4.5.8\n");
}
