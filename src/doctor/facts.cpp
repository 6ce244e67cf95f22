#include "doctor/facts.hpp"

#include "find/catalog.hpp"

namespace cudaenv {

bool is_in_container(const Facts& facts) {
    return facts.system.is_container || is_pod(facts.environment.variables);
}

Demands demands_of(const Facts& facts) {
    Demands demands = demands_of(facts.system, facts.hardware);
    for (const InstalledFramework& framework : facts.python.frameworks) {
        if (!framework.is_cpu_build) {
            demands.frameworks.push_back(framework);
        }
    }
    return demands;
}

Decision decide(const Facts& facts) {
    return decide(demands_of(facts), facts.evidence, versions_with_compiler(facts.installed));
}

} // namespace cudaenv
