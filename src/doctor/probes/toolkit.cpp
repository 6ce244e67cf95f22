#include "doctor/probes/probes.hpp"

#include "compat/architectures.hpp"
#include "find/layouts/layout.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "resolve/nvcc_on_path.hpp"

namespace cudaenv {
namespace {

/// Finds the toolkit in the order in which builds look: PATH, CUDA_HOME, the link.
std::optional<ToolkitFacts> locate(Session& session) {
    const Machine& machine = session.machine();
    const auto nvcc = first_nvcc(session.live());
    const fs::path cuda_home = value_of(session.live(), "CUDA_HOME");
    const auto found = [](const Toolkit& toolkit, const fs::path& home, const char* reason) {
        ToolkitFacts facts;
        facts.toolkit = toolkit;
        facts.home = home;
        facts.selected_by = reason;
        return facts;
    };
    if (const auto toolkit = nvcc ? toolkit_of_nvcc(machine, *nvcc) : std::nullopt;
        toolkit && nvcc) {
        const fs::path above = nvcc->parent_path().parent_path();
        return found(*toolkit, toolkit_in(machine, above) ? above : toolkit->root, "first on PATH");
    }
    if (const auto toolkit = toolkit_in(machine, cuda_home)) {
        return found(*toolkit, cuda_home, "named by CUDA_HOME");
    }
    if (const auto toolkit = toolkit_in(machine, machine.system_link())) {
        return found(*toolkit, machine.system_link(), "the system link's target");
    }
    return std::nullopt;
}

void ask_nvcc(ToolkitFacts& facts, const Variables& variables) {
    const std::string nvcc = (is_program(facts.home / nvcc_file) ? facts.home / nvcc_file
                                                                 : facts.toolkit.nvcc.value_or(""))
                                 .string();
    facts.nvcc_release = release_of_program(nvcc, variables);
    if (facts.nvcc_release) {
        facts.targets =
            parse_gpu_codes(output_of({nvcc, "--list-gpu-code"}, variables).value_or(""));
    }
}

} // namespace

bool is_package_without_view(const ToolkitFacts& facts) {
    return facts.toolkit.layout->is_system_package && !view_source(facts.home);
}

std::optional<Version> release_of_program(const fs::path& program, const Variables& variables) {
    const std::string banner = output_of({program.string(), "--version"}, variables).value_or("");
    const std::size_t at = banner.find("release ");
    return at == std::string::npos ? std::nullopt : Version::parse_leading(banner.substr(at + 8));
}

std::optional<Toolkit> toolkit_in(const Machine& machine, const fs::path& directory) {
    return best_match({}, survey_of(machine, directory).toolkits());
}

std::optional<Toolkit> toolkit_of_nvcc(const Machine& machine, const fs::path& nvcc) {
    auto toolkit = toolkit_in(machine, nvcc.parent_path().parent_path());
    return toolkit
               ? toolkit
               : toolkit_in(machine, real_path(nvcc).value_or(nvcc).parent_path().parent_path());
}

std::optional<ToolkitFacts> probe_toolkit(Session& session, const Stack& stack) {
    auto located = locate(session);
    if (!located) {
        return std::nullopt;
    }
    ToolkitFacts& facts = *located;
    const Toolkit& toolkit = facts.toolkit;

    const Record& applied = session.state().record;
    facts.is_applied_by_cudaenv =
        stack.puts_in_effect(toolkit) && applied.scalars.contains("CUDA_HOME");
    if (facts.is_applied_by_cudaenv) {
        facts.selected_by = stack.reason(session.machine());
    }
    if (toolkit.nvcc) {
        ask_nvcc(facts, session.live());
    }
    return located;
}

} // namespace cudaenv
