#include "support/mirror_fixture.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

struct Offline : Mirrored {
    fs::path carried = base / "carried here";

    /// Runs the command that --download-only printed, with no client, no curl and another home.
    Outcome follow(const Outcome& download) {
        REQUIRE(download.status == 0);
        CHECK(stored().empty());
        CHECK_FALSE(path_exists(carried / ".cudaenv"));
        for (const char* program : {"curl", "micromamba", "pip3", "uv"}) {
            remove_tree(base / "bin" / program);
            write_script(base / "bin" / program, "exit 7");
        }
        return run({"sh", "-c", split(trim(download.out), '\n').back()});
    }
};

} // namespace

TEST_CASE_METHOD(Offline, "offline: NVIDIA's archives become a mirror, and are downloaded once") {
    publish_fake_toolkit("12.4.1");
    publish_fake_toolkit("12.6.0");
    fake_cudnn(component("cudnn") / "include", component("cudnn") / "lib", "9.1.0");
    publish("9.1.0", "cudnn", "cuda12");
    const fs::path here = install("12.4.1"); // What this machine has does not count.
    const Strings command{"install", "12.4", "--cudnn", "9", "--download-only", carried.string()};
    REQUIRE(cudaenv(command).status == 0);
    write(carried / "cuda/redist/libcublas/libcublas-12.4.1-archive.tar.xz", "damaged");
    const Outcome download = cudaenv(command);
    CHECK(server.offsets("cuda_nvcc").size() == 1);
    CHECK(server.offsets("libcublas").size() == 2);

    remove_tree(here);
    CHECK(follow(download).status == 0);
    CHECK(stored() == Strings{"cuda-12.4.1", "cudnn-9.1.0_cuda12"});
    CHECK_THAT(cudaenv({"list", "--remote", "--mirror", carried.string()}).out,
               has("12.4.1") && has("9.1.0") && !has("12.6") && !has("run-file") && !has("NCCL"));
    CHECK_THAT(cudaenv({"install", "12.4", "--with", "npp", "--mirror", carried.string()}).err,
               has("but not its npp") && has("--download-only"));
}

TEST_CASE_METHOD(Offline, "offline: a wrong sum saves nothing that could be installed") {
    publish_fake_toolkit("12.4.1");
    shell(fmt::format(
        "printf altered | dd of=$(echo {}/cuda/redist/cuda_nvcc/*) bs=1 seek=999 conv=notrunc",
        served));
    CHECK_THAT(cudaenv({"install", "12.4", "--download-only", carried.string()}).err,
               has("SHA-256"));
    CHECK(names_in(carried) == Strings{".cudaenv"});
    CHECK(cudaenv({"install", "12.4", "--download-only", "a", "--prefix", "b"}).status == 2);
    CHECK(cudaenv({"install", "12.4", "--download-only", ""}).status == 2);
}

TEST_CASE_METHOD(Offline,
                 "offline: a library from a file is packed, and a changed pack is refused") {
    install("11.3");
    directory = project("p", "11.3");
    fake_cudnn(directory / "cuda/include", directory / "cuda/lib64", "8.2.1");
    link_or_copy(directory / "cuda/include/cudnn.h", directory / "cuda/include/cudnn_twin.h");
    shell("tar -czf cudnn-11.3-linux-x64-v8.2.1.32.tgz cuda");
    CHECK(follow(cudaenv({"install", "--cudnn", "cudnn-11.3-linux-x64-v8.2.1.32.tgz",
                          "--download-only", carried.string()}))
              .status == 0);
    CHECK(stored() == Strings{"cudnn-8.2.1_cuda11"});
    const fs::path headers = store / "cudnn-8.2.1_cuda11/include";
    CHECK(read(headers / "cudnn_twin.h") == read(directory / "cuda/include/cudnn.h"));
    CHECK(file_status(headers / "cudnn.h").value_or(FileStatus{}).hard_links == 2);
    cudaenv({"uninstall", "--cudnn", "8"});
    shell(fmt::format("echo >>\"$(echo '{}'/cudaenv/*/*.gz)\"", carried));
    CHECK_THAT(cudaenv({"install", "--cudnn", "8", "--mirror", carried.string()}).err,
               has("SHA-256"));
    CHECK(stored().empty());
}

TEST_CASE_METHOD(Offline, "offline: sync saves the project's toolkit, and writes no pin") {
    publish_fake_toolkit("12.4.1");
    directory = project("p", "");
    write(directory / "Dockerfile", "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n");
    const Outcome download = cudaenv({"sync", "--download-only", carried.string()});
    CHECK_FALSE(path_exists(directory / ".cudaversion"));
    CHECK_THAT(follow(download).out, has("Installed CUDA 12.4.1"));
}

TEST_CASE_METHOD(Offline, "offline: a real toolkit from conda-forge installs with no client") {
    NEEDS("cuda-12.4")
    reach_package_indexes();
    const Outcome download = cudaenv({"install", "12.4", "--profile", "minimal", "--from",
                                      "conda-forge", "--download-only", carried.string()});
    CHECK_THAT(cudaenv({"install", "12.4", "--mirror", carried.string()}).err,
               has("but not its") && has("cublas"));
    CHECK_THAT(follow(download).out, has("which has it from conda-forge") && has("It can compile"));
    const fs::path toolkit = store / "cuda-12.4";
    write(home / "a.cu", "int main() {}\n");
    CHECK_THAT(run({"sh", "-c", R"("$0/bin/nvcc" -M a.cu && "$0/bin/nvcc" a.cu -Xlinker --trace)",
                    toolkit.string()})
                   .out,
               has(toolkit.string() + "/bin/../include/cuda_runtime.h") && !has("/usr/local/"));
    CHECK_THAT(run({"sh", "-c", fmt::format("cat {}/lib/pkgconfig/*", toolkit)}).out,
               has(store.string()) && !has("staging") && !has("packed-root"));
}

TEST_CASE_METHOD(Offline, "offline: a .cudaenv that is the user's own loses nothing") {
    publish_fake_toolkit("12.4.1");
    const Strings command{"install", "12.4", "--download-only", home.string()};
    write(home / ".cudaenv/notes", "");
    CHECK(cudaenv(command).status == 0);
    CHECK(names_in(home / ".cudaenv") == Strings{"notes"});
    write(home / ".cudaenv/downloads/mine", "");
    CHECK_THAT(cudaenv(command).err, has("is in the way"));
    CHECK(cudaenv({"prune", "--prefix", home.string()}).status == 1);
    CHECK(path_exists(home / ".cudaenv/downloads/mine"));
}

TEST_CASE_METHOD(Offline,
                 "offline: the directory wins over a source setting, and says what it lacks") {
    publish_fake_toolkit("12.4.1");
    fake_cudnn(component("cudnn") / "include", component("cudnn") / "lib", "9.1.0");
    publish("9.1.0", "cudnn", "cuda12");
    write(home / ".config/cudaenv/config.toml", "source = 'conda-forge'\n");
    const Outcome download = cudaenv({"install", "12.4", "--profile", "minimal", "--from", "nvidia",
                                      "--download-only", carried.string()});
    const Outcome dry = cudaenv({"install", "12.4", "--mirror", carried.string(), "--dry-run"});
    CHECK(dry.status == 1);
    CHECK_THAT(dry.err, has("but not its cublas"));

    directory = project("p", "12.4");
    CHECK(follow(download).status == 0);
    CHECK_THAT(cudaenv({"install", "--cudnn", "9", "--mirror", served.string(), "--download-only",
                        carried.string()})
                   .err,
               has("the library needs") && has("add 12.4 to this command"));
}
