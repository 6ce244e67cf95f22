#include "project/evidence.hpp"

#include "core/unicode.hpp"
#include "platform/files.hpp"
#include "project/installed_frameworks.hpp"
#include "project/pin.hpp"
#include "project/python.hpp"
#include "project/readers/project_files.hpp"

namespace cudaenv {
namespace {

/// A clue with what else decides its strength. Clues of equal strength are alternatives.
struct Weighed {
    Clue clue;
    std::size_t depth = 0;
    std::size_t file_row = 0;

    auto strength() const {
        // An image's `row` only compares one Dockerfile's stages, so the file counts first.
        const bool is_image = clue.rank == Clue::Rank::image;
        return std::tuple(clue.rank, depth, is_image ? file_row : 0, clue.basis, clue.row,
                          file_row);
    }
};

bool is_about_torch(const Clue& clue) {
    return clue.framework && clue.framework->name == "torch";
}

std::vector<Weighed> read_files(ProjectReading& reading, const std::vector<ProjectFile>& files) {
    std::vector<Weighed> found;
    for (const ProjectFile& file : files) {
        // Every YAML file is tried as a conda environment. One that is unreadable and has no "env"
        // in its name is probably data, and gets no warning.
        const bool may_be_data = file.read == read_conda_environment &&
                                 !contains(lower(file.path.filename().string()), "env");
        std::optional<std::string> text;
        try {
            text = reading.text_of(file.path);
            file.read(reading, file.path, *text);
        } catch (const Error& error) {
            reading.clues.clear();
            if (text || !may_be_data) {
                reading.warn(file.path, error.what());
            }
        }
        for (Clue& clue : reading.take_clues()) {
            clue.entry = file.path;
            found.push_back({std::move(clue), file.depth, file.row});
        }
    }
    // If the lock has only a torch without CUDA, pyproject.toml's plain "torch" means that one.
    std::erase_if(found, [&](const Weighed& each) {
        return each.clue.basis == Clue::Basis::table &&
               each.clue.file.filename() == "pyproject.toml" && is_about_torch(each.clue) &&
               reading.locked_without_cuda.contains(each.clue.file.parent_path());
    });
    return found;
}

/// Whether any clue has the rank `weakest` or a stronger one.
bool has_rank(const std::vector<Weighed>& found, Clue::Rank weakest) {
    return std::ranges::any_of(found,
                               [&](const Weighed& each) { return each.clue.rank <= weakest; });
}

/// The working directory and those above it, up to the top of its repository. The list stops short
/// of the home, and of a directory such as /tmp in which anyone can leave files.
Paths directories_of_project(const Machine& machine) {
    Paths directories{machine.working_directory};
    const auto is_world_writable = [](const fs::path& directory) {
        return (file_status(directory).value_or(FileStatus{}).mode & 02) != 0;
    };
    while (!link_status(directories.back() / ".git")) {
        const fs::path above = directory_above(directories.back());
        if (!above.has_relative_path() || above == machine.home ||
            directories.back() == machine.home ||
            (is_world_writable(above) && !link_status(above / ".git"))) {
            break;
        }
        directories.push_back(above);
    }
    return directories;
}

/// Whether uv resolves the packages of the directories below together, in this one.
bool is_workspace(const fs::path& directory) {
    return contains(read_head(directory / "pyproject.toml", 1 << 20).value_or(""),
                    "[tool.uv.workspace]");
}

/// The project's top: a uv workspace, or else the nearest directory that has a pin or whose Python
/// files name a CUDA, or else the top of the repository. Outside a repository any Python project
/// counts, and failing that the highest directory with a CMakeLists.txt or a setup.py.
fs::path find_root(const Machine& machine, const Paths& directories, const Platform& platform) {
    if (const auto workspace = std::ranges::find_if(directories, is_workspace);
        workspace != directories.end() && !path_exists(directories.front() / "uv.lock")) {
        return *workspace;
    }
    const bool is_repository = link_status(directories.back() / ".git").has_value();
    std::optional<fs::path> top_with_build_file;
    for (const fs::path& directory : directories) {
        if (pin_in(directory) || (is_repository && directory == directories.back())) {
            return directory;
        }
        const std::vector<ProjectFile> files =
            is_side_folder(directory) && directory != directories.back()
                ? std::vector<ProjectFile>{}
                : files_of_project(directory);
        if (std::ranges::any_of(files, [](const ProjectFile& each) {
                return each.marks_root && each.depth == 0;
            })) {
            ProjectReading trial(directories.back(), platform);
            if (!is_repository || has_rank(read_files(trial, files), Clue::Rank::major)) {
                return directory;
            }
        }
        if (path_exists(directory / "CMakeLists.txt") || path_exists(directory / "setup.py")) {
            top_with_build_file = directory;
        }
    }
    return top_with_build_file.value_or(machine.working_directory);
}

/// The clue from the first framework in an environment that was built with CUDA, if there is one.
std::vector<Weighed> read_environment(const Machine& machine, const Variables& variables,
                                      const fs::path& environment, Clue::Rank rank) {
    for (const fs::path& site : import_directories(machine, variables, environment)) {
        for (const InstalledFramework& framework : read_frameworks(site)) {
            if (!framework.builds.empty()) {
                return {{{.rank = rank,
                          .cuda = framework.builds.front().accepted,
                          .subject =
                              fmt::format("{} {}", framework.name, framework.version.substr(0, 80)),
                          .file = environment,
                          .framework = framework,
                          .framework_versions = VersionRange::of(
                              Version::parse_leading(framework.version).value_or(Version{}))}}};
            }
        }
    }
    return {};
}

std::vector<Weighed> read_environments(const Machine& machine, const Project& project,
                                       const Variables& variables, const fs::path& root) {
    using Rank = Clue::Rank;
    std::vector<Weighed> found;
    const auto main = project.main_python(machine, variables);
    for (const PythonEnvironment& python : project.pythons) {
        const bool is_in_project = is_within(python.prefix, root) && root != machine.home;
        const bool is_base = python.origin == "conda" && path_exists(python.prefix / "condabin");
        if ((is_in_project || python.prefix == main) && !has_rank(found, Rank::installed)) {
            append(found, read_environment(machine, variables, python.prefix,
                                           is_in_project                     ? Rank::installed
                                           : python.is_activated && !is_base ? Rank::activated
                                                                             : Rank::ambient));
        }
    }
    return found;
}

/// The Python that uv or pyenv would take for the project.
std::optional<Version> python_named_for(const fs::path& root, const Paths& directories) {
    for (auto each = std::ranges::find(directories, root); each != directories.end(); ++each) {
        for (const std::string& line : words_in(
                 decode_text(read_head(*each / ".python-version", 4096).value_or("")).value_or(""),
                 "\r\n")) {
            std::string_view name = trim(line);
            if (!name.empty() && !name.starts_with('#')) {
                for (const char* prefix : {"cpython-", "cpython@", "python"}) {
                    consume(name, prefix);
                }
                const auto version = Version::parse_leading(name);
                return version && version->numbers.size() > 1 ? version : std::nullopt;
            }
        }
    }
    return std::nullopt;
}

std::optional<Clue> find_open_torch(const std::vector<Weighed>& strongest_first) {
    for (const Weighed& each : strongest_first) {
        const Clue& clue = each.clue;
        if (is_about_torch(clue) && clue.rank == Clue::Rank::guess) {
            return clue;
        }
        if (is_about_torch(clue) && clue.is_from_project() &&
            (clue.needs_index || clue.framework_versions.is_one_series())) {
            break;
        }
    }
    return std::nullopt;
}

/// Whether a clue can be left out, given a stronger one. `is_choice` says that it is one of the
/// deciding clues.
bool is_redundant(const Clue& clue, const Clue& stronger, bool is_choice) {
    if (clue.file != stronger.file) {
        return false;
    }
    if (clue.cuda.overlap_with(stronger.cuda) == stronger.cuda) {
        return true; // It allows all that the stronger one does.
    }
    if (is_choice || clue.rank >= Clue::Rank::image) {
        return false;
    }
    const auto is_torch = [](const Clue& each) { return each.framework && each.row == torch_row; };
    if (is_torch(clue) && clue.basis != Clue::Basis::other) {
        return is_torch(stronger) && !are_variants(clue, stronger);
    }
    return true; // Any other package may bring a CUDA for itself, so it is no disagreement.
}

} // namespace

Evidence Evidence::read(const Machine& machine, const Project& project, const Variables& variables,
                        Platform platform, const std::optional<fs::path>& python) {
    const Paths directories = directories_of_project(machine);
    Evidence evidence{
        .root = find_root(machine, directories, platform), .clues = {}, .warnings = {}};
    const fs::path& root = evidence.root;
    platform.python = python_named_for(root, directories);

    const bool is_repository =
        link_status(directories.back() / ".git") && directories.back() != machine.home;
    ProjectReading reading(is_repository ? directories.back() : root, platform);
    std::vector<Weighed> found = read_files(reading, files_of_project(root));
    if (is_repository && !has_rank(found, Clue::Rank::image)) {
        append(found, read_files(reading, files_of_parts(root)));
    }
    append(found, python ? read_environment(machine, variables, *python, Clue::Rank::installed)
                         : read_environments(machine, project, variables, root));
    std::ranges::stable_sort(found, {}, &Weighed::strength);
    evidence.open_torch = find_open_torch(found);

    for (const Weighed& each : found) {
        const bool is_choice = each.strength() == found.front().strength();
        if (evidence.clues.size() < 100 &&
            std::ranges::none_of(evidence.clues, [&](const Clue& stronger) {
                return is_redundant(each.clue, stronger, is_choice);
            })) {
            machine.trace("{}: CUDA {}", evidence.cite(each.clue), each.clue.cuda.text());
            evidence.clues.push_back(each.clue);
            evidence.choices += is_choice ? 1 : 0;
        }
    }
    evidence.warnings = std::move(reading.warnings);
    return evidence;
}

} // namespace cudaenv
