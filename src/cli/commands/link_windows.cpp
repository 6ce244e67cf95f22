
#include "cli/common.hpp"
#include "cli/options.hpp"
#include "link/user_environment_windows.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

void warn_of_machine_path(const Machine& machine, const fs::path& root) {
    if (const auto nvcc = machine_wide_nvcc(); nvcc && !same_file(*nvcc, root / nvcc_file)) {
        report(
            Severity::warning,
            {fmt::format(
                 "{} is in the machine-wide Path, which comes before yours, so its nvcc still wins",
                 machine.display(nvcc->parent_path())),
             "as an administrator, remove the CUDA entries under System variables in: rundll32 "
             "sysdm.cpl,EditEnvironmentVariables"});
    }
}

} // namespace

int run_link(Session& session, const Arguments& arguments) {
    const Machine& machine = session.machine();
    if (!arguments.operand) {
        const Toolkit toolkit = session.catalog().find({Request::Kind::system, {}, {}});
        say("CUDA_PATH in the registry is {}", describe(machine, toolkit));
        warn_of_machine_path(machine, toolkit.root);
        return exit_done;
    }
    const RegistryChange change =
        *arguments.operand == "-"
            ? plan_link_back(session)
            : plan_link(session,
                        session.catalog().find(typed_request(machine, *arguments.operand)));
    const fs::path root = value_of(change.after, "CUDA_PATH");
    if (arguments.has("--dry-run")) {
        for (const auto& [name, value] : change.after) {
            say("Would set your {} to {}", name, value);
        }
        for (const auto& [name, value] : change.before) {
            if (!change.after.contains(name)) {
                say("Would delete your {}", name);
            }
        }
    } else {
        carry_out(change);
        say("Programs that you start from the desktop now get {}",
            root.empty() ? "the machine's own choice" : machine.display(root));
    }
    if (!root.empty()) {
        warn_of_machine_path(machine, root);
    }
    return exit_done;
}

} // namespace cudaenv
