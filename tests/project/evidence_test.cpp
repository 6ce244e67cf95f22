#include "support/testing.hpp"
#include "support/workstation.hpp"

#include <nlohmann/json.hpp>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

using Files = std::map<std::string, std::string>;

/// A cloned repository. The tests fill it with shortened forms of public projects' files.
struct Cloned : Workstation {
    Cloned() {
        directory = project("clone", "");
        make_folders(directory / ".git");
    }

    void put(const Files& files) const {
        for (const auto& [name, text] : files) {
            write(directory / name, text);
        }
    }

    /// The version, and the place and the kind of the clue that decided, as in "12.4 uv.lock:2
    /// lock".
    std::string answer(Strings options = {}) const {
        options.insert(options.begin(), "recommend");
        const auto result = json(options);
        for (const auto& clue : result["evidence"]) {
            if (clue["decides"] == true) {
                return fmt::format(
                    "{} {}:{} {}",
                    result["version"].is_null() ? "none" : result["version"].get<std::string>(),
                    fs::path(clue["file"].get<std::string>()).lexically_relative(home / "clone"),
                    clue["line"].is_null() ? 0 : clue["line"].get<int>(),
                    clue["kind"].get<std::string>());
            }
        }
        return "nothing";
    }
};

std::string locked(const std::string& name, const std::string& version,
                   const std::string& more = "") {
    return fmt::format("[[package]]\nname = \"{}\"\nversion = \"{}\"\n{}\n", name, version, more);
}

const std::string uv_extras = R"toml([project]
dependencies = ["torch==2.9.1"]
[project.optional-dependencies]
cpu = ["torch==2.9.1"]
gpu = ["torch==2.9.1"]
[tool.uv.sources]
torch = [{ index = "c", extra = "cpu" }, { index = "g", extra = "gpu" }]
[[tool.uv.index]]
name = "c"
url = "https://example.invalid/whl/cpu"
explicit = true
[[tool.uv.index]]
name = "g"
url = "https://example.invalid/whl/cu126"
explicit = true
)toml";

const std::string pixi_lock = R"(version: 7
environments:
  default:
    packages:
      p1:
      - conda: https://example.invalid/linux-aarch64/cuda-nvcc-13.0.88-h1_0.conda
      p2:
      - conda: https://example.invalid/linux-64/cuda-nvcc-12.9.86-h1_0.conda
      - conda: https://example.invalid/noarch/cuda-version-12.9-h4_3.conda
      - pypi: https://example.invalid/whl/cu128/torch-2.7.1%2Bcu128-cp312-cp312-linux_x86_64.whl
packages:
- conda: x
)";

} // namespace

TEST_CASE_METHOD(Cloned, "evidence: each kind of file gives its CUDA, and the line that says it") {
    const auto [name, text, expected] = GENERATE(table<std::string, std::string, std::string>({
        {".cuda-version", "11.8\n", "11.8 1 version-file"},
        {"uv.lock", locked("numpy", "2") + locked("torch", "2.6.0"), "12.4 6 lock"},
        {"uv.lock",
         locked("torch", "2.9.1") + locked("torch", "2.9.1+cpu") + locked("torch", "2.9.1+cu126"),
         "12.6 10 lock"},
        {"uv.lock",
         locked("torch", "2.7.1+cu118", R"(resolution-markers = ["sys_platform == 'win32'"])") +
             locked("torch", "2.7.1"),
         "12.6 6 lock"},
        {"uv.lock",
         locked("nvidia-cuda-runtime-cu12", "12.9.37") +
             locked("nvidia-cuda-runtime-cu12", "12.6.77") + locked("torch", "2.7.1"),
         "12.6 10 lock"},
        {"uv.lock",
         locked("jax-cuda12-plugin", "0.10.2") + locked("nvidia-cuda-runtime-cu12", "12.8.90"),
         "12.8 6 lock"},
        {"uv.lock",
         locked("cuda-bindings", "13.1") + locked("cuda-toolkit", "13.4.2") +
             locked("torch", "2.99.0"),
         "13.4 6 lock"},
        {"uv.lock", locked("torch", "2.8.0") + locked("torch", "2.11.0"), "13.0 6 lock"},
        {"poetry.lock",
         locked("torch", "2.1.2", "[package.source]\nurl = \"https://example.invalid/whl/cu118\""),
         "11.8 2 lock"},
        {"pylock.toml",
         "[[packages]]\nname = \"torch\"\nversion = \"2.8.0\"\nwheels = [{ url = "
         "\"https://example.invalid/torch-2.8.0%2Bcu129-cp312-cp312-linux_x86_64.whl\" }]\n",
         "12.9 2 lock"},
        {"pixi.lock", pixi_lock, "12.9 9 lock"},
        {"pyproject.toml", uv_extras, "12.6 5 manifest"},
        {"pyproject.toml", "[tool.poetry.dependencies]\ntorch = \"^1.13.1\"\n", "11.7 2 manifest"},
        {"pyproject.toml",
         "[tool.poetry.dependencies]\ntorch = { version = \"^2.1\", source = \"s\" "
         "}\n[[tool.poetry.source]]\nname = \"s\"\nurl = "
         "\"https://example.invalid/whl/cu121\"\npriority = \"explicit\"\n",
         "12.1 2 manifest"},
        {"pyproject.toml",
         "[project]\ndependencies = [\"jax[cuda12]==0.10.2; sys_platform != 'darwin'\"]\n",
         "12.9 2 major"},
        {"pyproject.toml",
         "[tool.pixi.system-requirements]\ncuda = \"13\"\n[tool.pixi.dependencies]\ncuda-version = "
         "\"12.6.*\"\n# index = \"/whl/cu128\"\n",
         "12.6 4 manifest"},
        {"pixi.toml",
         "[target.win-64.dependencies]\ncuda-version = "
         "\"11.8\"\n[feature.gpu.dependencies]\npytorch-cuda = { version = \"12.1.*\" }\n",
         "12.1 4 manifest"},
        {"pixi.toml", "[system-requirements]\ncuda = \"12\"\n", "nothing"},
        {"requirements.txt", "# torch==1.9.0\nTorch == 2.0.1 \\\n  --hash=sha256:0 # pinned\n",
         "11.7 2 manifest"},
        {"requirements.txt", "--extra-index-url https://example.invalid/whl/cu118\ntorch==2.1.0\n",
         "11.8 2 manifest"},
        {"requirements.txt", "-f https://example.invalid/cu118/torch2.1/index.html\ntorch==2.1.0\n",
         "12.1 2 manifest"},
        {"requirements.txt", "torch==2.4.0; sys_platform == 'darwin'\ntorch>=2.1,<2.7\n",
         "12.4 2 manifest"},
        {"requirements.txt",
         "torch @ https://example.invalid/torch-1.12.1%2Bcu113-cp39-cp39-linux_x86_64.whl\n",
         "11.3 1 manifest"},
        {"requirements.txt", "torch\ntorchvision==0.15.2\n", "11.7 1 manifest"},
        {"requirements.txt", "torch>=2.0\n", "13.2 1 guess"},
        {"requirements.txt", "torch==2.1.0+cpu\ntorchvision==0.16.0\n", "nothing"},
        {"requirements.txt", "cudatoolkit=11.1.1=h6406543_8\n", "11.1 1 manifest"},
        {"requirements.txt", "tensorflow==2.10.1\n", "11.2 1 manifest"},
        {"requirements.txt", "tensorflow-gpu==1.14\n", "10.0 1 manifest"},
        {"requirements.txt", "tensorflow==1.14\njax==0.4.30\nmycu118==1\n", "nothing"},
        {"requirements.txt", "paddlepaddle-gpu==2.5.2.post117\n", "11.7 1 manifest"},
        {"requirements.txt", "paddlepaddle-gpu==2.6.1\n", "11.8 1 manifest"},
        {"requirements.txt", "onnxruntime-gpu==1.16.3\n", "11.8 1 major"},
        {"requirements.txt", "cupy-cuda11x\n", "11.8 1 major"},
        {"requirements/gpu.txt", "torch==2.5.1+cu121\n", "12.1 1 manifest"},
        {"backend/requirements.txt", "torch==2.5.1\n", "12.4 1 manifest"},
        {"docs/requirements.txt", "torch==2.5.1\n", "nothing"},
        {"setup.cfg", "[options.extras_require]\ngpu =\n  jax-cuda12-plugin\n", "12.9 3 major"},
        {"setup.py",
         "setup(install_requires = [ # 'torch==1.9'\n  'a[b]', \"torch==2.2.2\"], "
         "x='torch==1.9')\n",
         "12.1 2 manifest"},
        {"conda.yaml",
         "channels: [pytorch,\n  nvidia]\ndependencies:\n- pytorch::pytorch=2.0.0\n- "
         "'pytorch::pytorch-cuda=11.7.0'\n",
         "11.7 5 manifest"},
        {"environment.yml", "dependencies:\n  - cuda\n  - pip:\n    - torch==2.3.1+cu118 # x\n",
         "11.8 4 manifest"},
        {"environment.yml",
         "channels:\n  - nvidia/label/cuda-11.6.2\ndependencies:\n  - cuda-toolkit\n",
         "11.6 4 manifest"},
        {"environment.yml", "dependencies:\n  - pytorch 1.12.1 py3.9_cuda11.3_cudnn8_0\n",
         "11.3 2 manifest"},
        {"environment.yml", "dependencies:\n  - pytorch=1.12.1\n  - cpuonly\n", "nothing"},
        {"Dockerfile",
         "ARG V=12.1.1\nFROM --platform=linux/amd64 nvidia/cuda:${V}-devel-ubuntu22.04 AS a\nLABEL "
         "cuda=12.4.1\n",
         "12.1 2 image"},
        {"docker/Dockerfile.gpu", "FROM nvcr.io/nvidia/pytorch:21.08-py3\n", "11.4 1 image"},
        {"Dockerfile",
         "FROM python:3.10\nRUN apt-get update && \\\n pip install torch --index-url "
         "https://example.invalid/whl/cu118\n",
         "11.8 2 image"},
        {"Dockerfile", "FROM ubuntu:22.04\n", "nothing"},
        {"Dockerfile",
         "RUN pip install torch==2.1.0 --index-url=https://example.invalid/whl/cu118\n",
         "11.8 1 image"},
        {"Dockerfile",
         "ENV PIP_EXTRA_INDEX_URL https://example.invalid/whl/cu118\nRUN pip install "
         "torch==2.1.0\n",
         "11.8 2 image"},
        {"Dockerfile",
         "FROM pytorch/pytorch:2.1.0-cuda11.8-cudnn8-devel\nRUN pip install torch==2.1.0\n",
         "11.8 1 image"},
        {"Dockerfile",
         "FROM pytorch/pytorch:2.1.0-cuda11.8-cudnn8-devel\nRUN pip install torch==2.6.0\n",
         "12.4 2 image"},
        {"CMakeLists.txt",
         "option(OLD \"Kepler\" OFF)\nif(OLD)\nset(CMAKE_CUDA_ARCHITECTURES 35)\nendif()\n",
         "nothing"},
        {"CMakeLists.txt",
         "option(USE_CUDA \"\" OFF)\nif(USE_CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 35)\nendif()\n",
         "11.8 3 bounds"},
        {"CMakeLists.txt",
         "#[=[\nset(CMAKE_CUDA_ARCHITECTURES 35)\n]=]\nset(CMAKE_CUDA_ARCHITECTURES 60)\n",
         "12.9 4 bounds"},
        {"pyproject.toml",
         "[project]\ndependencies = [" + join(Strings(200, "'a==1.2.3'"), ",") +
             ", 'torch==2.6.0']\n",
         "12.4 2 manifest"},
        {".devcontainer/devcontainer.json",
         "{ // cuda11.8\n\"image\": \"a/devcontainers:26.08-cpp-gcc15-cuda13.3\",\n}",
         "13.3 2 image"},
        {"CMakeLists.txt", "project(a)\nset(CMAKE_CUDA_ARCHITECTURES\n 60 \"70-real;86\")\n",
         "12.9 2 bounds"},
        {"CMakeLists.txt",
         "set(A 35)\nset_target_properties(a PROPERTIES CUDA_ARCHITECTURES ${A})\n",
         "11.8 2 bounds"},
        {"CMakeLists.txt", "list(APPEND CUDA_NVCC_FLAGS \"-arch=sm_30;-O2\")\n", "10.2 1 bounds"},
        {"requirements.txt", "a==1+cu124\nflash_attn==2.8.3+cu128torch2.9\n", "12.8 2 manifest"},
        {"environment.yml",
         "dependencies:\n- cudatoolkit=11.3\n- pip: [torch==2.0.1, "
         "nvidia-cuda-runtime-cu11==11.7.99]\n",
         "11.3 2 manifest"},
        {"CMakeLists.txt",
         "if(CUDAToolkit_VERSION VERSION_LESS 13)\nlist(APPEND CMAKE_CUDA_ARCHITECTURES "
         "50)\nendif()\n",
         "nothing"},
    }));
    CAPTURE(name, text);
    put({{name, text}});
    const std::size_t space = expected.find(' ');
    CHECK(answer() == (space == std::string::npos ? expected
                                                  : expected.substr(0, space + 1) + name + ":" +
                                                        expected.substr(space + 1)));
}

TEST_CASE_METHOD(Cloned, "evidence: the stronger file decides, and each that disagrees is named") {
    CHECK_THAT(cudaenv({"recommend"}).out, has("the project's files say nothing"));
    put({{"CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES 70)\n"},
         {"Dockerfile", "FROM nvidia/cuda:12.2.2-devel\n"}});
    CHECK(answer() == "12.2 Dockerfile:1 image");
    put({{"requirements.txt", "cupy-cuda12x\ntorch\n"}});
    CHECK(answer() == "12.2 requirements.txt:1 major");
    put({{"pyproject.toml", "[project]\ndependencies = [\"torch==2.3.0\"]\n"}});
    CHECK(answer() == "12.1 pyproject.toml:2 manifest");
    put({{"uv.lock", locked("torch", "2.6.0")}});
    CHECK_THAT(cudaenv({"recommend"}).out,
               has("CUDA 12.4\n  - for torch 2.6.0 in uv.lock:2\n") &&
                   has("torch 2.3.0 in pyproject.toml:2 disagrees: it is for CUDA 12.1") &&
                   has("Dockerfile:1 disagrees") && !has("CMakeLists"));
    CHECK(answer({"--for", "torch==2.0"}) == "nothing");

    // Someone else's environment that happens to be active does not outrank a lock.
    add_torch("2.0.1", "11.8");
    CHECK(answer() == "12.4 uv.lock:2 lock");
    variables.erase("VIRTUAL_ENV");
    run({"/bin/mv", venv.string(), ".venv"});
    CHECK(answer() == "11.8 .venv:0 installed");
}

TEST_CASE_METHOD(Cloned, "evidence: the driver and the GPU choose among a project's variants") {
    put({{"conda/environments/all_129.yaml", "dependencies:\n- cuda-version=12.9\n"},
         {"conda/environments/all_133.yaml", "dependencies:\n- cuda-version=13.3\n"}});
    CHECK_THAT(answer(), has("13.3 "));
    CHECK_THAT(answer({"--driver", "575.57.08"}), has("12.9 "));
    CHECK_THAT(cudaenv({"recommend", "--gpu", "7.0"}).out, has("CUDA 12.9\n") && !has("disagrees"));
    CHECK_THAT(cudaenv({"recommend", "--driver", "470.57.02"}).out,
               has("No CUDA version fits") && has("the project needs CUDA 13.3"));
}

TEST_CASE_METHOD(Cloned, "evidence: markers follow the project's Python") {
    const auto [marker, holds] =
        GENERATE(table<std::string, bool>({{"python_version > '3.10'", false},
                                           {"python_version <= '3.10'", true},
                                           {"python_version != '3.10'", false},
                                           {"python_version < '3.9'", false},
                                           {"python_full_version == '3.10.*'", true},
                                           {"python_full_version < '3.10.2'", false},
                                           {"python_version in '3.8 3.9'", false},
                                           {"python_version ~= '3.8'", true}}));
    CAPTURE(marker);
    put({{".python-version", "# ours\ncpython-3.10.4\n"},
         {"requirements.txt", "torch==2.6.0; " + marker}});
    CHECK(answer() == (holds ? "12.4 requirements.txt:1 manifest" : "nothing"));
    put({{"pyproject.toml", "[tool.poetry.dependencies]\ntorch = [{version = '2.0.1', python = "
                            "'<3.11'}, {version = '2.8.0', python = '>=3.11'}]\n"}});
    CHECK(answer() == "11.7 pyproject.toml:2 manifest");
}

TEST_CASE_METHOD(Cloned, "evidence: uv.toml and a lock say which build a plain torch means") {
    put({{"pyproject.toml", "[project]\ndependencies = ['torch==2.6.0']\n"},
         {"uv.toml", "[[index]]\nurl = 'https://example.invalid/whl/cu118'\n"}});
    CHECK(answer() == "11.8 pyproject.toml:2 manifest");
    put({{"uv.toml", ""}, {"uv.lock", locked("torch", "2.6.0+cpu")}});
    CHECK(answer() == "nothing");
}

TEST_CASE_METHOD(Cloned, "evidence: a crowded directory hides no file") {
    for (int number = 0; number < 2100; ++number) {
        write(directory / fmt::format("a{}.yaml", number), "");
    }
    put({{"requirements-gpu.txt", "torch==2.6.0\n"}});
    CHECK(answer() == "12.4 requirements-gpu.txt:1 manifest");
}

TEST_CASE_METHOD(Cloned, "evidence: a pin may follow any variant, and must keep every bound") {
    const auto [files, is_at_odds] = GENERATE(table<Files, bool>(
        {{{{"pyproject.toml", uv_extras}}, false},
         {{{"uv.lock", locked("torch", "2.9.1") + locked("torch", "2.9.1+cu126")}}, false},
         {{{"requirements.txt", "torch==2.9.1\n"},
           {"requirements-old.txt", "torch==2.6.0+cu118\n"}},
          false},
         {{{"requirements.txt", "torch==2.6.0+cu118\n"}}, true},
         {{{"CMakeLists.txt",
            "find_package(CUDAToolkit 11.0)\nset(CMAKE_CUDA_ARCHITECTURES 35)\n"}},
          true}}));
    CAPTURE(files);
    put(files);
    put({{".cudaversion", "12.8\n"}});
    CHECK(contains(cudaenv({"sync", "--check"}).err, "at odds") == is_at_odds);
}

TEST_CASE_METHOD(Cloned, "evidence: the project is found from any directory inside it") {
    put({{"uv.lock", locked("torch", "2.6.0")},
         {"docker/Dockerfile", "FROM nvidia/cuda:11.8.0-devel\n"},
         {"docs/requirements.txt", "sphinx\n"},
         {"examples/old/requirements.txt", "torch==1.13.1\n"}});
    for (const char* inside : {"docker", "docs", "examples"}) {
        directory = home / "clone" / inside;
        CHECK(answer() == "12.4 uv.lock:2 lock");
    }
    directory = home / "clone/examples/old";
    CHECK(answer() == "11.7 examples/old/requirements.txt:1 manifest");
}

TEST_CASE_METHOD(Cloned, "evidence: files come in every encoding that pins do") {
    const std::string text = "numpy==2\r\ntorch==2.1.0+cu118\r\n";
    put({{"requirements.txt", GENERATE_COPY(utf16(text), utf16(text, true), "\xef\xbb\xbf" + text,
                                            "# caf\xe9\rtorch==2.1.0+cu118\r",
                                            std::string("\ntorch\xc2\xa0==\xe2\x80\x8b"
                                                        "2.1.0+cu118"))}});
    CHECK(answer() == "11.8 requirements.txt:2 manifest");
}

TEST_CASE_METHOD(Cloned, "evidence: includes stay inside the project, and cannot loop") {
    write(home / "secret.txt", "torch==1.13.1\n");
    make_link(directory / "link.txt", home / "secret.txt");
    put({{"requirements.txt", fmt::format("-r ../secret.txt\n-r link.txt\n-r {}/secret.txt\n-r "
                                          "http://127.0.0.1:9/a.txt\n-r more/a.txt\n",
                                          home)},
         {"more/a.txt", "-r ../requirements.txt\n--requirement=b.txt\n"},
         {"more/b.txt", "-r a.txt\ntorch==2.5.0\n"}});
    CHECK(answer() == "12.4 more/b.txt:2 manifest");
    const Outcome outcome = cudaenv({"recommend"});
    CHECK_THAT(outcome.err, has("link.txt does not count, because it lies outside the project"));
    CHECK_THAT(outcome.out, !has("1.13"));
}

TEST_CASE_METHOD(Cloned, "evidence: a broken file gets one warning, and the rest still count") {
    const auto [name, text] = GENERATE(table<std::string, std::string>(
        {{"uv.lock", "[[package\n"},
         {"uv.lock", std::string((16 << 20) + 1, '#')},
         {"pyproject.toml", join(Strings(100'000, "a"), ".") + " = 1\n"},
         {"pixi.toml", std::string("\0\1\2\3\0\0", 6)},
         {"environment.yml", "dependencies: [a,\n"},
         {"environment.yml", "dependencies: " + std::string(100'000, '[')},
         {"environment.yml", "a: &a [torch]\ndependencies: *a\n"},
         {"requirements-all.txt", join(Strings(1000, "torch==1.9"), "\n")},
         {"pixi.lock", "\tversion\n"},
         {".devcontainer.json", "{\"image\": "},
         {"poetry.lock", "a pipe"}}));
    CAPTURE(name);
    put({{name, text}, {"requirements.txt", "torch==2.5.0\n"}});
    if (text == "a pipe") {
        run({"/bin/sh", "-c", "PATH=/usr/bin:/bin; rm poetry.lock; mkfifo poetry.lock"});
    }
    const Outcome outcome = cudaenv({"recommend"});
    CHECK_THAT(outcome.out, has("CUDA 12.4\n"));
    CHECK_THAT(outcome.err, has(name + " does not count"));
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK(finding("project.files")["status"] == "warn");
}

TEST_CASE_METHOD(
    Cloned, "evidence: use auto and doctor follow the project, and the hook does not read it") {
    NEEDS("strace")
    use_toolkit("13.0");
    install("11.7");
    put({{"requirements.txt", "torch==2.0.1\n"}});
    CHECK_THAT(finding("project.cuda").dump(),
               has("warn") && has("torch 2.0.1 in requirements.txt:1") && has("cudaenv use 11.7"));
    CHECK_THAT(cudaenv({"use", "auto"}).out,
               has("CUDA 11.7, for torch 2.0.1 in requirements.txt:1"));
    CHECK(read(directory / ".cudaversion") == "11.7\n");
    variables = exec_variables();
    CHECK(finding("project.cuda")["status"] == "ok");
    CHECK_THAT(run({"/usr/bin/strace", "-f", binary.string(), "hook", "bash", "change"}).err,
               has(".cudaversion") && !has("requirements"));
}
