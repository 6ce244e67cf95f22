#include "sync/project_toolkit.hpp"

#include "find/components.hpp"
#include "platform/files.hpp"

namespace cudaenv {

std::optional<ProjectToolkit> project_toolkit(Session& session, const Goal& goal) {
    const Machine& machine = session.machine();
    const auto advice = [&](const std::string& subject, const std::string& before,
                            const fs::path& prefix) {
        return Problem{subject + ", so nothing is downloaded",
                       fmt::format("to use that one, run: {}cudaenv add {} && cudaenv sync; for a "
                                   "separate one, add --force",
                                   before, shell_word(prefix.string()))};
    };
    for (const PythonEnvironment& python : session.project().pythons) {
        const auto toolkit =
            is_within(python.prefix, goal.evidence.root) && is_folder(python.prefix)
                ? best_match(goal.cuda,
                             survey_of(machine, python.prefix, Choosing::named).toolkits())
                : std::nullopt;
        if (toolkit && toolkit->nvcc &&
            lacking_components(*toolkit, session.project().choice.preferences.components).empty()) {
            return ProjectToolkit{
                advice(fmt::format("{} has CUDA {} with its compiler",
                                   machine.display(python.prefix), toolkit->version.text()),
                       "", python.prefix),
                python.origin == "conda"};
        }
    }
    const auto clue = goal.decision ? goal.decision->clue : std::nullopt;
    if (clue && clue->brings_compiler && clue->file.filename().string().starts_with("pixi.")) {
        const std::string name = clue->variant.name.empty() ? "default" : clue->variant.name;
        return ProjectToolkit{
            advice("pixi brings this project's CUDA with its compiler",
                   name == "default" ? "pixi install && "
                                     : "pixi install --environment=" + shell_word(name) + " && ",
                   clue->file.parent_path() / ".pixi/envs" / name),
            true};
    }
    return std::nullopt;
}

} // namespace cudaenv
