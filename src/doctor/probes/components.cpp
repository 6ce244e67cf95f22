#include "doctor/probes/probes.hpp"

#include "compat/providers.hpp"
#include "doctor/fixes/fixes.hpp"
#include "find/components.hpp"

namespace cudaenv {

void probe_components(Facts& facts, const Machine& machine) {
    if (!facts.toolkit || !facts.toolkit->toolkit.nvcc) {
        return;
    }
    ToolkitFacts& found = *facts.toolkit;
    if (facts.python.cuda_of_torch()) {
        found.lacking_for_torch = lacking_components(found.toolkit, components_used_by("torch"));
        found.how_to_add_for_torch = components_command(facts, machine, found.lacking_for_torch);
    }
    for (FrameworkLoading& loading : facts.python.loading) {
        Components needed;
        for (const std::string& name : loading.missing) {
            if (const auto library = LibraryName::parse(name);
                library && library->provider->is_component()) {
                needed.insert(library->provider->name);
            }
        }
        loading.how_to_add =
            components_command(facts, machine, lacking_components(found.toolkit, needed));
    }
}

} // namespace cudaenv
