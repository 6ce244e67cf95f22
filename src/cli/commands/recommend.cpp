#include "cli/common.hpp"
#include "cli/json.hpp"
#include "cli/options.hpp"
#include "doctor/doctor.hpp"

namespace cudaenv {
namespace {

Gpu typed_gpu(const std::string& typed) {
    std::string_view rest = typed;
    const bool is_code = consume(rest, "sm_");
    const auto number = Version::parse(rest);
    if (number && number->numbers.size() == 2) {
        return {"", number};
    }
    if (number && (is_code || number->at(0) < 200) && number->at(0) >= 20) {
        return {"", Version::from_sm_number(number->at(0))};
    }
    if (const auto capability = capability_of_model(typed)) {
        return {typed, capability};
    }
    throw UsageError(
        fmt::format("'{}' is not a model that NVIDIA lists under one compute capability", typed),
        "give the full name, as in 'RTX 3090', or the capability, as in 8.6");
}

/// This machine's system, driver, GPUs and frameworks, each replaced where an option names another.
Demands demands_for(const Facts& facts, const Arguments& arguments) {
    Demands demands = demands_of(facts);
    if (const auto typed = arguments.value("--os")) {
        if (lower(*typed) != "linux" && lower(*typed) != "windows") {
            throw UsageError(fmt::format("there is no system '{}'", *typed),
                             "choose linux or windows");
        }
        const auto system =
            lower(*typed) == "windows" ? OperatingSystem::windows : OperatingSystem::gnu_linux;
        if (system != std::exchange(demands.system, system)) {
            demands.driver.reset(); // Linux and Windows number their drivers differently.
        }
    }
    if (const auto typed = arguments.value("--driver")) {
        demands.driver = Version::parse(*typed);
        if (demands.driver < Version{{100}}) {
            throw UsageError(fmt::format("'{}' is not a driver's version", *typed),
                             "give the one from nvidia-smi, as in 470.57.02");
        }
    }
    if (arguments.has("--gpu")) {
        demands.gpus.clear();
        std::ranges::transform(arguments.values("--gpu"), std::back_inserter(demands.gpus),
                               typed_gpu);
    }
    if (arguments.has("--for")) {
        demands.frameworks.clear();
        try {
            std::ranges::transform(arguments.values("--for"),
                                   std::back_inserter(demands.frameworks), parse_requirement);
        } catch (const Error& error) {
            throw UsageError(error.problem());
        }
    }
    return demands;
}

/// --for stands in for the project, and --os changes which of its lines apply.
Evidence evidence_for(const Session& session, const Facts& facts, const Arguments& arguments) {
    const auto system = arguments.value("--os");
    if (arguments.has("--for")) {
        return {};
    }
    return system
               ? Evidence::read(session.machine(), session.project(), session.live(),
                                Platform::of(lower(*system) == "windows"),
                                arguments.has("--python") ? facts.python.environment : std::nullopt)
               : facts.evidence;
}

void add_reasons(Decision& decision, const Evidence& evidence) {
    Strings reasons;
    if (decision.to_pin) {
        reasons.push_back((decision.version ? ""
                                            : fmt::format("the project needs CUDA {}, ",
                                                          decision.to_pin->text())) +
                          decision.why(evidence));
        for (const Clue& clue : evidence.against(*decision.to_pin)) {
            reasons.push_back(disagreement(evidence, clue));
        }
    }

    // Where no version fits, the first reason says why, and stays first.
    decision.reasons.insert(decision.reasons.begin() + (decision.version ? 0 : 1), reasons.begin(),
                            reasons.end());
}

int run_recommend(Session& session, const Arguments& arguments) {
    const Facts facts = gather_facts(session, arguments.value("--python"));
    const Demands demands = demands_for(facts, arguments);
    const bool is_elsewhere = demands.system != demands_of(facts).system;
    const Evidence evidence = evidence_for(session, facts, arguments);
    Decision best =
        decide(demands, evidence,
               is_elsewhere ? std::vector<Version>{} : versions_with_compiler(facts.installed));
    report_each(Severity::warning, evidence.warnings);
    if (!arguments.has("--for")) {
        add_reasons(best, evidence);
    }
    Strings commands;
    if (best.version) {
        if (!best.installed) {
            commands.push_back(is_elsewhere ? "install it from " + std::string(toolkit_archive)
                                            : how_to_get(*best.version, facts.source));
        }
        commands.push_back("cudaenv use " + best.installed.value_or(*best.version).text());
    }
    if (arguments.has("--json")) {
        print(recommend_json(best, evidence, commands));
        return best.version ? exit_done : exit_failed;
    }
    say("{}", best.version ? "CUDA " + best.version->text() : "No CUDA version fits");
    for (const std::string& reason : best.reasons) {
        say("  - {}", reason);
    }
    if (best.installed) {
        say("  - CUDA {} is installed{}", best.installed->text(),
            best.installed == best.version ? "" : ", and fits too");
    }
    print(commands.empty() ? "" : "\n" + join(commands, "\n") + "\n");
    return best.version ? exit_done : exit_failed;
}

} // namespace

Command recommend_command() {
    return {"recommend",
            "Recommend a CUDA version for this driver, these GPUs and this project",
            {},
            {{"--driver", "VERSION", "assume this driver version"},
             {"--gpu", "GPU", "assume this GPU model or compute capability; can be repeated"},
             {"--os", "SYSTEM", "assume this system: linux or windows"},
             {"--for", "PACKAGE", "assume this framework, such as torch==2.5; can be repeated"},
             python_option(),
             json_option()},
            {"cudaenv recommend",
             "cudaenv recommend --driver 470.57.02 --gpu 'RTX 3090' --for torch==1.10"},
            run_recommend};
}

} // namespace cudaenv
