#include "support/library_fixtures.hpp"
#include "support/wine.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

const std::string toolkits = R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA)";

/// With stand-in toolkits 10.1, 11.0 and 13.0.
struct WineWithToolkits : Wine {
    WineWithToolkits() {
        for (const char* version : {"10.1", "11.0", "13.0"}) {
            add_toolkit(at(toolkits + "\\v" + version), version);
        }
    }

    /// Puts a toolkit on Path, as NVIDIA's installer does.
    void put_on_path(const std::string& version) {
        variables["WINEPATH"] = fmt::format("{}\\v{}\\bin", toolkits, version);
        variables["CUDAENV_VERSION"] = "off";
    }
};

} // namespace

TEST_CASE("windows: a pin in any encoding selects its toolkit for exec and for a batch file") {
    NEEDS_WINE
    WineWithToolkits box;
    box.variables["WINEPATH"] = toolkits + R"(\V13.0\BIN\;C:\mine)";
    box.variables["cuda_path"] = toolkits + R"(\v13.0)";
    // As Notepad saves it, with and without its mark, and as PowerShell 5.1's > does.
    for (const auto& [pin, version] : {std::pair{std::string("10.1"), "10.1"},
                                       {"\xef\xbb\xbf"
                                        "11.0\r\n",
                                        "11.0"},
                                       {utf16("10.1\r\n"), "10.1"}}) {
        write(box.directory / ".cudaversion", pin);
        const std::string root = toolkits + "\\v" + version;
        const auto check = [&root, release = version](const Outcome& nvcc) {
            CHECK_THAT(nvcc.out, has(fmt::format("release {}\n", release)) &&
                                     has(fmt::format("\nPath={}\\bin;", root)) &&
                                     has(R"(;C:\mine)") && !has("13.0") &&
                                     has(fmt::format("\nCUDA_PATH={0}\nCUDA_HOME={0}\nCUDAToolkit_"
                                                     "ROOT={0}\nCUDACXX={0}\\bin\\nvcc.exe\n",
                                                     root)));
        };
        check(box.exe({"exec", "--", "nvcc"}));
        write(box.directory / "build.bat", "@cudaenv env >cuda.cmd\r\n@call cuda.cmd\r\n@nvcc\r\n");
        check(box.wine({"cmd", "/c", "build.bat"}));
    }
}

TEST_CASE("windows: use writes a pin, and exec passes arguments and the status intact") {
    NEEDS_WINE
    WineWithToolkits box;
    CHECK_THAT(box.exe({"use", "13"}).out, has(R"(pinned in C:\projekt ü 深度\.cudaversion)"));
    CHECK_THAT(box.exe({"exec", "nvcc"}).out,
               has(fmt::format("Path={0}\\v13.0\\bin\\x64;{0}\\v13.0\\bin;", toolkits)));
    CHECK(box.exe({"which"}).out == toolkits + "\\v13.0\\bin\\nvcc.exe\n");
    CHECK_THAT(box.exe({"exec", "--", "nvcc", "", "a b\\", "\\\"q\"", "*", "%Path% & 深度"}).out,
               has("[]\n[a b\\]\n[\\\"q\"]\n[*]\n[%Path% & 深度]\n"));
    CHECK(box.exe({"exec", "--", "nvcc", "fail"}).status == 42);
    write(box.directory / "pass.bat", "@nvcc %*\r\n");
    CHECK_THAT(box.exe({"exec", "--", "pass", "a&b"}).out, has("[a&b]"));
    CHECK_THAT(box.exe({"exec", "--", "pass", "%Path%"}).err, has("cannot be given"));
}

TEST_CASE("windows: toolkits are found in every kind of place") {
    NEEDS_WINE
    WineWithToolkits box;
    Wine::add_toolkit(box.at(R"(C:\else where\v12.1)"), "12.1");
    box.variables["CUDA_PATH_V12_1"] = R"(C:\else where\v12.1\)";
    Wine::add_toolkit(box.at(R"(C:\深度😀 100%\v12.4)"), "12.4");
    CHECK(box.exe({"add", R"(c:/深度😀 100%/V12.4)"}).status == 0);
    fake_conda_package(box.at(R"(C:\env)"), "cudatoolkit-11.3.1", {"Library/bin/cudart64_110.dll"});
    box.variables["CONDA_PREFIX"] = R"(C:\env)";
    Strings roots;
    const auto listed = nlohmann::json::parse(box.exe({"list", "--json"}).out);
    for (const auto& toolkit : listed["toolkits"]) {
        roots.push_back(toolkit["root"]);
    }
    CHECK(roots == Strings{toolkits + "\\v13.0", R"(C:\深度😀 100%\v12.4)",
                           R"(C:\else where\v12.1)", R"(C:\env\Library)", toolkits + "\\v11.0",
                           toolkits + "\\v10.1"});
    Wine::add_toolkit(box.base / "wine/dosdevices/unc/server/share/v12.8", "12.8");
    CHECK_THAT(box.exe({"exec", "--cuda", R"(\\server\share\v12.8)", "nvcc"}).out,
               has("release 12.8"));
}

TEST_CASE("windows: a pin chooses a library that was added") {
    NEEDS_WINE
    WineWithToolkits box;
    Wine::add_toolkit(box.at(R"(C:\深度😀 100%\v12.4)"), "12.4");
    box.exe({"add", R"(C:\深度😀 100%\v12.4)"});
    const std::string zip = R"(C:\cudnn-windows-x86_64-9.1.0.70_cuda12-archive)";
    fake_cudnn(box.at(zip) / "include", box.at(zip) / "lib/x64", "9.1.0");
    write(box.at(zip) / "bin/cudnn64_9.dll", "");
    CHECK_THAT(box.exe({"add", zip}).out, has("cuDNN 9.1.0"));
    write(box.directory / ".cudaversion", "cuda = '12.4'\r\ncudnn = '9'\r\n");
    CHECK_THAT(
        box.exe({"exec", "nvcc"}).out,
        has(fmt::format("Path={}\\bin;C:\\深度😀 100%\\v12.4\\bin;", zip)) &&
            has(fmt::format("INCLUDE={0}\\include\nLIB={0}\\lib\\x64\nCUDNN_PATH={0}\n", zip)));
    CHECK_THAT(box.exe({"current", "--json"}).out, has(R"("cudnn": "9.1.0")"));
    CHECK_THAT(box.exe({"env", "--format", "cmd"}).out,
               has("chcp 65001") && has(R"(@set "CUDA_HOME=C:\深度😀 100%%\v12.4")"));
    CHECK(box.exe({"env", "--format", "sh"}).status == 2);
}

TEST_CASE("windows: doctor reads a Python environment") {
    NEEDS_WINE
    WineWithToolkits box;
    write(box.at(R"(C:\Python\Lib\site-packages\torch\version.py)"),
          "__version__ = '2.5.1'\r\ncuda = '12.4'\r\n");
    Wine::stand_in(box.at(R"(C:\Python\python.exe)"));
    CHECK_THAT(box.exe({"doctor", "--python", R"(C:\Python\python.exe)"}).out, has("torch 2.5.1"));
}

TEST_CASE("windows: default, init and shell") {
    NEEDS_WINE
    WineWithToolkits box;
    CHECK(box.exe({"default", "11"}).status == 0);
    CHECK_THAT(box.exe({"current"}).out, has("CUDA 11.0") && has("the default"));
    CHECK_THAT(box.exe({"init", "pwsh"}).out,
               has(R"($global:_CUDAENV_BINARY = "C:\windows\cudaenv.exe")"));
    box.variables["_CUDAENV_EVAL"] = "pwsh";
    CHECK_THAT(box.exe({"shell", "10.1"}).out, has(R"($env:CUDAENV_VERSION = "10.1")"));
}

TEST_CASE("windows: link changes the registry, and undoes that") {
    NEEDS_WINE
    const WineWithToolkits box;
    const auto set = [&](const char* key, const char* type, const std::string& value) {
        REQUIRE(box.wine({"reg", "add", key, "/v", "Path", "/t", type, "/d", value, "/f"}).status ==
                0);
    };
    const auto stored = [&] { return box.wine({"reg", "query", R"(HKCU\Environment)"}).out; };
    for (const char* type : {"REG_SZ", "REG_EXPAND_SZ"}) {
        set(R"(HKCU\Environment)", type,
            fmt::format(R"(%USERPROFILE%\bin;{}\v10.1\bin;;C:\last;)", toolkits));
        const std::string before = stored();
        CHECK(box.exe({"link", "11.0", "--dry-run"}).status == 0);
        CHECK(stored() == before);
        CHECK(box.exe({"link", "11.0"}).err.empty());
        const std::string linked = stored();
        CHECK_THAT(linked,
                   has(fmt::format("Path    {}    {}\\v11.0\\bin;%USERPROFILE%\\bin;;C:\\last;\n",
                                   type, toolkits)) &&
                       has(fmt::format("CUDA_PATH    REG_SZ    {}\\v11.0\n", toolkits)));
        box.exe({"link", "13.0"});
        CHECK_THAT(box.exe({"link"}).out, has("CUDA 13.0"));
        box.exe({"link", "-"});
        CHECK(stored() == linked);
        box.exe({"link", "-"});
        CHECK_THAT(stored(), has("v13.0\\bin\\x64;") && !has("v11.0"));

        box.wine(
            {"cmd", "/c",
             R"(reg delete HKCU\Environment /v CUDA_PATH /f & reg delete HKCU\Environment /v CUDA_HOME /f)"});
        set(R"(HKCU\Environment)", type,
            fmt::format(R"(%USERPROFILE%\bin;{}\v10.1\bin;;C:\last;)", toolkits));
        box.exe({"link", "13.0"});
        box.exe({"link", "-"});
        CHECK(stored() == before);
    }
    set(R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment)", "REG_EXPAND_SZ",
        fmt::format(R"(%SystemRoot%\system32;%SystemRoot%;{}\v10.1\bin)", toolkits));
    CHECK_THAT(box.exe({"link", "11.0", "--dry-run"}).err,
               has("machine-wide Path") && has("as an administrator"));
}

TEST_CASE("windows: doctor and smoke judge MSVC") {
    NEEDS_WINE
    WineWithToolkits box;
    Wine::stand_in(box.drive / "windows/system32/nvidia-smi.exe");
    box.put_on_path("11.0");
    CHECK_THAT(box.finding("compiler.missing"), has("error") && has("Build Tools"));
    CHECK_THAT(box.exe({"smoke", "11.0"}).err, has("no MSVC"));

    box.add_msvc("14.29.30133", 1929);
    make_folders(box.drive / "VS/MSBuild/Microsoft/VC/v160");
    CHECK_THAT(box.finding("windows.vs-integration"),
               has("warn") && has(R"(v160\BuildCustomizations)"));
    write(box.drive / "VS/MSBuild/Microsoft/VC/v160/BuildCustomizations/CUDA 11.0.props", "");
    const Outcome healthy = box.exe({"doctor"});
    CHECK(healthy.status == 0);
    CHECK_THAT(healthy.out, has("RTX 2070 (7.5)") && has("452.41, for CUDA up to 11.0") &&
                                has("MSVC-1929") && !has("warn"));
    CHECK(box.exe({"recommend"}).out.starts_with("CUDA 11.0\n"));

    box.add_msvc("14.44.35207", 1944);
    CHECK_THAT(box.finding("compiler.too-new"), has("warn") && has("-vcvars_ver=14.29"));
    const Outcome smoke = box.exe({"smoke", "11.0"});
    CHECK(smoke.status == 3);
    CHECK_THAT(smoke.out, has("MSVC 1929") && has(R"(v11.0\bin\cudart64_110.dll)") &&
                              has("compiled, not run"));
}

TEST_CASE("windows: doctor and explain name an old driver, and what Windows lacks") {
    NEEDS_WINE
    WineWithToolkits box;
    Wine::stand_in(box.drive / "windows/system32/nvidia-smi.exe");
    box.put_on_path("13.0");
    CHECK(box.exe({"doctor"}).status == 1);
    CHECK_THAT(box.finding("driver.too-old"), has("error") && has("452.41"));
    CHECK_THAT(box.finding("windows.dll-path"), has("warn") && has(R"(bin\x64)"));
    CHECK_THAT(box.exe({"explain", "35"}).out, has("On this machine") && has("452.41"));
    CHECK_THAT(
        box.exe({"explain", "ImportError: DLL load failed while importing _C: not found"}).out,
        has("windows.dll-path"));
    CHECK_THAT(box.exe({"explain", "nvcc fatal : Cannot find compiler 'cl.exe' in PATH"}).out,
               has("compiler.missing"));
    CHECK_THAT(box.exe({"explain", "No CUDA toolset found."}).out, has("windows.vs-integration"));
}

TEST_CASE("windows: smoke with CUDA 13 takes the driver's runtime, or names an old driver") {
    NEEDS_WINE
    WineWithToolkits box;
    box.add_msvc("14.29.30133", 1929);
    const std::string driver = "cudaenv driver-file C:\\nvcuda.dll\ncudaenv driver-init 0\n";
    box.variables["PROBE_SAYS"] = driver + "cudaenv runtime-file C:\\nvcudart_hybrid64.dll\n"
                                           "cudaenv driver-version 13000\ncudaenv device 8.6 1 GPU";
    const Outcome passed = box.exe({"smoke", "13.0"});
    CHECK(passed.status == 0);
    CHECK_THAT(passed.out,
               has("hybrid cudart") && has(R"(the driver's, C:\nvcudart_hybrid64.dll)"));

    box.variables["PROBE_SAYS"] = driver + "cudaenv driver-version 0\ncudaenv error 801 unnamed";
    const Outcome old = box.exe({"smoke", "13.0"});
    CHECK(old.status == 1);
    CHECK_THAT(old.err, has("driver is older"));
}

TEST_CASE("windows: smoke's probe, linked to the real cudart.lib of CUDA 13, finds no driver") {
    NEEDS_WINE
    NEEDS("x86_64-w64-mingw32-g++-posix", "windows-wheels")
    WineWithToolkits box;
    box.add_msvc("14.29.30133", 1929);
    box.shell(fmt::format(
        R"(cd {0}; for wheel in {1}/nvidia_cuda_runtime* {1}/nvidia_cuda_crt*; do cmake -E tar xf "$wheel"; done
        x86_64-w64-mingw32-g++-posix -static -o real.exe -isystem nvidia/cu13/include -x c++ {2}/kernels/probe.cu \
            {2}/tests/doubles/msvc_runtime.cpp -x none nvidia/cu13/lib/x64/cudart.lib)",
        box.drive, test_tool("windows-wheels"), CUDAENV_SOURCE));
    CHECK_THAT(box.wine({R"(C:\real.exe)"}).out, has("cudaenv error 801 unnamed\n"));
    box.variables["REAL_PROBE"] = R"(C:\real.exe)";
    const Outcome smoke = box.exe({"smoke", "13.0"});
    CHECK(smoke.status == 3);
    CHECK_THAT(smoke.out + smoke.err, has("comes with the driver") && has("no NVIDIA driver"));
}

TEST_CASE_METHOD(Sandbox, "windows: the zip has a program that needs only the system's DLLs") {
    NEEDS("x86_64-w64-mingw32-objdump", windows_build().string())
    variables.insert(
        {{"CUDAENV_BUILD", windows_build().string()}, {"CUDAENV_DIST", home.string()}});
    REQUIRE(run({CUDAENV_SOURCE "/scripts/package", "windows"}).status == 0);
    CHECK(run({"sh", "-c",
               "cmake -E tar xf *.zip; test -s */licenses/libfmt.txt && x86_64-w64-mingw32-objdump "
               "-p */cudaenv.exe | sed -n 's/.*DLL Name: //p'"})
              .out == "ADVAPI32.dll\nbcrypt.dll\nKERNEL32.dll\nmsvcrt.dll\n");
}
