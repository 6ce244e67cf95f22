
#include "cli/common.hpp"
#include "modules/module_tree.hpp"
#include "platform/files_posix.hpp"

namespace cudaenv {

int run_modulefiles(Session& session, const Arguments& arguments) {
    const Machine& machine = session.machine();
    const fs::path directory = machine.absolute(arguments.operand.value_or(""));
    if (arguments.operand == "" || directory.string().find(list_separator) != std::string::npos) {
        throw UsageError(
            fmt::format("'{}' cannot be on MODULEPATH", arguments.operand.value_or("")),
            "name a directory without ':'");
    }
    share_new_files();
    make_folders(directory / ".cudaenv");
    std::vector<Problem> warnings;
    const auto modules = plan_modules(session, directory, warnings);
    const ModuleChanges changes = write_modules(
        machine, directory, modules,
        arguments.has("--force") ? OtherHosts::take_over : OtherHosts::keep, warnings);
    for (const std::string& name : changes.written) {
        say("{}", name);
    }
    for (const std::string& name : changes.removed) {
        say("removed {}", name);
    }
    report_each(Severity::warning, warnings);
    report(
        Severity::note,
        modules.empty()
            ? Problem{"no CUDA toolkit was found", std::string(how_to_get_a_toolkit)}
            : Problem{"to load them, first run: module use " + shell_word(directory.string()), ""});
    return changes.written.size() == modules.size() ? exit_done : exit_failed;
}

} // namespace cudaenv
