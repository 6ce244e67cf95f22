#include "cli/advice.hpp"
#include "cli/common.hpp"
#include "cli/json.hpp"
#include "cli/options.hpp"

namespace cudaenv {
namespace {

void print_stack(const Machine& machine, const Stack& stack, const fs::path& home) {
    if (home != stack.required_toolkit().root) {
        say("CUDA_HOME is its view (a directory of links), {}", machine.display(home));
    }
    if (const auto& compiler = stack.compiler.substitute) {
        say("nvcc's host compiler is {} ({})", compiler->name(), machine.display(compiler->cxx));
    }
    for (const Library& library : stack.libraries) {
        say("{} is {} ({})", library.kind->name, library.version.text(),
            machine.display(library.directory));
    }
    if (stack.shadowed) {
        say("It is left off LD_LIBRARY_PATH, where it would shadow {}",
            machine.display(*stack.shadowed));
    }
}

int run_current(Session& session, const Arguments& arguments) {
    const Machine& machine = session.machine();
    if (arguments.has("--json")) {
        const Activation activation = session.activate();
        print(current_json(activation));
        return activation.stack.toolkit ? exit_done : exit_failed;
    }
    const Activation activation = activate_or_fail(session);
    const Selection& selection = activation.stack;
    if (!selection.toolkit) {
        throw nothing_selected(activation);
    }
    say("{}, {}", describe(machine, *selection.toolkit), selection.reason(machine));
    if (selection.stepped_aside_for) {
        say("It steps aside, because {} comes first on PATH.",
            machine.display(*selection.stepped_aside_for));
    }
    if (activation.target) {
        print_stack(machine, activation.stack, activation.target->home);
        report_each(Severity::warning, borrowing_build_caches(machine, session.project().root,
                                                              activation.target->home));
    }
    if (session.has_missed(activation.stack)) {
        report(Severity::warning,
               {"this shell still has " +
                    machine.display(lookup(session.live(), "CUDA_HOME").value_or("no CUDA_HOME")),
                "open a new terminal, or use: cudaenv exec -- COMMAND"});
    }
    report_advice(session, activation);
    return exit_done;
}

} // namespace

Command current_command() {
    return {"current",       "Show which toolkit is selected, and why",     {},
            {json_option()}, {"cudaenv current", "cudaenv current --json"}, run_current};
}

} // namespace cudaenv
