#include "doctor/probes/probes_posix.hpp"

#include "doctor/probes/loading_posix.hpp"
#include "platform/files.hpp"
#include "resolve/shadowing.hpp"

namespace cudaenv {
namespace {

/// Whether every framework is known to load nothing from a directory, or nothing from wheels.
bool is_passed_over(const PythonFacts& facts, const fs::path& directory) {
    const auto is_from_there = [&](const FrameworkLoading::File& file) {
        return same_file(directory / file.name, file.path);
    };
    return !facts.loading.empty() &&
           std::ranges::all_of(facts.loading, [&](const FrameworkLoading& each) {
               return each.is_exact &&
                      (!each.looks_in_wheels || std::ranges::none_of(each.files, is_from_there));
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
        if (framework.name == "torch" && loading.is_exact) {
            with_torch = image;
        }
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
