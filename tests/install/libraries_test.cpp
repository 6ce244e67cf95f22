#include "support/library_fixtures.hpp"
#include "support/mirror_fixture.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

void lay_out(const Mirrored& box, const LibraryShape& shape, const std::string& mark) {
    const fs::path top = box.component(shape.redist_key);
    fake_library(shape, top / "include", top / "lib", mark);
}

std::string loaded(const Mirrored& box, const LibraryShape& shape) {
    return box.cudaenv({"exec", "--", "sh", "-c", "$CUDA_HOME/lib64/" + shape.file + ".so"}).out;
}

} // namespace

TEST_CASE_METHOD(
    Mirrored,
    "install: each library comes for the pin's CUDA, below the store's top, and goes again") {
    const LibraryShape& shape =
        library_shapes()[GENERATE(range(std::size_t{0}, library_shapes().size()))];
    CAPTURE(shape.key);
    install("12.4");
    write(home / ".cudaversion", fmt::format("cuda = 12.4\n{} = {}", shape.key, shape.version));
    Strings command{"install"};
    if (shape.redist_key.empty()) {
        const Outcome refusal = cudaenv(command);
        CHECK(refusal.status == 1);
        CHECK_THAT(refusal.err, has("--" + shape.key + " FILE"));
        fake_library(shape, home / "top/include", home / "top/lib", "cuda12");
        shell("tar -czf library.cuda-12.6.tar.gz top");
        command = {"install", "--" + shape.key, "library.cuda-12.6.tar.gz"};
    } else {
        for (const char* variant : {"cuda12", "cuda13"}) {
            lay_out(*this, shape, variant);
            publish(shape.version, shape.redist_key, variant);
        }
        CHECK(json({"list", "--remote"})[shape.key].front().contains("version"));
    }
    CHECK_THAT(cudaenv(command).out,
               has(fmt::format("Installed {} {} for CUDA 12", shape.name, shape.version)));
    CHECK(stored() == Strings{"nvidia-libraries"});
    CHECK(loaded(*this, shape) == "cuda12\n");
    CHECK_THAT(cudaenv({"install"}).out, !has("Install") && has(shape.name));

    CHECK_THAT(cudaenv({"uninstall", shape.version}).err, has("installed no CUDA"));
    CHECK_THAT(cudaenv({"uninstall", "--" + shape.key, shape.version}).err, has("its view"));
    CHECK(names_in(store / "nvidia-libraries").empty());
}

TEST_CASE_METHOD(
    Mirrored,
    "install: NCCL has one manifest for each CUDA, and a failure spares the next library") {
    const LibraryShape& nccl = library_shapes().front();
    install("12.4");
    for (const std::string& cuda : Strings{"12.9", "13.1"}) {
        lay_out(*this, nccl, cuda);
        publish("2.31.2-cuda" + cuda, "nccl");
    }
    write(home / ".cudaversion", "cuda = 12.4\ncudnn = 7\nnccl = 2");
    const Outcome outcome = cudaenv({"install"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has("no manifest or checksum for cuDNN 7"));
    CHECK(loaded(*this, nccl) == "12.9\n");
}

TEST_CASE_METHOD(Mirrored, "install: a library under --prefix is found once that store is added") {
    const LibraryShape& nccl = library_shapes().front();
    install("12.4");
    lay_out(*this, nccl, "site");
    publish(nccl.version, "nccl", "cuda12");
    write(home / ".cudaversion", "cuda = 12.4\nnccl = 2");
    const std::string site = (base / "site").string();
    CHECK_THAT(cudaenv({"install", "--nccl", "2", "--prefix", site}).err,
               has("cudaenv add " + site + ";"));
    CHECK_THAT(cudaenv({"add", site}).out, has("Added NCCL"));
    CHECK(loaded(*this, nccl) == "site\n");
}

TEST_CASE_METHOD(Mirrored,
                 "install: an older cuTENSOR has one archive, with a folder for each CUDA") {
    const LibraryShape& cutensor = library_shapes().at(1);
    const fs::path top = component("libcutensor");
    for (const char* cuda : {"11", "11.0", "12"}) {
        fake_library(cutensor, top / "include", top / "lib" / cuda, cuda);
    }
    publish("2.2.0", "libcutensor");
    for (const char* cuda : {"11.0", "11.8", "13.0"}) {
        install(cuda);
    }
    CHECK_THAT(cudaenv({"install", "13.0", "--cutensor", "2.2"}).err,
               has("no build of cuTENSOR 2.2 for CUDA 13"));
    write(home / ".cudaversion", "cuda = 11.8\ncutensor = 2.2");
    CHECK(cudaenv({"install"}).status == 0);
    CHECK(loaded(*this, cutensor) == "11\n");
    cudaenv({"use", "11.0"});
    CHECK(loaded(*this, cutensor) == "11.0\n");
}

TEST_CASE_METHOD(Mirrored, "install libraries: one brings the components that it needs") {
    publish_fake_toolkit("12.4.1");
    fake_cudnn(component("cudnn") / "include", component("cudnn") / "lib", "9.1.0");
    publish("9.1.0", "cudnn", "cuda12");
    const auto [pin, command] = GENERATE(table<std::string, std::string>({
        {"12.4", "cudaenv install --profile minimal --cudnn 9"},
        {"12.4", "cudaenv install --profile minimal; cudaenv install --cudnn 9"},
        {"cuda = '12.4'\ncudnn = '9'", "cudaenv install 12.4 --profile minimal; cudaenv install"},
    }));
    directory = project("p", pin);
    shell(command);
    CHECK(path_exists(store / "cuda-12.4.1/lib64/libcublas.so"));
    CHECK_FALSE(path_exists(store / "cuda-12.4.1/lib64/libnpp.so"));

    install("12.6");
    const Outcome foreign = cudaenv({"install", "12.6", "--cudnn", "9"});
    CHECK_THAT(foreign.err, has("needs nvrtc, cublas"));
    CHECK(stored() == Strings{"cuda-12.4.1", "cudnn-9.1.0_cuda12"});
}
