#include "platform/host.hpp"
#include "support/mirror_fixture.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

TEST_CASE_METHOD(Mirrored, "install: the pin's toolkit and cuDNN come once, and never a driver") {
    publish_fake_toolkit("12.4.0");
    publish_fake_toolkit("12.4.1");
    for (const char* variant : {"cuda11", "cuda12"}) {
        fake_cudnn(component("cudnn") / "include", component("cudnn") / "lib", "9.1.0");
        publish("9.1.0", "cudnn", variant);
    }
    fake_conda_toolkit(home / "miniforge3", "12.4.127",
                       false); // Only a runtime, which does not count.
    directory = project("cloned", "cuda = '12.4'\ncudnn = '9'");

    const Outcome dry = cudaenv({"install", "--dry-run"});
    CHECK_THAT(dry.out, has("Would install CUDA 12.4.1") && has("libcublas") &&
                            has("kB to download") && has("eula") && has("cuDNN 9.1.0 for CUDA 12"));
    CHECK_FALSE(path_exists(store));

    const Outcome first = cudaenv({"install"});
    CHECK(first.status == 0);
    CHECK_THAT(first.out, has("Installed CUDA 12.4.1") && has("It can compile"));
    CHECK_THAT(first.err, has("downloaded cuda_nvcc\n") && !has("\r"));
    CHECK(stored() == Strings{"cuda-12.4.1", "cudnn-9.1.0_cuda12"});
    const fs::path toolkit = store / "cuda-12.4.1";
    CHECK(names_in(toolkit / "lib64") == Strings{"cuda_cudart.so", "libcublas.so", "pkgconfig"});
    CHECK(read(toolkit / "licenses/libcublas") == "libcublas");
    CHECK(read(toolkit / "lib/pkgconfig/cudart.pc") ==
          fmt::format("cudaroot={}\nlibdir=${{cudaroot}}/targets/{}/lib\n", toolkit,
                      cuda_target_name()));
    const fs::path target = toolkit / "targets" / std::string(cuda_target_name());
    CHECK((path_exists(target / "lib/libcublas.so") && path_exists(target / "include/cuda.h")));
    const auto current = json({"current"});
    CHECK((current["release"] == "12.4.1" && current["origin"] == "installed" &&
           current["cudnn"] == "9.1.0"));

    const std::size_t requests = server.offsets("/").size();
    CHECK_THAT(cudaenv({"install"}).out,
               has("CUDA 12.4 (") && has("cuDNN 9.1.0 (") && !has("Install"));
    CHECK(server.offsets("/").size() == requests);
    CHECK(server.offsets("driver").size() + server.offsets("compat").size() == 0);
}

TEST_CASE_METHOD(Mirrored,
                 "install: components are added later, from the same release and source") {
    publish_fake_toolkit("12.4.0");
    REQUIRE(cudaenv({"install", "12", "--profile", "minimal"}).status == 0);
    const fs::path libraries = store / "cuda-12.4.0/lib";
    CHECK(names_in(libraries, "lib").empty());
    publish_fake_toolkit("12.4.1");

    CHECK_THAT(cudaenv({"install", "12.4", "--with", "npp", "--from", "conda-forge"}).err,
               has("not mixed"));
    CHECK_THAT(cudaenv({"install", "12.4", "--with", "gdb"}).err, has("has no cuda_gdb"));
    CHECK(cudaenv({"install", "12.4", "--with", "nvidia_driver"}).status == 2);
    CHECK(cudaenv({"install", "12.4", "--with", "npp"}).status == 0);
    CHECK(names_in(libraries, "lib") == Strings{"libnpp.so"});
    CHECK(cudaenv({"install", "12.4", "--profile", "default"}).status == 0);
    CHECK(names_in(libraries, "lib") == Strings{"libcublas.so", "libnpp.so"});
    CHECK(server.offsets("cuda_nvcc").size() == 1);
    CHECK(stored() == Strings{"cuda-12.4.0"});
}

TEST_CASE_METHOD(Mirrored,
                 "install: a toolkit from elsewhere counts, and is never changed or removed") {
    publish_fake_toolkit("12.4.1");
    const fs::path foreign = install("12.4.1");
    CHECK_THAT(cudaenv({"install", "12.4"}).out, has("already here"));
    CHECK_THAT(cudaenv({"install", "12.4", "--with", "npp", "--dry-run"}).out,
               has("Would install"));
    write(foreign / "include/npp.h", "");
    CHECK_THAT(cudaenv({"install", "12.4", "--with", "npp"}).out, has("already here"));
    CHECK_THAT(
        cudaenv({"install", "12.4", "--force", "--prefix", foreign.parent_path().string()}).err,
        has("in the way"));
    CHECK(cudaenv({"uninstall", "12.4", "--prefix", foreign.parent_path().string()}).status == 1);
    CHECK(path_exists(foreign / "bin/nvcc"));
    CHECK(cudaenv({"install", "12.4", "--force"}).status == 0);
    CHECK(exec_variables({"--cuda", "12.4"})["CUDA_HOME"] == store / "cuda-12.4.1");
}

TEST_CASE_METHOD(Mirrored, "install: being installed and being able to compile are told apart") {
    publish_fake_toolkit("12.4.1");
    write_script(component("cuda_nvcc") / "bin/nvcc", "echo unsupported GNU version; exit 1");
    publish("12.4.1", "cuda_nvcc");
    const Outcome outcome = cudaenv({"install", "12.4"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.out, has("Installed CUDA") && has("cannot compile"));
    CHECK_THAT(outcome.err, has("gcc is too new"));
}

TEST_CASE_METHOD(Mirrored,
                 "install: a prefix is readable by all, from a file URL, under any umask") {
    publish_fake_toolkit("12.4.1");
    make_link(base / "a mirror", served);
    const Outcome outcome = run({"sh", "-c",
                                 fmt::format("umask 077; cudaenv install latest --prefix "
                                             "{0}/site/cuda --mirror 'file://{0}/a%20mirror/'",
                                             base)});
    CHECK_THAT(outcome.err, has("cudaenv add"));
    CHECK(run({"find", (base / "site").string(), "-name", ".cudaenv", "-prune", "-o", "!", "-perm",
               "-o=r", "-print"})
              .out.empty());
    CHECK(server.offsets("/").empty());
    CHECK_THAT(cudaenv({"add", (base / "site/cuda").string()}).out, has("CUDA 12.4"));
    CHECK(cudaenv({"uninstall", "12.4", "--prefix", (base / "site/cuda").string()}).status == 0);
    CHECK_THAT(cudaenv({"list"}).err, !has("warning"));
}

TEST_CASE_METHOD(Mirrored, "install: uninstall wants --force for the default and the link") {
    publish_fake_toolkit("12.4.1");
    publish_fake_toolkit("12.6.0");
    cudaenv({"install", "12.4"});
    cudaenv({"install", "12.6"});
    CHECK_THAT(cudaenv({"uninstall", "12"}).err, has("give one of: 12.6.0, 12.4.1"));
    cudaenv({"default", "12.4"});
    cudaenv({"link", "12.6", "--force"});
    CHECK_THAT(cudaenv({"uninstall", "12.4"}).err, has("the default") && has("--force"));
    CHECK_THAT(cudaenv({"uninstall", "12.6"}).err, has("usr/local/cuda") && has("--force"));
    CHECK(cudaenv({"uninstall", "12.4", "--force"}).status == 0);
    CHECK(stored() == Strings{"cuda-12.6.0"});
}

TEST_CASE_METHOD(Mirrored, "install: a cuDNN file must suit the toolkit and be whole") {
    install("11.3");
    directory = project("old", "cuda = '11.3'\ncudnn = '8.2'");
    CHECK_THAT(cudaenv({"install"}).err, has("no manifest") && has("--from conda-forge"));
    fake_cudnn(directory / "cuda/include", directory / "cuda/lib64", "8.2.1");
    shell(
        "for v in 10.2 11.3; do tar -czf cudnn-$v-linux-x64-v8.2.1.32.tgz cuda; done; tar -czf "
        "half.tgz cuda/lib64; echo '<html>' >login.tgz;"
        "echo libcublasLt.so.12 >cuda/lib64/libcudnn_ops_infer.so.8; tar -cJf renamed.tar.xz cuda");
    CHECK_THAT(cudaenv({"install", "--cudnn", "cudnn-10.2-linux-x64-v8.2.1.32.tgz"}).err,
               has("built for CUDA 10.2"));
    CHECK_THAT(cudaenv({"install", "--cudnn", "renamed.tar.xz"}).err, has("built for CUDA 12"));
    CHECK_THAT(cudaenv({"install", "--cudnn", "half.tgz"}).err, has("headers"));
    CHECK_THAT(cudaenv({"install", "--cudnn", "login.tgz"}).err, has("web page"));
    CHECK(stored().empty());

    CHECK(cudaenv({"install", "--cudnn", "cudnn-11.3-linux-x64-v8.2.1.32.tgz"}).status == 0);
    const fs::path view = exec_variables()["CUDA_HOME"];
    CHECK(path_exists(view / "include/cudnn_version.h"));
    CHECK_THAT(cudaenv({"uninstall", "--cudnn", "8"}).err, has("configure again"));
    CHECK_FALSE(path_exists(view));
}

TEST_CASE_METHOD(Mirrored, "install: before CUDA 11, each minor version keeps its own cuDNN") {
    fake_cudnn(home / "cuda/include", home / "cuda/lib64", "7.6.5");
    for (const char* version : {"10.1", "10.2"}) {
        install(version);
        const std::string file = fmt::format("cudnn-{}-linux-x64-v7.6.5.32.tgz", version);
        shell(
            fmt::format("echo {} >cuda/lib64/libcudnn.so.7.6.5; tar -czf {} cuda", version, file));
        CHECK(cudaenv({"install", version, "--cudnn", file}).status == 0);
    }
    write(home / ".cudaversion", "cuda = '10.1'\ncudnn = '7.6'");
    CHECK(read(fs::path(exec_variables()["CUDA_HOME"]) / "lib64/libcudnn.so.7") == "10.1\n");
}

TEST_CASE_METHOD(Mirrored, "install: a bad argument stops it before any download") {
    publish_fake_toolkit("12.4.1");
    CHECK_THAT(cudaenv({"install", "12.4", "--cudnn", "typo.tgz"}).err, has("does not exist"));
    CHECK(cudaenv({"install", "12.4", "--sha256", std::string(64, '0')}).status == 2);
    CHECK(server.offsets("archive").empty());
}

TEST_CASE_METHOD(Mirrored, "install: list --remote shows only what the mirror has") {
    publish_fake_toolkit("12.10.0");
    publish_fake_toolkit("12.9.1");
    write(served / "cuda/redist/redistrib_11.3.1.json", "{}"); // It exists, and has no compiler.
    write(served / "cuda/11.3.1/local_installers/cuda_11.3.1_465.19.01_linux.run", "#!");
    const auto offered = [&](const std::string& mirror) {
        const auto listed = json({"list", "--remote", "--mirror", mirror});
        CHECK(listed["cudnn"].empty());
        Strings versions;
        for (const auto& each : listed["toolkits"]) {
            versions.push_back(each["version"]);
        }
        return join(versions, " ");
    };
    CHECK(offered(server.url()) == "12.10.0 12.9.1 11.3.1");
    // A server that lists no directory is asked for each release that is known.
    server.inject("redist/", {WebServer::Fault::not_found});
    CHECK(offered(server.url()) == "12.9.1 11.3.1");
    server.inject("redist/", {WebServer::Fault::not_found});
    CHECK_THAT(cudaenv({"install", "12.9", "--dry-run"}).out,
               has("CUDA 12.9.1")); // Past 12.9.2, which it lacks.
    shell(fmt::format("rm {}/cuda/redist/cuda_nvcc/*12.9.1*", served));
    CHECK(offered(served.string()) == "12.10.0 11.3.1");
    CHECK(cudaenv({"list", "--remote", "--mirror", "no-such-directory"}).status == 2);
}

TEST_CASE_METHOD(Mirrored, "install: open shells follow it, and a terminal shows progress") {
    const std::string name = GENERATE(from_range(shells_with_functions));
    NEEDS(name)
    publish_fake_toolkit("12.4.1");
    directory = project("cloned", "12.4");
    Terminal terminal(*this, name);
    CHECK_THAT(terminal.greeting(), has("cudaenv install 12.4"));
    CHECK_THAT(terminal.run("cudaenv install && nvcc"), has("downloading") && has("stand-in"));
    terminal.run("cudaenv uninstall 12.4");
    CHECK_FALSE(terminal.variables().contains("CUDA_HOME"));
    cudaenv({"install"});
    terminal.run("true");
    CHECK(terminal.run("nvcc") == "stand-in");
}

TEST_CASE_METHOD(Mirrored, "install: a product from a later release is not taken for a toolkit") {
    const fs::path later = store / "cuda-quantum-12.4.0";
    write(later / ".cudaenv-install",
          "cudaenv install 1\nproduct cuQuantum\nversion 12.4.0\nsource nvidia\n");
    const Outcome outcome = cudaenv({"uninstall", "12.4"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has("installed no CUDA 12.4"));
    CHECK(path_exists(later));
}

TEST_CASE_METHOD(Mirrored, "install: the profilers and the sanitizer land on PATH") {
    publish_fake_toolkit("12.4.1");
    const std::string here = cuda_target_name() == "x86_64-linux" ? "x64" : "sbsa-armv8";
    for (const auto& [name, file] :
         {std::pair{"nsight_compute", "nsight-compute/2024.1.1/ncu"},
          {"nsight_compute", "nsight-compute/2024.1.1/target/linux-desktop-glibc_2_11_3-x64/ncu"},
          {"nsight_systems", "target-linux-sbsa-armv8/nsys"},
          {"nsight_systems", "target-linux-x64/nsys"},
          {"cuda_sanitizer_api", "compute-sanitizer/compute-sanitizer"}}) {
        write_script(component(name) / file, fmt::format(R"(echo {} "$@")", file));
    }
    for (const char* name : {"nsight_compute", "nsight_systems", "cuda_sanitizer_api"}) {
        publish("12.4.1", name);
    }
    REQUIRE(cudaenv({"install", "12.4", "--with", "ncu"}).status == 0);
    CHECK_THAT(cudaenv({"install", "12.4", "--with", "nsys"}).out,
               has("Adding nsight_systems to CUDA 12.4.1"));
    CHECK(
        cudaenv({"exec", "--cuda", "12.4", "sh", "-c", "ncu 'a b'; nsys; compute-sanitizer"}).out ==
        fmt::format("nsight-compute/2024.1.1/ncu a b\ntarget-linux-{}/nsys\n"
                    "compute-sanitizer/compute-sanitizer\n",
                    here));
}
