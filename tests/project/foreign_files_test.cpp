#include "core/file_operations.hpp"
#include "support/layout_fixtures.hpp"
#include "support/terminal.hpp"

#include <nlohmann/json.hpp>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

struct WithDefault : Sandbox {
    fs::path settings = home / ".config/cudaenv/config.toml";

    WithDefault() {
        install("11.8");
        install("12.4");
        write(settings, "default = '12.4'\n");
        directory = project("a", "");
    }

    std::string nvcc_under(const std::string& pin) const {
        write(directory / ".cudaversion", pin);
        const Outcome outcome = cudaenv({"exec", "--", "nvcc"});
        return outcome.out + outcome.err;
    }
};

} // namespace

TEST_CASE_METHOD(WithDefault, "files: a pin is read as people write and paste it") {
    for (const char* pin :
         {"CUDA_VERSION=11.8", "CUDA=11.8\r\n", "version = \"11.8\"", "export CUDA_VERSION='11.8'",
          "cuda-version = 11.8", "cudatoolkit=11.8", "CUDA_VER=11.8", "toolkit = 11.8",
          "CUDAENV_VERSION=11.8", "\u00a011.8\u00a0", "11.8\u200b", "\u200b\n11\u200b.8\n",
          "CUDA\u00a011.8", "cuda\u00a0=\u00a0\"11.8\"\u00a0", "cuda = \"\u200e11.8\"",
          "11.8\xa0"}) {
        CAPTURE(pin);
        CHECK(nvcc_under(pin) == "release 11.8\n");
        cudaenv({"use", "12.4"});
        CHECK(nvcc_under(read(directory / ".cudaversion")) == "release 12.4\n");
    }
    CHECK_THAT(nvcc_under("cuda = 11.8\nversion = '12.4'"),
               has("release 11.8") && has("unknown key"));
    CHECK_THAT(nvcc_under("CUDA_VERSION=11.8\nCUDNN_VERSION=8.9"), has("cudnn asks for 8.9"));
    for (const char* slip : {"cdua = '11.8'", "cdua = 11.8", "verison = 11", "cdua = ['11.8']"}) {
        CHECK_THAT(nvcc_under(slip), has("no toolkit is named") && !has("release"));
    }
    CHECK(cudaenv({"use", "11.8\u00a0"}).status == 0);
}

TEST_CASE_METHOD(WithDefault,
                 "files: cpu, none and off select nothing, unless a toolkit has the name") {
    for (const char* word : {"cpu", "None", "off"}) {
        CHECK(cudaenv({"use", word}).err.empty());
        const Outcome outcome = cudaenv({"exec", "--", "sh", "-c", "echo $CUDA_HOME."});
        CHECK(outcome.out + outcome.err == ".\n");
        CHECK_THAT(cudaenv({"current"}).err, has(fmt::format(".cudaversion says {}", word)));
        CHECK_THAT(cudaenv({"doctor"}).out, !has("nvcc-missing"));
    }
    cudaenv({"add", fake_toolkit(base / "odd", "10.2").string(), "--name", "cpu"});
    CHECK(nvcc_under("cpu") == "release 10.2\n");
}

TEST_CASE_METHOD(WithDefault, "files: a pin is found through a link to a subdirectory") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell)
    write(directory / ".cudaversion", "11.8");
    write(home / ".cudaversion", "12.4");
    make_link(home / "short", project("a/src", ""));
    make_link(directory / "data", project("datasets/x", ""));
    make_link(directory / "vendor", project("b/lib", ""));
    project("b", "12.4");
    directory = home;
    Terminal terminal(*this, shell);
    CHECK(terminal.run("cd short; nvcc") == "release 11.8");
    write(home / "a/.cudaversion", "12.4");
    terminal.run("true");
    CHECK(terminal.run("nvcc") == "release 12.4");
    write(home / "a/.cudaversion", "11.8");
    CHECK(terminal.run("cd ~; nvcc") == "release 12.4");
    // A directory that a project links to counts as part of that project.
    CHECK(terminal.run("cd a/data; nvcc") == "release 11.8");
    CHECK(terminal.run("cd ~/a/vendor; nvcc") == "release 11.8");
}

TEST_CASE_METHOD(WithDefault, "files: the toolkits of cuvm and cudup serve their pin") {
    fake_toolkit(home / ".cuvm/versions/12.1.1", "12.1.1");
    fake_toolkit(base / "cudup/versions/12.2.0", "12.2.0");
    variables["CUDUP_HOME"] = (base / "cudup").string();
    for (const auto& [version, origin] : {std::pair{"12.1.1", "cuvm"}, {"12.2", "cudup"}}) {
        write(directory / ".cuda-version", version);
        CHECK(json({"current"})["origin"] == origin);
    }
}

TEST_CASE_METHOD(
    WithDefault,
    "files: a release is neither one that its builds rule out, nor lost after install") {
    const fs::path prefix = home / "miniforge3";
    fake_conda_toolkit(prefix, "12.8.93");
    fs::rename(prefix / "conda-meta/cuda-cudart-12.8.93-0.json",
               prefix / "conda-meta/cuda-cudart-12.8.90-0.json");
    CHECK_THAT(nvcc_under("12.8.0"), has("no toolkit matches"));
    CHECK_THAT(nvcc_under("12.8.1"), has("nvcc-tools"));
    CHECK_THAT(nvcc_under("=12.8.1"), has("no toolkit matches"));
    write(prefix / ".cudaenv-install",
          "cudaenv install 1\nproduct CUDA\nversion 12.8.1\nsource conda-forge\n");
    CHECK_THAT(nvcc_under("=12.8.1"), has("nvcc-tools"));
}

TEST_CASE_METHOD(WithDefault,
                 "files: a setting that is appended after a toolkit works, and stays") {
    cudaenv({"add", fake_toolkit(base / "x", "12.1").string(), "--name", "x"});
    append_to_file(settings, "default = 11.8\nlibrary_path = 'off'\nlibrarypath = 1\n");
    for (const char* command : {"list", "forget"}) {
        CHECK(cudaenv(command[0] == 'l' ? Strings{command} : Strings{command, "x"}).status == 0);
        CHECK(json({"current"})["version"] == "11.8");
        CHECK(json({"current"})["on_library_path"] == false);
        CHECK_THAT(cudaenv({"current"}).err, has("'librarypath'"));
    }
}

TEST_CASE_METHOD(WithDefault, "files: a toolkit's own notes are no settings") {
    write(settings, fmt::format("[[toolkit]]\npath = '{}'\nversion = '12.1'\nnote = 'mine'\n",
                                fake_toolkit(base / "x", "12.1")));
    CHECK(json({"current"})["source"].is_null());
}

TEST_CASE_METHOD(WithDefault, "files: settings in a directory that cannot be entered are named") {
    remove_tree(settings);
    write(root / "etc/cudaenv/config.toml", "11.8");
    set_mode(root / "etc/cudaenv", 0);
    CHECK_THAT(cudaenv_unprivileged({"current"}).err, has("etc/cudaenv") && has("chmod"));
}

TEST_CASE_METHOD(WithDefault, "files: a lock that cannot be opened blocks only while it is held") {
    const fs::path file = settings.parent_path() / ".lock";
    {
        const FileLock held(file);
        set_mode(file, 0);
        run({"sh", "-c",
             user_id() == 0 ? "timeout 1 setpriv --bounding-set=-dac_override --inh-caps=-all "
                              "cudaenv default 11.8"
                            : "timeout 1 cudaenv default 11.8"});
        CHECK_THAT(read(settings), has("12.4"));
    }
    CHECK(cudaenv_unprivileged({"default", "11.8"}).status == 0);
    set_mode(file.parent_path(), 0775);
    cudaenv({"default", "12.4"});
    CHECK((file_status(file).value_or(FileStatus{}).mode & 0777) == 0660);
}

TEST_CASE_METHOD(WithDefault, "files: of several adds with one name, one succeeds") {
    for (int number = 1; number <= 12; ++number) {
        fake_toolkit(base / std::to_string(number), "12.1");
    }
    const Outcome outcome =
        run({"sh", "-c", R"(for n in $(seq 12); do cudaenv add "$0/$n" --name n & done; wait)",
             base.string()});
    CHECK(split(trim(outcome.out), '\n').size() == 1);
    CHECK(json({"list"})["toolkits"].size() == 3);
}

TEST_CASE_METHOD(WithDefault,
                 "files: a path that is not UTF-8 is refused where it would be spoiled") {
    variables["CUDAENV_PATH"] = fake_toolkit(base / "caf\xe9", "12.1").string();
    CHECK(nvcc_under("12.1") == "release 12.1\n");
    for (const Strings& command : {Strings{"env", "--format", "json"},
                                   {"env", "--format", "nu"},
                                   {"env", "--format", "pwsh"},
                                   {"current", "--json"},
                                   {"list", "--json"}}) {
        const Outcome outcome = cudaenv(command);
        CHECK((outcome.status == 1 && outcome.out.empty()));
        CHECK_THAT(outcome.err, has("not UTF-8"));
    }
}
