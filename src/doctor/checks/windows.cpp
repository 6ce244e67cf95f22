#include "doctor/checks/checks.hpp"

namespace cudaenv {
namespace {

WindowsFacts windows_of(const Facts& facts) {
    return facts.windows.value_or(WindowsFacts{});
}

Verdict windows_driver(const Facts& facts) {
    return facts.hardware.driver || windows_of(facts).has_driver_library
               ? Verdict{}
               : Verdict{Status::info,
                         "there is no NVIDIA driver here, so code can be compiled but not run",
                         "with an NVIDIA card, install its driver"};
}

Verdict msvc_missing(const Facts& facts) {
    const WindowsFacts windows = windows_of(facts);
    if (compiling_toolkit(facts) == nullptr || windows.msvc_on_path || !windows.toolsets.empty()) {
        return {};
    }
    return {Status::error, "vswhere finds no MSVC, and nvcc needs it",
            "install Visual Studio's Build Tools, with Desktop development with C++"};
}

Verdict msvc_refused(const Facts& facts) {
    const WindowsFacts windows = windows_of(facts);
    const ToolkitFacts* found = compiling_toolkit(facts);
    if (found == nullptr || (!windows.msvc_on_path && windows.toolsets.empty())) {
        return {};
    }
    const Msvc used = windows.msvc_on_path ? *windows.msvc_on_path : windows.toolsets.front();
    if (used.number == 0 || windows.limits.oldest == 0) {
        return {Status::unknown,
                used.number == 0 ? fmt::format("the version of {} cannot be told", used.cl)
                                 : "the toolkit's headers do not say which compilers it accepts",
                "cudaenv smoke"};
    }
    if (windows.limits.allow(used)) {
        return {};
    }
    const auto allowed = std::ranges::find_if(
        windows.toolsets, [&](const Msvc& each) { return windows.limits.allow(each); });
    const bool has_another = allowed != windows.toolsets.end();
    return {
        has_another && !windows.msvc_on_path ? Status::warn : Status::error,
        fmt::format("{} is MSVC {}, and CUDA {} takes {} to {}", used.cl, used.number,
                    found->toolkit.version.text(), windows.limits.oldest, windows.limits.newest),
        has_another ? fmt::format("build in a prompt from: vcvarsall x64 -vcvars_ver={}",
                                  allowed->toolset())
                    : fmt::format("in Visual Studio Installer, add an MSVC toolset from {} to {}",
                                  Msvc{windows.limits.oldest, {}}.toolset(),
                                  Msvc{windows.limits.newest, {}}.toolset())};
}

Verdict dll_path(const Facts& facts) {
    const WindowsFacts windows = windows_of(facts);
    if (windows.unlisted_dlls) {
        return {
            Status::warn,
            fmt::format("{} has the toolkit's DLLs, and is not on Path", *windows.unlisted_dlls),
            pin_command(facts)};
    }
    if (!windows.has_vc_runtime && (facts.toolkit || !facts.python.frameworks.empty())) {
        return {Status::warn, "the Visual C++ runtime is missing, which gives \"DLL load failed\"",
                "winget install Microsoft.VCRedist.2015+.x64"};
    }
    return {};
}

Verdict vs_integration(const Facts& facts) {
    const WindowsFacts windows = windows_of(facts);
    if (windows.lacking_integration.empty()) {
        return {};
    }
    const fs::path& directory = windows.lacking_integration.front();
    return {
        Status::warn,
        fmt::format("{} lacks this toolkit's files, so CMake's Visual Studio generator finds no "
                    "CUDA toolset",
                    directory),
        windows.integration_files
            ? fmt::format("as an administrator, copy the files of {} there; or give CMake: -T "
                          "\"cuda=$env:CUDA_PATH\"",
                          *windows.integration_files)
            : "get the toolkit from NVIDIA's zips or installer, which have them; or use: cmake -G "
              "Ninja"};
}

} // namespace

std::vector<Check> windows_checks() {
    constexpr OperatingSystem windows = OperatingSystem::windows;
    return {
        {"driver.missing", "no driver is missing", windows_driver, windows},
        {"compiler.missing", "nvcc lacks no host compiler", msvc_missing, windows},
        {"compiler.too-new", "no host compiler is too new for the toolkit", msvc_refused, windows},
        {"windows.dll-path", "the DLLs that CUDA programs need are found", dll_path, windows},
        {"windows.vs-integration", "no Visual Studio lacks the toolkit's build customisations",
         vs_integration, windows}};
}

} // namespace cudaenv
