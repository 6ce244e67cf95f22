#include "cli/advice.hpp"

#include "cli/common.hpp"
#include "emit/shell.hpp"
#include "machine/hardware.hpp"
#include "resolve/leaks.hpp"

namespace cudaenv {

void report_obstacle(const Machine& machine, const Version& cuda) {
    if (const auto obstacle = obstacle_to_running(kernel_demands(machine), cuda.first(2))) {
        report(Severity::warning,
               {"its programs cannot run here: " + *obstacle, "see: cudaenv recommend"});
    }
}

void report_advice(const Session& session, const Activation& activation) {
    if (const auto& toolkit = activation.stack.toolkit) {
        report_obstacle(session.machine(), toolkit->version);
    }
    report_build_advice(session, activation);
}

void report_build_advice(const Session& session, const Activation& activation) {
    const Machine& machine = session.machine();
    const Stack& stack = activation.stack;
    std::vector<Problem> problems = stack.advice;
    append(problems, library_faults(stack));
    if (const auto& target = activation.target) {
        append(problems, borrowed_parts(machine, stack, target->home, activation.variables));

        append(problems,
               python_leaks(machine, session.project(), stack, target->home, activation.variables));
    }
    report_each(Severity::warning, problems);
    if (const auto note = activation.target
                              ? private_run_path(machine, stack, activation.target->home)
                              : std::nullopt) {
        report(Severity::note, *note);
    }
}

void report_on_choice(Session& session, ChosenBy expected) {
    session.reread();
    const Activation activation = session.activate();
    const Stack& selection = activation.stack;
    if (selection.chosen_by == ChosenBy::shell && expected != ChosenBy::shell) {
        report(Severity::warning,
               {"CUDAENV_VERSION overrides that in this shell", "run: cudaenv shell --unset"});
    } else if (selection.chosen_by == ChosenBy::pin && expected != ChosenBy::pin) {
        report(Severity::note, {fmt::format("in this directory, {} overrides that",
                                            session.machine().display(selection.file.value_or(""))),
                                ""});
    } else if (selection.stepped_aside_for) {
        report(Severity::warning, nothing_selected(activation).problem());
    } else {
        report_advice(session, activation);
        if (const auto note = library_path_note(selection)) {
            report(Severity::note, *note);
        }
    }
    if (session.state().startup) {
        return; // The hook runs next, and reports the rest.
    }
    report_each(Severity::warning, selection.warnings);
    if (selection.failure) {
        report(Severity::warning, *selection.failure);
    } else if (is_terminal(Stream::error)) {
        const Shell& shell = hooked_shell_for(calling_shell(ancestors(), session.live()));
        report(Severity::note,
               {"this shell has no hook, so its environment is unchanged",
                fmt::format("add this line to {}: {}", shell.startup_file, shell.init_line)});
    }
}

void report_disagreements(const Evidence& evidence, const Version& series) {
    for (const Clue& clue : evidence.against(series)) {
        report(Severity::warning, {disagreement(evidence, clue), ""});
    }
}

void report_smoke_problem(const SmokeReport& result) {
    if (result.problem) {
        report(result.result == SmokeReport::Result::failed ? Severity::error : Severity::note,
               *result.problem);
    }
    for (const std::string& line : split(result.log, '\n')) {
        write_stream(Stream::error, fmt::format("  | {}\n", printable(line)));
    }
}

} // namespace cudaenv
