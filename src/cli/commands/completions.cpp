#include "cli/common.hpp"
#include "core/embedded.hpp"
#include "emit/shell.hpp"

namespace cudaenv {
namespace {

int run_completions(Session& /*session*/, const Arguments& arguments) {
    print(embedded_file(find_shell(arguments.operand.value_or("")).completion_file));
    return exit_done;
}

} // namespace

Command completions_command() {
    return {"completions",
            "Print only the tab completion, which init already includes",
            {"", "SHELL", "bash, zsh, fish, tcsh, pwsh or nu", Completes::shell},
            {},
            {"cudaenv completions zsh > _cudaenv"},
            run_completions};
}

} // namespace cudaenv
