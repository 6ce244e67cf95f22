#include "doctor/probes/probes.hpp"

#include "find/layouts/layout.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

void probe_integration(WindowsFacts& facts, const Toolkit& toolkit, const Paths& studios) {
    if (const fs::path files = toolkit.root / msbuild_folder; is_folder(files)) {
        facts.integration_files = files;
    }
    for (const fs::path& studio : studios) {
        // Visual Studio 2017 has them in the first place, and later ones under a toolset.
        const Strings versions = names_in(studio / "MSBuild/Microsoft/VC", "v1");
        const fs::path directory =
            (versions.empty() ? studio / "Common7/IDE/VC/VCTargets"
                              : studio / "MSBuild/Microsoft/VC" / versions.back()) /
            "BuildCustomizations";
        if (!path_exists(directory / fmt::format("CUDA {}.props", toolkit.version.text()))) {
            facts.lacking_integration.push_back(directory);
        }
    }
}

void probe_build_tools(Facts& all, WindowsFacts& facts, const Toolkit& toolkit,
                       const Variables& variables) {
    const Paths studios = visual_studios(variables);
    facts.toolsets = toolsets_in(studios);
    facts.msvc_on_path = msvc_on_path(variables);
    facts.limits = MsvcLimits::of(toolkit);
    probe_integration(facts, toolkit, studios);
    if (const auto shown = facts.msvc_on_path || facts.toolsets.empty() ? facts.msvc_on_path
                                                                        : facts.toolsets.front()) {
        all.compilers.push_back(
            {"PATH", shown->cl.string(), true, true, HostCompiler{"MSVC", shown->number, {}, {}}});
    }
}

} // namespace

std::optional<fs::path> loadable_library(const Machine& machine, const Variables& variables,
                                         const std::string& name) {
    Paths directories{machine.root / "System32"};
    append(directories, absolute_entries(variables, "PATH"));
    for (const fs::path& directory : directories) {
        if (path_exists(directory / name)) {
            return directory / name;
        }
    }
    return std::nullopt;
}

void probe_natively(Facts& facts, Session& session) {
    const Machine& machine = session.machine();
    const Variables& variables = session.live();
    const fs::path system = machine.root / "System32";
    const Strings path = split(replaced(value_of(variables, "PATH"), "\"", ""), list_separator);
    WindowsFacts& windows = facts.windows.emplace();
    windows.has_driver_library = path_exists(system / "nvcuda.dll");
    attempt(facts, "the driver", [&] {
        probe_smi(facts.hardware, variables,
                  {system,
                   fs::path(value_of(variables, "ProgramFiles")) / "NVIDIA Corporation" / "NVSMI"});
    });
    windows.has_vc_runtime = path_exists(system / "vcruntime140.dll") ||
                             std::ranges::any_of(path, [](const fs::path& each) {
                                 return path_exists(each / "vcruntime140.dll");
                             });
    if (!facts.toolkit) {
        return;
    }
    const Toolkit& toolkit = facts.toolkit->toolkit;
    const auto runtime = find_dll(toolkit.root, "cudart");
    if (runtime && std::ranges::none_of(path, [&](const fs::path& each) {
            return same_file(each, runtime->parent_path());
        })) {
        windows.unlisted_dlls = runtime->parent_path();
    }
    if (toolkit.nvcc) {
        attempt(facts, "Visual Studio",
                [&] { probe_build_tools(facts, windows, toolkit, variables); });
    }
}

} // namespace cudaenv
