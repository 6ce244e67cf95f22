#include "platform/host.hpp"
#include "support/layout_fixtures.hpp"

#include <nlohmann/json.hpp>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

/// "version origin", and "runtime" for one with no compiler.
Strings summary(const Sandbox& box) {
    Strings lines;
    const auto listing = box.json({"list"});
    for (const auto& toolkit : listing["toolkits"]) {
        lines.push_back(fmt::format("{} {}{}", toolkit["version"].get<std::string>(),
                                    toolkit["origin"].get<std::string>(),
                                    toolkit["nvcc"].is_null() ? " runtime" : ""));
    }
    CHECK(listing["broken"].empty());
    return lines;
}

void fake_runtime_wheels(const fs::path& environment) {
    fake_wheel(environment, "cuda_runtime_cu12-12.1.105",
               {"cuda_runtime/include/cuda.h", "cuda_runtime/lib/libcudart.so.12"});
    fake_wheel(environment, "cublas_cu12-12.1.3.1",
               {"cublas/lib/libcublas.so.12", "cublas/lib/__init__.py"});
    fake_wheel(environment, "cuda_nvcc_cu12-12.1.105",
               {"cuda_nvcc/bin/ptxas", "cuda_nvcc/nvvm/libdevice/libdevice.10.bc"});
}

void fake_debian_package(const fs::path& usr) {
    const fs::path libraries = usr / "lib" / std::string(multiarch_name());
    for (const char* program :
         {"bin/nvcc", "bin/ptxas", "bin/python3", "lib/nvidia-cuda-toolkit/bin/cicc",
          "lib/nvidia-cuda-toolkit/bin/gcc", "lib/nvidia-cuda-toolkit/bin/nvcc"}) {
        write_script(usr / program, fmt::format("echo {}", program));
    }
    write(usr / "include/cuda.h", cuda_header("11.8"));
    write(usr / "include/stdio.h", "");
    write(usr / "lib/cuda/include/cuda.h", cuda_header("11.8"));
    for (const char* library : {"libcudart.so.11.8.89", "libcudart.so.12.0.107", "libcuda.so.1",
                                "libcurl.so.4", "libstdc++.so.6"}) {
        write(libraries / library, "");
    }
}

} // namespace

TEST_CASE_METHOD(
    Sandbox, "layouts: conda environments are found when active, listed or under a usual root") {
    variables["CONDA_PREFIX"] = fake_conda_toolkit(base / "active", "12.6.85").string();
    write(home / ".conda/environments.txt",
          fmt::format("/gone\r\n{}\r\n", fake_conda_toolkit(base / "listed", "12.5.82")));
    fake_conda_toolkit(home / "miniforge3", "12.4.131");
    fake_conda_toolkit(home / "miniforge3/envs/torch", "12.3.107", false);
    fake_conda_toolkit(root / "opt/conda/envs/site", "12.2.140");
    variables["MAMBA_ROOT_PREFIX"] = (base / "mamba").string();
    fake_conda_package(base / "mamba/envs/old", "cudatoolkit-11.3.1", {"lib/libcudart.so.11.0"});
    fake_conda_package(home / "miniforge3/envs/none", "cuda-version-12.9", {});

    CHECK(summary(*this) == Strings{"12.6 conda", "12.5 conda", "12.4 conda", "12.3 conda runtime",
                                    "12.2 conda", "11.3 conda runtime"});
}

TEST_CASE_METHOD(Sandbox,
                 "layouts: wheels count only in an environment that is activated or added") {
    directory = project("cloned", "12.1");
    const fs::path venv = directory / ".venv";
    fake_runtime_wheels(venv);
    fake_runtime_wheels(home / "cuda-cloned");
    fake_runtime_wheels(home / "miniforge3");
    make_folders(home / "miniforge3/conda-meta");
    CHECK(summary(*this).empty());

    if (GENERATE(true, false)) {
        variables["VIRTUAL_ENV"] = venv.string();
        CHECK(summary(*this) == Strings{"12.1 pip runtime"});
    } else {
        cudaenv({"add", ".venv"});
        CHECK(summary(*this) == Strings{"12.1 added runtime"});
    }
    const fs::path view = exec_variables()["CUDA_HOME"];
    CHECK(names_in(view / "lib64") ==
          Strings{"libcublas.so", "libcublas.so.12", "libcudart.so", "libcudart.so.12"});
    CHECK(names_in(view / "bin") == Strings{"ptxas"});
    CHECK(path_exists(view / "nvvm/libdevice/libdevice.10.bc"));
}

TEST_CASE_METHOD(Sandbox, "layouts: the distribution's toolkit is shown without the rest of /usr") {
    fake_debian_package(root / "usr");
    CHECK(summary(*this) == Strings{"11.8 distribution"});
    CHECK(json({"list"})["toolkits"][0]["release"] == "11.8.0");
    const fs::path view = exec_variables({"--cuda", "11.8"})["CUDA_HOME"];
    CHECK(names_in(view / "bin") == Strings{"nvcc", "nvcc.profile", "ptxas"});
    CHECK(names_in(view / "include") == Strings{"cuda.h"});
    CHECK(names_in(view / "lib64") == Strings{"libcudart.so.11.8.89", "libcudart.so.12.0.107"});
    CHECK(path_exists(view / "nvvm/bin/cicc"));

    install("12.4");
    variables["CPATH"] = fmt::format("{0}/usr/lib/cuda/include:{0}/usr/include", root);
    CHECK(exec_variables({"--cuda", "12.4"})["CPATH"] == root / "usr/include");
}

TEST_CASE_METHOD(Sandbox, "layouts: the HPC SDK's toolkits are joined with their math libraries") {
    const fs::path release = root / "opt/nvidia/hpc_sdk/Linux_x86_64/24.5";
    for (const char* version : {"12.4", "11.8"}) {
        fake_toolkit(release / "cuda" / version, version);
        write(release / "math_libs" / version / "lib64/libcublas.so", version);
        write(release / "math_libs" / version / "include/cublas_v2.h", version);
    }
    make_link(release.parent_path() / "2024", "24.5");
    CHECK(summary(*this) == Strings{"12.4 hpc-sdk", "11.8 hpc-sdk"});

    variables["LD_LIBRARY_PATH"] = (release / "math_libs/12.4/lib64").string();
    Variables seen = exec_variables({"--cuda", "11.8"});
    const fs::path view = seen["CUDA_HOME"];
    CHECK(read(view / "lib64/libcublas.so") == "11.8");
    CHECK(read(view / "include/cublas_v2.h") == "11.8");
    CHECK(path_exists(view / "lib64/libcudart.so"));
    CHECK(seen["LD_LIBRARY_PATH"] == view / "lib64");
}

TEST_CASE_METHOD(Sandbox,
                 "layouts: Spack, EasyBuild, Jetson and a loaded module are used as they stand") {
    variables["SPACK_ROOT"] = (base / "spack").string();
    variables["MODULEPATH"] = fmt::format("/none:{}/apps/modules/all", base);
    const fs::path spack =
        fake_toolkit(base / "spack/opt/spack/linux-zen3/cuda-12.8.0-abcdefg", "12.8");
    fake_toolkit(home / "spack/opt/spack/linux-rocky8-zen2/gcc-8.5.0/cuda-12.6.2-hijklmn", "12.6");
    fake_toolkit(base / "apps/software/CUDA/12.4.0", "12.4");
    fake_toolkit(home / ".local/easybuild/software/CUDAcore/11.8.0", "11.8");
    write(root / "etc/nv_tegra_release", "# R35");
    install("11.4");
    variables["PATH"] += fmt::format(":{}/bin", fake_toolkit(base / "module", "10.2"));

    CHECK(summary(*this) == Strings{"12.8 spack", "12.6 spack", "12.4 easybuild", "11.8 easybuild",
                                    "11.4 jetson", "10.2 PATH"});
    CHECK(exec_variables({"--cuda", "12.8"})["CUDA_HOME"] == spack);
}

TEST_CASE_METHOD(Sandbox, "layouts: add takes each of them, and forget takes it back") {
    fake_debian_package(base / "unpacked/usr");
    fake_toolkit(base / "sdk/Linux_x86_64/24.5/cuda/12.4", "12.4");
    make_folders(base / "sdk/Linux_x86_64/24.5/math_libs/12.4");
    fake_runtime_wheels(base / "venv");
    const auto [path, found] =
        GENERATE(table<std::string, std::string>({{"unpacked/usr", "11.8 added"},
                                                  {"unpacked/usr/lib/cuda", "11.8 added"},
                                                  {"sdk", "12.4 added"},
                                                  {"sdk/Linux_x86_64/24.5", "12.4 added"},
                                                  {"venv", "12.1 added runtime"}}));
    CHECK(cudaenv({"add", (base / path).string(), "--name", "mine"}).status == 0);
    CHECK(summary(*this) == Strings{found});
    CHECK(json({"list"})["toolkits"][0]["layout"] != "classic");
    CHECK(cudaenv({"exec", "--cuda", "mine", "--", "true"}).status == 0);
    CHECK(cudaenv({"forget", found.substr(0, 4)}).status == 0);
    CHECK(summary(*this).empty());
    CHECK(names_in(home / ".local/share/cudaenv/views", "cuda-").empty());
}

TEST_CASE_METHOD(Sandbox,
                 "layouts: a compiler counts first, then standing alone, then being newest") {
    const fs::path standalone =
        GENERATE(true, false) ? install("12.1") : fake_toolkit(base / "cuda-12.1", "12.1");
    variables["PATH"] += ":" + (standalone / "bin").string();
    write(home / ".cudaversion", "12");
    const fs::path runtime = fake_conda_toolkit(home / "miniforge3/envs/runtime", "12.9.79", false);
    const fs::path conda = fake_conda_toolkit(home / "miniforge3/envs/compiler", "12.4.131");
    CHECK(json({"current"})["root"] == standalone.string());
    remove_tree(standalone / "bin");
    CHECK(json({"current"})["root"] == conda.string());
    remove_tree(conda);
    variables["CUDAENV_PATH"] = standalone.string();
    CHECK(json({"current"})["root"] == standalone.string());
    remove_tree(standalone);
    CHECK(json({"current"})["root"] == runtime.string());
}

TEST_CASE_METHOD(Sandbox,
                 "layouts: a switch to a standalone toolkit looks at no other Python environment") {
    NEEDS("strace")
    install("12.4");
    fake_conda_toolkit(home / "miniforge3/envs/other", "12.0.76");
    write(home / ".conda/environments.txt", "");
    const auto calls_for = [&](const char* pin) {
        write(home / ".cudaversion", pin);
        return run({"strace", "-e", "trace=%file", "cudaenv", "hook", "bash", "change"}).err;
    };
    CHECK_THAT(calls_for("12.4"), !has("miniforge3") && !has("environments.txt"));
    CHECK_THAT(calls_for("12.0"), has("miniforge3") && has("environments.txt"));
}

TEST_CASE_METHOD(Sandbox, "layouts: a real runtime-only toolkit says so, and borrows no nvcc") {
    NEEDS("cuda-11.3", "cuda-12.4")
    offer({"cuda-11.3"});
    variables["PATH"] += fmt::format(":{}/bin", test_tool("cuda-12.4"));
    CHECK_THAT(cudaenv({"use", "11.3.1"}).err,
               has("cannot compile") && has("cuda-12.4/bin/nvcc belongs to another"));
    CHECK_THAT(cudaenv({"smoke"}).err, has("cannot compile"));
    CHECK(cudaenv({"which"}).status == 1);
    CHECK(cudaenv({"exec", "--", "nvcc", "--version"}).out.empty());
    const fs::path view = exec_variables()["CUDA_HOME"];
    CHECK(path_exists(view / "lib64/libcudart.so.11.0"));
    CHECK(path_exists(view / "nvvm/libdevice/libdevice.10.bc"));
    CHECK(names_in(view / "lib64", "libstdc++").empty());
}

TEST_CASE_METHOD(Sandbox, "layouts: exec --all covers every real toolkit") {
    NEEDS("cuda-11.3", "cuda-12.0", "cuda-12.4", "cuda-13.0", "wheels-13.0")
    write(home / ".conda/environments.txt",
          fmt::format("{}\n{}\n{}\n", test_tool("cuda-11.3"), test_tool("cuda-12.0"),
                      test_tool("cuda-13.0")));
    variables["CONDA_PREFIX"] = test_tool("cuda-12.4").string();
    variables["VIRTUAL_ENV"] = test_tool("wheels-13.0").string();
    const Outcome outcome = cudaenv({"exec", "--all", "--", "nvcc", "--version"});
    Strings releases;
    for (std::string_view line : split(outcome.out, '\n')) {
        if (consume(line, "Cuda compilation tools, release ")) {
            releases.emplace_back(line.substr(0, 4));
        }
    }
    CHECK(releases == Strings{"13.0", "13.0", "12.4", "12.0"});
    CHECK_THAT(outcome.out, has("12.0.0  pass") && has("11.3.1  FAIL"));
}
