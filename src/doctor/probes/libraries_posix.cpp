#include "doctor/probes/probes_posix.hpp"

#include "compat/releases.hpp"
#include "doctor/probes/loading_posix.hpp"
#include "find/layouts/layout.hpp"
#include "find/version_files.hpp"
#include "machine/loader_posix.hpp"
#include "platform/files.hpp"
#include "resolve/nvcc_on_path.hpp"
#include "resolve/shadowing.hpp"

namespace cudaenv {
namespace {

fs::path library_directory(const ToolkitFacts& facts) {
    const bool is_packaged = facts.toolkit.layout->is_system_package && !view_source(facts.home);
    return is_packaged ? facts.toolkit.layout->library_directories(facts.toolkit).front()
                       : classic_library_directory(facts.home).value_or(facts.home);
}

Strings renamed_libraries(const fs::path& directory) {
    Strings renamed;
    for (const std::string& name : names_in(directory, "libcu")) {
        const std::size_t suffix = name.rfind(".so.");
        if (suffix == std::string::npos ||
            !starts_with_any(name,
                             std::array{"libcudart.", "libcublas", "libcusolver", "libcusparse",
                                        "libcufft", "libcurand", "libcudnn"})) {
            continue;
        }
        const std::string truth =
            read_soname(directory / name)
                .value_or(real_path(directory / name).value_or(name).filename().string());
        // A full name starts with its soname, except that cudart kept 11.0 through all of 11.
        const auto major_of = [](const std::string& each) {
            return each.substr(0, each.find('.', each.rfind(".so.") + 4));
        };
        const bool is_old_cudart =
            name.starts_with("libcudart.so.10.") || name.starts_with("libcudart.so.9.");
        if (major_of(name) != major_of(truth) ||
            (is_old_cudart && !name.starts_with(truth) && !truth.starts_with(name))) {
            renamed.push_back(fmt::format("{} is really {}", directory / name, truth));
        }
    }
    return renamed;
}

/// Whether every framework is known to load nothing from a directory, or nothing from wheels.
bool is_passed_over(const PythonFacts& facts, const fs::path& directory) {
    return !facts.loading.empty() &&
           std::ranges::all_of(facts.loading, [&](const FrameworkLoading& each) {
               return (each.is_exact && !each.looks_in_wheels) ||
                      (each.is_exact &&
                       std::ranges::none_of(each.files, [&](const FrameworkLoading::File& file) {
                           return same_file(directory / file.name, file.path);
                       }));
           });
}

} // namespace

void probe_toolkit_libraries(ToolkitFacts& facts, Session& session, const Loader& loader,
                             const std::optional<Version>& glibc) {
    const Toolkit& toolkit = facts.toolkit;
    const fs::path libraries = library_directory(facts);
    const bool is_shared = toolkit.layout->is_system_package;
    facts.cudart = cudart_build_in(libraries, is_shared ? toolkit.version : Version{});
    facts.renamed_libraries = renamed_libraries(libraries);
    // cudaenv leaves it off on purpose, and an environment's programs have their run paths.
    const std::string soname = cudart_soname(toolkit.version);
    if (!facts.is_applied_by_cudaenv && !toolkit.layout->needs_view && toolkit.nvcc &&
        first_nvcc(session.live()) && path_exists(libraries / soname) && !loader.find(soname)) {
        facts.unfound_cudart = soname;
    }
    facts.has_libdevice = is_shared || !names_in(facts.home / "nvvm/libdevice").empty();
    facts.limits = CompilerLimits::of(toolkit);
    facts.clashes_with_glibc = clashes_with_glibc(toolkit, glibc);
}

void probe_python_libraries(PythonFacts& facts, const Machine& machine, const Variables& variables,
                            const Loader& loader) {
    const PythonSetting setting(machine, variables, loader, facts);
    std::optional<ProcessImage> with_torch;
    for (const InstalledFramework& framework : facts.frameworks) {
        ProcessImage image = setting.bare;
        const FrameworkLoading loading = load_framework(setting, framework, image);
        with_torch = framework.name == "torch" && loading.is_exact ? image : with_torch;
        if (!framework.builds.empty()) {
            facts.loading.push_back(loading);
        }
    }
    facts.faults = try_packages(setting, facts, with_torch);
    facts.overwritings = find_overwritings(setting.packages);
    for (const fs::path& site : facts.sites) {
        for (const std::string& entry : entries_of(variables, "LD_LIBRARY_PATH")) {
            const fs::path directory = machine.absolute(entry);
            const Toolkit owner = toolkit_in(machine, directory.parent_path()).value_or(Toolkit{});
            const Shadowing found = find_shadowing(owner.version, {directory}, {},
                                                   facts.environment.value_or(""), {site});
            if (found.shadowed && !facts.shadowing && !is_passed_over(facts, directory)) {
                facts.shadowing = {entry, *found.shadowed};
                facts.is_shadowed_by_older = found.is_by_older;
            }
        }
    }
}

} // namespace cudaenv
