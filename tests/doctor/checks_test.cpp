#include "compat/providers.hpp"
#include "doctor/checks/checks.hpp"
#include "support/mirror_fixture.hpp"
#include "support/workstation.hpp"
#include <regex>
#include <unistd.h>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

using Box = HealthyWorkstation;

/// Two changes to a healthy machine: one that comes close to a fault, and one that causes it.
struct Case {
    std::string id;
    std::string status;
    void (*near_miss)(Box&);
    void (*fault)(Box&);
    /// Text that the finding's message or fix must have.
    std::string says;
};

void add_to_library_path(Box& box, const fs::path& directory) {
    box.variables["LD_LIBRARY_PATH"] += ":" + directory.string();
}

void add_compat(Box& box, const std::string& version) {
    Box::add_library(box.toolkit / "compat", "libcuda.so.1", "libcuda.so." + version);
    add_to_library_path(box, box.toolkit / "compat");
}

void add_nvswitch(Box& box) {
    write(box.root / "proc/driver/nvidia-nvswitch/devices/0000:07:00.0/information", "");
    write(box.root / "proc/812/comm", "nv-fabricmanage\n");
}

void enter_wsl(Box& box) {
    remove_tree(box.root / "proc/driver");
    remove_tree(box.system_libraries / "libcuda.so.1");
    Box::add_library(box.root / "usr/lib/wsl/lib", "libcuda.so.1", "libcuda.so.1.1");
    Box::add_library(box.root / "usr/lib/wsl/lib", "libcuda.so", "libcuda.so.1.1");
    write_script(box.root / "usr/lib/wsl/lib/nvidia-smi",
                 "echo 'NVIDIA GeForce RTX 3090, GPU-abc, 551.78, 8.6'");
    add_to_library_path(box, box.root / "usr/lib/wsl/lib");
}

void install_debian_nvcc(Box& box) {
    write_script(box.root / "usr/bin/nvcc", "echo release 11.5");
    write_script(box.root / "usr/lib/nvidia-cuda-toolkit/bin/nvcc", "");
    write(box.root / "usr/include/cuda.h", cuda_header("11.5"));
    box.variables["PATH"] += fmt::format(":{}/usr/bin", box.root);
}

void write_cache(Box& box, const fs::path& toolkit) {
    write(box.home / "build/CMakeCache.txt",
          fmt::format(
              "CMAKE_CUDA_COMPILER:FILEPATH={}/bin/nvcc\nCMAKE_CACHEFILE_DIR:INTERNAL={}/build\n",
              toolkit, box.home));
}

void remove_toolkit(Box& box) {
    remove_tree(box.root / "usr/local");
    box.variables.erase("CUDA_HOME");
    box.variables.erase("LD_LIBRARY_PATH");
}

void add_extension(Box& box, const std::string& record, const std::string& source,
                   const Strings& needs) {
    Strings flags;
    for (const std::string& name : needs) {
        flags.push_back(box.add_compiled("scratch-1", "../../scratch/" + name, "").string());
    }
    remove_tree(box.site / "scratch-1.dist-info");
    remove_tree(box.site / (record + ".dist-info"));
    box.add_compiled(record, record.substr(0, record.find('-')) + "/_C.so", source, flags);
}

void add_nccl_wheels(Box& box, const char* first, const char* last) {
    for (const std::string tag : {first, last}) {
        const std::string record = fmt::format("nvidia_nccl_{}-2.21.5", tag);
        remove_tree(box.site / (record + ".dist-info"));
        box.add_compiled(record, "nvidia/nccl/lib/libnccl.so.2",
                         tag == "cu11" ? "" : "char ncclMemFree[9000] = {1};");
    }
}

/// A torch whose cuSPARSE finds the wheel's nvJitLink as the real one does, after LD_LIBRARY_PATH.
void add_torch_with_wheels(Box& box) {
    const fs::path link = box.add_compiled("nvidia_nvjitlink_cu12-12.4.127",
                                           "nvidia/nvjitlink/lib/libnvJitLink.so.12",
                                           "int __nvJitLinkComplete_12_4;");
    const fs::path sparse = box.add_compiled(
        "nvidia_cusparse_cu12-12.3.1", "nvidia/cusparse/lib/libcusparse.so.12",
        "extern int __nvJitLinkComplete_12_4; int* a = &__nvJitLinkComplete_12_4;",
        {link.string(), "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../../nvjitlink/lib"});
    box.add_compiled(
        "torch-2.5.1+cu124", "torch/lib/libtorch_global_deps.so", "",
        {sparse.string(), "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../../nvidia/cusparse/lib"});
}

// clang-format off
const std::vector<Case> cases{
    {"env.selection", "warn", [](Box& box) { write(box.home / ".cudaversion", "12.4"); },
     [](Box& box) { box.install("11.8"); write(box.home / ".cudaversion", "11.8"); }, "cudaenv init"},
    {"pin.borrowed", "warn", [](Box& box) { write(box.root / "usr/local/include/cufft.h", ""); write(box.home / ".cudaversion", "12.4");
                                            write(box.toolkit / "include/cufft.h", ""); write(box.toolkit / "lib64/libcufft.so", ""); },
     [](Box& box) { remove_tree(box.toolkit / "include/cufft.h"); }, "--with cufft"},
    {"pin.python", "warn", [](Box& box) { box.add_package("cupy_cuda12x-14.3.0", "cupy/__init__.py"); write(box.home / ".cudaversion", "12.4");
                                          make_folders(box.site / "cuda/pathfinder"); },
     [](Box& box) { Box::add_library(box.system_libraries, "libcudart.so.13", "libcudart.so.13.0.96"); }, "cuda-toolkit[cudart]==12.4.*"},
    {"build.run-path", "info",
     [](Box& box) { Box::add_cudnn(box.root / "opt/cudnn", "8.8.0"); write(box.home / ".cudaversion", "cuda = 12.4\ncudnn = 8.8");
                    box.variables = box.exec_variables(); },
     [](Box& box) { set_mode(box.home, 0700); }, "cudaenv exec"},
    {"pin.library-path", "info",
     [](Box& box) { write(box.home / ".cudaversion", "12.4"); box.add_package("nvidia_cuda_runtime_cu12-12.4.127", "nvidia/cuda_runtime/lib/libcudart.so.12"); },
     [](Box& box) { remove_tree(box.site / "nvidia_cuda_runtime_cu12-12.4.127.dist-info"); box.add_package("nvidia_cuda_runtime_cu12-12.9.79"); }, "library_path"},
    {"env.cuda-home", "error",
     [](Box& box) { box.variables["CUDA_HOME"] = (box.root / "usr/local/cuda/").string(); },
     [](Box& box) { box.variables["CUDA_HOME"] = ":" + box.toolkit.string(); }, "a list"},
    {"env.mixed-toolkits", "error",
     [](Box& box) { box.variables["CUDACXX"] = (box.root / "usr/local/cuda/bin/nvcc").string(); },
     [](Box& box) { box.variables["CUDACXX"] = (box.install("11.8") / "bin/nvcc").string(); }, "CUDACXX has"},
    {"env.nvcc-missing", "warn",
     [](Box& box) { box.variables["PATH"] = fmt::format("{}:{}/usr/local/cuda/bin", box.bin, box.root); },
     [](Box& box) { box.variables["PATH"] = box.bin.string(); }, "cudaenv use 12.4"},
    {"env.nvcc-shadowed", "warn", install_debian_nvcc,
     [](Box& box) { box.variables["PATH"] = fmt::format("{}/usr/bin:{}", box.root, box.variables["PATH"]); }, "ahead of"},
    {"env.library-path", "warn", [](Box& box) { add_to_library_path(box, "/usr/local/nvidia/lib"); },
     [](Box& box) { add_to_library_path(box, "$CUDA_HOME/lib64:"); }, "never expanded"},
    {"env.library-path", "warn",
     [](Box& box) { box.variables.erase("LD_LIBRARY_PATH"); write(box.system_libraries / "libcudart.so.12", "x"); },
     [](Box& box) { remove_tree(box.system_libraries / "libcudart.so.12"); }, "libcudart.so.12"},
    {"env.stubs", "error",
     [](Box& box) { Box::add_library(box.toolkit / "lib64/stubs", "libcuda.so.1", "libcuda.so");
                    box.variables["LIBRARY_PATH"] = (box.toolkit / "lib64/stubs").string(); },
     [](Box& box) { add_to_library_path(box, box.toolkit / "lib64/stubs"); }, "error 34"},
    {"env.visible-devices", "error", [](Box& box) { box.variables["CUDA_VISIBLE_DEVICES"] = "GPU-abc0,7"; },
     [](Box& box) { box.variables["CUDA_VISIBLE_DEVICES"] = "1,0"; }, "selects no GPU"},
    {"env.startup-files", "warn",
     [](Box& box) { write(box.home / ".bashrc", "# export CUDA_HOME=/usr/local/cuda\neval \"$(cudaenv init)\"\n"); },
     [](Box& box) { write(box.home / ".profile", "\nexport PATH=/usr/local/cuda/bin:$PATH\n"); }, "~/.profile:2"},
    {"link.broken", "error", [](Box& box) { replace_link(box.root / "usr/local/cuda", box.install("11.8")); },
     [](Box& box) { remove_tree(box.root / "usr/local/cuda-11.8"); }, "cudaenv link 12.4"},
    {"link.broken", "warn",
     [](Box& box) { make_folders(box.root / "etc/alternatives"); make_link(box.root / "etc/alternatives/cuda", box.toolkit); },
     [](Box& box) { replace_link(box.root / "usr/local/cuda", box.install("11.8")); }, "alternatives"},
    {"toolkit.runtime-only", "error", remove_toolkit, [](Box& box) { box.add_package("deepspeed-0.16.4"); }, "cudaenv install 12.4"},
    {"toolkit.inconsistent", "error", [](Box& box) { make_link(box.toolkit / "lib64/libcudart.so.12.0", "libcudart.so.12"); },
     [](Box& box) { write_script(box.toolkit / "bin/nvcc", "echo 'release 12.9, V12.9.86'"); }, "nvcc 12.9"},
    {"toolkit.inconsistent", "warn", [](Box& box) { Box::add_library(box.toolkit / "lib64", "libcusolver.so.11", "libcusolver.so.11.6.1"); },
     [](Box& box) { make_link(box.toolkit / "lib64/libcusolver.so.10", "libcusolver.so.11"); }, "is really"},
    {"toolkit.layout", "warn", [](Box& box) { remove_tree(box.toolkit / "nvvm"); },
     [](Box& box) { box.add_tensorflow("2.17.0", "12.3", "8"); }, "libdevice"},
    {"toolkit.layout", "warn", [](Box& box) { fake_conda_toolkit(box.home / "miniforge3", "12.4.131"); },
     [](Box& box) { box.variables["CUDA_HOME"] = (box.home / "miniforge3").string(); }, "no lib64"},
    {"driver.missing", "error", [](Box& box) { remove_tree(box.root / "proc/driver"); write(box.root / "sys/bus/pci/devices/0000:00:00.0/class", "0x040300"); },
     [](Box& box) { write(box.root / "sys/bus/pci/devices/0000:00:00.0/class", "0x030200"); }, "sudo apt install nvidia-driver"},
    {"driver.missing", "error", [](Box& box) { write(box.root / ".dockerenv", ""); },
     [](Box& box) { remove_tree(box.system_libraries / "libcuda.so.1"); }, "--gpus all"},
    {"driver.nouveau", "error", [](Box& box) { make_link(box.root / "sys/bus/pci/devices/0000:00:00.0/driver", "../nvidia"); },
     [](Box& box) { replace_link(box.root / "sys/bus/pci/devices/0000:00:00.0/driver", "../nouveau"); }, "update-initramfs"},
    {"driver.too-old", "error",
     [](Box& box) { box.set_driver("470.57.02", {"NVIDIA A100-SXM4-40GB"}); add_compat(box, "550.54.15"); },
     [](Box& box) { remove_tree(box.toolkit / "compat"); }, "needs driver 525.60.13"},
    {"driver.ptx", "warn", [](Box& box) { box.set_driver("550.54.14", {"Tesla T4"}); },
     [](Box& box) { box.set_driver("535.104.05", {"Tesla T4"}); }, "error 222"},
    {"driver.mismatch", "error", [](Box& box) { write(box.system_libraries / "libcuda.so.535.104.05", "left over"); },
     [](Box& box) { Box::add_library(box.system_libraries, "libcuda.so.1", "libcuda.so.550.90.07"); }, "sudo reboot"},
    {"driver.compat", "error", [](Box& box) { box.set_driver("550.54.15", {"NVIDIA H100 PCIe"}); add_compat(box, "575.57.08"); },
     [](Box& box) { box.set_driver("550.54.15", {"NVIDIA GeForce RTX 3090"}); }, "error 804"},
    {"driver.compat", "error", [](Box& box) { add_compat(box, "550.54.15"); }, [](Box& box) { add_compat(box, "535.104.05"); }, "error 803"},
    {"driver.fabric-manager", "error", add_nvswitch, [](Box& box) { remove_tree(box.root / "proc/812"); }, "nvidia-fabricmanager-550"},
    {"driver.fabric-manager", "warn", add_nvswitch,
     [](Box& box) { write_script(box.bin / "nv-fabricmanager", "echo 'Fabric Manager version is : 535.104.05'"); }, "535.104.05"},
    {"driver.wsl", "error", enter_wsl,
     [](Box& box) { Box::add_library(box.toolkit / "lib64", "libcuda.so.1", "libcuda.so.535.104.05"); }, "hides"},
    {"driver.wsl", "warn", enter_wsl,
     [](Box& box) { box.variables["LD_LIBRARY_PATH"] = (box.toolkit / "lib64").string();
                    make_folders(box.root / "usr/lib/wsl/lib/cached"); make_link(box.root / "usr/lib/wsl/lib/cached/libcuda.so.1", "../libcuda.so.1");
                    add_to_library_path(box, box.root / "usr/lib/wsl/lib/cached"); }, "/usr/lib/wsl/lib:"},
    {"driver.ceiling", "info", [](Box& box) { box.set_driver("550.144.03", {"NVIDIA L4"}); },
     [](Box& box) { box.set_driver("575.57.08", {"NVIDIA L4"}); }, "switching toolkits does not change it"},
    {"gpu.too-new", "error", [](Box& box) { box.set_driver("550.54.15", {"NVIDIA H100 80GB HBM3"}); },
     [](Box& box) { box.set_driver("570.86.10", {"NVIDIA GeForce RTX 5090"}); }, "too old to target"},
    {"gpu.too-old", "error", [](Box& box) { box.variables["TORCH_CUDA_ARCH_LIST"] = "5.0;8.6+PTX"; },
     [](Box& box) { box.variables["TORCH_CUDA_ARCH_LIST"] = "3.7 8.6"; }, "TORCH_CUDA_ARCH_LIST"},
    {"compiler.missing", "error", [](Box& box) { box.variables["CUDAHOSTCXX"] = "g++"; },
     [](Box& box) { box.variables.erase("CUDAHOSTCXX"); remove_tree(box.bin / "g++"); }, "sudo apt install g++"},
    {"compiler.too-new", "error", [](Box& box) { box.set_compiler("13.3.0"); }, [](Box& box) { box.set_compiler("14.1.0"); }, "g++-12"},
    {"compiler.glibc", "error", [](Box& box) { write(box.system_libraries / "libc.so.6", "release version 2.40."); },
     [](Box& box) { write(box.system_libraries / "libc.so.6", "release version 2.41."); }, "CUDA 13.0 or later"},
    {"cudnn.missing", "error",
     [](Box& box) { remove_tree(box.site); box.add_tensorflow("2.18.0", "12.5.1", "9");
                    fake_wheel(box.venv, "cudnn_cu12-9.3.0.75", {"cudnn/lib/libcudnn.so.9"}); },
     [](Box& box) { remove_tree(box.site / "nvidia"); }, "libcudnn.so.9"},
    {"cudnn.incomplete", "error", [](Box& box) { remove_tree(box.toolkit / "lib64/libcudnn.so"); },
     [](Box& box) { remove_tree(box.toolkit / "lib64/libcudnn_cnn_train.so.8"); }, "libcudnn_cnn_train.so.8"},
    {"cudnn.conflict", "error", [](Box& box) { Box::add_cudnn(box.base / "old", "8.2.1"); add_to_library_path(box, box.base / "old/lib64"); },
     [](Box& box) { box.variables["LD_LIBRARY_PATH"] = fmt::format("{}/old/lib64:{}/lib64", box.base, box.toolkit); }, "is 8.2.1"},
    {"cudnn.conflict", "error", [](Box& box) { write(box.toolkit / "lib64/libcudnn.so.8.2.1", "left over"); },
     [](Box& box) { replace_link(box.toolkit / "lib64/libcudnn.so.8", "libcudnn.so.8.2.1"); }, "the library is 8.2.1"},
    {"framework.cuda-mismatch", "warn", [](Box& box) { box.add_torch("2.4.0", "12.4"); },
     [](Box& box) { box.add_torch("2.4.0", "12.1"); }, "extensions build with a warning\""},
    {"framework.cuda-mismatch", "error", [](Box& box) { box.add_package("cupy_cuda12x-13.3.0"); },
     [](Box& box) { box.add_torch("2.4.0", "11.8"); }, "extensions do not build"},
    {"framework.cuda-mismatch", "error", [](Box& box) { make_folders(box.site / "apex/amp"); },
     [](Box& box) { box.variables["CUDA_HOME"] = box.install("12.1").string(); }, "the toolkit is 12.1"},
    {"framework.libraries", "error", [](Box& box) { box.add_tensorflow("2.14.0", "11.8", "8"); },
     [](Box& box) { remove_tree(box.site); box.add_tensorflow("2.14.0", "11.8", "8"); }, "libcudart.so.11.0"},
    {"framework.shadowed", "error",
     [](Box& box) { fake_wheel(box.venv, "nvjitlink_cu12-12.9.86", {"nvjitlink/lib/libnvJitLink.so.12"}); },
     [](Box& box) { Box::add_library(box.toolkit / "lib64", "libnvJitLink.so.12", "libnvJitLink.so.12.4.127"); }, "an older version"},
    {"framework.gpu", "error", [](Box& box) { box.set_driver("550.54.15", {"NVIDIA GeForce GTX 750 Ti"}); },
     [](Box& box) { box.set_driver("570.86.10", {"NVIDIA GeForce RTX 5090"}); }, "has no code"},
    {"framework.gpu", "warn", [](Box& box) { box.add_package("jaxlib-0.4.35"); }, [](Box& box) { box.add_torch("2.5.1+cpu", ""); }, "CPU build"},
    {"pin.unmet", "warn", [](Box& box) { write(box.home / ".cudaversion", "cuda = 12.4\ncudnn = 8"); },
     [](Box& box) { write(box.home / ".cudaversion", "cuda = 12.4\ncudnn = 9.1"); }, "install 12.4 --cudnn 9.1"},
    {"build.stale-cache", "warn", [](Box& box) { write_cache(box, box.root / "usr/local/cuda"); },
     [](Box& box) { write_cache(box, box.install("11.8")); }, "cuda-11.8"},
    {"driver.uvm", geteuid() == 0 ? "warn" : "error",
     [](Box& box) { write(box.root / "proc/modules", "nvidia_uvm 1 0 - Live 0x0\nnvidia 1 1 nvidia_uvm, Live 0x0\n"); },
     [](Box& box) { write(box.root / "proc/modules", "nvidia 1 0 - Live 0x0\n"); }, "sudo apt install nvidia-modprobe"},
    {"env.nvcc-link", "error",
     [](Box& box) { make_link(box.bin / "nvcc", box.toolkit / "bin/nvcc"); box.variables["PATH"] = box.bin.string(); },
     [](Box& box) { write(box.toolkit / "bin/nvcc.profile", ""); write(box.toolkit / "bin/nvcc", read("/bin/true")); }, "is a link to"},
    {"env.ptxas", "warn",
     [](Box& box) { write_script(box.toolkit / "bin/ptxas", "echo release 12.4"); write_script(box.bin / "ptxas", "echo release 11.5"); },
     [](Box& box) { box.variables["PATH"] = fmt::format("{}:{}/bin", box.bin, box.toolkit); }, "of CUDA 11.5"},
    {"env.conda-libraries", "warn",
     [](Box& box) { fake_conda_package(box.home / "env", "a-1", {"lib/liba.so"}); add_to_library_path(box, box.home / "env/lib"); },
     [](Box& box) { write(box.home / "env/lib/libcrypto.so.1.1", ""); }, "replace the system's"},
    {"env.architectures", "error", [](Box& box) { box.variables["TORCH_CUDA_ARCH_LIST"] = "8.0 9.0a;8.6+PTX;Ampere"; },
     [](Box& box) { box.variables["TORCH_CUDA_ARCH_LIST"] = "8.0,sm_86"; }, "TORCH_CUDA_ARCH_LIST='8.0;8.6'"},
    {"env.architectures", "info", [](Box&) {},
     [](Box& box) { remove_tree(box.root / "proc/driver"); remove_tree(box.root / "sys/bus"); }, "7.5;8.0;9.0+PTX"},
    {"toolkit.headers", "warn", [](Box& box) { remove_tree(box.toolkit / "include/cusparse.h"); remove_tree(box.site / "torch"); },
     [](Box& box) { box.add_torch("2.5.1+cu124", "12.4"); }, "--with cusparse"},
    {"toolkit.layout", "warn", [](Box& box) { remove_tree(box.site); box.add_package("jax_cuda12_plugin-0.4.25"); },
     [](Box& box) { remove_tree(box.root / "usr/local/cuda"); }, "--xla_gpu_cuda_data_dir="},
    {"cudnn.missing", "warn",
     [](Box& box) { remove_tree(box.site); box.add_package("onnxruntime_gpu-1.18.0", "onnxruntime/capi/build_and_package_info.py", "cuda_version = '12.2'");
                    fake_wheel(box.venv, "cudnn_cu12-9.3.0.75", {"cudnn/lib/libcudnn.so.9"}); },
     [](Box& box) { remove_tree(box.site / "onnxruntime_gpu-1.18.0.dist-info"); box.add_package("onnxruntime_gpu-1.22.0"); }, "does not look in wheels"},
    {"framework.symbols", "error", add_torch_with_wheels,
     [](Box& box) { add_to_library_path(box, box.add_compiled("a-1", "../../old/libnvJitLink.so.12", "").parent_path());
                    remove_tree(box.site / "a-1.dist-info"); }, "needs __nvJitLinkComplete_12_4"},
    {"framework.gpu", "warn", [](Box& box) { remove_tree(box.site); }, [](Box& box) { box.add_package("jaxlib-0.6.2"); }, "'jax[cuda12]==0.6.2.*'"},
    {"package.cuda", "error", [](Box& box) { add_extension(box, "mmcv-1.3.0", "", {"libcudart.so.12"}); },
     [](Box& box) { add_extension(box, "mmcv-1.3.0", "", {"libcudart.so.11.0"}); }, "mmcv 1.3.0 is built for CUDA 11.x"},
    {"package.cuda", "warn", [](Box& box) { add_extension(box, "ctranslate2-4.7.0", "", {}); },
     [](Box& box) { remove_tree(box.site / "ctranslate2-4.7.0.dist-info"); add_extension(box, "ctranslate2-3.24.0", "", {}); }, "needs libcublas.so.11"},
    {"package.torch", "error",
     [](Box& box) { box.add_compiled_torch(); add_extension(box, "flash_attn-2.7", "extern int _ZN3c103newEv; int* a = &_ZN3c103newEv;", {"libc10.so"}); },
     [](Box& box) { add_extension(box, "flash_attn-2.7", "extern int _ZN3c103oldEv; int* a = &_ZN3c103oldEv;", {"libc10.so"}); }, "--no-build-isolation --no-binary flash-attn"},
    {"package.torch", "error", [](Box& box) { box.add_compiled_torch(false); add_extension(box, "a-1", "", {"libc10.so"}); },
     [](Box& box) { box.add_torch("2.5.1+cpu", ""); add_extension(box, "a-1", "", {"libc10.so", "libc10_cuda.so"}); }, "is a CPU build"},
    {"package.cpu-only", "warn", [](Box& box) { box.add_compiled_torch(); add_extension(box, "mmcv-2.1", "", {"libc10.so", "libc10_cuda.so"}); },
     [](Box& box) { add_extension(box, "mmcv-2.1", "", {"libc10.so"}); }, "FORCE_CUDA=1"},
    {"package.overwritten", "error", [](Box& box) { add_nccl_wheels(box, "cu11", "cu12"); },
     [](Box& box) { add_nccl_wheels(box, "cu12", "cu11"); }, "--no-deps 'nvidia-nccl-cu12==2.21.5'"},
    {"driver.smi", "unknown", [](Box& box) { write_script(box.bin / "nvidia-smi", "echo 'Unlisted, GPU-abc, 550.54.15, 8.6'"); },
     [](Box& box) { write_script(box.bin / "nvidia-smi", "echo 'Unable to determine the device handle'; exit 15"); }, "device handle"},
};
// clang-format on

} // namespace

TEST_CASE("doctor: each check fires for its fault, and a near miss raises no alarm at all") {
    const Case& each = cases[GENERATE(range(std::size_t{0}, cases.size()))];
    CAPTURE(each.id, each.says);
    Box box;
    each.near_miss(box);
    CHECK(box.problems().empty());
    CHECK(box.finding(each.id)["status"] != each.status);
    each.fault(box);
    const auto finding = box.finding(each.id);
    CHECK(finding["status"] == each.status);
    CHECK_THAT(finding.dump(), has(each.says));
}

namespace {

/// Stand-ins for whatever the fixes install, as a directory that is a mirror.
struct FixMirror : Mirrored {
    FixMirror() {
        for (const char* release : {"11.8.0", "12.1.1", "12.4.1", "12.8.1"}) {
            publish_fake_toolkit(release);
            const Version series = version_in(release).first(2);
            for (const auto& [name, stem] : {std::pair{"cuda_cudart", "cudart"},
                                             {"libcublas", "cublas"},
                                             {"libcufft", "cufft"},
                                             {"libcusolver", "cusolver"},
                                             {"libcusparse", "cusparse"},
                                             {"libnvjitlink", "nvJitLink"}}) {
                const fs::path files = component(name);
                for (const std::string& library :
                     {soname_in(series, stem), fmt::format("lib{}.so", stem)}) {
                    write(files / "lib" / library, "stand-in");
                }
                const std::string& header = component_row(name)["header"];
                write(files / "include" / (header.empty() ? "cuda.h" : header),
                      cuda_header(release));
                publish(release, name);
            }
        }
        for (const char* release : {"8.9.6", "9.1.0"}) {
            const fs::path files = component("cudnn");
            fake_cudnn(files / "include", files / "lib", release);
            for (const char* part : {"ops_infer", "ops_train", "cnn_infer", "cnn_train",
                                     "adv_infer", "adv_train", "graph", "ops", "cnn", "adv"}) {
                Box::add_library(files / "lib", fmt::format("libcudnn_{}.so.{}", part, release[0]),
                                 fmt::format("libcudnn_{}.so.{}", part, release));
            }
            publish(release, "cudnn", "cuda12");
        }
    }
};

/// The commands of a fix's first alternative, if they are all cudaenv's or the shell's own.
std::optional<std::string> runnable_part(const std::string& fix) {
    static const std::regex commands(
        R"((?:^|own: |to the pin, and |run: )((?:cudaenv (?:install|use|link)|eval|export|unset) (?:'[^']*'|[^,;']|,[^ ])*))");
    std::smatch match;
    return std::regex_search(fix, match, commands) && !contains(fix, "to get one") &&
                   !contains(fix, "conda create")
               ? std::optional(match.str(1))
               : std::nullopt;
}

} // namespace

TEST_CASE("doctor: no fix has a placeholder, and after a fix's commands its finding is gone") {
    NEEDS("curl")
    const FixMirror mirror;
    std::size_t fixed = 0;
    for (const Case& each : cases) {
        Box box;
        each.near_miss(box);
        each.fault(box);
        const auto finding = box.finding(each.id);
        const std::string fix = finding["fix"].is_string() ? finding["fix"].get<std::string>() : "";
        CAPTURE(each.id, each.says, fix);
        CHECK_THAT(fix, !has("VERSION") && !has("CAPABILITY") && !has("add PATH") &&
                            !has("cudaenv recommend"));
        if (const auto commands = runnable_part(fix)) {
            make_link(box.bin / "curl", "/usr/bin/curl");

            write(box.home / ".config/cudaenv/config.toml",
                  fmt::format("mirror = \"file://{}\"\n", mirror.served));
            // Whoever has a pin has the hook, which runs again before the next command.
            const Outcome outcome = box.run(
                {"/bin/bash", "-c",
                 fmt::format("{}{{ {}; }} >&2; eval \"$PROMPT_COMMAND\"; cudaenv doctor >after",
                             path_exists(box.home / ".cudaversion") && each.id != "env.selection"
                                 ? R"sh(eval "$(cudaenv init)"; )sh"
                                 : "",
                             *commands)});
            const Strings lines = split(read(box.directory / "after"), '\n');
            const auto left = std::ranges::find_if(lines, [&](const std::string& line) {
                return contains(line, " " + each.id + ":");
            });
            const std::string still = left == lines.end() ? "" : *left + outcome.err;
            CAPTURE(still);
            CHECK(still.empty());
            CHECK_THAT(lines.back() + lines.at(lines.size() - 2), has("checks passed"));
            ++fixed;
        }
    }
    CHECK(fixed >= 30);
}

TEST_CASE("doctor: no check is without such a case") {
    for (const auto group : {driver_checks, environment_checks, toolkit_checks, compiler_checks,
                             framework_checks, package_checks}) {
        for (const Check& check : group()) {
            CAPTURE(check.id);
            CHECK(std::ranges::find(cases, check.id, &Case::id) != cases.end());
        }
    }
}
