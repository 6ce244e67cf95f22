#include "cli/common.hpp"
#include "cli/options.hpp"
#include "platform/file_memory.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

Invocation invocation_in(const Session& session, const Activation& activation,
                         const Strings& command) {
    // If this toolkit has no nvcc, another toolkit's nvcc on PATH would run in its place.
    if (activation.target && !activation.target->nvcc &&
        (command.front() == "nvcc" || command.front() == "nvcc.exe")) {
        throw Error("this toolkit has only the runtime, and no nvcc",
                    "choose one with a compiler from: cudaenv list");
    }
    Invocation invocation{command, session.with_state(activation, session.state().shown), {}};
    FileMemory::end();
    return invocation;
}

int run_for_each(Session& session, const std::vector<Request>& requests, const Strings& command) {
    std::vector<Strings> rows;
    bool all_passed = true;
    for (const Request& request : requests) {
        const Toolkit toolkit = session.catalog().find(request);
        report(Severity::note, {describe(session.machine(), toolkit), ""});
        int status = exit_failed;
        try {
            status =
                run_attached(invocation_in(session, activate_or_fail(session, request), command));
        } catch (const Error& error) {
            report(Severity::error, error.problem());
        }
        all_passed = all_passed && status == 0;
        rows.push_back({toolkit.release.value_or(toolkit.version).text(),
                        status == 0 ? "pass" : fmt::format("FAIL (status {})", status),
                        session.machine().display(toolkit.root)});
    }
    print("\n" + columns(rows));
    return all_passed ? exit_done : exit_failed;
}

int run_exec(Session& session, const Arguments& arguments) {
    refuse_together(arguments, "--all", "--cuda");
    if (arguments.has("--all")) {
        return run_for_each(session, requests_for_all(session), arguments.command);
    }
    if (const Strings typed = arguments.values("--cuda"); typed.size() > 1) {
        std::vector<Request> requests;
        for (const std::string& each : typed) {
            requests.push_back(typed_request(session.machine(), each));
            session.catalog().find(requests.back()); // A typo stops it before anything has run.
        }
        return run_for_each(session, requests, arguments.command);
    }
    session.catalog().skip_releases();
    const Activation activation = activate_typed(session, arguments.value("--cuda"));
    const StartFailure failure =
        replace_process(invocation_in(session, activation, arguments.command));
    report(Severity::error,
           {fmt::format("cannot run {}: {}", arguments.command.front(), failure.reason),
            "check its name and its permissions"});
    return failure.status;
}

} // namespace

Command exec_command() {
    return {"exec",
            "Run a command with a toolkit, or once with each of several",
            {"", "COMMAND...", "a command to run", Completes::command},
            {{"--cuda", "VERSION", "use this toolkit in place of the selected one; can be repeated",
              Completes::toolkit},
             {"--all", "", "run it with every toolkit, and list which passed"}},
            {"cudaenv exec -- make", "cudaenv exec --cuda 11.8 --cuda 12.4 -- ./test.sh",
             "cudaenv exec --all -- nvcc --version"},
            run_exec};
}

} // namespace cudaenv
