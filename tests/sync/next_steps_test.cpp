#include "support/testing.hpp"
#include "support/workstation.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

TEST_CASE_METHOD(Workstation, "sync: the steps that are left fit the project's own tools") {
    using Files = std::map<std::string, std::string>;
    const std::string torch_for_124 = "pip install --force-reinstall 'torch==2.6.*' --index-url";
    const auto [files, in_order] = GENERATE_COPY(table<Files, Strings>({
        {{{"requirements.txt", "-r base.txt\n"}, {"base.txt", "torch==2.6.0\n"}},
         {"pip install -r ./requirements.txt\n"}},
        {{{"requirements.txt", "torch\ncupy-cuda12x\n"}}, {torch_for_124, "pip install -r"}},
        {{{"requirements.txt", "torch==2.8.0\n"}},
         {"pip install -r", "in the project's files too", torch_for_124}},
        {{{"setup.py", "setup(install_requires=['torch==2.5.1'], a=CUDAExtension)\n"}},
         {"pip install setuptools wheel 'torch==2.5.1.*' && ", "--no-build-isolation .\n"}},
        {{{"pyproject.toml", "[project.optional-dependencies]\ngpu = ['torch==2.6.0']\n"}},
         {"pip install -e './[gpu]'\n"}},
        {{{"pyproject.toml", "[dependency-groups]\ngpu = ['torch==2.6.0']\n[tool.uv]\n"}},
         {"uv sync --group=gpu\n"}},
        {{{"pyproject.toml", "[tool.poetry.group.gpu.dependencies]\ntorch = '2.6.0'\n"}},
         {"poetry install --no-root --with=gpu\n"}},
        {{{"pixi.toml",
           "[feature.a.dependencies]\ncuda-version = '12.4'\n[environments]\n'g u' = ['a']\n"}},
         {"pixi install --environment='g u'\n"}},
    }));
    const fs::path toolkit = install("12.4.1");
    for (const char* header : {"cublas_v2.h", "cusolverDn.h", "cusparse.h"}) {
        write(toolkit / "include" / header, "");
    }
    directory = project("clone", "12.4");
    for (const auto& [name, text] : files) {
        write(directory / name, text);
    }
    const Outcome outcome = cudaenv({"sync", "--dry-run"});
    CAPTURE(files, outcome.out, outcome.err);
    std::size_t at = 0;
    for (const std::string& step : in_order) {
        at = outcome.out.find(step, at);
        REQUIRE(at != std::string::npos);
    }
}

TEST_CASE_METHOD(Workstation,
                 "sync: conda is told the CUDA version only where there is no driver") {
    install("12.4.1");
    directory = project("clone", "12.4");
    write(directory / "environment.yml", "dependencies:\n  - cuda-version=12.4\n");
    CHECK_THAT(cudaenv({"sync", "--dry-run"}).out,
               has("  CONDA_OVERRIDE_CUDA=12.4 conda env create"));
    const std::string sign = GENERATE("", "usr/lib/wsl/lib/libcuda.so.1", "etc/nv_tegra_release");
    if (sign.empty()) {
        set_driver("550.54.14", {"NVIDIA GeForce RTX 3090"});
    } else {
        write(root / sign, "");
    }
    CHECK_THAT(cudaenv({"sync", "--dry-run"}).out, has("  conda env create"));
}
