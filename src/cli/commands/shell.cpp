#include "emit/shell.hpp"
#include "cli/advice.hpp"
#include "cli/common.hpp"
#include "cli/options.hpp"

namespace cudaenv {
namespace {

int run_shell(Session& session, const Arguments& arguments) {
    refuse_operand_with(arguments, "--unset");
    const auto evaluator = lookup(session.live(), evaluator_variable);
    const Shell& shell = evaluator ? find_shell(*evaluator)
                                   : hooked_shell_for(calling_shell(ancestors(), session.live()));
    if (!evaluator && (shell.has_function || !session.state().startup)) {
        throw Error("only the shell integration can change this shell, and it is not loaded",
                    fmt::format("run: {}", shell.init_line));
    }
    std::optional<std::string> value;
    std::string result = "This shell follows pins and the default again";
    if (arguments.operand &&
        session.catalog().is_for_nothing(typed_request(session.machine(), *arguments.operand))) {
        value = "off";
        result = "No toolkit is selected in this shell";
    } else if (arguments.operand) {
        const Request request = typed_request(session.machine(), *arguments.operand);
        value = request.text();
        result = describe(session.machine(), session.catalog().find(request)) + ", for this shell";
        report_advice(session, session.activate(request));
    } else if (!arguments.has("--unset")) {
        value = lookup(session.live(), "CUDAENV_VERSION");
        if (!value) {
            throw Error("this shell has no override", "set one with: cudaenv shell VERSION");
        }
        result = *value;
    }
    const Dialect& dialect = *shell.dialect;
    if (!shell.has_function && value == lookup(session.live(), "CUDAENV_VERSION")) {
        say("{}", result);
        return exit_done;
    }
    if (!shell.has_function) {
        throw Error(fmt::format("{} has no functions, so cudaenv cannot change it from a command",
                                shell.name),
                    "run: " + replaced(dialect.assign("CUDAENV_VERSION", value), ";\n", ""));
    }
    print(dialect.block(dialect.assign("CUDAENV_VERSION", value) +
                        dialect.print(printable(result) + "\n")));
    return exit_done;
}

} // namespace

Command shell_command() {
    return {"shell",
            "Choose a toolkit for this shell, overriding pins and the default",
            {"", "[VERSION]", "a version, a name, a path or off; without one, show the override",
             Completes::toolkit_or_off},
            {{"--unset", "", "end the override"}},
            {"cudaenv shell 11.8", "cudaenv shell off", "cudaenv shell --unset"},
            run_shell};
}

} // namespace cudaenv
