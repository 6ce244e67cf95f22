#include "doctor/checks/checks.hpp"

#include "compat/architectures.hpp"
#include "find/layouts/layout.hpp"

namespace cudaenv {
namespace {

Verdict runtime_only(const Facts& facts) {
    if (compiling_toolkit(facts) != nullptr || facts.environment.nvcc) {
        return {};
    }
    if (facts.python.deepspeed) {
        return {Status::error,
                fmt::format("DeepSpeed compiles its operators and needs CUDA_HOME with an nvcc, "
                            "but there is {} here",
                            facts.installed.empty() ? "no toolkit" : "only a runtime"),
                recommended_commands(facts)};
    }
    const bool any_compiles = std::ranges::any_of(
        facts.installed, [](const Toolkit& each) { return each.nvcc.has_value(); });
    return any_compiles && !facts.toolkit
               ? Verdict{}
               : Verdict{Status::info,
                         facts.installed.empty() && !facts.toolkit
                             ? "there is no CUDA toolkit here, so nothing can be compiled"
                             : "there is only a runtime here, and no nvcc: built programs can run, "
                               "but nothing can be compiled",
                         recommended_commands(facts)};
}

Verdict inconsistent(const Facts& facts) {
    if (!facts.toolkit) {
        return {};
    }
    const ToolkitFacts& found = *facts.toolkit;
    const Version& version = found.toolkit.version;
    if (found.nvcc_release.value_or(version) != version ||
        found.cudart.value_or(version).first(2) != version) {
        return {Status::error,
                fmt::format("{} has headers of CUDA {}, nvcc {} and cudart {}", found.toolkit.root,
                            version.text(),
                            found.nvcc_release ? found.nvcc_release->text() : "unknown",
                            found.cudart ? found.cudart->text() : "unknown"),
                found.toolkit.layout->how_to_repair != nullptr
                    ? found.toolkit.layout->how_to_repair(found.toolkit)
                    : "install one version afresh, into an empty directory"};
    }
    if (!found.renamed_libraries.empty()) {
        return {Status::warn, join(found.renamed_libraries, "; "),
                "delete that misnamed file, and install the version that the program asks for"};
    }
    return found.toolkit.nvcc && !found.nvcc_release
               ? Verdict{Status::unknown, "nvcc --version failed or hung", "cudaenv smoke"}
               : Verdict{};
}

Verdict layout(const Facts& facts) {
    const ToolkitFacts* found = compiling_toolkit(facts);
    if (facts.environment.cuda_home_toolkit && !facts.environment.cuda_home_has_lib64) {
        return {Status::warn, "CUDA_HOME has no lib64, where builds look for -lcudart",
                pin_command(facts)};
    }
    for (const FrameworkLoading& loading : facts.python.loading) {
        if (facts.toolkit && loading.lacks_libdevice) {
            const fs::path& home = facts.toolkit->home;
            const std::string flags = value_of(facts.environment.variables, "XLA_FLAGS");
            if (facts.toolkit->has_libdevice) {
                return {Status::warn,
                        fmt::format("{} finds no libdevice: {} has it, but XLA does not look there",
                                    loading.framework.label(), home),
                        set_command(facts, "XLA_FLAGS",
                                    std::string(trim(
                                        flags + " --xla_gpu_cuda_data_dir=" + home.string())))};
            }
            return {Status::warn, fmt::format("{} has no nvvm/libdevice, which XLA needs", home),
                    found != nullptr ? framework_command(facts, loading.framework.name)
                                     : recommended_commands(facts)};
        }
    }
    return {};
}

Verdict headers_for_torch(const Facts& facts) {
    if (!facts.toolkit || facts.toolkit->lacking_for_torch.empty()) {
        return {};
    }
    return {
        Status::warn,
        fmt::format("torch's headers include those of {}, which {} lacks, so no extension builds",
                    join(short_names(facts.toolkit->lacking_for_torch), ", "),
                    facts.toolkit->toolkit.root),
        facts.toolkit->how_to_add_for_torch};
}

/// The GPUs, then the architectures that variables ask for, as in "7.5;8.6+PTX" or "86-real".
std::vector<Gpu> wanted_architectures(const Facts& facts) {
    std::vector<Gpu> wanted = facts.hardware.gpus;
    for (const char* variable : {"TORCH_CUDA_ARCH_LIST", "CUDAARCHS"}) {
        std::string list = value_of(facts.environment.variables, variable);
        std::ranges::replace(list, ' ', ';');
        for (const std::string& entry : split(list, ';')) {
            if (const auto number = Version::parse_leading(entry)) {
                wanted.push_back({variable, number->numbers.size() > 1
                                                ? *number
                                                : Version::from_sm_number(number->at(0))});
            }
        }
    }
    return wanted;
}

Verdict architectures(const Facts& facts, bool too_new) {
    const ToolkitFacts* found = compiling_toolkit(facts);
    if (found == nullptr) {
        return {};
    }
    Verdict worst;
    for (const Gpu& gpu : wanted_architectures(facts)) {
        const Version& cuda = found->toolkit.version;
        const std::vector<Version> targets =
            found->targets.empty() ? architectures_of(cuda) : found->targets;
        const Fit fit = !gpu.capability          ? Fit::unknown
                        : found->targets.empty() ? gpu_fit(*gpu.capability, cuda)
                                                 : gpu_fit(*gpu.capability, targets);
        const bool is_too_new = targets.empty() || gpu.capability > std::ranges::min(targets);
        const bool is_a_card = gpu.name != "TORCH_CUDA_ARCH_LIST" && gpu.name != "CUDAARCHS";
        Verdict verdict;
        if (fit == Fit::unknown) {
            verdict = {
                Status::unknown,
                fmt::format("whether CUDA {} targets {} is not known", cuda.text(), gpu.label()),
                "cudaenv smoke"};
        } else if (fit == Fit::limited && is_a_card && too_new) {
            verdict = {Status::warn,
                       fmt::format("CUDA {} cannot target {} natively: code for an older "
                                   "architecture runs, but a build that "
                                   "asks for this one fails",
                                   cuda.text(), gpu.label()),
                       recommended_commands(facts)};
        } else if (fit != Fit::full && is_too_new == too_new) {
            verdict = {Status::error,
                       fmt::format("CUDA {} {} {}", cuda.text(),
                                   too_new ? "is too old to target" : "has dropped", gpu.label()),
                       is_a_card ? recommended_commands(facts)
                                 : architectures_command(facts, gpu.name)};
        }
        worst = verdict.status > worst.status ? verdict : worst;
    }
    return worst;
}

} // namespace

std::vector<Check> toolkit_checks() {
    return {{"toolkit.runtime-only", "there is a compiler", runtime_only, any_system},
            {"toolkit.inconsistent", "no toolkit's parts disagree", inconsistent, any_system},
            {"toolkit.layout", "nothing that builds look for is missing from the toolkit", layout},
            {"toolkit.headers", "the toolkit has the headers that torch extensions need",
             headers_for_torch, any_system},
            {"gpu.too-new", "no GPU is too new for the toolkit",
             [](const Facts& facts) { return architectures(facts, true); }, any_system},
            {"gpu.too-old", "no GPU is too old for the toolkit",
             [](const Facts& facts) { return architectures(facts, false); }, any_system}};
}

} // namespace cudaenv
