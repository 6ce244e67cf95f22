
#include "cli/command.hpp"
#include "cli/common.hpp"
#include "emit/shell.hpp"
#include "platform/file_memory.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

const Command& require_command(const std::string& name) {
    if (const Command* command = find_command(name)) {
        return *command;
    }
    Strings names{"--help", "--version"};
    for (const Command& command : all_commands()) {
        names.push_back(command.name);
        append(names, command.aliases);
    }
    auto meant = closest(name, names);
    if (Version::parse(name)) {
        meant = "use " + name;
    }
    throw UsageError(fmt::format("there is no command '{}'", name),
                     meant ? fmt::format("did you mean: cudaenv {}", *meant)
                           : "see: cudaenv --help");
}

Machine machine_for(const Variables& variables) {
    Machine machine = Machine::from(variables);
    if (const std::string debug = value_of(variables, "CUDAENV_DEBUG");
        !debug.empty() && debug != "0") {
        machine.tracer = [](const std::string& line) {
            report(Severity::note, {"debug: " + line, ""});
        };
    }
    return machine;
}

/// uvx puts an empty Python environment in front of PATH, which would hide the user's own.
Variables users_variables() {
    Variables variables = process_variables();
    Strings path = entries_of(variables, "PATH");
    if (!path.empty() && is_in_runner_cache(path.front()) &&
        same_file(fs::path(path.front()) / "cudaenv", this_program().value_or(""))) {
        path.erase(path.begin());
        variables["PATH"] = join_entries(path);
    }
    return variables;
}

int dispatch(Strings words) {
    if (words.empty()) {
        write_stream(Stream::error, general_help());
        return exit_usage;
    }
    const std::string name = words.front();
    words.erase(words.begin());
    if (name == "--version" || name == "-V" || name == "version") {
        say("cudaenv {}", CUDAENV_RELEASE);
        return exit_done;
    }
    if (name == "--help" || name == "-h" || name == "help") {
        // The overview is all that there is to say of these.
        const bool is_general =
            words.empty() || is_one_of(words.front(), Strings{"help", "--help", "-h", "version"});
        print(is_general ? general_help() : command_help(require_command(words.front())));
        return exit_done;
    }
    const Variables variables = users_variables();
    const Machine machine = machine_for(variables);
    if (name == "hook") {
        return run_hook(machine, variables, words);
    }
    if (name == "complete") {
        Session session(machine, variables);
        return run_complete(session, words);
    }
    const Command& command = require_command(name);
    const Arguments arguments = parse_arguments(command, words);
    if (arguments.has("--help")) {
        const auto evaluator = lookup(variables, evaluator_variable);
        print(evaluator ? find_shell(*evaluator).dialect->print(command_help(command))
                        : command_help(command));
        return exit_done;
    }
    if (command.run == nullptr) {
        return run_init(machine, variables, arguments);
    }
    std::optional<FileMemory> memory;
    if (name == "exec") { // A build can run it for every file.
        memory.emplace(machine, variables);
    }
    Session session(machine, variables);
    return command.run(session, arguments);
}

} // namespace

int run_program(const Strings& words) {
    try {
        return dispatch(words);
    } catch (const UsageError& error) {
        report(Severity::error, error.problem());
        return exit_usage;
    } catch (const Error& error) {
        report(Severity::error, error.problem());
    } catch (const std::exception& error) {
        report(Severity::error, {error.what(), "this is a bug in cudaenv; please report it"});
    } catch (const Interrupted& interruption) {
        die_of(interruption);
    }
    return exit_failed;
}

} // namespace cudaenv
