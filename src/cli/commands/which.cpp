#include "cli/common.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

int run_which(Session& session, const Arguments& arguments) {
    const std::string tool = arguments.operand.value_or("nvcc");
    if (has_separator(tool)) {
        throw UsageError(fmt::format("'{}' is a path", tool),
                         "give the name of a tool, such as nvcc");
    }
    const Activation activation = activate_or_fail(session);
    const Target* target = activation.target ? &*activation.target : nullptr;
    const auto path =
        find_program(tool, target != nullptr ? Strings{(target->home / "bin").string(),
                                                       (target->home / "nvvm/bin").string()}
                                             : entries_of(activation.variables, "PATH"));
    if (path) {
        print(path_text(*path) + "\n");
        return exit_done;
    }
    if (!activation.stack.toolkit || target == nullptr) {
        throw nothing_selected(activation);
    }
    throw Error(
        fmt::format("{} has no {}", describe(session.machine(), *activation.stack.toolkit), tool),
        "install that component, or choose another toolkit from: cudaenv list");
}

} // namespace

Command which_command() {
    return {"which",
            "Show the path of one of the selected toolkit's tools",
            {"", "[TOOL]", "the name of a program; by default, nvcc", Completes::tool},
            {},
            {"cudaenv which", "cudaenv which ptxas"},
            run_which};
}

} // namespace cudaenv
