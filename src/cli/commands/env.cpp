#include "cli/common.hpp"
#include "emit/shell.hpp"
#include "platform/files.hpp"

#include <set>

namespace cudaenv {
namespace {

/// GitHub's runner puts each line of $GITHUB_PATH in front of PATH, and cannot remove an entry.
void write_github_files(const Session& session, const Activation& activation,
                        Assignments assignments) {
    const std::string variables = value_of(session.live(), "GITHUB_ENV");
    const std::string path = value_of(session.live(), "GITHUB_PATH");
    if (variables.empty() || path.empty()) {
        throw Error("GITHUB_ENV and GITHUB_PATH are not set",
                    "this format is for a step of GitHub Actions");
    }
    std::erase_if(assignments, [](const auto& each) { return each.first == "PATH"; });
    std::string lines;
    if (const auto list = activation.record.lists.find("PATH");
        list != activation.record.lists.end()) {
        for (const std::string& entry : list->second.added) {
            if (contains(entry, "\n")) {
                throw Error(fmt::format("{} has a line break in it", entry),
                            "rename the directory");
            }
            lines.insert(0, entry + "\n");
        }
    }
    append_to_file(variables, as_github_variables(assignments));
    append_to_file(path, lines);
}

int run_env(Session& session, const Arguments& arguments) {
    const auto typed = arguments.value("--format");
    const Format format =
        typed ? find_format(*typed) : calling_shell(ancestors(), session.live()).format;
    require_native_shell(format.name);
    Activation activation = activate_typed(session, arguments.value("--cuda"));
    if (!activation.target) {
        throw nothing_selected(activation);
    }
    // Only the hook changes a venv's saved PATH. It stays as it is, and so must its record.
    activation.record.lists.erase(saved_path_variable);
    const auto& recorded = session.state().record.lists;
    if (const auto saved = recorded.find(saved_path_variable);
        saved != recorded.end() && session.live().contains("VIRTUAL_ENV")) {
        activation.record.lists.insert(*saved);
    }
    const Variables variables = session.with_state(activation, session.state().shown);
    Strings names = managed_variables();
    names.emplace_back("CUDAENV_VERSION");
    std::erase(names, saved_path_variable);
    if (format.has_state) {
        append(names, std::max(state_variables(session.live()), state_variables(variables)));
    }
    std::set<std::string, NameOrder> listed;
    Assignments assignments;
    for (const std::string& name : names) {
        // A variable that is already right is printed too, since the output may be for another
        // shell.
        const bool is_ours = activation.record.scalars.contains(name) ||
                             activation.record.lists.contains(name) ||
                             name.starts_with(state_variable) ||
                             (name == "CUDAENV_VERSION" && arguments.has("--cuda"));
        // Windows ignores the case of names, so two of these can be the same variable.
        const bool is_new = listed.insert(name).second;
        if (is_new && (is_ours || lookup(variables, name) != lookup(session.live(), name))) {
            assignments.emplace_back(name, lookup(variables, name));
        }
    }
    if (format.name == "github") {
        write_github_files(session, activation, assignments);
    } else {
        print(format.render(assignments));
    }
    return exit_done;
}

} // namespace

Command env_command() {
    return {
        "env",
        "Print a toolkit's environment variables, for scripts and CI",
        {},
        {{"--cuda", "VERSION", "use this toolkit in place of the selected one", Completes::toolkit},
         {"--format", "FORMAT",
          "sh, fish, tcsh, pwsh, nu, cmd, json, dotenv or github; by default, the calling shell's",
          Completes::format}},
        {R"line(eval "$(cudaenv env)")line", "cudaenv env --cuda 12.4 --format fish | source",
         "cudaenv env --format dotenv > .env"},
        run_env};
}

} // namespace cudaenv
