#include "doctor/explain/explain.hpp"

#include "core/unicode.hpp"
#include "doctor/doctor.hpp"
#include "doctor/explain/reasoning.hpp"

namespace cudaenv {
namespace {

Explanation explanation_of(const Inquiry& inquiry) {
    using Shape = Sign::Shape;
    const Sign& sign = inquiry.sign;
    switch (sign.shape) {
    case Shape::library:
        return explain_library(inquiry);
    case Shape::header:
    case Shape::link_name:
    case Shape::target:
        return explain_build_file(inquiry);
    case Shape::program:
        return explain_program(inquiry);
    case Shape::symbol:
    case Shape::library_version:
        return explain_symbol(inquiry);
    case Shape::undeclared:
    case Shape::option:
        return explain_name(inquiry);
    case Shape::architecture:
        return explain_architecture(inquiry);
    case Shape::ptx_version:
        return explain_ptx(inquiry);
    case Shape::system_header:
        return {{"compiler.too-new", "compiler.glibc"},
                fmt::format("nvcc cannot read {}: the host compiler or the C library is newer than "
                            "the toolkit knows",
                            sign.object),
                with_commands("{gcc}", inquiry)};
    case Shape::toolkit_path:
        return {{"env.cuda-home"},
                fmt::format("CUDA_HOME was '{}', a list, and it must be one toolkit's directory",
                            sign.thing),
                with_commands("{pin}", inquiry)};
    case Shape::phrase:
        break;
    }
    Explanation explanation{sign.symptom->checks, sign.symptom->problem.cause,
                            with_commands(sign.symptom->problem.remedy, inquiry)};
    read_numbers(explanation, inquiry);
    return explanation;
}

/// Replaces the advice to install a driver where this machine's driver works.
void allow_for_working_driver(Explanation& explanation, const Inquiry& inquiry) {
    const HardwareFacts& hardware = inquiry.facts.hardware;
    const std::string& thing = inquiry.sign.thing;
    const bool is_for_cuda =
        thing.empty() || thing.starts_with("libcuda.") || thing == "nvcuda.dll";
    if (is_for_cuda && hardware.driver && hardware.libcuda && !hardware.gpus.empty() &&
        explanation.checks.front() == "driver.missing" &&
        explanation.remedy.starts_with(driver_command(inquiry.facts))) {
        explanation.here = fmt::format(
            "driver {} is loaded, so the program ran in a container or on a node that lacks it",
            hardware.driver.value_or(Version{}).text());
        explanation.remedy =
            "start a container with --gpus all or --nv, and ask for a GPU in a batch job";
    }
}

/// Takes the fix from a check that fails on this machine, since that knows more than the log does.
Finding finding_for(const Explanation& explanation, const std::vector<Finding>& diagnosis) {
    Finding finding{explanation.checks.front(), Status::error, explanation.cause,
                    explanation.remedy};
    std::string here = explanation.here;
    for (const std::string& id : explanation.checks) {
        const auto found = std::ranges::find(diagnosis, id, &Finding::id);
        if (found != diagnosis.end() && found->status >= Status::unknown && !found->fix.empty() &&
            contains(found->message, explanation.subject)) {
            finding = {id, Status::error, explanation.cause, found->fix};
            here = found->message;
            break;
        }
    }
    finding.message += here.empty() ? "" : ". On this machine, " + here;
    finding.message = valid_utf8(finding.message);
    return finding;
}

} // namespace

std::vector<Finding> explain(const LogReader& log, Session& session, const Facts& facts) {
    const std::vector<Finding> diagnosis = run_checks(facts);
    std::vector<Finding> findings;
    for (const Sign& sign : log.signs()) {
        const Inquiry inquiry{sign, log, session, facts};
        Explanation explanation = explanation_of(inquiry);
        allow_for_working_driver(explanation, inquiry);
        const Finding finding = finding_for(explanation, diagnosis);
        if (std::ranges::find(findings, finding.id, &Finding::id) == findings.end()) {
            findings.push_back(finding);
        }
    }
    if (findings.empty() && log.has_hint()) {
        for (Finding finding : diagnosis) {
            if (finding.status == Status::error) {
                finding.message = "the log names no cause. On this machine, " + finding.message;
                findings.push_back(finding);
            }
        }
    }
    return findings;
}

} // namespace cudaenv
