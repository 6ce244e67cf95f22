#include "platform/host.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

#define NEEDS_STATIC_BUILD NEEDS(CUDAENV_IS_STATIC ? "sh" : "a build with CUDAENV_STATIC")

TEST_CASE_METHOD(Sandbox, "packages: each has a binary, manual and completion that work") {
    NEEDS_STATIC_BUILD
    NEEDS("dpkg-deb", "rpmbuild", "man", "cuda-12.4", "uv", "/usr/lib/python3/dist-packages/wheel")
    variables.insert(
        {{"CUDAENV_BUILD", CUDAENV_BUILD}, {"CUDAENV_DIST", (home / "dist").string()}});
    REQUIRE(run({CUDAENV_SOURCE "/scripts/package"}).status == 0);
    CHECK_THAT(run({"sh", "-c", "rpm --dbpath $PWD/rpm -qlp dist/*.rpm"}).out,
               has("/usr/bin/cudaenv\n") && has("man1/cudaenv.1") &&
                   has("licenses/libarchive.txt"));
    REQUIRE(run({"sh", "-ec",
                 "dpkg-deb -x dist/*.deb deb; mkdir tar; tar -xf dist/*.tar.gz -C tar "
                 "--strip-components 1"})
                .status == 0);
    CHECK(path_exists(home / "deb/usr/share/zsh/vendor-completions/_cudaenv"));
    offer({"cuda-12.4"});

    REQUIRE(run({"sh", "-ec",
                 "python3 -m venv wheel; wheel/bin/pip install --no-index dist/*.whl; cd dist; "
                 "sha256sum -c SHA256SUMS"})
                .status == 0);
    CHECK(read(home / "wheel/bin/cudaenv").starts_with("\177ELF"));

    for (const fs::path& prefix : {home / "deb/usr", home / "tar", home / "wheel"}) {
        CHECK_THAT(read(prefix / "share/doc/cudaenv/licenses/libfmt.txt"), has("Copyright"));
        variables["PATH"] = fmt::format("{}/bin:{}", prefix, system_path);
        CHECK_THAT(run({"man", "-P", "cat", "cudaenv"}).out, has("choose the CUDA toolkit"));
        Terminal terminal(
            *this, "bash",
            {"", fmt::format("complete -r cudaenv; . {}/share/bash-completion/completions/cudaenv",
                             prefix)});
        CHECK(terminal.complete("cudaenv use 12") == "cudaenv\nuse\n12.4");
        CHECK_THAT(
            terminal.run("cudaenv use 12.4 && nvcc --version && cudaenv smoke --compile-only"),
            has("release 12.4") && has("compiled"));
    }

    variables["PATH"] = fmt::format("{}:{}", test_tool("uv/bin"), system_path);
    variables.insert({{"UV_OFFLINE", "1"},
                      {"UV_PYTHON", "/usr/bin/python3"},
                      {"UV_FIND_LINKS", (home / "dist").string()}});
    CHECK_THAT(run({"uvx", "cudaenv", "init", "bash"}).err, has("will not last"));
    CHECK_THAT(run({"uvx", "cudaenv", "exec", "printenv", "PATH"}).out,
               has("cuda-12.4") && !has(".cache"));
    CHECK(run({"uvx", "cudaenv", "sync"}).status == 0);
    const Outcome lasting =
        run({"sh", "-c", "uv -q tool install cudaenv && ~/.local/bin/cudaenv init bash"});
    CHECK_THAT(lasting.out, has(fmt::format("_CUDAENV_BINARY={}/.local/bin/cudaenv\n", home)));
    CHECK(lasting.err.empty());
}

TEST_CASE_METHOD(Sandbox,
                 "packages: the binary runs in an empty chroot, and past a broken libstdc++") {
    NEEDS_STATIC_BUILD
    make_folders(base / "empty");
    run({"cp", tested_binary(), (base / "empty").string()});
    fake_toolkit(base / "empty/usr/local/cuda-12.4", "12.4");
    variables.erase("CUDAENV_SYSROOT"); // Inside the chroot, / is the test's own.
    const std::string chroot = fmt::format("unshare {} --root {}/empty /cudaenv ",
                                           user_id() == 0 ? "" : "--map-root-user", base);
    CHECK_THAT(run({"sh", "-c", chroot + "env --cuda 12.4"}).out,
               has("CUDA_HOME=/usr/local/cuda-12.4"));
    CHECK_THAT(run({"sh", "-c", chroot + "init bash"}).out, has("_cudaenv_hook"));

    write(base / "broken/libstdc++.so.6", "not a library");
    write(base / "broken/libc.so.6", "not a library");
    const std::string broken = fmt::format("LD_LIBRARY_PATH={}/broken", base);
    CHECK(run({"env", broken, "true"}).status == 127);
    CHECK(run({"env", broken, "cudaenv", "--version"}).status == 0);
}
