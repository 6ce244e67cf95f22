#include "find/host_compiler.hpp"
#include "find/layouts/all.hpp"
#include "support/layout_fixtures.hpp"
#include "support/terminal.hpp"

#include <nlohmann/json.hpp>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

/// A stand-in toolkit that takes up to gcc 10 and clang 11, where the only gcc is a stand-in 13.
struct Strict : Sandbox {
    fs::path toolkit = install("11.3");
    fs::path bin = base / "bin";

    Strict() {
        write(toolkit / "include/crt/host_config.h",
              "#if __GNUC__ > 10\n#error -- unsupported GNU version!\n#endif\n"
              "#if (__clang_major__ >= 12) || (__clang_major__ < 3)\n#error -- unsupported clang "
              "version!\n#endif\n");
        write(home / ".cudaversion", "11.3");
        variables["PATH"] = bin.string();
        add_compiler(bin, "13");
        make_link(bin / "gcc", "gcc-13");
        make_link(bin / "g++", "g++-13");
    }

    static void add_compiler(const fs::path& where, const std::string& major) {
        write_script(where / ("gcc-" + major), "");
        write_script(where / ("g++-" + major), "");
    }

    std::string chosen() const {
        const auto compiler = json({"current"})["host_compiler"];
        return compiler.is_null() ? "" : compiler.get<std::string>();
    }
};

/// A real toolkit behind a copy of its host_config.h that stops at gcc 10, as that of 11.3 does.
struct StrictReal : Sandbox {
    fs::path toolkit = root / "usr/local/cuda-12.4";
    fs::path sources = CUDAENV_SOURCE "/tests/projects";

    StrictReal() {
        const std::string view =
            exec_variables({"--cuda", test_tool("cuda-12.4").string()})["CUDA_HOME"];
        REQUIRE(
            run({"sh", "-ec",
                 R"(cp -a "$0" "$1"; cd "$1"; rm .cudaenv-view include/crt; cp -rL "$0/include/crt" include/
                     sed -i 's/__GNUC__ > 13/__GNUC__ > 10/; s/__clang_major__ >= 18/__clang_major__ >= 3/' include/crt/host_config.h)",
                 view, toolkit.string()})
                .status == 0);
        write(home / ".cudaversion", "12.4");
        write(root / "usr/include/features.h", read("/usr/include/features.h"));
        write(home / ".conda/environments.txt", test_tool("gcc-10").string());
    }

    std::string shell(const std::string& script) const {
        return cudaenv({"exec", "--", "sh", "-ec", script, sources.string()}).out;
    }
};

} // namespace

TEST_CASE("host compiler: the limits are read from the real headers") {
    const auto [version, gcc, clang] = GENERATE(
        table<std::string, int, int>({{"12.0", 12, 14}, {"12.4", 13, 17}, {"13.0", 15, 20}}));
    NEEDS("cuda-" + version)
    const fs::path targets = test_tool("cuda-" + version) / "targets";
    Toolkit toolkit;
    toolkit.layout = &conda_layout;
    toolkit.headers = targets / names_in(targets).front() / "include";
    CHECK(CompilerLimits::of(toolkit).gcc == gcc);
    CHECK(CompilerLimits::of(toolkit).clang == clang);
}

TEST_CASE_METHOD(Sandbox, "host compiler: a version is told without running anything") {
    const auto name_of = [](const fs::path& program) {
        return identify_compiler(program).value_or(HostCompiler{}).name();
    };
    NEEDS("g++")
    CHECK(name_of("/usr/bin/gcc") ==
          "gcc-" + split(trim(run({"/usr/bin/gcc", "-dumpversion"}).out), '.').front());

    // As on Arch and Fedora, where the plain name is no link.
    for (const char* program : {"gcc", "g++", "gcc-13", "g++-13"}) {
        write_script(base / "usr/bin" / program, program);
    }
    make_folders(base / "usr/lib/gcc/x86_64-pc-linux-gnu/13.3.0");
    make_folders(base / "usr/lib/gcc/x86_64-pc-linux-gnu/15.1.1");
    CHECK(name_of(base / "usr/bin/gcc") == "gcc-15");
    CHECK(name_of(base / "usr/bin/g++-13") == "gcc-13");
}

TEST_CASE_METHOD(Strict, "host compiler: the newest supported one is chosen, gcc before clang") {
    write_script(bin / "clang++-14", "");
    write_script(bin / "clang++-11", "");
    CHECK(chosen() == bin / "clang++-11");
    const fs::path toolset = root / "opt/rh/gcc-toolset-9/root/usr";
    write_script(toolset / "bin/g++", "");
    make_folders(toolset / "lib/gcc/x86_64-redhat-linux/9");
    CHECK(chosen() == toolset / "bin/g++");
    add_compiler(bin, "10");
    add_compiler(bin, "11");
    CHECK(chosen() == bin / "g++-10");
    CHECK(exec_variables()["CUDAHOSTCXX"] == bin / "g++-10");

    make_link(toolkit / "bin/gcc", bin / "gcc-10");
    make_link(toolkit / "bin/g++", bin / "g++-10");
    CHECK(exec_variables()["CUDA_HOME"] == toolkit);
}

TEST_CASE_METHOD(Strict, "host compiler: ccache in front does not hide the real gcc") {
    write_script(base / "ccache", "");
    make_folders(base / "masks");
    make_link(base / "masks/gcc", base / "ccache");
    variables["PATH"] = fmt::format("{}/masks:{}", base, bin);
    add_compiler(bin, "10");
    make_link(base / "masks/g++-10", base / "ccache");
    CHECK(chosen() == bin / "g++-10");
}

TEST_CASE_METHOD(Strict,
                 "host compiler: a link that can be turned elsewhere is not what a view runs") {
    add_compiler(bin, "10");
    make_folders(base / "alternatives");
    make_link(base / "alternatives/g++", bin / "g++-10");
    variables["PATH"] = fmt::format("{}/alternatives:{}", base, bin);
    CHECK(chosen() == bin / "g++-10");
}

TEST_CASE_METHOD(Strict, "host compiler: the pin's choice and the user's own win") {
    add_compiler(bin, "8");
    add_compiler(bin, "9");
    add_compiler(bin, "10");
    variables["NVCC_CCBIN"] = "g++-8";
    CHECK(chosen() == bin / "g++-8");
    CHECK(exec_variables()["CUDAHOSTCXX"] == bin / "g++-8");
    variables["NVCC_CCBIN"] = "g++-13";
    CHECK_THAT(cudaenv({"use", "11.3"}).err, has("your NVCC_CCBIN is gcc-13"));
    CHECK_FALSE(exec_variables().contains("CUDAHOSTCXX"));
    variables.erase("NVCC_CCBIN");

    write(home / ".cudaversion", "cuda = 11.3\nhost_compiler = gcc-9");
    CHECK(chosen() == bin / "g++-9");
    variables["CUDAHOSTCXX"] = "/my/own";
    CHECK(exec_variables()["CUDAHOSTCXX"] == "/my/own");

    write(home / ".cudaversion", "cuda = 11.3\nhost_compiler = gcc-7");
    CHECK_THAT(cudaenv({"current"}).err,
               has("gcc-7, which is not installed") && has("gxx_linux-64=7"));
    write(home / ".cudaversion", "cuda = 11.3\nhost_compiler = gcc-13");
    CHECK_THAT(cudaenv({"current"}).err, has("which CUDA 11.3 refuses"));
}

TEST_CASE_METHOD(Strict,
                 "host compiler: with none, use names the package, and it is found afterwards") {
    write(root / "etc/os-release", "ID=ubuntu\nVERSION_ID=\"22.04\"\n");
    CHECK_THAT(cudaenv({"use", "11.3"}).err,
               has("needs g++ 10 or older") && has("sudo apt install g++-10"));
    write(root / "etc/os-release", "VERSION_ID=\"12\"\nID=debian\n");
    CHECK_THAT(cudaenv({"use", "11.3"}).err, has("gxx_linux-64=10") && !has("apt"));

    variables["PATH"] += ":/no/system"; // The shell itself is started by its path.
    Terminal terminal(*this, "bash", {.launcher = {"/bin/sh", "-c", "exec /bin/$0"}});
    CHECK(terminal.greeting().empty());
    const fs::path conda = home / "miniforge3/envs/gcc-10";
    write_script(conda / "bin/x86_64-conda-linux-gnu-g++", "");
    make_folders(conda / "libexec/gcc/x86_64-conda-linux-gnu/10.4.0");
    make_folders(conda / "lib/gcc/x86_64-conda-linux-gnu/10.4.0");
    CHECK(terminal.run("cd . && echo $CUDAHOSTCXX") == conda / "bin/x86_64-conda-linux-gnu-g++");
}

TEST_CASE(
    "host compiler: a toolkit that refuses the default g++ builds with an older one, unprompted") {
    NEEDS("cuda-12.4", "gcc-10", "cmake")
    const StrictReal box;
    CHECK_THAT(
        box.run({(box.toolkit / "bin/nvcc").string(), "-c", (box.sources / "versions.cu").string()})
            .err,
        has("unsupported GNU version"));

    CHECK(box.shell("gcc --version") == box.run({"gcc", "--version"}).out);
    CHECK_THAT(box.shell(R"(nvcc "$0/versions.cu"; ./a.out)"), has("gcc 10\n"));
    for (const char* project : {"language", "find_cuda"}) {
        CHECK_THAT(box.shell(fmt::format(
                       R"(cmake -S "$0/{0}" -B {0}; cmake --build {0}; {0}/versions)", project)),
                   has("gcc 10\n"));
    }
    CHECK_THAT(box.shell(R"(nvcc -ccbin /usr/bin/g++ -c "$0/versions.cu" 2>&1)"),
               has("unsupported GNU version"));
    CHECK_THAT(box.cudaenv({"smoke", "--compile-only"}).out, has("ok       gcc 10."));
}

TEST_CASE("host compiler: a program for a site's toolkit gets no run path into the home") {
    NEEDS("cuda-12.4", "gcc-10", "cmake")
    const StrictReal box;
    set_mode(box.home, 0700);
    CHECK_THAT(
        box.shell(
            R"(nvcc --version; cmake -S "$0/find_toolkit" -B build >&2; cmake --build build >&2; readelf -d build/versions | grep PATH)"),
        has("nvcc: NVIDIA") && has("runpath: [" + box.toolkit.string()) && !has("views"));
    CHECK(box.cudaenv({"use", "12.4"}).err.empty());
}

TEST_CASE_METHOD(Strict,
                 "host compiler: on a glibc that clashes, only one with older headers is chosen") {
    add_compiler(bin, "10");
    write(root / "etc/os-release", "ID=debian\nVERSION_ID=11\n");
    write(root / "usr/include/features.h", "#define\t__GLIBC_MINOR__\t40\n");
    CHECK(chosen() == bin / "g++-10");
    write(root / "usr/include/features.h", "#define\t__GLIBC_MINOR__\t41\n");
    CHECK(chosen().empty());
    CHECK_THAT(cudaenv({"use", "11.3"}).err,
               has("glibc 2.41") && has("gxx_linux-64=10") && !has("apt"));

    const fs::path conda = home / "miniforge3";
    write_script(conda / "bin/x86_64-conda-linux-gnu-g++", "echo conda \"$@\"");
    make_folders(conda / "libexec/gcc/x86_64-conda-linux-gnu");
    make_folders(conda / "lib/gcc/x86_64-conda-linux-gnu/10.4.0");
    write_script(bin / "g++-13", "echo system \"$@\"");
    CHECK_THAT(chosen(), has("-conda-"));
    const std::string wrapper = exec_variables()["CUDAHOSTCXX"];
    CHECK_THAT(run({wrapper, "-c", "a.cpp", "-o", "a.o"}).out, has("conda -idirafter"));
    CHECK(run({wrapper, "a.o", "-o", "a"}).out == "system a.o -o a\n");
    CHECK_FALSE(exec_variables().contains("CXX"));

    write(toolkit / "include/crt/math_functions.h",
          "extern double cospi(double x) noexcept(true);\n");
    CHECK(chosen() == bin / "g++-10");
}
