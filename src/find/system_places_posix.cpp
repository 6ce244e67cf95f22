#include "find/places.hpp"

#include "core/version.hpp"
#include "machine/system.hpp"

namespace cudaenv {
namespace {

/// opt/spack/ARCH/cuda-VERSION-HASH, and before Spack 1.0 with the compiler's name in between.
Paths spack_toolkits(const Machine& machine, const Variables& variables) {
    Paths roots = absolute_entries(variables, "SPACK_ROOT");
    roots.push_back(machine.root / "opt/spack");
    if (machine.home) {
        roots.push_back(*machine.home / "spack");
    }
    constexpr std::array compilers{"gcc-", "clang-", "intel-", "oneapi-", "nvhpc-", "aocc-"};
    Paths found;
    for (const fs::path& root : roots) {
        for (const fs::path& architecture : children(root / "opt/spack", "linux-")) {
            for (const fs::path& child : children(architecture)) {
                const std::string name = child.filename().string();
                append(found, name.starts_with("cuda-")          ? Paths{child}
                              : starts_with_any(name, compilers) ? children(child, "cuda-")
                                                                 : Paths{});
            }
        }
    }
    return found;
}

/// PREFIX/software/CUDA/VERSION, beside the PREFIX/modules/all that is on MODULEPATH.
Paths easybuild_toolkits(const Machine& machine, const Variables& variables) {
    Paths prefixes = absolute_entries(variables, "EASYBUILD_PREFIX");
    append(prefixes, absolute_entries(variables, "EASYBUILD_INSTALLPATH"));
    for (const fs::path& modules : absolute_entries(variables, "MODULEPATH")) {
        if (const std::size_t at = modules.string().rfind("/modules/all");
            at != std::string::npos) {
            prefixes.emplace_back(modules.string().substr(0, at));
        }
    }
    if (machine.home) {
        prefixes.push_back(*machine.home / ".local/easybuild");
    }
    Paths found = absolute_entries(variables, "EBROOTCUDA");
    for (const fs::path& prefix : prefixes) {
        if (is_folder(prefix / "software")) {
            append(found, children(prefix / "software/CUDA"));
            append(found, children(prefix / "software/CUDAcore"));
        }
    }
    return found;
}

} // namespace

std::vector<Place> system_places(const Machine& machine, const Variables& variables) {
    std::vector<Place> places;
    const auto add = [&](const Paths& paths, const char* origin) {
        for (const fs::path& path : paths) {
            // cuda-11.2 was a toolkit once; cuda-samples and cuda-11.2.run never were.
            const std::string name = path.filename().string();
            places.push_back(
                {path, origin, name.starts_with("cuda-") && Version::parse(name.substr(5))});
        }
    };
    const char* system = is_jetson(machine) ? "jetson" : "system";
    add(children(machine.root / "usr/local", "cuda-"), system);
    if (link_status(machine.system_link())) {
        places.push_back(
            {.directory = machine.system_link(), .origin = system, .is_expected = true});
    }
    places.push_back(
        {.directory = machine.root / "opt/cuda", .origin = system, .may_be_parent = true});
    add(children(machine.root / "opt", "cuda"), system);
    for (const char* parent : {"usr/local", "opt"}) {
        places.push_back(
            {.directory = machine.root / parent, .origin = system, .is_for_libraries = true});
    }
    add(machine.home ? children(*machine.home, "cuda-") : Paths{}, "home");
    // These managers write the .cuda-version files that cudaenv reads.
    for (const auto& [manager, variable] :
         {std::pair{"cuvm", "CUVM_HOME"}, {"cudup", "CUDUP_HOME"}}) {
        Paths homes = absolute_entries(variables, variable);
        append(homes, machine.home ? Paths{*machine.home / fmt::format(".{}", manager)} : Paths{});
        add(homes.empty() ? Paths{} : children(homes.front() / "versions"), manager);
    }
    add({machine.root / "usr"}, "distribution");
    add({machine.root / "opt/nvidia/hpc_sdk"}, "hpc-sdk");
    add(absolute_entries(variables, "NVHPC_ROOT"), "hpc-sdk");
    add(spack_toolkits(machine, variables), "spack");
    add(easybuild_toolkits(machine, variables), "easybuild");
    return places;
}

} // namespace cudaenv
