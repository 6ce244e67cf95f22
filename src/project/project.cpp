#include "project/project.hpp"

#include "platform/file_memory.hpp"
#include "platform/files.hpp"
#include "project/pin.hpp"
#include "project/python.hpp"

namespace cudaenv {
namespace {

/// Anyone can leave a file in a directory such as /tmp.
bool is_planted(const Machine& machine, const fs::path& pin) {
    const auto directory = file_status(pin.parent_path());
    const auto file = link_status(pin);
    return directory && file && (directory->mode & 02) != 0 && file->owner != machine.user &&
           file->owner != 0;
}

void take_pin(Project& project, const Machine& machine, const fs::path& pin) {
    project.pins.push_back(pin);
    if (is_planted(machine, pin)) {
        project.warnings.push_back(
            {fmt::format(
                 "{} is ignored: it is another user's, in a directory that anyone can write", pin),
             "pin your own directory with: cudaenv use VERSION"});
        return;
    }
    project.root = pin.parent_path();
    try {
        const Choice choice = read_pin(pin, project.warnings);
        project.choice.cuda = choice.cuda;
        project.choice.preferences.complete_with(choice.preferences);
    } catch (const Error& error) {
        project.failure = error.problem();
    }
    if (project.choice.cuda || project.failure) {
        project.pin = pin;
    }
}

/// The working directory and those above it, nearest first. The directories above a link's target
/// come too: after those of a project that holds the link, but before the home.
Paths directories_upwards(const Machine& machine, Paths& beyond_links) {
    const bool has_links = real_path(machine.working_directory) != machine.working_directory;
    Paths directories;
    for (fs::path directory = machine.working_directory; !directory.empty();
         directory = directory_above(directory)) {
        directories.push_back(directory);
        if (!has_links || !is_link(directory)) {
            continue;
        }
        const fs::path parent = real_path(directory_above(directory)).value_or("/");
        for (fs::path above = directory_above(real_path(directory).value_or(""));
             !above.empty() && !is_within(parent, above); above = directory_above(above)) {
            beyond_links.push_back(above);
        }
    }
    const auto home = std::ranges::find(directories, machine.home.value_or("/"));
    directories.insert(home, beyond_links.begin(), beyond_links.end());
    return directories;
}

/// The nearest `name` upwards, or an empty path. The `roots` of projects are where tools would
/// create a nearer one.
fs::path nearest_folder(PythonClues& clues, const Paths& directories, const Paths& roots,
                        const char* name) {
    clues.markers.emplace_back(name);
    clues.paths.emplace_back(name);
    for (const fs::path& directory : directories) {
        const bool is_found = is_folder(directory / name);
        if (is_found || is_one_of(directory, roots)) {
            clues.paths.push_back(directory / name);
        }
        if (is_found) {
            return directory / name;
        }
    }
    return {};
}

/// `uv run`, `pixi run` and editors use a project's environment without activating it, even from a
/// conda shell.
void find_pythons(Project& project, const Machine& machine, const Variables& variables,
                  const Paths& directories) {
    const fs::path active = value_of(variables, "VIRTUAL_ENV");
    const auto add = [&](const fs::path& prefix, const char* origin, bool is_activated = false) {
        const auto known = std::ranges::find(project.pythons, prefix, &PythonEnvironment::prefix);
        if (known != project.pythons.end()) {
            known->is_activated = known->is_activated || is_activated;
        } else if (is_rooted(prefix)) {
            project.pythons.push_back({.prefix = prefix,
                                       .origin = origin,
                                       .is_activated = is_activated,
                                       .is_hidden = is_rooted(active) && !project.pythons.empty()});
        }
    };
    PythonClues& clues = project.python_clues;
    clues.markers = {"pyproject.toml", "pixi.toml"};
    clues.variables = {"PYTHONPATH", "PYTHONUSERBASE", "PYTHONNOUSERSITE",
                       "UV_PROJECT_ENVIRONMENT"};
    // The search stops at the home directory, unless the project's pin lies above it.
    const fs::path home = machine.home.value_or("");
    const auto last =
        is_within(project.root, home) ? std::ranges::find(directories, home) : directories.end();
    Paths searched(directories.begin(), last == directories.end() ? last : last + 1);
    Paths roots = searched;
    std::erase_if(roots, [&](const fs::path& directory) {
        return !path_exists(directory / "pyproject.toml") && !path_exists(directory / "pixi.toml");
    });
    add(active, "pip", true);
    const fs::path venv = nearest_folder(clues, directories, roots, ".venv");
    add(is_within(venv, project.root) ? venv : "", "pip");
    add(project.pins.empty() ? "" : project.root / ".venv", "pip");
    if (const fs::path named = value_of(variables, "UV_PROJECT_ENVIRONMENT"); !named.empty()) {
        add(is_rooted(named) ? named : project.root / named, "pip");
    }
    std::erase(searched, home); // ~/.pixi is pixi's own installation.
    if (const fs::path pixi = nearest_folder(clues, searched, roots, ".pixi"); !pixi.empty()) {
        add(pixi / "envs/default", "conda");
        for (const std::string& name : names_in(pixi / "envs")) {
            add(pixi / "envs" / name, "conda");
        }
    }
    add(value_of(variables, "CONDA_PREFIX"), "conda", true);
    add(venv, "pip");
    for (const fs::path& prefix : pythons_on_path(machine, variables, directories, clues)) {
        add(prefix, "pip");
    }
}

} // namespace

Project Project::read(const Machine& machine, const Variables& variables) {
    Project project;
    project.root = machine.working_directory;
    const Paths directories = directories_upwards(machine, project.beyond_links);
    for (auto directory = directories.begin(); directory != directories.end() && !project.pin;
         ++directory) {
        const auto pin = pin_in(*directory);
        machine.trace("{}: {}", *directory, pin ? "has a pin" : "no pin");
        if (pin) {
            take_pin(project, machine, *pin);
        }
    }
    if (project.pin) { // These are searched for build directories and for toolkits.
        FileMemory::list_early(project.root);
        FileMemory::list_early(machine.home.value_or(project.root));
    }
    find_pythons(project, machine, variables, directories);
    return project;
}

std::optional<fs::path> Project::main_python(const Machine& machine,
                                             const Variables& variables) const {
    for (const PythonEnvironment& python : pythons) {
        if (!import_directories(machine, variables, python.prefix).empty()) {
            return python.prefix;
        }
    }
    return std::nullopt;
}

} // namespace cudaenv
