#include "compat/components.hpp"
#include "platform/host.hpp"
#include "platform/process.hpp"
#include "support/mirror_fixture.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

void check_that_a_kernel_compiles(const Sandbox& box, const std::string& version) {
    REQUIRE(box.cudaenv({"use", version}).status == 0);
    write(box.directory / "a.cu", "#include <cuda_fp16.h>\n__global__ void k(__half*) {}\nint "
                                  "main() { k<<<1, 1>>>(nullptr); }\n");
    CHECK(box.cudaenv({"exec", "--", "nvcc", "a.cu"}).status == 0);
}

} // namespace

TEST_CASE_METHOD(Mirrored, "install sources: real nvcc in NVIDIA's archive layout compiles") {
    NEEDS("cuda-12.4")
    lay_out_real_toolkit("cuda-12.4");
    publish("12.4.1", "cuda_nvcc");
    publish("12.4.1", "cuda_cudart");
    CHECK_THAT(cudaenv_unprivileged({"install", "12.4", "--profile", "minimal"}).out,
               has("It can compile, with gcc"));
    check_that_a_kernel_compiles(*this, "12.4");
}

TEST_CASE_METHOD(Mirrored,
                 "install sources: a .run file is unpacked, and its installer never runs") {
    NEEDS("cuda-12.4", "makeself")
    // A stand-in for 11.3: the real files of 12.4 under that number, packed by the real makeself.
    lay_out_real_toolkit("cuda-12.4");
    const std::string name = "cuda_11.3.1_465.19.01_linux.run";
    const fs::path file = served / "cuda/11.3.1/local_installers" / name;
    write_script(base / "payload/cuda-installer", "touch $HOME/ran");
    write(component("libnpp") / "lib64/libnpp.so", "");
    write(base / "parts/NVIDIA-Linux-x86_64-465.19.01.run", "");
    shell(
        fmt::format(R"(cd {0}; mv parts payload/builds; mkdir -p {1}; cd payload/builds/cuda_cudart
        sed -i 's/CUDA_VERSION 12040/CUDA_VERSION 11030/' include/cuda.h; t=targets/x86_64-linux; mkdir -p $t; mv include lib $t
        ln -s $t/include include; ln -s $t/lib lib64; makeself -q --nomd5 --nocrc --complevel 1 {0}/payload {2} CUDA ./cuda-installer)",
                    base, file.parent_path(), file));

    CHECK_THAT(cudaenv({"install", "11.3"}).err, has("should have ad93ea98"));
    CHECK_THAT(cudaenv({"install", "--from", file.string()}).err, has("should have ad93ea98"));
    CHECK(stored().empty());
    CHECK_THAT(cudaenv({"install", "11.3", "--sha256", sha256(file)}).out,
               has("Installed CUDA 11.3.1") && has("It can compile"));
    check_that_a_kernel_compiles(*this, "11.3");
    CHECK(run({"find", home.string(), "-name", "ran", "-o", "-name", "NVIDIA*", "-o", "-name",
               "libnpp*", "-o", "-name", "*installer"})
              .out.empty());

    make_link(home / "mine.run", file);
    CHECK_THAT(cudaenv({"install", "10.2", "--from", "mine.run"}).err, has("holds CUDA 11.3"));
    CHECK_THAT(cudaenv({"install", "11.3.0", "--from", file.string()}).err, has("not 11.3.0"));
    write(store / "cuda-11.3.1/include/mine.h", "");
    CHECK(cudaenv({"install", "11.3", "--from", "mine.run", "--with", "npp"}).status == 0);
    CHECK(path_exists(store / "cuda-11.3.1/include/mine.h"));
    CHECK(path_exists(store / "cuda-11.3.1/lib64/libnpp.so"));
}

TEST_CASE_METHOD(Mirrored,
                 "install sources: a .run file of 10.2 has one tree, in any compression") {
    NEEDS("makeself")
    fake_toolkit(base / "payload/builds/cuda-toolkit", "10.2");
    write(base / "payload/builds/cuda-toolkit/samples/a.cu", "");
    write(base / "payload/builds/cublas/include/cublas.h", "");
    shell(fmt::format("makeself -q {} {}/payload old.run CUDA false",
                      GENERATE("--gzip", "--xz", "--nocomp"), base));
    CHECK_THAT(cudaenv({"install", "--from", "old.run"}).out, has("Installed CUDA 10.2"));
    CHECK(names_in(store / "cuda-10.2/include") == Strings{"cublas.h", "cuda.h"});
    CHECK_FALSE(path_exists(store / "cuda-10.2/samples"));
}

TEST_CASE_METHOD(Mirrored, "install sources: archives are never laid over a .run file's toolkit") {
    NEEDS("makeself")
    publish_fake_toolkit("12.4.1");
    fake_toolkit(base / "payload/builds/cuda_nvcc", "12.4");
    shell(fmt::format("makeself -q {}/payload cuda_12.4.1_550_linux.run CUDA false", base));
    cudaenv({"install", "--from", "cuda_12.4.1_550_linux.run", "--profile", "minimal"});
    CHECK_THAT(cudaenv({"install", "12.4", "--with", "npp"}).err,
               has("not mixed") && has("--from FILE.run"));
    CHECK(path_exists(store / "cuda-12.4.1/lib64/libcudart.so"));
}

TEST_CASE_METHOD(Mirrored, "install sources: conda-forge gives a real toolkit") {
    NEEDS("cuda-12.4")
    reach_package_indexes();
    const Strings command{"install", "12.4.1", "--from", "conda-forge", "--profile", "minimal"};
    CHECK_THAT(cudaenv(command).out, has("Installed CUDA 12.4.1") && has("It can compile"));
    check_that_a_kernel_compiles(*this, "12.4");
    CHECK_THAT(cudaenv(command).out, has("already here"));
    CHECK(cudaenv({"install", "--with", "nvtx"}).status == 0);
    CHECK(exec_variables({"--cuda", "=12.4.1"})["CUDA_HOME"] == store / "cuda-12.4.1");
    // It serves as CUDA_HOME without cudaenv, by a name that is known beforehand.
    const fs::path by_series = store / "cuda-12.4";
    CHECK_THAT(run({"sh", "-c", R"("$0/bin/nvcc" -M a.cu && "$0/bin/nvcc" a.cu -Xlinker --trace)",
                    by_series.string()})
                   .out,
               has(by_series.string() + "/bin/../include/cuda_runtime.h") &&
                   has("lib/libcudart_static.a") && !has("/usr/local/"));
    CHECK(path_exists(fs::path(exec_variables()["CUDA_HOME"]) / "include/nvtx3"));
    CHECK_THAT(cudaenv({"exec", "--", "nvcc", "--version"}).out, has("V12.4.131"));
    CHECK(json({"list"})["toolkits"].size() == 1);
    CHECK_THAT(read(home / ".conda/environments.txt"), !has("staging"));
    CHECK_THAT(cudaenv({"install", "11.3", "--from", "conda-forge"}).err, has("no compiler"));
    CHECK_THAT(cudaenv({"install", "12.7", "--from", "conda-forge", "--profile", "minimal"}).err,
               has("cannot get") && has("12.7"));
    CHECK(cudaenv({"uninstall", "12.4"}).status == 0);
    CHECK(names_in(store.parent_path() / "views", "cuda").empty());
    CHECK(stored().empty());
}

TEST_CASE_METHOD(Mirrored,
                 "install sources: PyPI gives a real toolkit and a library, by pip and by uv") {
    NEEDS("wheels-13.0", "uv")
    reach_package_indexes();
    const std::string client = GENERATE("pip3", "uv");
    make_link(base / "bin" / client, test_tool("uv") / "bin" / client);
    // Neither client may read the project: its index is not to be contacted, nor its code run.
    directory = project("p", "cuda = \"13.0.2\"\nnccl = \"2.27\"");
    write(directory / "uv.toml", "index-url = \"file:///nowhere\"\n");
    const Strings command{"install", "--from", "pypi", "--profile", "minimal"};
    CHECK_THAT(cudaenv({"install", "--from", "pypi", "--dry-run"}).out,
               has("through " + (base / "bin" / client).string()) && has("cublas") &&
                   has("GB to download"));
    if (client == "pip3") { // One real library is enough: it is 200 MB.
        directory = project("p", "13.0.2");
    }
    const Outcome outcome = cudaenv(command);
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, has("Installed CUDA 13.0.2") && has("It can compile"));
    write(directory / "a.cu", client == "uv" ? "#include <nccl.h>\nint main() { int v; "
                                               "ncclGetVersion(&v); return v / 100 != 227; }\n"
                                             : "int main() {}\n");
    const std::string build = client == "uv"
                                  ? "nvcc -M a.cu && nvcc a.cu -lnccl -Xlinker --trace && ./a.out"
                                  : "nvcc -M a.cu && nvcc a.cu -Xlinker --trace";
    const Outcome built = cudaenv({"exec", "sh", "-c", build});
    CHECK(built.status == 0);
    CHECK_THAT(built.out, has("cuda_runtime.h") && has("libcudart_static.a") &&
                              !has(" /usr/local/") && !has("\n/usr/local/"));
    CHECK_THAT(cudaenv({"install", "--with", "gdb"}).err, has("has no cuda_gdb"));
    CHECK_THAT(cudaenv({"install", "13.77", "--from", "pypi"}).err,
               has("13.77") && has("--from nvidia"));
}

TEST_CASE_METHOD(Mirrored, "install sources: the choice from each of NVIDIA's real manifests") {
    const std::string manifests = value_of(process_variables(), "CUDAENV_TEST_MANIFESTS");
    if (manifests.empty()) { // They come from the internet, and may not be kept in this repository.
        WARN("Skipped: this needs CUDAENV_TEST_MANIFESTS, a directory of NVIDIA's manifests");
        return;
    }
    for (const char* product : {"cuda", "cudnn"}) {
        make_folders(served / product);
        make_link(served / product / "redist", fs::path(manifests) / product);
    }
    const auto chosen = [&](Strings words) {
        words.insert(words.begin(), {"install", "--dry-run"});
        std::set<std::string> names;
        for (const std::string& line : split(cudaenv(words).out, '\n')) {
            if (line.starts_with("  ")) {
                names.insert(split(trim(line), ' ').front());
            }
        }
        return names;
    };
    // The sizes were summed from the manifests by another program.
    for (const auto& [release, size] : {std::pair{"11.4.2", "38"},
                                        {"11.8.0", "45"},
                                        {"12.4.1", "53"},
                                        {"12.9.1", "84"},
                                        {"13.0.2", "73"}}) {
        std::set<std::string> minimal{"cuda_cccl", "cuda_cudart", "cuda_nvcc"};
        if (release[1] == '3') {
            minimal.insert({"cuda_crt", "libnvvm"});
        }
        CHECK(chosen({release, "--profile", "minimal"}) == minimal);
        CHECK_THAT(cudaenv({"install", release, "--dry-run", "--profile", "minimal"}).out,
                   has(fmt::format("({} MB", size)));
        const auto usual = chosen({release});
        CHECK((usual.contains("libcublas") && usual.contains("libcusolver") &&
               !usual.contains("libnpp")));
        CHECK(usual.contains("libnvjitlink") == (release[1] != '1'));
    }
    const auto cudnn = [&](const char* cuda, const char* wanted) {
        const Outcome outcome = cudaenv({"install", "--dry-run", cuda, "--cudnn", wanted});
        return outcome.out + outcome.err;
    };
    CHECK_THAT(cudnn("11.8", "8"), has("cuDNN 8.5.0 for CUDA 11") && has("693 MB"));
    CHECK_THAT(cudnn("11.8", "9"), has("cuDNN 9.10.2 for CUDA 11"));
    CHECK_THAT(cudnn("13", "latest"), has("cuDNN 9.14.0 for CUDA 13"));
    CHECK_THAT(cudnn("13", "8.5"), has("no build of cuDNN 8.5 for CUDA 13"));
    CHECK_THAT(cudnn("12.4", "9"), has("cuDNN 9.14.0 for CUDA 12"));
    write(root / "proc/driver/nvidia/gpus/0/information", "Model: Tesla V100-SXM2-16GB\n");
    CHECK_THAT(cudnn("12.4", "9"), has("cuDNN 9.10.2 for CUDA 12"));
}

TEST_CASE("install sources: nothing of the driver's is on the allow-list, and renamed parts are") {
    for (const char* name :
         {"nvidia_driver", "nvidia_fs", "fabricmanager", "libnvidia_nscq", "libnvsdm", "imex",
          "nvlsm", "mft", "cuda_compat", "driver_assistant"}) {
        CHECK(listed_component(name).empty());
    }
    CHECK(listed_component("cccl") == "cuda_cccl");
    CHECK(listed_component("cuda_thrust") == "cuda_cccl");
    CHECK(with_needs({"libcusolver"}).contains("libnvjitlink"));
}

// It downloads about 4 GB from NVIDIA, so it runs only when asked for by its tag.
TEST_CASE_METHOD(Sandbox, "install sources: NVIDIA's own server", "[.live]") {
    // A filter with a wildcard selects hidden tests too, and this one downloads gigabytes.
    if (value_of(process_variables(), "CUDAENV_TEST_LIVE").empty()) {
        WARN("Set CUDAENV_TEST_LIVE=1 to run this.");
        return;
    }
    variables["https_proxy"] = value_of(process_variables(), "https_proxy");
    CHECK_THAT(cudaenv({"list", "--remote"}).err, !has("gave no list"));
    CHECK(cudaenv({"install", "12.4", "--profile", "minimal", "--cudnn", "9.1"}).status == 0);
    check_that_a_kernel_compiles(*this, "12.4");
    CHECK_THAT(cudaenv({"install", "11.3", "--profile", "minimal"}).out,
               has("Installed CUDA 11.3.1"));
    CHECK_THAT(cudaenv({"exec", "--cuda", "11.3", "--", "nvcc", "--version"}).out,
               has("release 11.3"));
}

TEST_CASE_METHOD(Mirrored, "install sources: a Jetson does not take the archives for Arm servers") {
    publish_fake_toolkit("12.6.3");
    write(root / "etc/nv_tegra_release", "# R36 (release)\n");
    const Strings planning{"install", "12.6", "--dry-run"};
    if (cuda_target_name() == "sbsa-linux") {
        CHECK_THAT(cudaenv(planning).err, has("no CUDA 12.6 for linux-aarch64"));
        const fs::path manifest = served / "cuda/redist/redistrib_12.6.3.json";
        write(manifest, replaced(read(manifest), "linux-sbsa", "linux-aarch64"));
    }
    CHECK(cudaenv(planning).status == 0);
}
