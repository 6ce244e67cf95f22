#include "doctor/probes/probes_posix.hpp"

#include "doctor/probes/loading_posix.hpp"
#include "platform/files.hpp"
#include "resolve/shadowing.hpp"

namespace cudaenv {
namespace {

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
