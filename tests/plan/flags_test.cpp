#include "support/layout_fixtures.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

TEST_CASE_METHOD(Sandbox, "flags: paths into another toolkit are corrected, and nothing else") {
    const fs::path old = install("11.3");
    const fs::path pinned = install("12.4");
    const fs::path conda = fake_conda_toolkit(base / "env", "12.6.85");
    for (const fs::path& file : {pinned / "lib64/stubs/libcuda.so", old / "lib64/libonly.a",
                                 conda / "lib/libcudart.so", conda / "include/cuda_runtime.h"}) {
        write(file, "");
    }
    directory = project("project", "12.4");
    const auto spelled = [&](const std::string& text) {
        return replaced(replaced(replaced(text, "OLD", old.string()), "NEW", pinned.string()),
                        "ENV", conda.string());
    };
    for (const auto& [before, after] :
         {std::pair{" -O2  -IOLD/include -DX='a b'", " -O2  -INEW/include -DX='a b'"},
          {"-isystem OLD/include/cccl -I\"OLD/include\"", "-isystem NEW/include -I\"NEW/include\""},
          {"-LOLD/lib64/stubs -Wl,-rpath,/x:OLD/lib64,-z,now",
           "-LNEW/lib64/stubs -Wl,-rpath,/x:NEW/lib64,-z,now"},
          {"-Wl,-ROLD/lib64", "-Wl,-RNEW/lib64"},
          {"--cuda-path=OLD -DA=/x;OLD/lib64/libcudart.so",
           "--cuda-path=NEW -DA=/x;NEW/lib64/libcudart.so"},
          {"-IENV/targets/x86_64-linux/include -isystem ENV/include",
           "-INEW/include -isystem NEW/include -isystem ENV/include"},
          {"-LENV/lib -Wl,-rpath -Wl,ENV/lib",
           "-LNEW/lib64 -LENV/lib -Wl,-rpath -Wl,NEW/lib64:ENV/lib"},
          {"-LOLD/compat OLD/lib64/libonly.a -Isrc/include -I/usr/include/x -ccbin=ENV/bin/g++",
           nullptr}}) {
        variables["LDFLAGS"] = spelled(before);
        CHECK(exec_variables()["LDFLAGS"] == spelled(after != nullptr ? after : before));
    }
    CHECK_FALSE(exec_variables().contains("CFLAGS"));
}

TEST_CASE_METHOD(Sandbox, "flags: a toolkit's awkward path stays one word in them") {
    variables["CUDAENV_PATH"] = fake_toolkit(base / "it's $(touch ran)", "12.4").string();
    directory = project("project", "12.4");
    variables["CFLAGS"] = fmt::format("-I{0}/include -I\"{0}/include\"", install("11.3"));
    CHECK(cudaenv({"exec", "--", "sh", "-c", R"(eval "printf '%s\n' $CFLAGS")"}).out ==
          fmt::format("-I{0}/include\n-I{0}/include\n", variables["CUDAENV_PATH"]));
}

TEST_CASE_METHOD(Sandbox, "flags: what the user adds under a pin stays, and the correction goes") {
    variables["CFLAGS"] = fmt::format("-I{}/include", install("11.3"));
    install("12.4");
    project("a", "12.4");
    Terminal terminal(*this, "bash");
    for (const char* line :
         {"cd a", "CFLAGS=\"-O2 $CFLAGS -g\"", "saved=$CFLAGS", "cd", "CFLAGS=$saved"}) {
        terminal.run(line);
    }
    CHECK(terminal.variables()["CFLAGS"] == "-O2 " + variables["CFLAGS"] + " -g");
    terminal.run("CFLAGS=\"$CFLAGS -Wall\"; cd a");
    terminal.run("CFLAGS=${CFLAGS/ -g/ -s}; cd"); // The sandbox's random name can hold "-g".
    CHECK(terminal.variables()["CFLAGS"] == "-O2 " + variables["CFLAGS"] + " -s -Wall");
}

TEST_CASE_METHOD(Sandbox,
                 "flags: under the real conda's cuda-nvcc 12.6, a 12.4 project builds with 12.4") {
    NEEDS("shell-tools", "conda-12.6", "cuda-12.4", "cmake")
    offer({"cuda-12.4"});
    project("a", "12.4");
    variables["SOURCES"] = CUDAENV_SOURCE "/tests/projects";
    Terminal terminal(*this, "bash",
                      {fmt::format(". {}/etc/profile.d/conda.sh", test_tool("shell-tools"))});
    terminal.run("conda activate " + test_tool("conda-12.6").string());
    const Variables activated = terminal.variables();
    REQUIRE_THAT(value_of(activated, "CXXFLAGS"), has("conda-12.6/targets"));
    terminal.run("cd a");
    for (const char* build :
         {"cmake -S $SOURCES/find_toolkit -B build >log; cmake --build build >log",
          "mkdir build; $CXX $CXXFLAGS -D__CUDACC_VER_M{AJ,IN}OR__ -x c++ $SOURCES/versions.cu "
          "$LDFLAGS -lcudart -o "
          "build/versions",
          "mkdir build; nvcc -cudart shared $SOURCES/versions.cu -o build/versions"}) {
        CHECK_THAT(terminal.run(fmt::format("rm -rf build; {}; build/versions", build)),
                   has("headers 12040, runtime 12040"));
    }
    terminal.run("cd");
    CHECK(terminal.variables() == activated);
}

TEST_CASE_METHOD(Sandbox,
                 "flags: CUPTI in extras and the toolkit's pkg-config files are within reach") {
    NEEDS("pkg-config", "g++")
    const fs::path toolkit = install("12.4");
    write(toolkit / "pkgconfig/cudart-12.4.pc", "Name: cudart\nDescription: \nVersion: 12.4\n");
    write(toolkit / "extras/CUPTI/include/cupti.h", "int from_extras();\n");
    write(home / "cupti.cpp", "int from_extras() { return 7; }\n");
    write(home / "main.cpp", "#include <cupti.h>\nint main() { return from_extras(); }\n");
    make_folders(toolkit / "extras/CUPTI/lib64");
    run({"g++", "-shared", "cupti.cpp", "-o",
         (toolkit / "extras/CUPTI/lib64/libcupti.so").string()});
    write(home / ".cudaversion", "12.4");
    // This compiler's own directories may hold another CUPTI, whose header lacks that function.
    CHECK(cudaenv({"exec", "--", "sh", "-c", "g++ main.cpp -lcupti && ./a.out"}).status == 7);
    CHECK(cudaenv({"exec", "--", "pkg-config", "--modversion", "cudart-12.4"}).out == "12.4\n");
}
