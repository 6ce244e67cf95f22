#include "support/workstation.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

TEST_CASE_METHOD(HealthyWorkstation, "loading: doctor names the file that the real loader takes") {
    NEEDS("g++")
    const std::string tags = GENERATE("--enable-new-dtags", "--disable-new-dtags");
    const bool is_overridden = GENERATE(false, true);
    const fs::path link = add_compiled("nvidia_nvjitlink_cu12-12.4.127",
                                       "nvidia/nvjitlink/lib/libnvJitLink.so.12", "");
    // The middle library has no run path, so only an old-style one of torch's can serve it.
    const fs::path middle = add_compiled("a-1", "torch/lib/libmiddle.so", "", {link.string()});
    const fs::path top =
        add_compiled("torch-2.5.1+cu124", "torch/lib/libtorch_global_deps.so", "",
                     {middle.string(), GENERATE(false, true) ? link.string() : "-w",
                      "-Wl," + tags + ",-rpath,$ORIGIN:$ORIGIN/../../nvidia/nvjitlink/lib"});
    const fs::path other = add_compiled("b-1", "../other/libnvJitLink.so.12", "").parent_path();
    variables["LD_LIBRARY_PATH"] = is_overridden ? other.string() : "/nowhere";

    const std::string listed =
        run({"/usr/bin/env", "PATH=/usr/bin:/bin", "sh", "-c",
             R"(ldd "$0" | awk '/nvJitLink/ {print $3; exit}')", top.string()})
            .out;
    const auto real = real_path(std::string(trim(listed)));
    const auto files = json({"doctor"})["loading"]["torch"];
    CAPTURE(tags, is_overridden, listed, files.dump());
    // torch itself rescues a library from a wheel where the loader finds none.
    CHECK(files["libnvJitLink.so.12"]["path"] == real.value_or(link).string());
    CHECK_THAT(cudaenv({"doctor", "--verbose"}).out,
               has("torch 2.5.1+cu124 will load:\n  libnvJitLink.so.12"));
}

TEST_CASE_METHOD(HealthyWorkstation,
                 "loading: builds for other machines, and a package that was built in place") {
    NEEDS("g++")
    add_compiled_torch();
    for (const auto& [tag, runtime] :
         {std::pair{"cuda118", "libcudart.so.11.0"}, {"cuda124", "libcudart.so.12"}}) {
        add_compiled("bitsandbytes-0.45", fmt::format("bitsandbytes/libbitsandbytes_{}.so", tag),
                     "", {add_compiled("a-1", fmt::format("../{}", runtime), "").string()});
    }
    add_compiled("addon-1", "addon/libaddon_torch20-cuda.so",
                 "extern int _ZN3c103oldEv; int* a = &_ZN3c103oldEv;",
                 {(site / "torch/lib/libc10.so").string()});
    remove_tree(site / "a-1.dist-info");
    CHECK(problems().empty());

    add_compiled("a-1", "../clone/ops/_ext.so",
                 "extern int _ZN3c103oldEv; int* a = &_ZN3c103oldEv;",
                 {(site / "torch/lib/libc10.so").string()});
    write(site / "../clone/ops/__init__.py", "");
    write(site / "a-1.dist-info/RECORD", "");
    write(
        site / "a-1.dist-info/direct_url.json",
        fmt::format(R"({{"dir_info": {{"editable": true}}, "url": "file://{}/../clone"}})", site));
    CHECK(problems() == std::map<std::string, std::string>{{"package.torch", "error"}});
    CHECK_THAT(cudaenv({"doctor"}).out,
               has(fmt::format("--no-build-isolation -e {}/../clone", site)));
}

TEST_CASE_METHOD(HealthyWorkstation,
                 "loading: CuPy takes what a library needs from wheels, ahead of LD_LIBRARY_PATH") {
    NEEDS("g++")
    add_compiled("cupy_cuda12x-14.3.0", "cupy/_core.so", "");
    const fs::path needed =
        add_compiled("nvidia_cublas_cu12-12.9.1", "nvidia/cublas/lib/libcublasLt.so.12", "");
    add_compiled("a-1", "nvidia/cublas/lib/libcublas.so.12", "", {needed.string()});
    variables["LD_LIBRARY_PATH"] =
        add_compiled("b-1", "../other/libcublasLt.so.12", "").parent_path().string();
    CHECK(json({"doctor"})["loading"]["cupy"]["libcublasLt.so.12"]["path"] == needed.string());
    CHECK(!problems().contains("framework.shadowed"));
}

TEST_CASE_METHOD(HealthyWorkstation,
                 "loading: ONNX Runtime is led to wheels that hold all that it needs") {
    NEEDS("g++")
    remove_tree(site);
    const fs::path cudnn =
        add_compiled("nvidia_cudnn_cu12-9.1.0", "nvidia/cudnn/lib/libcudnn.so.9", "");
    const fs::path cublas =
        add_compiled("nvidia_cublas_cu12-12.9.1", "nvidia/cublas/lib/libcublas.so.12", "");
    add_compiled("onnxruntime_gpu-1.22.0", "onnxruntime/capi/libonnxruntime_providers_cuda.so", "",
                 {cudnn.string(), cublas.string()});
    REQUIRE(problems() == std::map<std::string, std::string>{{"cudnn.missing", "warn"}});
    const auto findings = json({"doctor"})["findings"];
    const std::string fix = findings[0]["fix"];
    CHECK_THAT(run({"/bin/bash", "-c", fix + " && cudaenv doctor"}).out,
               has("checks passed") && !has("warn") && !has("error"));
}

TEST_CASE_METHOD(HealthyWorkstation,
                 "loading: a library with no number gets a version of its own") {
    NEEDS("g++")
    remove_tree(site);
    const fs::path nccl = add_compiled("gone-1", "gone/libnccl.so", "");
    add_compiled("onnxruntime_gpu-1.22.0", "onnxruntime/capi/libonnxruntime_providers_cuda.so", "",
                 {nccl.string()});
    remove_tree(site / "gone");
    remove_tree(site / "gone-1.dist-info");
    CHECK_THAT(cudaenv({"doctor"}).out, has("opens libnccl.so") && has("--nccl 2"));

    remove_tree(site);
    add_compiled("addon-1", "addon/_ext.so", "",
                 {add_compiled("gone-1", "gone/libnccl.so", "").string()});
    remove_tree(site / "gone");
    remove_tree(site / "gone-1.dist-info");
    CHECK_THAT(cudaenv({"doctor"}).out, has("needs libnccl.so") && has("--nccl 2"));
}

TEST_CASE_METHOD(HealthyWorkstation,
                 "loading: a fix covers all that goes with the broken package") {
    NEEDS("g++")
    write(site / "torchvision/__init__.py", "");
    CHECK_THAT(
        cudaenv({"explain",
                 "CUDA capability sm_120 is not compatible with the current PyTorch installation"})
            .out,
        has(".*' torchvision --index-url"));

    add_compiled("ctranslate2-4.5.0", "ctranslate2/_ext.so", "");
    remove_tree(root / "usr/local/cuda-12.4/lib64/libcublas.so.12");
    CHECK_THAT(cudaenv({"doctor"}).out, has("cudaenv install 12.4 --cudnn 9"));
}

TEST_CASE_METHOD(HealthyWorkstation, "doctor: an architecture list is held to torch's own parser") {
    const auto [list, is_sound] = GENERATE(table<std::string, bool>(
        {{"8.6;", false}, {"8.0; 8.6", false}, {"All", false}, {"Ampere 9.0+PTX", true}}));
    variables["TORCH_CUDA_ARCH_LIST"] = list;
    CHECK(problems().contains("env.architectures") != is_sound);
}
