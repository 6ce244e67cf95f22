#include "doctor/probes/probes_posix.hpp"

#include "doctor/probes/loading_posix.hpp"
#include "platform/files.hpp"
#include "resolve/shadowing.hpp"

namespace cudaenv {
namespace {

/// Whether every framework is known to load nothing from a directory, or nothing from wheels.
bool is_ignored_by_frameworks(const PythonFacts& facts, const fs::path& directory) {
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
    const PythonContext context(machine, variables, loader, facts);
    std::optional<ProcessImage> with_torch;
    for (const InstalledFramework& framework : facts.frameworks) {
        ProcessImage image = context.bare;
        const FrameworkLoading loading = load_framework(context, framework, image);
        if (framework.name == "torch" && loading.is_exact) {
            with_torch = image;
        }
        if (!framework.builds.empty()) {
            facts.loading.push_back(loading);
        }
    }
    facts.faults = try_packages(context, facts, with_torch);
    facts.overwritings = find_overwritings(context.packages);
    for (const fs::path& site : facts.sites) {
        for (const std::string& entry : entries_of(variables, "LD_LIBRARY_PATH")) {
            const fs::path directory = machine.absolute(entry);
            const Toolkit owner = toolkit_in(machine, directory.parent_path()).value_or(Toolkit{});
            const Shadowing found = find_shadowing(owner.version, {directory}, {},
                                                   facts.environment.value_or(""), {site});
            if (found.shadowed && !facts.shadowing && !is_ignored_by_frameworks(facts, directory)) {
                facts.shadowing = {entry, *found.shadowed};
                facts.is_shadowed_by_older = found.is_by_older;
            }
        }
    }
}

} // namespace cudaenv
