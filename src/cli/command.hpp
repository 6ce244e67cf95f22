#pragma once

#include "core/text.hpp"
#include "platform/machine.hpp"

#include <map>

namespace cudaenv {

class Session;

enum ExitStatus { exit_done = 0, exit_failed = 1, exit_usage = 2, exit_no_gpu = 3 };

/// What Tab offers for a value.
enum class Completes {
    nothing,
    toolkit,
    toolkit_or_off,
    added,
    directory,
    installed,
    release,
    source,
    profile,
    component,
    tool,
    library,
    library_to_get,
    shell,
    format,
    command
};

/// One row of a command's help. A plain flag has no `value`, and an operand has no `flag`. An
/// operand's `value` is in brackets if it is optional.
struct Parameter {
    std::string flag;
    std::string value;
    std::string help;
    Completes completes = Completes::nothing;
};

struct Arguments {
    std::optional<std::string> operand;
    /// The values of each flag, with one entry for each time that it was given.
    std::map<std::string, Strings, std::less<>> given;
    /// The program and its arguments, where the operand is a command.
    Strings command;

    bool has(std::string_view flag) const { return given.contains(flag); }
    Strings values(std::string_view flag) const {
        const auto found = given.find(flag);
        return found == given.end() ? Strings{} : found->second;
    }
    /// The value that was given last.
    std::optional<std::string> value(std::string_view flag) const {
        return has(flag) ? std::optional(values(flag).back()) : std::nullopt;
    }
};

/// One command. The parser, the help and the completions are all made from this.
struct Command {
    std::string name;
    std::string summary;
    Parameter operand;
    std::vector<Parameter> options;
    Strings examples;
    int (*run)(Session&, const Arguments&);
    /// Its other names, which are those that rbenv uses.
    Strings aliases = {};
};

const std::vector<Command>& all_commands();
const Command* find_command(std::string_view name);

// One for each file in commands/.
Command add_command();
Command completions_command();
Command current_command();
Command default_command();
Command doctor_command();
Command env_command();
Command exec_command();
Command explain_command();
Command forget_command();
Command init_command();
Command install_command();
Command link_command();
Command list_command();
Command modulefiles_command();
Command prune_command();
Command recommend_command();
Command shell_command();
Command smoke_command();
Command sync_command();
Command uninstall_command();
Command use_command();
Command which_command();

// Only the hook and the completion scripts call these two, so they skip the parser.
int run_hook(const Machine& machine, const Variables& variables, const Strings& words);
int run_complete(Session& session, const Strings& words);

std::string general_help();
std::string command_help(const Command& command);

/// `words` follow the command's name. Throws `UsageError`.
Arguments parse_arguments(const Command& command, Strings words);

/// For `exec`, the index of the first word that belongs to the program which it is to run.
std::size_t start_of_program(const Command& command, const Strings& words);

/// Runs cudaenv with the words that follow its name. Returns the exit status.
int run_program(const Strings& words);

/// Like the hook, `init` makes its own session under a time limit. So its `Command` has no `run`.
int run_init(const Machine& machine, const Variables& variables, const Arguments& arguments);

int list_remote(Session& session, const Arguments& arguments);

// The commands that differ between Linux and Windows, or that Windows refuses.

int run_link(Session& session, const Arguments& arguments);
int run_modulefiles(Session& session, const Arguments& arguments);

} // namespace cudaenv
