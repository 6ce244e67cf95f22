#include "doctor/probes/probes_posix.hpp"

#include "machine/driver_posix.hpp"

namespace cudaenv {

std::optional<fs::path> loadable_library(const Machine& machine, const Variables& variables,
                                         const std::string& name) {
    const auto found = Loader(machine, variables).find(name);
    return found ? std::optional(found->path) : std::nullopt;
}

void probe_natively(Facts& facts, Session& session) {
    const Machine& machine = session.machine();
    const Variables& variables = session.live();
    const Loader loader(machine, variables);

    attempt(facts, "the driver", [&] {
        facts.hardware = probe_kernel(machine);
        probe_driver(facts.hardware, machine, variables, loader);
    });
    attempt(facts, "the toolkit's libraries and compiler", [&] {
        if (facts.toolkit) {
            probe_toolkit_libraries(*facts.toolkit, session, loader, facts.system.glibc);
            if (facts.toolkit->toolkit.nvcc) {
                facts.compilers = probe_compilers(*facts.toolkit, variables);
            }
        }
    });
    attempt(facts, "the start-up files and the link", [&] {
        probe_startup_files(facts.environment, machine);
        probe_link(facts.environment, session);
    });
    attempt(facts, "cuDNN", [&] { facts.cudnn = probe_cudnn(machine, facts.toolkit, loader); });
    attempt(facts, "Python's libraries",
            [&] { probe_python_libraries(facts.python, machine, variables, loader); });
}

} // namespace cudaenv
