#include "doctor/checks/checks.hpp"

namespace cudaenv {
namespace {

/// Reports a project file that asks for another CUDA. A clue without a line comes from an installed
/// framework, and is left to the framework checks, which know what it tolerates.
Verdict project_cuda(const Facts& facts) {
    if ((!facts.toolkit && !facts.selected) || facts.environment.wants_no_toolkit) {
        return {};
    }
    const Version cuda =
        facts.selected.value_or(facts.toolkit ? facts.toolkit->toolkit.version : Version{});
    const Evidence& evidence = facts.evidence;
    std::vector<Clue> clues = evidence.against(cuda);
    std::erase_if(clues, [](const Clue& each) { return each.line == 0; });
    if (clues.empty()) {
        return {};
    }
    const auto objection = evidence.objection_to(cuda);
    const Decision best = decide(facts);
    const bool matters = objection && objection->line != 0 && best.to_pin && best.to_pin != cuda;
    const Clue& clue = matters ? *objection : clues.front();
    const std::string message =
        fmt::format("the toolkit is {}, and {}", cuda.text(), disagreement(evidence, clue));
    if (!matters) {
        return {Status::info, message, ""};
    }
    const Version series = best.to_pin.value_or(Version{});
    return {Status::warn, message, toolkit_commands(facts, VersionRange::of(series))};
}

Verdict project_files(const Facts& facts) {
    Strings causes;
    std::ranges::transform(facts.evidence.warnings, std::back_inserter(causes), &Problem::cause);
    return causes.empty()
               ? Verdict{}
               : Verdict{Status::warn, join(causes, "; "), "correct that file, or remove it"};
}

} // namespace

std::vector<Check> project_checks() {
    return {{"project.cuda", "none of the project's files asks for another CUDA", project_cuda,
             any_system},
            {"project.files", "the project's files can be read", project_files, any_system}};
}

} // namespace cudaenv
