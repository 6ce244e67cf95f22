#include "cli/common.hpp"

#include "cli/advice.hpp"
#include "cli/console.hpp"
#include "cli/install_options.hpp"
#include "cli/installing.hpp"
#include "cli/options.hpp"
#include "compat/sources.hpp"
#include "smoke/smoke.hpp"
#include "sync/next_steps.hpp"
#include "sync/project_toolkit.hpp"
#include "sync/proof.hpp"

namespace cudaenv {
namespace {

/// Says which CUDA it is and why, and what speaks against that.
void report_goal(const Machine& machine, const Goal& goal, const std::optional<Version>& series) {
    const Clue* reason = series ? goal.evidence.reason_for(*series) : nullptr;
    const bool has_reason = reason != nullptr && reason->rank != Clue::Rank::version_file &&
                            reason->rank != Clue::Rank::guess;
    say("CUDA {}, {}", goal.cuda.text(),
        goal.decision ? goal.decision->why(goal.evidence)
                      : "pinned in " + machine.display(goal.pin) +
                            (has_reason ? ", as for " + goal.evidence.cite(*reason) : ""));
    if (!series) {
        return;
    }
    report_disagreements(goal.evidence, *series);
    const auto obstacle = goal.decision && !goal.decision->version
                              ? goal.decision->reasons.front()
                              : obstacle_to_running(goal.hardware, *series);
    if (obstacle) {
        report(Severity::warning, {"its programs cannot run here: " + *obstacle, ""});
    }
}

int check_goal(Session& session, const Goal& goal, const Stack& stack, bool is_exact) {
    std::vector<Problem> problems = lacks_of(session.machine(), stack);
    if (goal.decision) {
        problems = {{"this project has no pin", ""}};
    } else if (problems.empty() && pin_change_for(session, goal, stack, is_exact)) {
        problems = {{is_exact ? "the pin is not exact"
                              : "the pin chooses a toolkit that lacks what the framework needs",
                     ""}};
    }
    for (const Problem& problem : problems) {
        report(Severity::error,
               {problem.cause,
                fmt::format("run: cudaenv sync{}{}", is_exact ? " --exact" : "",
                            stack.toolkit
                                ? ""
                                : from_flag(stack.source, sources_of_toolkit(goal.cuda.version)))});
    }
    const auto series = series_of(goal, stack);
    const auto objection =
        series && !goal.decision ? goal.evidence.objection_to(*series) : std::nullopt;
    if (objection) {
        const Version stated = decide({}, goal.evidence, {}).to_pin.value_or(*series);
        const std::string there = goal.pin_directory == session.machine().working_directory
                                      ? ""
                                      : "cd " + shell_word(goal.pin_directory.string()) + " && ";
        report(
            Severity::error,
            {"the pin is at odds with " + goal.evidence.cite(*objection),
             stated == series
                 ? "make the project's files and its Python environment agree on one CUDA"
                 : fmt::format(
                       "to follow the project, run: {}cudaenv use {} --force && cudaenv sync{}",
                       there, stated.text(), from_flag(stack.source, sources_of_toolkit(stated)))});
    }
    return problems.empty() && !objection ? exit_done : exit_failed;
}

/// Gets what is lacking, or in a dry run only says what that is. Returns whether all can be had.
bool get_lacking(Session& session, const Goal& goal, const Arguments& arguments) {
    const Machine& machine = session.machine();
    Supplies supplies = supplies_for(session, arguments, store_to_fill(session, arguments));
    Wishes wishes;
    wishes.needed = goal.needed;
    take_source_option(wishes, machine, arguments);
    wishes.with_compiler = !is_windows;
    wishes.is_download_only = wishes.counts_store_alone = arguments.has("--download-only");
    wishes.is_dry_run = arguments.has("--dry-run");
    const auto on_wait = [&] { report_wait(machine, supplies.store); };
    InstallPlan plan = plan_install(session, supplies, wishes, on_wait);
    // Without one part the result could not be proven, so nothing is downloaded.
    if (!plan.failures.empty() && !wishes.is_dry_run) {
        plan.recipes.clear();
    }
    announce(machine, plan, supplies.store, wishes);
    if (wishes.is_dry_run || !plan.failures.empty()) {
        return plan.failures.empty();
    }
    if (wishes.is_download_only) {
        download_with_progress(machine, supplies, plan);
        // Without a pin, the other machine's driver could make sync choose another CUDA.
        say_how_to_use_mirror(
            supplies.store,
            goal.decision ? fmt::format("cudaenv use {} --force && cudaenv sync", goal.cuda.text())
                          : "cudaenv sync");
        return true;
    }
    for (const Recipe& recipe : plan.recipes) {
        install_with_progress(session, supplies, recipe);
    }
    // Only the toolkit's own header tells for sure which compilers it takes.
    if (const auto major = session.resolve().compiler.lacking_gcc) {
        plan = {.present = {}, .recipes = {plan_gcc(supplies, *major)}, .failures = {}};
        announce(machine, plan, supplies.store, wishes);
        install_with_progress(session, supplies, plan.recipes.front());
    }
    return true;
}

/// Compiles a kernel, and runs it where there is a GPU. Says how that went.
bool prove(Session& session, const Activation& activation) {
    std::vector<Problem> problems = lacks_of(session.machine(), activation.stack);
    if (problems.empty() && activation.target) {
        const SmokeReport result = smoke(session.machine(), activation.stack, *activation.target,
                                         activation.variables, {});
        if (result.result != SmokeReport::Result::failed) {
            say("It compiles, with {}{}", result.stages.front().detail,
                result.result == SmokeReport::Result::passed ? ", and a kernel ran on the GPU"
                                                             : ". There is no GPU to run it on");
            return true;
        }
        report_smoke_problem(result);
    }
    report_each(Severity::error, problems);
    return false;
}

void print_next_steps(Session& session, const Goal& goal, const std::optional<Version>& series) {
    const Strings steps = series ? next_steps(session, goal, *series) : Strings{};
    print(steps.empty() ? "" : "\nWhat is left to you:\n");
    for (const std::string& step : steps) {
        say("  {}", step);
    }
}

/// Says why the pin could not be written, before gigabytes are downloaded for it.
void require_writable_pin(const Goal& goal) {
    if (!can_create_in(goal.pin_directory / ".cudaversion.new")) {
        throw Error(
            fmt::format("you may not write a pin in {}", goal.pin_directory),
            fmt::format("for this shell alone, run: cudaenv install {0} && cudaenv shell {0}",
                        shell_word(goal.cuda.text())));
    }
}

int reach_goal(Session& session, const Goal& goal, const Stack& before,
               const Arguments& arguments) {
    const Machine& machine = session.machine();
    const bool is_exact = arguments.has("--exact");
    const bool is_lacking = !lacks_of(machine, before).empty();

    if (!is_lacking && !needs_proof(machine, before) &&
        !pin_change_for(session, goal, before, is_exact)) {
        say("Nothing to do: {} is here", describe(machine, before.required_toolkit()));
        print_next_steps(session, goal, series_of(goal, before));
        return exit_done;
    }
    const bool has_compiler = before.toolkit && before.toolkit->nvcc;
    if (!has_compiler && !arguments.has("--force")) {
        if (const auto toolkit = project_toolkit(session, goal)) {
            report(Severity::note, toolkit->advice);
            return toolkit->works_without_pin && goal.decision ? exit_done : exit_failed;
        }
    }
    if (goal.decision) {
        require_writable_pin(goal);
    }
    if (is_lacking && !get_lacking(session, goal, arguments)) {
        return exit_failed;
    }
    if (arguments.has("--dry-run")) {
        say("Would prove it with a kernel{}",
            goal.decision || is_exact
                ? ", and write " + machine.display(goal.pin_directory / ".cudaversion")
                : "");
        print_next_steps(session, goal, series_of(goal, before));
        return exit_done;
    }
    const Activation activation = session.activate();
    const auto series = series_of(goal, activation.stack);
    if (series && !series_of(goal, before)) {
        report_disagreements(goal.evidence, *series);
    }
    const bool is_proven = prove(session, activation);
    if (is_proven) {
        if (const auto change = pin_change_for(session, goal, activation.stack, is_exact)) {
            say("Pinned {} in {}", change->cuda.text(),
                machine.display(write_pin(goal.pin_directory, *change)));
        }
        note_proof(machine, activation.stack);
        report_advice(session, activation);
    }
    // After a failure, the next steps help only if this machine needs another torch and CUDA.
    if (is_proven || (series && obstacle_to_running(goal.hardware, *series))) {
        print_next_steps(session, goal, series);
    }
    return is_proven ? exit_done : exit_failed;
}

int run_sync(Session& session, const Arguments& arguments) {
    refuse_together(arguments, "--check", "--dry-run");
    if (const auto source = arguments.value("--from");
        source && !typed_file(session.machine(), *source)) {
        sources_named(*source); // This throws for an unknown name, even with nothing to get.
    }
    Evidence evidence = Evidence::read(session.machine(), session.project(), session.original(),
                                       Platform::of(is_windows));
    report_each(Severity::warning, session.project().warnings);
    report_each(Severity::warning, evidence.warnings);
    if (!value_of(session.original(), "CUDAENV_VERSION").empty()) {
        report(Severity::warning,
               {"CUDAENV_VERSION overrides the pin in this shell", "run: cudaenv shell --unset"});
    }
    const Goal goal = find_goal(session, std::move(evidence));
    if (session.catalog().is_for_nothing(goal.cuda)) {
        say("Nothing to do: {} asks for no toolkit", session.machine().display(goal.pin));
        return exit_done;
    }
    const Stack stack = session.resolve();
    const auto series = series_of(goal, stack);
    report_goal(session.machine(), goal, series);
    if (const auto problem =
            series ? untargetable(stack.preferences.architectures, *series) : std::nullopt) {
        throw Error(*problem);
    }
    if (arguments.has("--download-only")) {
        return get_lacking(session, goal, arguments) ? exit_done : exit_failed;
    }
    return arguments.has("--check") ? check_goal(session, goal, stack, arguments.has("--exact"))
                                    : reach_goal(session, goal, stack, arguments);
}

} // namespace

Command sync_command() {
    return {
        "sync",
        "Install, test and pin the CUDA that this project needs",
        {},
        {{"--dry-run", "", "show what would be downloaded, and change nothing"},
         {"--check", "",
          "change nothing; fail if the pin is missing, not installed or contradicts the project"},
         {"--exact", "", "pin exact releases, such as 12.4.1 in place of 12.4"},
         from_option(),
         mirror_option(),
         download_only_option(),
         stall_timeout_option(),
         {"--force", "", "install a toolkit even if the project's Python environment has one"}},
        {"cudaenv sync", "cudaenv sync --from conda-forge --dry-run", "cudaenv sync --check"},
        run_sync};
}

} // namespace cudaenv
