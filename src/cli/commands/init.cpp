#include "activation/hook.hpp"
#include "cli/common.hpp"
#include "core/embedded.hpp"
#include "emit/shell.hpp"
#include "platform/file_memory.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

/// What a hook can do that the first release's cannot. It says so in the words of its call.
struct HookAbilities {
    bool is_guarded = true;
    bool takes_look = true;
};

std::string step_code(Session& session, const Dialect& dialect, Occasion occasion,
                      HookAbilities hook) {
    HookStep step = next_step(session, occasion);
    step.answer.is_guarded = hook.is_guarded;
    step.answer.defines_look = hook.takes_look;
    if (hook.is_guarded && occasion == Occasion::change) {
        step.answer.known = value_of(session.live(), known_variable);
    }
    for (const Problem& warning : step.warnings) {
        step.answer.message += message_for(Severity::warning, warning);
    }
    return dialect.render(step.answer);
}

std::chrono::seconds time_limit(const Variables& variables) {
    return std::chrono::seconds(
        std::min(parse_number(value_of(variables, "CUDAENV_TIMEOUT")).value_or(2), 3600));
}

/// The answer for a run that has passed its time limit.
std::string late_code(const Variables& variables, const Dialect& dialect, bool is_guarded) {
    const std::string cause = fmt::format("looking for it took over {} s, as when a mount hangs",
                                          time_limit(variables).count());
    const std::string remedy = "the next cd tries again; to run it with no limit, and see where it "
                               "waits: CUDAENV_DEBUG=1 cudaenv current";
    return is_guarded
               ? dialect.block(dialect.call({"_cudaenv_fail", cause, remedy}))
               : dialect.call(
                     {"_cudaenv_say",
                      message_for(Severity::warning,
                                  {"the toolkit was not switched, because " + cause, remedy})});
}

/// The hook's first answer travels with `init`, which saves a second run. It holds only in the
/// shell that asked, as that was then: people also save this output, to source it later.
std::string first_step(const Machine& machine, const Variables& variables, const Dialect& dialect,
                       const std::vector<Ancestor>& above,
                       const std::function<std::string()>& step) {
    constexpr std::string_view ask = "_cudaenv_hook start\n";
    if (above.empty() || is_redirected_to_file(Stream::output)) {
        return std::string(ask);
    }
    const std::string seen =
        fmt::format("{}:{}", machine.working_directory, value_of(variables, "PATH"));
    Strings pids;
    for (const Ancestor& ancestor : above) {
        pids.push_back(std::to_string(ancestor.pid));
    }
    return fmt::format(fmt::runtime(dialect.if_unchanged_pattern), join(pids, dialect.separator),
                       dialect.word(seen),
                       dialect.call({"_cudaenv_apply", step()}) + "_cudaenv_hook started\n", ask);
}

/// A shell's hook and completion, which the build has stripped of comments and indents.
std::string source_of(const Shell& shell) {
    return fmt::format("{}{}", embedded_file(fmt::format("stripped/{}", shell.hook_file)),
                       embedded_file(fmt::format("stripped/{}", shell.completion_file)));
}

/// The hook of `shell` and then `start`. Unless `is_certain`, it serves both bash and zsh.
std::string init_code(const Shell& shell, bool is_certain, const std::string& start) {
    const Dialect& dialect = *shell.dialect;
    const auto code_for = [&](const Shell& each, std::string_view usual_evaluator) {
        const std::string_view evaluator =
            each.evaluator.empty() ? usual_evaluator : each.evaluator;
        const std::string code = source_of(each) + start;
        return evaluator.empty() ? code : fmt::format("{} {}\n", evaluator, dialect.word(code));
    };
    if (is_certain) {
        return code_for(shell, "");
    }
    // Only the shell that evaluates this knows which it is, and it must not parse the other's code.
    return fmt::format("if [ -n \"${{BASH_VERSION-}}\" ]; then\n{}elif [ -n \"${{ZSH_VERSION-}}\" "
                       "]; then\n{}else\n{}fi\n",
                       code_for(bash_shell, "eval"), code_for(zsh_shell, "eval"),
                       "echo 'cudaenv: there is no hook for this shell; it can use: "
                       "cudaenv env' >&2\n");
}

} // namespace

int run_init(const Machine& machine, const Variables& variables, const Arguments& arguments) {
    const auto program = this_program();
    if (!program) {
        throw Error("cannot tell where this program is", "call it by its absolute path");
    }
    if (is_in_runner_cache(*program)) {
        report(
            Severity::warning,
            {fmt::format("the hook will call {}, which is in a cache and will not last", *program),
             "install the same package for good, with uv tool install or pipx install"});
    }
    const std::vector<Ancestor> above = ancestors();
    const Shell& shell = arguments.operand ? find_shell(*arguments.operand)
                                           : hooked_shell_for(calling_shell(above, variables));
    require_native_shell(shell.name);
    const Dialect& dialect = *shell.dialect;
    if (!dialect.init_pattern.empty()) {
        print(fmt::format(fmt::runtime(dialect.init_pattern), dialect.word(program->string()),
                          source_of(shell)));
        return exit_done;
    }
    // The parent is the shell that evaluates this, unless it is saved to a file or passed on.
    const bool is_parent = !above.empty() && above.front().program == shell.name &&
                           !is_redirected_to_file(Stream::output);
    const bool is_certain =
        arguments.operand || (&shell != &bash_shell && &shell != &zsh_shell) || is_parent;
    const auto code_with = [&](const std::function<std::string()>& step) {
        return dialect.block(
            dialect.set_private("_CUDAENV_BINARY", program->string()) +
            init_code(shell, is_certain, first_step(machine, variables, dialect, above, step)));
    };
    const auto step = [&] {
        const FileMemory memory(machine, variables);
        Session session(machine, variables);
        session.start_shell(initial_variables(above.front().pid));
        return step_code(session, dialect, Occasion::start, {});
    };
    print_within(
        is_redirected_to_file(Stream::output) ? std::chrono::seconds(0) : time_limit(variables),
        [&] { return code_with(step); },
        [&] { return code_with([&] { return late_code(variables, dialect, true); }); });
    return exit_done;
}

int run_hook(const Machine& machine, const Variables& variables, const Strings& words) {
    const Dialect& dialect = *find_shell(words.empty() ? "" : words.front()).dialect;
    const HookAbilities hook{is_one_of("guarded", words), is_one_of("looking", words)};
    const int shell = parent_process();
    const auto step = [&] {
        const FileMemory memory(machine, variables);
        Session session(machine, variables);
        const bool starts = is_one_of("start", words) || !session.state().startup;
        if (starts) {
            session.start_shell(initial_variables(shell));
        }
        return step_code(session, dialect, starts ? Occasion::start : Occasion::change, hook);
    };
    print_within(time_limit(variables), step,
                 [&] { return late_code(variables, dialect, hook.is_guarded); });
    return exit_done;
}

Command init_command() {
    return {"init",
            "Print the shell integration, with tab completion",
            {"", "[SHELL]",
             "bash, zsh, fish, tcsh, pwsh or nu; by default, the one that evaluates it",
             Completes::shell},
            {},
            {R"line(eval "$(cudaenv init)"   # last in ~/.bashrc or ~/.zshrc)line",
             "cudaenv init | source    # in ~/.config/fish/config.fish",
             R"(eval "`cudaenv init`"    # in ~/.tcshrc)",
             "cudaenv init | Out-String | Invoke-Expression   # in $PROFILE",
             std::string(nu_shell.init_line) + "   # in config.nu"},
            nullptr};
}

} // namespace cudaenv
