#include "doctor/doctor.hpp"
#include "cli/common.hpp"
#include "cli/diagnosis.hpp"
#include "cli/json.hpp"
#include "cli/options.hpp"

namespace cudaenv {
namespace {

int run_doctor(Session& session, const Arguments& arguments) {
    refuse_together(arguments, "--json", "--report");
    const Facts facts = gather_facts(session, arguments.value("--python"));
    const std::vector<Finding> findings = run_checks(facts);
    const std::vector<Strings> stack = stack_summary(session.machine(), facts);
    if (arguments.has("--json")) {
        print(doctor_json(facts, stack, findings));
    } else if (arguments.has("--report")) {
        print(bug_report(session.machine(), facts, findings));
    } else {
        print(columns(stack) + "\n");
        print(arguments.has("--verbose") ? loading_report(session.machine(), facts) : "");
        for (const Finding& finding : findings) {
            if (finding.status != Status::ok || arguments.has("--verbose")) {
                print_finding(finding);
            }
        }
        if (!arguments.has("--verbose")) {
            say("ok      {} checks passed",
                std::ranges::count(findings, Status::ok, &Finding::status));
        }
    }
    return findings.front().status == Status::error ? exit_failed : exit_done;
}

} // namespace

Command doctor_command() {
    return {
        "doctor",
        "Check the driver, toolkit and frameworks, and show how to fix problems",
        {},
        {python_option(),
         {"--verbose", "", "also show what each framework will load, and each check that passes"},
         {"--report", "", "print Markdown for a bug report, without your user and host names"},
         json_option()},
        {"cudaenv doctor", "cudaenv doctor --python ~/miniforge3/envs/llm --report"},
        run_doctor};
}

} // namespace cudaenv
