#include "smoke/workshop.hpp"

#include "find/layouts/layout.hpp"
#include "find/msvc.hpp"

namespace cudaenv {

Toolchain Toolchain::find(const Toolkit& toolkit, const Target& /*target*/,
                          const Variables& variables, const Workshop& /*workshop*/) {
    Toolchain toolchain{".obj", {}, {}};
    toolchain.is_hybrid = toolkit.version.at(0) >= 13;
    // In a developer prompt, the user's own choice is the one to prove.
    if (const auto toolsets =
            msvc_on_path(variables) ? std::vector<Msvc>{} : toolsets_in(visual_studios(variables));
        !toolsets.empty()) {
        const auto allowed =
            std::ranges::find_if(toolsets, [limits = MsvcLimits::of(toolkit)](const Msvc& each) {
                return limits.allow(each);
            });
        const fs::path bin =
            (allowed != toolsets.end() ? *allowed : toolsets.front()).cl.parent_path();
        toolchain.flags = {"-ccbin", bin.string()};
        // nvcc runs vcvars, which would otherwise give it the newest toolset's headers.
        toolchain.variables["VCToolsVersion"] =
            bin.parent_path().parent_path().parent_path().filename().string();
    }
    return toolchain;
}

std::optional<fs::path> library_file(const fs::path& home, const std::string& name) {
    return find_dll(home, name);
}

} // namespace cudaenv
