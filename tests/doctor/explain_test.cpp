#include "compat/table.hpp"
#include "doctor/explain/explain.hpp"
#include "doctor/fix_lines.hpp"
#include "support/workstation.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

std::vector<Finding> explained(const Sandbox& box, const std::string& log,
                               std::size_t piece = 1 << 20) {
    LogReader reader;
    for (std::size_t at = 0; at < log.size(); at += piece) {
        reader.feed(log.substr(at, piece));
    }
    reader.feed("");
    Session session(box.machine(), box.variables);
    return explain(reader, session, Facts{});
}

std::string ids_for(const Sandbox& box, const std::string& log, std::size_t piece = 1 << 20) {
    Strings ids;
    std::ranges::transform(explained(box, log, piece), std::back_inserter(ids), &Finding::id);
    return join(ids, " ");
}

} // namespace

TEST_CASE_METHOD(Sandbox,
                 "explain: the messages that people see are recognised, however the log is cut") {
    const auto [message, id] = GENERATE(table<std::string, std::string>({
        {"FileNotFoundError: [Errno 2] No such file or directory: ':/usr/local/cuda/bin/nvcc'",
         "env.cuda-home"},
        {"bash: nvcc: command not found", "env.nvcc-missing"},
        {"nvcc fatal   : Unsupported gpu architecture 'compute_86'", "gpu.too-new"},
        {"fatal error: cuda_runtime.h: No such file or directory", "link.broken"},
        {"OSError: CUDA_HOME environment variable is not set.", "toolkit.runtime-only"},
        {"/usr/bin/ld: cannot find -lcudart", "toolkit.layout"},
        {"NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.",
         "driver.missing"},
        {"ERROR: The Nouveau kernel driver is currently in use by your system.", "driver.nouveau"},
        {"Failed to initialize NVML: Driver/library version mismatch", "driver.mismatch"},
        {"CUDA driver version is insufficient for CUDA runtime version", "driver.too-old"},
        {"Unexpected error from cudaGetDeviceCount(). Error 802: system not yet initialized",
         "driver.fabric-manager"},
        {"cudaGetDeviceCount returned 804", "driver.compat"},
        {"CUDA_ERROR_STUB_LIBRARY", "env.stubs"},
        {"RuntimeError: CUDA error: unknown error", "cuda.error-999"},
        {"gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory",
         "compiler.missing"},
        {"#error -- unsupported GNU version! gcc versions later than 10 are not supported!",
         "compiler.too-new"},
        {"error: exception specification is incompatible with that of previous function \"cospi\"",
         "compiler.glibc"},
        {"Cannot load cudnn shared library. Cannot invoke method cudnnGetVersion.",
         "cudnn.missing"},
        {"fatal error: cudnn_version.h: No such file or directory", "cudnn.incomplete"},
        {"libcudnn_cnn_train.so.8: undefined symbol: _ZN5cudnn3cnn", "cudnn.conflict"},
        {"The detected CUDA version (12.1) mismatches the version that was used to compile",
         "framework.cuda-mismatch"},
        {"dlerror: libcudart.so.10.1: cannot open shared object file: No such file or directory",
         "framework.libraries"},
        {"libcusparse.so.12: undefined symbol: __nvJitLinkAddData_12_1", "framework.shadowed"},
        {"RuntimeError: CUDA error: no kernel image is available for execution on the device",
         "framework.gpu"},
        {"CMake Error: The current CMakeCache.txt directory /a/CMakeCache.txt is different than "
         "the directory /b",
         "build.stale-cache"},
        {"ImportError: DLL load failed while importing _C: not found", "windows.dll-path"},
        {"ImportError: DLL load failed while importing _ssl: not found", ""},
        {"/usr/local/cuda/bin/nvcc -c a.cu: fatal error: a.h: No such file or directory", ""},
        {"nvcc fatal   : Unsupported gpu architecture 'compute_35'", "gpu.too-old"},
        {"RuntimeError: No CUDA GPUs are available", "env.visible-devices"},
        {"cudaGetDeviceCount returned 38", "env.visible-devices"},
        {"No CUDA toolset found.", "windows.vs-integration"},
        {"make: *** [Makefile:3: cuda/kernel.o] Error 100", ""},
        {"curl: unknown error 35", ""},
        {"CUDA_ERROR_NO_DEVICE: no CUDA-capable device is detected", "env.visible-devices"},
        {"a.c:1:10: schwerwiegender Fehler: cudnn.h: Datei oder Verzeichnis nicht gefunden",
         "cudnn.missing"},
        {"a.c:1:10: 致命错误：nccl.h：没有那个文件或目录", "library.missing"},
        {"ImportError: libnvinfer.so.8: Jaettua objektitiedostoa ei voi avata", "library.missing"},
        {"/usr/bin/ld: -lcuda kann nicht gefunden werden", "build.driver-library"},
        {"a.cu(3): fatal error C1083: Impossibile aprire il file di inclusione: 'cublas_v2.h'",
         "toolkit.headers"},
        {"Could not locate cublas64_12.dll", "windows.dll-path"},
        {"\x1b[1ma.c:1:10: \x1b[31mfatal error: \x1b[0mcurand\x1b[Kkernel.h: No such file",
         "toolkit.headers"},
        {"  Target \"a\" links to:\n\n    CUDA::cusparse\n\n  but the target was not found.",
         "toolkit.layout"},
        {"/e/site-packages/vllm/_C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi",
         "package.torch"},
        {"a.cu(7): error: identifier \"__syncwarp\" is undefined", "toolkit.version"},
        {"/usr/include/c++/14/type_traits(1610): error: type name is not allowed",
         "compiler.too-new"},
        {"ptxas a.ptx, line 5; fatal : Unsupported .version 8.4; current version is '7.5'",
         "env.ptxas"},
        {"could not select device driver \"\" with capabilities: [[gpu]]", "container.runtime"},
        {"  The program stopped, and said that the NVIDIA driver on your\n  system is too old.",
         "driver.too-old"},
        {std::string(70, 'x') + " libcublas\n.so.11: cannot open shared object file",
         "framework.libraries"},
        {"a.cu:1:10: fatal error: my_cuda.h: No such file or directory", ""},
        {"/usr/local/cuda/include/cuda_fp16.h:12:3: note: this cannot be it", ""},
        {"I dso_loader.cc:49] Successfully opened dynamic library libcudart.so.11.0", ""},
        {"a.cu(2): error: identifier \"cudaHelper\" is undefined\nerror: command '/a/bin/nvcc' "
         "failed with exit code 1",
         ""},
        {"t: W dso_loader.cc:64] libnvinfer.so.7: cannot open shared object file\nCUDA error: out "
         "of memory",
         ""},
        {"RuntimeError: CUDA error: device-side assert triggered\nCUDNN_STATUS_NOT_INITIALIZED",
         ""},
        {"a.h:9:5: error: ‘cudaStreamCaptureModeGlobal’ was not declared in this scope",
         "toolkit.version"},
        {"/usr/bin/ld: liba.so.0: undefined reference to `cuDeviceGet'", "build.driver-library"},
        {"THCudaCheck FAIL file=a.cu line=1 error=98 : unrecognized error code",
         "framework.cuda-mismatch"},
        {"[WinError 127] Error loading \"C:\\e\\torch\\lib\\a.dll\" or one of its dependencies",
         "windows.dll-path"},
        {"/e/compiler_compat/ld: cannot find -lcuda", "build.driver-library"},
        {"/e/compiler_compat/ld: cannot find -lc", "compiler.linker"},
        {"/usr/bin/ld : ne peut trouver -lcublas", "toolkit.layout"},
        {"'nvcc' \xb2\xbb\xca\xc7\xc4\xda\xb2\xbf\xbb\xf2\xcd\xe2\xb2\xbf\xc3\xfc\xc1\xee",
         "env.nvcc-missing"},
        {"libcudnn.\nso.8: cannot open shared object file", "cudnn.missing"},
        {"No module named 'cupy_helpers'", ""},
        {"Could not find cuda_kernels.yaml", ""},
        {"No matching distribution found for my-gpu-utils", ""},
        {"/usr/include/c++/12/bits/stl_vector.h(9): error: no instance of constructor", ""},
        {"a.cu(2): error: identifier \"cublasHandel\" is undefined", ""},
        {"a.o: undefined reference to `cudaHelperInit()'", ""},
        {"[Errno 95] Operation not supported: '/mnt/cuda-data/x'", ""},
        {"INFO: libcudart.so.12: loaded OK", ""},
        {"    raise RuntimeError(\"CUDA is not available\")\nKeyError: 'a'", ""},
        {"-- Could NOT find CUDNN\na.cpp:1:2: error: 'b' was not declared in this scope", ""},
        {"-- Library that was found nvinfer_LIB_PATH-NOTFOUND", "library.missing"},
        {"/bin/bash: CUDA_TOOLKIT_PATH: unbound variable", "toolkit.runtime-only"},
        {"Unsupported CUDA_VERSION (CUDA_VERSION=10_0)", "toolkit.version"},
        {"cannot open src/a-cuda.cu", ""},
        {"The cuDNN kernel is not supported for this shape\nValueError: bad shape", ""},
        {"a.so: symbol cudaFreeAsync version libcudart.so.11.0 not defined in file",
         "toolkit.inconsistent"},
        {"a.h:1:2: error: too many arguments to function ‘cudnnStatus_t cudnnSetA(int)’",
         "library.version"},
        {"ggml_cuda_compute_forward: MUL_MAT failed\nCUDA error: unknown error", ""},
        {"backtrace up to driver entry point\n  Host Frame: c10::cuda::a() in libc10_cuda.so", ""},
        {"[TensorRT] ERROR: Unsupported ONNX data type: UINT8", ""},
        {"Using device cuda. Checkpoint best.pt not found", ""},
        {"error while loading shared libraries: libmyelin.so.1: cannot open", "library.missing"},
        {"ROCm error: invalid device function", ""},
        {"[3/12] :/usr/local/cuda-9.2/bin/nvcc -c a.cu", "env.cuda-home"},
        {"gcc -I/usr/local/cuda:/include -c a.c", "env.cuda-home"},
        {"PATH=/usr/bin:/usr/local/cuda/bin gcc -I/usr/local/cuda/include", ""},
        {"a.cu:7:10: fatal error: ATen/cuda/Atomic.cuh: No such file", "package.torch"},
        {"a.cu(6): error: class \"at::Tensor\" has no member \"data\"", "package.torch"},
        {"a.h:4:10: fatal error: filesystem: No such file or directory", "compiler.too-old"},
        {"E: Unable to locate package cuda-9-0", "toolkit.version"},
        {"E: Unable to locate package libfoo", ""},
        {"ResolvePackageNotFound:\n  - a=1\n  - cudatoolkit=11.1", "toolkit.version"},
        {"No module named \u201cvllm._C\u201d", "package.torch"},
        {"make: execvp: nvcc: 权限不够", "env.nvcc-missing"},
        {"checking for nvml.h... no", "toolkit.headers"},
        {"checking for nvml.h... yes", ""},
        {"ValueError: the CUDA toolkit is missing", "toolkit.runtime-only"},
        {"C o u l d   n o t   l o c a t e   c u b l a s 6 4 _ 1 2 . d l l", "windows.dll-path"},
        {"E tensorflow/contrib/tensorrt/a.cc:7] the layer is not found", ""},
        {"-- cuDNN not found.", "cudnn.missing"},
        {"which: no nvcc in (/usr/bin:/bin)", "toolkit.runtime-only"},
        {"cudaSetDevice err: 35", "driver.too-old"},
        {"a: /usr/local/cuda/lib64/libOpenCL.so.1: no version information available (required by "
         "b)",
         ""},
        {"CUDA error 3500 at kernel.cu:35", ""},
        {"cuda step done\nexit error 35", ""},
    }));
    CAPTURE(message);
    for (const std::size_t piece : {std::size_t{3}, std::size_t{1} << 20}) {
        CHECK(ids_for(*this, "Collecting x\r\n" + message + "\nFailed\n", piece) == id);
    }
}

TEST_CASE_METHOD(Sandbox, "explain: UTF-16 is read, and in a long log the first cause leads") {
    const std::string log = "Could not find CUDA\r\nerror: libcudnn.so.9: cannot open\r\nbash: "
                            "nvcc: command not found\r\n";
    const std::string bytes = GENERATE_COPY(std::string(log), utf16(log), utf16(log, true));
    CHECK(ids_for(*this, bytes, 7) == "cudnn.missing env.nvcc-missing");
    CHECK(ids_for(*this, std::string("\x7e\x62\x0d\x4e\x30\x52 \0n\0v\0c\0c\0\n\0", 18), 7) ==
          "toolkit.runtime-only"); // 找不到 nvcc, with no byte-order mark.
}

TEST_CASE_METHOD(Sandbox, "explain: every phrase is known, and its fix is made whole") {
    for (const Row& row : table_rows("data/symptoms.tsv")) {
        std::string message = split(row["patterns"], '|').front();
        for (const Row& list : table_rows("data/symptom_words.tsv")) {
            message = replaced(message, "<" + list["name"] + ">", "{" + list["words"] + "}");
        }
        for (std::size_t open = 0;
             (open = message.find('{')) != std::string::npos;) { // The first of each choice.
            message.replace(open, message.find('}') - open + 1,
                            message.substr(open + 1, message.find_first_of(",}", open) - open - 1));
        }
        CAPTURE(message);
        const auto findings = explained(*this, replaced(replaced(message, "*", " "), "$", ""));
        REQUIRE(
            findings.size() ==
            (row["kind"] == "cause" || row["kind"] == "general" || row["kind"] == "vague" ? 1 : 0));
        for (const Finding& finding : findings) {
            CHECK(finding.message.starts_with(row["cause"]));
            CHECK_THAT(finding.fix, !has("{") && !has("VERSION"));
        }
    }
}

TEST_CASE_METHOD(HealthyWorkstation,
                 "explain: the log gives the numbers, and the machine says what it has") {
    write(install("11.8") / "lib64/libcudart.so.11.0", "stand-in");
    const auto [message, cause, fix] = GENERATE(table<std::string, std::string, std::string>({
        {"libcudart.so.11.0: cannot open", "cuda-11.8/lib64, which the loader does not search",
         "cudaenv use 11.8"},
        {"libcudart.so.12: cannot open", "ran with another environment", "cudaenv exec"},
        {"libcufft.so.12: cannot open", "cuFFT of CUDA 13.x", "cudaenv install 13."},
        {"libcudnn.so.9: cannot open", "there is only another version",
         "cudaenv install 12.4 --cudnn 9"},
        {"Could not load library cudnn_cnn_infer64_8.dll. Error code 126",
         "or lacks the zlibwapi.dll", "cudnn"},
        {"error: cudnn_adv.h: No such file", "needs the other headers beside it", "cudnn"},
        {"libcudnn_cnn_train.so.8: undefined symbol: _ZN5cudnn3cnn", "two cuDNN versions are mixed",
         "leaves one cuDNN"},
        {"error: cusparse.h: No such file", "it is in", "export CPATH="},
        {"error: npp.h: No such file", "lacks it", "--with npp"},
        {"Unsupported gpu architecture 'compute_60'", "which would do", "cudaenv use 12.4"},
        {"Unsupported gpu architecture 'compute_120'", "is too old", "cudaenv install 12."},
        {"Unsupported gpu architecture 'compute_35'", "has dropped it",
         "TORCH_CUDA_ARCH_LIST=8.6+PTX"},
        {"Loaded runtime CuDNN library: 8.5.0 but source was compiled with: 8.6.0.",
         "8.5.0, which is too old", "--cudnn 8.6"},
        {"/tmp/pip-build-env-1/a.py\nThe detected CUDA version (12.4) mismatches the version that "
         "was used to compile\nPyTorch (11.8).",
         "built with 11.8", "--no-build-isolation, so that it takes the installed torch; or: eval"},
        {"RTX 5090 with CUDA capability sm_120 is not compatible with the current PyTorch "
         "installation",
         "capability 12.0", "--index-url https://download.pytorch.org/whl/cu12"},
        {"Could NOT find CUDA: Found unsuitable version \"12.4\", but required is exact\n  version "
         "\"11.8\"",
         "exactly CUDA 11.8", "cudaenv use 11.8"},
        {"libcuda.so.1: cannot open", "is loaded, so the program ran in a container", "--gpus all"},
        {"/e/site-packages/amp_C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi",
         "another version or build of torch", "--no-build-isolation ."},
        {"A was built with CUDA version v11.8,\nbut found v12.4", "built for CUDA 11.8",
         "cudaenv use 11.8"},
        {"Unknown backend gpu", "CPU build", "'jax[cuda12]>=0.4.26,<"},
        {"RuntimeError: CUDA error: initialization error", "forked", "spawn"},
    }));
    CAPTURE(message);
    const auto finding = json({"explain", message})["findings"][0];
    CHECK_THAT(finding["message"].get<std::string>(), has(cause));
    CHECK_THAT(finding["fix"].get<std::string>(), has(fix));
}

TEST_CASE_METHOD(HealthyWorkstation,
                 "explain: a log that only hints at set-up gets doctor's errors") {
    const std::string hint = "error: command '/a/bin/nvcc' failed with exit code 1";
    CHECK(cudaenv({"explain", hint}).status == 1);
    CHECK_THAT(cudaenv({"explain", hint}).err, has("give all of the output"));
    set_compiler("14.1.0");
    CHECK_THAT(cudaenv({"explain", hint}).out, has("compiler.too-new: the log names no cause"));
    CHECK(cudaenv({"explain", "a.cu(1): error: expected a ';'\n" + hint}).status == 1);
}

TEST_CASE_METHOD(Workstation, "explain: every error is known by number and by name") {
    for (const Row& row : table_rows("data/errors.tsv")) {
        CHECK_THAT(cudaenv({"explain", row["code"]}).out, has(row["name"]));
        CHECK_THAT(cudaenv({"explain", row["name"]}).out, has(row["cause"]));
    }
    const Outcome nothing = cudaenv({"explain", "Segmentation", "fault"});
    CHECK(nothing.status == 1);
    CHECK(nothing.out.empty());
    CHECK_THAT(nothing.err, has("nothing in that"));
}

TEST_CASE_METHOD(HealthyWorkstation,
                 "explain: of several causes it names the one that this machine shows") {
    CHECK(json({"explain", "100"})["findings"][0]["id"] == "env.visible-devices");
    remove_tree(root / "proc/driver");
    const auto finding = json({"explain", "100"})["findings"][0];
    CHECK(finding["id"] == "driver.missing");
    CHECK_THAT(finding["fix"].get<std::string>(), has("sudo apt install nvidia-driver"));
}

TEST_CASE_METHOD(
    Sandbox, "explain: a log with one line larger than the memory it may use is read to its end") {
    const Outcome outcome = run({"sh", "-c",
                                 "(head -c 48000000 /dev/zero; echo 'nvcc: not found') | (ulimit "
                                 "-d 16000; cudaenv explain)"});
    CHECK_THAT(outcome.out, has("env.nvcc-missing"));
}

TEST_CASE("explain: a remark never follows a command on its line") {
    CHECK(lines_of_fix("export A='b; c, d'; a pin's way, or: cudaenv use 12.4, which helps") ==
          Strings{"export A='b; c, d'", "a pin's way, or: cudaenv use 12.4", "which helps"});
    CHECK(lines_of_fix("sudo rmmod a; sudo modprobe a").size() == 1);
    CHECK(lines_of_fix("").empty());
}
