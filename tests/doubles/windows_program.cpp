// A double of the Windows programs that cannot be had here. Its own name says which it plays: nvcc,
// the programs that nvcc would make, nvidia-smi, vswhere, curl, or an editor that holds a file
// open.

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <windows.h>

int _dowildcard = 0; // NOLINT

namespace {

void print(const std::wstring& text) {
    std::string bytes(text.size() * 3, '\0');
    bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                     bytes.data(), static_cast<int>(bytes.size()), nullptr,
                                     nullptr));
    std::printf("%s\n", bytes.c_str());
}

std::wstring variable(const wchar_t* name) {
    const wchar_t* value = _wgetenv(name);
    return value != nullptr ? value : L"";
}

int play_nvcc(const std::wstring& self, int argc, wchar_t** argv) {
    if (argc > 2 && std::wstring(argv[1]) == L"-o") {
        // Like the real one, it fails without a host compiler.
        if (std::wstring(argv[argc - 2]) != L"-ccbin") {
            print(L"nvcc fatal   : Cannot find compiler 'cl.exe' in PATH");
            return 1;
        }
        if (std::wstring(argv[4]) == L"shared" && self.find(L"13.") != std::wstring::npos) {
            print(L"nvcc fatal   : Use 'hybrid' instead.");
            return 1;
        }
        const std::wstring probe = variable(L"REAL_PROBE");
        const std::wstring made = std::wstring(argv[3]) == L"-E"
                                      ? std::wstring(argv[argc - 1]) + L"\\cl.exe"
                                  : probe.empty() ? self
                                                  : probe;
        return CopyFileW(made.c_str(), argv[2], FALSE) != 0 ? 0 : 1;
    }
    const std::size_t version = self.rfind(L"\\v") + 2;
    print(L"release " + self.substr(version, self.find(L'\\', version) - version));
    for (int at = 1; at < argc; ++at) {
        print(L"[" + std::wstring(argv[at]) + L"]");
    }
    for (const wchar_t* name : {L"Path", L"CUDA_PATH", L"CUDA_HOME", L"CUDAToolkit_ROOT",
                                L"CUDACXX", L"INCLUDE", L"LIB", L"CUDNN_PATH"}) {
        print(name + (L"=" + variable(name)));
    }
    return argc > 1 && std::wstring(argv[1]) == L"fail" ? 42 : 0;
}

/// It answers every URL from the directory in SERVED. With STALL, a download stops half way.
int play_curl(const std::vector<std::wstring>& words) {
    const auto after = [&](const wchar_t* flag) {
        const auto found = std::ranges::find(words, flag);
        return found != words.end() ? *std::next(found) : L"";
    };
    const std::wstring url = after(L"--url");
    std::ifstream file(std::filesystem::path(variable(L"SERVED") + url.substr(url.find(L'/', 8))),
                       std::ios::binary);
    if (!file) {
        print(L"curl: (22) The requested URL returned error: 404");
        return 22;
    }
    const std::string bytes = (std::ostringstream() << file.rdbuf()).str();
    const std::filesystem::path output = after(L"--output");
    if (output.empty()) {
        std::printf("%s", bytes.c_str());
        return 0;
    }
    const bool stalls = !variable(L"STALL").empty();
    const std::size_t start = exists(output) ? file_size(output) : 0;
    std::ofstream(output, std::ios::binary | std::ios::app)
        << bytes.substr(start, stalls ? bytes.size() / 2 : bytes.size());
    Sleep(stalls ? INFINITE : 0);
    return 0;
}

} // namespace

int wmain(int argc, wchar_t** argv) { // NOLINT(bugprone-exception-escape)
    std::wstring self(4096, L'\0');
    self.resize(GetModuleFileNameW(nullptr, self.data(), 4096));
    if (self.ends_with(L"nvidia-smi.exe")) {
        if (argc < 2 ||
            std::wstring(argv[1]).ends_with(L"compute_cap")) { // Too new for this driver.
            return 2;
        }
        print(L"GeForce RTX 2070, GPU-1, 452.41");
    } else if (self.ends_with(L"vswhere.exe")) {
        print(L"C:\\VS");
    } else if (self.ends_with(L"editor.exe")) {
        const std::ifstream held{std::filesystem::path(argv[1])};
        std::ofstream("opened").close();
        Sleep(INFINITE);
    } else if (self.ends_with(L"curl.exe")) {
        return play_curl({argv, argv + argc});
    } else if (self.ends_with(L"probe.exe") && !variable(L"PROBE_SAYS").empty()) {
        print(variable(L"PROBE_SAYS"));
        return variable(L"PROBE_SAYS").find(L"error") != std::wstring::npos ? 1 : 0;
    } else if (self.ends_with(L"smoke.exe")) {
        print(L"cudaenv checked 1024 0");
    } else if (self.ends_with(L"probe.exe")) { // On a machine without a driver.
        print(L"cudaenv runtime-file " + variable(L"CUDA_PATH") + L"\\bin\\cudart64_110.dll");
        print(L"cudaenv driver-version 0\ncudaenv error 35 cudaErrorInsufficientDriver");
        return 1;
    } else {
        return play_nvcc(self, argc, argv);
    }
    return 0;
}
