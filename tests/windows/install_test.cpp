#include "platform/process.hpp"
#include "support/library_fixtures.hpp"
#include "support/wine.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

/// With stand-ins for MSVC, and for NVIDIA's zips of CUDA 12.4.1 on the mirror.
struct WineWithZips : Wine {
    const Strings install_minimal{"install", "12.4", "--profile", "minimal"};

    WineWithZips() {
        add_msvc("14.29.30133", 1929);
        add_toolkit(component("cuda_nvcc"), "12.4");
        write(component("cuda_cudart") / "lib/x64/cudart.lib", "");
        write(component("libcublas") / "lib/cublas.lib", ""); // As in some older zips.
        write(component("libcublas") / "lib/cublas64_12.dll", "");
        write(component("libcublas") / "include/cublas_v2.h", "");
        write(component("visual_studio_integration") /
                  "visual_studio_integration/MSBuildExtensions/CUDA 12.4.props",
              "");
        for (const char* name :
             {"cuda_nvcc", "cuda_cudart", "libcublas", "visual_studio_integration"}) {
            publish_file("12.4.1", name, zip(name));
        }
    }

    fs::path zip(const std::string& name) const {
        shell(fmt::format("cd {0}/parts; cmake -E tar cf {1}.zip --format=zip {1}; rm -r {1}", base,
                          name));
        return base / "parts" / (name + ".zip");
    }

    /// Publishes cudart as a zip that Python's zipfile, named z, is told to write.
    void publish_odd_zip(const std::string& statement) const {
        const fs::path file = base / "parts/odd.zip";
        REQUIRE(run({"python3", "-c",
                     "import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], 'w', 8) as z: " +
                         statement,
                     file.string()})
                    .status == 0);
        publish_file("12.4.1", "cuda_cudart", file);
    }
};

} // namespace

TEST_CASE("windows install: zips become a toolkit, which gains a component and is removed") {
    NEEDS_WINE
    const WineWithZips box;
    CHECK_THAT(box.exe({"list", "--remote"}).out, has("12.4.1"));
    const Outcome outcome = box.exe(box.install_minimal);
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, has(R"(Installed CUDA 12.4.1 in C:\store\cuda-12.4.1)") &&
                                has(R"(-T 'cuda=C:\store\cuda-12.4.1')") && has("It can compile"));
    CHECK_THAT(outcome.err, !has("warning"));
    const fs::path toolkit = box.store / "cuda-12.4.1";
    CHECK(path_exists(toolkit /
                      "extras/visual_studio_integration/MSBuildExtensions/CUDA 12.4.props"));
    CHECK_THAT(box.exe({"install", "12.4", "--with", "cublas"}).out, has("Adding cublas to"));
    for (const char* file : {"bin/nvcc.exe", "bin/cublas64_12.dll", "lib/x64/cublas.lib"}) {
        CHECK(path_exists(toolkit / file));
    }
    CHECK_THAT(box.exe({"exec", "--cuda", "12.4", "nvcc"}).out,
               has(R"(CUDA_PATH=C:\store\cuda-12.4.1)"));
    CHECK_THAT(box.exe({"uninstall", "12.4"}).out, has("Freed"));
    CHECK(box.stored().empty());
}

TEST_CASE("windows install: sync gets a project's toolkit and library, and prints PowerShell") {
    NEEDS_WINE
    const WineWithZips box;
    fake_cudnn(box.component("cudnn") / "include", box.component("cudnn") / "lib/x64", "9.1.0");
    box.shell(
        fmt::format("cd {}; rm lib/x64/*; mkdir bin; touch bin/cudnn64_9.dll lib/x64/cudnn.lib",
                    box.component("cudnn")));
    box.publish_file("9.1.0", "cudnn", box.zip("cudnn"), "cuda12");
    write(box.directory / ".cudaversion", "cuda = '12.4'\ncudnn = '9'\n");
    write(box.directory / "CMakeLists.txt", "project(a CUDA)\n");
    const Outcome outcome = box.exe({"sync"});
    INFO(outcome.err);
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, has("Installed cuDNN 9.1.0") && has("It compiles") &&
                                has("$env:CUDAARCHS = '") &&
                                has(R"(-T 'cuda=C:\store\cuda-12.4.1')"));
    CHECK_THAT(box.exe({"exec", "nvcc"}).out, has(R"(CUDNN_PATH=C:\store\cudnn-9.1.0_cuda12)"));
    CHECK_THAT(box.exe({"sync"}).out, has("Nothing to do"));

    CHECK(box.exe({"uninstall", "--cudnn", "9"}).status == 0);
    CHECK_THAT(box.exe({"install", "--cudnn", R"(..\mirror\cudnn\redist\cudnn\cudnn.zip)"}).out,
               has("Installed cuDNN 9.1.0"));
}

TEST_CASE("windows install: what only Linux has is refused, with the way that works") {
    NEEDS_WINE
    const WineWithZips box;
    CHECK_THAT(box.exe({"install", "11.3"}).err, has("only from CUDA 11.4.2") && has("installer"));
    CHECK_THAT(box.exe({"install", "12.4", "--from", "conda-forge"}).err, has("--from nvidia"));
    CHECK_THAT(box.exe({"install", "12.4", "--nccl", "2", "--dry-run"}).err, has("only for Linux"));
    CHECK(box.stored().empty());
}

TEST_CASE(
    "windows install: a zip that is altered, leaves the tree or has no end installs nothing") {
    NEEDS_WINE
    const WineWithZips box;
    append_to_file(box.base / "parts/cuda_cudart.zip", "x");
    CHECK_THAT(box.exe(box.install_minimal).err, has("has the SHA-256"));
    for (const char* name : {R"(top/../../../out)", R"(top/a\..\..\..\..\out)", R"(\out)", "C:/out",
                             "top/C:out", "top/a:stream", "top/.. /out", "top/bin/NUL.txt"}) {
        CAPTURE(name);
        box.publish_odd_zip(fmt::format("z.writestr(r'{}', 'x')", name));
        CHECK_THAT(box.exe(box.install_minimal).err, has("leads out of its directory"));
    }
    box.publish_odd_zip("z.writestr('top/zeros', bytes(257_000_000))");
    CHECK_THAT(box.exe(box.install_minimal).err, has("expands past"));
    // The same, under a false size.
    box.publish_odd_zip("z.writestr('top/a', bytes(1_000_000)); z.filelist[0].file_size = 1; "
                        "z.fp.seek(22); z.fp.write(bytes([1, 0, 0, 0]))");
    CHECK_THAT(box.exe(box.install_minimal).err, has("not a whole archive"));
    CHECK(box.stored().empty());
    CHECK(box.run({"find", box.drive.string(), "-name", "*out", "-not", "-path", "*/windows/*"})
              .out.empty());
}

TEST_CASE("windows install: a killed one leaves no toolkit, and the next one resumes") {
    NEEDS_WINE
    WineWithZips box;
    Wine::stand_in(box.drive / "windows/system32/curl.exe");
    box.variables["SERVED"] = R"(C:\mirror)";
    Strings command = box.install_minimal;
    append(command, Strings{"--mirror", box.server.url()});
    Invocation stalled{{"setarch", "-R", "wine", "cudaenv.exe"}, box.variables, box.directory};
    append(stalled.arguments, command);
    stalled.variables["STALL"] = "1";
    Child child(stalled);
    const fs::path half =
        box.store / ".cudaenv/downloads" / box.sha256(box.base / "parts/cuda_nvcc.zip");
    while (file_status(half).value_or(FileStatus{}).size == 0) {
        REQUIRE_FALSE(child.has_ended(std::chrono::milliseconds(50)));
    }
    box.wine({"taskkill", "/f", "/im", "cudaenv.exe"});
    child.finish();
    CHECK(box.stored() == Strings{"staging"});
    CHECK(nlohmann::json::parse(box.exe({"list", "--json"}).out)["toolkits"].empty());
    CHECK(box.exe(command).status == 0);
    CHECK(box.stored() == Strings{"cuda-12.4.1"});
}

TEST_CASE("windows install: a file that is held open stops no later install, and prune gets it") {
    NEEDS_WINE
    const WineWithZips box;
    REQUIRE(box.exe(box.install_minimal).status == 0);
    Wine::stand_in(box.drive / "windows/editor.exe");
    Child editor({{"setarch", "-R", "wine", "editor.exe", R"(C:\store\cuda-12.4.1\include\cuda.h)"},
                  box.variables,
                  box.drive});
    while (!path_exists(box.drive / "opened")) {
        REQUIRE_FALSE(editor.has_ended(std::chrono::milliseconds(50)));
    }
    CHECK(box.exe({"install", "12.4", "--with", "cublas"}).status == 0);
    CHECK(box.exe({"uninstall", "12.4"}).status == 0);
    CHECK_THAT(box.exe({"prune"}).err, has("close the programs"));
    box.wine({"taskkill", "/f", "/im", "editor.exe"});
    editor.finish();
    CHECK_THAT(box.exe({"prune"}).out, has("Removed the rest of a removed install"));
    CHECK(box.stored().empty());
}

TEST_CASE("windows install: the real wheels, through a real pip, give a real nvcc under a pin") {
    NEEDS_WINE
    NEEDS("windows-python", "windows-wheels")
    Wine box;
    const auto on_z = [](const fs::path& path) {
        return "Z:" + replaced(path.string(), "/", "\\");
    };
    const fs::path python = test_tool("windows-python");
    box.variables.insert({{"WINEPATH", on_z(python) + ";" + on_z(python / "Library/bin")},
                          // Installed from Linux, it has pip where a Python for Linux would.
                          {"PYTHONPATH", on_z(python / "lib/python3.11/site-packages")},
                          {"PYTHONDONTWRITEBYTECODE", "1"},
                          {"PIP_NO_INDEX", "1"},
                          {"PIP_FIND_LINKS", on_z(test_tool("windows-wheels"))}});
    write(box.directory / ".cudaversion", "13.0.2");
    const Outcome outcome = box.exe({"install", "--from", "pypi", "--profile", "minimal"});
    INFO(outcome.err);
    CHECK_THAT(outcome.out, has("Installed CUDA 13.0.2") && has("-G Ninja"));
    CHECK_THAT(outcome.err, has("no MSVC"));
    CHECK_THAT(box.exe({"install", "--with", "nvtx"}).out, has("Adding nvtx to"));
    CHECK_THAT(box.exe({"exec", "--", "nvcc", "--version"}).out, has("release 13.0, V13.0.88"));
    for (const char* file : {"bin/x64/cudart64_13.dll", "bin/x64/nvvm64_40_0.dll", "include/nvtx3",
                             "lib/x64/cudart.lib", "nvvm/bin/cicc.exe"}) {
        CHECK(path_exists(box.store / "cuda-13.0.2" / file));
    }
    CHECK(box.exe({"uninstall", "13.0"}).status == 0);
    CHECK(box.stored().empty());
}
