#include "cli/command.hpp"

#include <array>

namespace cudaenv {

const std::vector<Command>& all_commands() {
    static const std::vector<Command> commands{
        init_command(),        sync_command(),       use_command(),       shell_command(),
        default_command(),     link_command(),       list_command(),      current_command(),
        which_command(),       env_command(),        exec_command(),      add_command(),
        forget_command(),      smoke_command(),      doctor_command(),    recommend_command(),
        explain_command(),     install_command(),    uninstall_command(), prune_command(),
        modulefiles_command(), completions_command()};
    return commands;
}

const Command* find_command(std::string_view name) {
    // init and exec run very often, and building the table of all commands would take a tenth of
    // their time.
    static const std::array frequent{init_command(), exec_command()};
    for (const Command& command : frequent) {
        if (command.name == name) {
            return &command;
        }
    }
    for (const Command& command : all_commands()) {
        if (command.name == name || is_one_of(name, command.aliases)) {
            return &command;
        }
    }
    return nullptr;
}

} // namespace cudaenv
