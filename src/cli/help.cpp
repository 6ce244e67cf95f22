#include "cli/command.hpp"

#include "cli/console.hpp"

namespace cudaenv {

std::string general_help() {
    std::vector<Strings> rows;
    for (const Command& command : all_commands()) {
        rows.push_back({"", command.name, command.summary});
    }
    return fmt::format(R"help(cudaenv chooses the CUDA toolkit for each project.

Usage: cudaenv COMMAND [ARGUMENTS]

Commands:
{}
Examples:
  {}
  cudaenv list
  cudaenv sync
  cudaenv use 12.4
  cudaenv smoke

See also: cudaenv help COMMAND, cudaenv COMMAND --help, cudaenv --version{}
)help",
                       columns(rows),
                       is_windows
                           ? "cudaenv init | Out-String | Invoke-Expression   # last in $PROFILE"
                           : R"line(echo 'eval "$(cudaenv init)"' >> ~/.bashrc)line",
                       is_windows ? "" : ", man cudaenv");
}

std::string command_help(const Command& command) {
    const Parameter& operand = command.operand;
    std::vector<Strings> rows;
    if (!operand.value.empty()) {
        rows.push_back({"", operand.value, operand.help});
    }
    for (const Parameter& option : command.options) {
        rows.push_back({"", option.flag + " " + option.value, option.help});
    }
    rows.push_back({"", "-h, --help", "show this text"});
    const std::string usage =
        fmt::format("cudaenv {}{} {}{}", command.name, command.options.empty() ? "" : " [OPTIONS]",
                    operand.completes == Completes::command ? "-- " : "", operand.value);
    return fmt::format(
        "{}.\n\nUsage: {}\n{}\n{}\nExamples:\n  {}\n", command.summary, trim(usage),
        command.aliases.empty() ? "" : "Also called: " + join(command.aliases, ", ") + "\n",
        columns(rows), join(command.examples, "\n  "));
}

} // namespace cudaenv
