#include "activation/session.hpp"
#include "support/layout_fixtures.hpp"

#include <nlohmann/json.hpp>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

/// A pin that names a cuDNN and no toolkit, on a machine with a system link.
struct KeysOnly : Sandbox {
    fs::path toolkit = install("12.4");

    KeysOnly() {
        make_link(root / "usr/local/cuda", toolkit);
        cudaenv({"add", fake_cudnn(base / "dnn/include", base / "dnn/lib", "9.1.0").string()});
        directory = project("project", "cudnn = '9.1'");
    }
};

} // namespace

TEST_CASE_METHOD(KeysOnly, "stack: a pin's keys apply to the toolkit that the link selects") {
    if (GENERATE(false, true)) { // As NVIDIA's guide has people do.
        variables["PATH"] = fmt::format("{}/usr/local/cuda/bin:{}", root, variables["PATH"]);
    }
    const auto current = json({"current"});
    CHECK(current["source"] == "link");
    CHECK(current["cudnn"] == "9.1.0");
    Variables seen = exec_variables();
    CHECK(seen["LD_LIBRARY_PATH"] == seen["CUDA_HOME"] + "/lib64");
    CHECK(run({seen["LD_LIBRARY_PATH"] + "/libcudnn.so"}).out == "cuDNN 9.1.0\n");

    write(directory / ".cudaversion", "host_compiler = 'gcc-99'");
    CHECK_THAT(cudaenv({"current"}).err, has("gcc-99, which is not installed"));
}

TEST_CASE_METHOD(KeysOnly, "stack: a pin's keys that can have no effect get a warning") {
    variables["PATH"] = fmt::format("{}/bin:{}", install("11.8"), variables["PATH"]);
    CHECK_THAT(cudaenv({"exec", "--", "true"}).err,
               has("project/.cudaversion have no effect") && has("cudaenv use"));
    variables["CUDAENV_VERSION"] = "off";
    CHECK(cudaenv({"exec", "--", "true"}).err.empty());
}

TEST_CASE_METHOD(KeysOnly, "stack: resolving writes nothing, and activating makes the view") {
    const auto files = [&] { return run({"find", root.string()}).out; };
    const std::string before = files();
    variables["PWD"] = directory.string();
    Machine here = machine();
    here.working_directory = directory;
    Session session(here, variables);
    REQUIRE(session.resolve().libraries.size() == 1);
    cudaenv({"doctor"});
    CHECK(files() == before);
    session.activate();
    CHECK(files() != before);
}

TEST_CASE_METHOD(Sandbox, "stack: a pin deep in a project does not move the project's Python") {
    const fs::path top = project("top", "12.4");
    Machine here = machine();
    here.working_directory = project("top/kernels", "library_path = 'auto'");
    const auto pythons = [&](const Variables& active) {
        Strings found;
        for (const PythonEnvironment& python : Project::read(here, active).pythons) {
            found.push_back(python.prefix.string() + (python.is_hidden ? " hidden" : ""));
        }
        return found;
    };
    const std::string venv = (top / ".venv").string();
    CHECK(Project::read(here, {}).root == top);
    CHECK(pythons({{"CONDA_PREFIX", "/conda"}, {"VIRTUAL_ENV", "relative"}}) ==
          Strings{venv, "/conda"});
    CHECK(pythons({{"CONDA_PREFIX", "/conda"}, {"VIRTUAL_ENV", "/active"}}) ==
          Strings{"/active", venv + " hidden", "/conda hidden"});
}

TEST_CASE_METHOD(Sandbox, "stack: a project around the home keeps its pixi environment") {
    const fs::path environment = root / ".pixi/envs/default";
    make_folders(environment);
    make_folders(home / ".pixi/bin");
    directory = project("inside", "");
    const auto has_it = [&] {
        return std::ranges::count(Project::read(machine(), {}).pythons, environment,
                                  &PythonEnvironment::prefix) == 1;
    };
    CHECK_FALSE(has_it());
    write(root / ".cudaversion", "12.4");
    CHECK(has_it());
}
