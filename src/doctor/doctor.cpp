#include "doctor/doctor.hpp"

#include "doctor/probes/probes.hpp"
#include "project/python.hpp"

namespace cudaenv {

Facts gather_facts(Session& session, const std::optional<std::string>& python) {
    const Machine& machine = session.machine();
    const Variables& variables = session.live();
    const auto environment = python ? named_environment(machine, variables, *python)
                                    : session.project().main_python(machine, variables);
    const Stack stack = session.resolve();
    Facts facts;
    facts.source = stack.source;
    facts.selected = stack.toolkit && stack.is_in_effect() && !stack.is_fallback
                         ? std::optional(stack.toolkit->version)
                         : std::nullopt;
    attempt(facts, "the system", [&] { facts.system = probe_system(machine); });
    attempt(facts, "the toolkits", [&] {
        facts.installed = session.catalog().toolkits();
        facts.toolkit = probe_toolkit(session, stack);
        if (facts.toolkit) {
            facts.libraries = facts.toolkit->is_applied_by_cudaenv ? stack.libraries : Libraries{};
            append(facts.libraries, bundled_libraries(facts.toolkit->toolkit));
        }
    });
    attempt(facts, "the environment",
            [&] { facts.environment = probe_environment(session, stack, facts.toolkit); });
    attempt(facts, "Python", [&] {
        facts.python = environment ? probe_python(machine, variables, *environment) : PythonFacts{};
    });
    attempt(facts, "the project", [&] {
        facts.evidence =
            Evidence::read(machine, session.project(), variables, Platform::of(is_windows),
                           python ? environment : std::nullopt);
    });
    probe_natively(facts, session);
    attempt(facts, "the toolkit's components", [&] { probe_components(facts, machine); });
    return facts;
}

std::vector<Finding> run_checks(const Facts& facts) {
    std::vector<Finding> findings;
    for (const auto group : check_groups) {
        for (const Check& check : group()) {
            if (check.system && check.system != (facts.windows ? OperatingSystem::windows
                                                               : OperatingSystem::gnu_linux)) {
                continue;
            }
            const Verdict verdict = check.run(facts);
            findings.push_back({check.id, verdict.status,
                                verdict.status == Status::ok ? check.all_clear : verdict.message,
                                verdict.fix});
        }
    }
    for (const std::string& failure : facts.failed_probes) {
        findings.push_back({"doctor.probe", Status::unknown, "could not examine " + failure, ""});
    }
    std::ranges::stable_sort(findings, std::greater{}, &Finding::status);
    return findings;
}

} // namespace cudaenv
