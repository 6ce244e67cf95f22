#include "cli/common.hpp"

#include "emit/shell.hpp"
#include "machine/hardware.hpp"
#include "platform/files.hpp"
#include "resolve/leaks.hpp"
#include "resolve/nvcc_on_path.hpp"

namespace cudaenv {

std::string describe(Session& session, const Request& request) {
    if (session.catalog().is_for_nothing(request)) {
        return "No toolkit";
    }
    try {
        return describe(session.machine(), session.catalog().find(request));
    } catch (const Error&) {
        return fmt::format("CUDA {} (not on this machine)", request.text());
    }
}

std::vector<Request> requests_for_all(Session& session) {
    std::vector<Request> requests;
    for (const Toolkit& toolkit : session.catalog().toolkits()) {
        requests.push_back(session.catalog().request_for(toolkit));
    }
    if (requests.empty()) {
        throw Error("no CUDA toolkit was found", std::string(how_to_get_a_toolkit));
    }
    return requests;
}

Request typed_request(const Machine& machine, std::string_view typed) {
    try {
        Request request =
            typed == "." ? Request{Request::Kind::path, {}, "."} : Request::parse(typed);
        if (request.kind == Request::Kind::path) {
            request.label = machine.absolute(request.label).string();
        }
        return request;
    } catch (const Error& error) {
        throw UsageError(error.problem());
    }
}

Request storable_request(Session& session, const Arguments& arguments) {
    Request request = typed_request(session.machine(), arguments.operand.value_or(""));
    if (request.kind == Request::Kind::path) {
        const Toolkit toolkit = session.catalog().find(request);
        request = session.catalog().request_for(toolkit);
        if (request.kind == Request::Kind::path) {
            throw Error("a path cannot be stored, and no version or name leads to that toolkit",
                        fmt::format("give it a name: cudaenv add {} --name NAME",
                                    shell_word(toolkit.root.string())));
        }
    } else if (!arguments.has("--force") && !session.catalog().is_for_nothing(request)) {
        session.catalog().find(request);
    }
    return request;
}

void refuse_operand_with(const Arguments& arguments, std::string_view flag) {
    if (arguments.operand && arguments.has(flag)) {
        throw UsageError(fmt::format("{} takes no version", flag), "give one or the other");
    }
}

Activation activate_or_fail(Session& session, const std::optional<Request>& wanted) {
    Activation activation = session.activate(wanted);
    for (const Problem& warning : activation.stack.warnings) {
        report(Severity::warning, warning);
    }
    if (activation.stack.failure) {
        throw Error(*activation.stack.failure);
    }
    return activation;
}

Activation activate_typed(Session& session, const std::optional<std::string>& typed) {
    if (!typed) {
        return activate_or_fail(session);
    }
    const Request request = typed_request(session.machine(), *typed);
    session.catalog().find(request); // So that an error is about the argument, not the variable.
    return activate_or_fail(session, request);
}

Error nothing_selected(const Activation& activation) {
    const Selection& selection = activation.stack;
    if (selection.stepped_aside_for) {
        return {fmt::format("the default steps aside while {} is in front",
                            *selection.stepped_aside_for),
                "deactivate that toolkit, or choose one for this shell: cudaenv shell VERSION"};
    }
    if (selection.chosen_by == ChosenBy::shell) {
        return {"no toolkit is selected: cudaenv is off in this shell",
                "run: cudaenv shell --unset"};
    }
    if (selection.request && selection.file) {
        return {fmt::format("no toolkit is selected: {} says {}", *selection.file,
                            selection.request->text()),
                "for one, run: cudaenv use VERSION"};
    }
    const auto nvcc = first_nvcc(activation.variables);
    return {nvcc ? fmt::format("no toolkit is selected, so your own {} is used", *nvcc)
                 : "no toolkit is selected",
            "choose one with: cudaenv use VERSION, or cudaenv default VERSION"};
}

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
    for (const Problem& problem : problems) {
        report(Severity::warning, problem);
    }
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
    for (const Problem& warning : selection.warnings) {
        report(Severity::warning, warning);
    }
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

bool can_remove_view(const Machine& machine, const fs::path& view) {
    if (same_file(view, machine.system_link())) {
        report(Severity::note,
               {fmt::format("a view stays, because {} leads to it", machine.system_link()), ""});
        return false;
    }
    const Strings own = own_files_in(view);
    if (!own.empty()) {
        report(Severity::warning,
               {fmt::format("a view stays, because files of yours are in it, such as {}",
                            machine.display(view / own.front())),
                "when you no longer need them, run: rm -r " + shell_word(view.string())});
    }
    return own.empty();
}

void remove_views(const Machine& machine, const Paths& views) {
    for (const fs::path& view : views) {
        if (can_remove_view(machine, view)) {
            remove_tree(view);
            report(Severity::warning,
                   {fmt::format("its view {} was removed", machine.display(view)),
                    "configure again any build directory that used it"});
        }
    }
}

std::optional<std::chrono::seconds> typed_seconds(const Arguments& arguments) {
    const auto typed = arguments.value("--timeout");
    const int seconds = parse_number(typed.value_or("")).value_or(0);
    if (typed && seconds == 0) {
        throw UsageError(fmt::format("'{}' is not a number of seconds", *typed),
                         "for example: --timeout 300");
    }
    return typed ? std::optional(std::chrono::seconds(seconds)) : std::nullopt;
}

} // namespace cudaenv
