#include "support/layout_fixtures.hpp"
#include "support/terminal.hpp"

#include <nlohmann/json.hpp>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

struct WithLibraries : Sandbox {
    fs::path toolkit = install("12.4");
    fs::path venv = base / "venv";

    WithLibraries() {
        for (const auto& [soname, rest] :
             {std::pair{"libnvJitLink.so.12", ".4.127"}, {"libcublas.so.12", ".4.5.8"}}) {
            write(toolkit / "lib64" / (std::string(soname) + rest), "");
            make_link(toolkit / "lib64" / soname, std::string(soname) + rest);
        }
        directory = project("project", "12.4");
    }

    /// An installed Python 3.12, with a wheel that the toolkit would shadow if `has_wheel`.
    static void add_python(const fs::path& prefix, bool has_wheel = true) {
        write_script(prefix / "bin/python3.12", "");
        make_link(prefix / "bin/python3", "python3.12");
        make_folders(prefix / fake_site);
        if (has_wheel) {
            add_wheel(prefix);
        }
    }

    static void add_wheel(const fs::path& prefix) {
        fake_wheel(prefix, "cublas_cu12-12.1.3.1", {"cublas/lib/libcublas.so.12"});
    }

    void put_on_path(const fs::path& programs) {
        variables["PATH"] = programs.string() + ":" + variables["PATH"];
    }

    bool is_on_path() const { return exec_variables().contains("LD_LIBRARY_PATH"); }
};

} // namespace

TEST_CASE_METHOD(
    WithLibraries,
    "library_path: auto leaves the toolkit off only where it would shadow another version") {
    const auto [wheel, file, stays] = GENERATE(table<std::string, std::string, bool>(
        {{"nvjitlink_cu12-12.9.86", "nvjitlink/lib/libnvJitLink.so.12", false},
         {"cublas_cu12-12.1.3.1", "cublas/lib/libcublas.so.12", false},
         {"nvjitlink_cu12-12.4.99", "nvjitlink/lib/libnvJitLink.so.12", true},
         {"cublas_cu11-11.11.3.6", "cublas/lib/libcublas.so.11", true},
         {"cudnn_cu12-9.1.0.70", "cudnn/lib/libcudnn.so.9", true}}));
    CAPTURE(wheel);
    fake_wheel(venv, wheel, {file});
    CHECK(is_on_path());
    variables["VIRTUAL_ENV"] = venv.string();
    CHECK(is_on_path() == stays);
    CHECK(contains(cudaenv({"current"}).out, "would shadow") == !stays);
    write(directory / ".cudaversion", "cuda = 12.4\nlibrary_path = on");
    CHECK(is_on_path());
}

TEST_CASE_METHOD(WithLibraries,
                 "library_path: auto also knows the project's .venv, conda, torch and cuDNN") {
    SECTION(".venv") {
        fake_wheel(directory / ".venv", "cublas_cu12-12.1.3.1", {"cublas/lib/libcublas.so.12"});
        directory = project("project/sub", "");
    }
    SECTION("conda") {
        fake_conda_package(venv, "libcublas-12.9.1.4", {"lib/libcublas.so.12.9.1.4"});
        make_link(venv / "lib/libcublas.so.12", "libcublas.so.12.9.1.4");
        variables["CONDA_PREFIX"] = venv.string();
    }
    SECTION("torch") {
        variables["VIRTUAL_ENV"] = venv.string();
        write(venv / fake_site / "torch/lib/libcublas.so.12", "");
        write(venv / fake_site / "torch/version.py", "cuda = '12.4'\n");
        CHECK(is_on_path());
        write(venv / fake_site / "torch/version.py",
              "debug = False\ncuda: Optional[str] = '12.1'\n");
    }
    SECTION("cuDNN") {
        variables["VIRTUAL_ENV"] = venv.string();
        fake_cudnn(toolkit / "include", toolkit / "lib64", "9.5.0");
        fake_wheel(venv, "cudnn_cu12-9.1.0.70", {"cudnn/lib/libcudnn.so.9"});
    }
    CHECK_FALSE(is_on_path());
}

TEST_CASE_METHOD(WithLibraries,
                 "library_path: auto follows activation and pip at the next prompt") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell, "python3")
    Terminal::make_venv(*this, shell, venv);
    Terminal terminal(*this, shell);
    const auto is_on_after = [&](const std::string& line) {
        terminal.run(line);
        return terminal.variables().contains("LD_LIBRARY_PATH");
    };
    const fs::path site = venv / "lib" / names_in(venv / "lib").front() / "site-packages";
    const auto pip_install = [&](const std::string& version) {
        for (const std::string& record : names_in(site, "nvidia_")) {
            remove_tree(site / record);
        }
        write(site / "nvidia/nvjitlink/lib/libnvJitLink.so.12", "");
        make_folders(site / fmt::format("nvidia_nvjitlink_cu12-{}.dist-info", version));
    };

    CHECK(is_on_after(terminal.activating(venv)));
    pip_install("12.9.86");
    CHECK_FALSE(is_on_after("true"));
    pip_install("12.4.127");
    CHECK(is_on_after("true"));
    pip_install("12.8.93");
    CHECK_FALSE(is_on_after("true"));
    CHECK(is_on_after("deactivate"));
}

TEST_CASE_METHOD(Sandbox,
                 "library_path: a real cuSPARSE wheel that breaks under on loads under auto") {
    NEEDS("libraries-12.4", "wheels-12.9")
    offer({"libraries-12.4"});
    variables["VIRTUAL_ENV"] = test_tool("wheels-12.9").string();
    const auto load_under = [&](const char* mode) {
        write(home / ".cudaversion", fmt::format("cuda = 12.4\nlibrary_path = {}", mode));
        return cudaenv(
            {"exec", "--", "sh", "-c",
             R"(python3 -c 'import ctypes, sys; ctypes.CDLL(sys.argv[1])' "$VIRTUAL_ENV"/lib/*/*/nvidia/cusparse/lib/libcusparse.so.12)"});
    };
    CHECK_THAT(load_under("on").err, has("undefined symbol: __nvJitLink"));
    CHECK(load_under("auto").status == 0);
}

TEST_CASE_METHOD(WithLibraries,
                 "library_path: auto protects the Python on PATH, wherever its packages are") {
    add_python(root / "usr", false);
    put_on_path(root / "usr/bin");
    CHECK(is_on_path());
    SECTION("pip install --user") {
        add_wheel(home / ".local");
        variables["PYTHONNOUSERSITE"] = "1";
        CHECK(is_on_path());
        variables.erase("PYTHONNOUSERSITE");
        CHECK_THAT(cudaenv({"use", "12.4"}).err,
                   has("off LD_LIBRARY_PATH") && has("library_path = \"on\""));
        CHECK_THAT(exec_variables()["NVCC_APPEND_FLAGS"],
                   has("-rpath=" + (toolkit / "lib64").string()));
    }
    SECTION("PYTHONPATH") {
        add_wheel(venv);
        variables["PYTHONPATH"] = (venv / fake_site).string();
    }
    SECTION("sudo pip install") {
        add_wheel(root / "usr/local");
    }
    SECTION("a link to a Python elsewhere") {
        add_python(base / "opt");
        make_link(base / "bin/python3", base / "opt/bin/python3");
        put_on_path(base / "bin");
    }
    SECTION("a venv that includes the system's packages") {
        add_wheel(root / "usr/local");
        make_folders(venv / fake_site);
        make_folders(venv / "bin");
        make_link(venv / "bin/python3", root / "usr/bin/python3");
        variables["VIRTUAL_ENV"] = venv.string();
        write(venv / "pyvenv.cfg", "include-system-site-packages = false\n");
        CHECK(is_on_path());
        write(venv / "pyvenv.cfg", "include-system-site-packages = true\n");
    }
    CHECK_FALSE(is_on_path());
}

TEST_CASE_METHOD(WithLibraries,
                 "library_path: auto follows the shims of mise and asdf, and runs none") {
    const auto [manager, file, form] = GENERATE(table<std::string, std::string, std::string>(
        {{"asdf", ".tool-versions", "nodejs 20\npython @ # old\n"},
         {"mise", "mise.toml", "[tools]\npython = '@'\n"},
         {"mise", ".mise.toml", "tools.python = [{ version = '@' }]\n"}}));
    const fs::path top = home / ("." + manager);
    write_script(top / "shims/python3", fmt::format("touch ran; exec {} exec python3", manager));
    add_python(top / "installs/python/3.12.1", false);
    add_python(top / "installs/python/3.11.9");
    put_on_path(top / "shims");
    for (const auto& [version, stays] : {std::pair{"3.12.1", true},
                                         {"3.11.9", false},
                                         {"3.11", false},
                                         {"python-3.11.9", false},
                                         {"../python/3.11.9", true}}) {
        CAPTURE(manager, file, version);
        write(directory / file, replaced(form, "@", version));
        CHECK(is_on_path() == stays);
    }
    CHECK_FALSE(path_exists(directory / "ran"));
}

TEST_CASE_METHOD(WithLibraries,
                 "library_path: auto agrees with the real pyenv, at the next prompt") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell, "pyenv")
    add_python(home / ".pyenv/versions/3.12.1", false);
    add_python(home / ".pyenv/versions/3.11.9");
    put_on_path(test_tool("pyenv/usr/bin"));
    put_on_path(home / ".pyenv/shims");
    REQUIRE(run({"pyenv", "rehash"}).status == 0);
    project("project/sub", "");
    Terminal terminal(*this, shell);
    for (const char* line : {"pyenv global 3.11.9", "pyenv local 3.12", "cd sub",
                             "pyenv local 3.11", "cd ..", "export PYENV_VERSION=3.11.9"}) {
        terminal.run(line);
        CHECK(terminal.variables().contains("LD_LIBRARY_PATH") ==
              contains(terminal.run("pyenv which python3"), "3.12.1"));
    }
}

TEST_CASE_METHOD(
    WithLibraries,
    "library_path: auto knows the nearest .venv or .pixi, under a root pin or a default") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    add_wheel(project("project/service", "") / ".venv");
    add_wheel(project("loose/deep", "").parent_path() / ".venv");
    add_wheel(project("pixi", "") / ".pixi/envs/gpu");
    project("project/docs", "");
    cudaenv({"default", "12.4"});
    Terminal terminal(*this, shell);
    for (const auto& [place, stays] : {std::pair{"project/service", false},
                                       {"project/docs", true},
                                       {"loose/deep", false},
                                       {"", true},
                                       {"pixi", false},
                                       {"project/docs", true}}) {
        CAPTURE(place);
        CHECK(terminal.run(fmt::format("cd ~/{}; printenv LD_LIBRARY_PATH", place)).empty() ==
              !stays);
    }
    add_wheel(directory / "docs/.venv");
    terminal.run("true");
    CHECK_FALSE(terminal.variables().contains("LD_LIBRARY_PATH"));
}

TEST_CASE_METHOD(WithLibraries, "library_path: a program of the real pixi run keeps its wheels") {
    NEEDS("shell-tools")
    write(directory / "pixi.toml",
          "[workspace]\nname = 'p'\nchannels = []\nplatforms = ['linux-64']\n");
    const std::string pixi = test_tool("shell-tools/bin/pixi").string();
    const Strings command{
        "exec", "--", pixi, "run", "sh", "-c", "echo $CONDA_PREFIX; echo $LD_LIBRARY_PATH"};
    const Strings before = split(cudaenv(command).out, '\n');
    REQUIRE(before.size() == 3);
    CHECK(before[1] == toolkit / "lib64");
    add_wheel(before[0]);
    CHECK(cudaenv(command).out == before[0] + "\n\n");
}
