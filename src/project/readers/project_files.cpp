#include "project/readers/project_files.hpp"

#include "compat/table.hpp"
#include "platform/files.hpp"
#include "project/python.hpp"

#include <map>

namespace cudaenv {
namespace {

/// A directory of data can hold a million files, so at most this many are read for each row of
/// data/project_files.tsv.
constexpr std::size_t most_files = 100;
constexpr std::size_t most_directories = 200;

/// `pieces` is the pattern, split at each "*".
bool matches_pattern(std::string_view name, const Strings& pieces) {
    if (pieces.size() == 1 || !consume(name, pieces.front())) {
        return name == pieces.front();
    }
    for (std::size_t index = 1; index + 1 < pieces.size(); ++index) {
        const std::size_t at = name.find(pieces[index]);
        if (at == std::string_view::npos) {
            return false;
        }
        name.remove_prefix(at + pieces[index].size());
    }
    return name.ends_with(pieces.back());
}

std::optional<ProjectFile> project_file(const fs::path& path, std::size_t depth) {
    static const std::vector<Row> rows = table_rows("data/project_files.tsv");
    static const std::map<std::string, Reader*> readers{
        {"version", read_version_file},      {"python-lock", read_python_lock},
        {"pixi-lock", read_pixi_lock},       {"pyproject", read_pyproject},
        {"pixi", read_pixi_manifest},        {"conda", read_conda_environment},
        {"requirements", read_requirements}, {"setup-cfg", read_setup_cfg},
        {"setup-py", read_setup_py},         {"devcontainer", read_devcontainer},
        {"dockerfile", read_dockerfile},     {"cmake", read_cmake}};
    static const auto patterns = [] {
        std::vector<std::pair<Strings, std::size_t>> all;
        for (std::size_t index = 0; index < rows.size(); ++index) {
            for (const std::string& pattern : rows[index].words("names")) {
                all.emplace_back(split(pattern, '*'), index);
            }
        }
        return all;
    }();
    const std::string name = lower(path.filename().string());
    const std::string with_folder = lower(path.parent_path().filename().string()) + "/" + name;
    for (const auto& [pieces, index] : patterns) {
        if (matches_pattern(contains(pieces.front(), "/") ? with_folder : name, pieces)) {
            return ProjectFile{path, readers.at(rows[index]["reader"]), index, depth,
                               rows[index]["marks_root"] == "yes"};
        }
    }
    return std::nullopt;
}

/// Whether a subdirectory holds the project's code, and not its tests, data or dependencies.
bool is_part(const fs::path& directory) {
    constexpr std::array skipped{
        "3rd",    "bench",        "build",    "data",      "demo", "deps",  "doc",      "example",
        "extern", "node_modules", "notebook", "submodule", "test", "third", "tutorial", "vendor"};
    const std::string name = lower(directory.filename().string());
    return !name.starts_with('.') && !starts_with_any(name, skipped) &&
           !path_exists(directory / ".git");
}

/// Whether a directory can be searched: it is no link, which could lead anywhere, and no
/// environment.
bool is_plain_folder(const fs::path& path) {
    const auto status = link_status(path);
    return status && status->kind == FileStatus::Kind::directory &&
           !path_exists(path / "pyvenv.cfg") && !is_conda_prefix(path);
}

/// Goes `levels` down, into the directories that `is_wanted` at that depth.
std::vector<ProjectFile> files_under(const fs::path& top, std::size_t levels,
                                     bool (*is_wanted)(const fs::path&, std::size_t depth)) {
    std::vector<ProjectFile> files;
    std::vector<std::pair<fs::path, std::size_t>> directories{{top, 0}};
    std::map<std::size_t, std::size_t> files_of_row;
    for (std::size_t next = 0; next < std::min(directories.size(), most_directories); ++next) {
        const auto [directory, depth] = directories[next];
        std::size_t others = 0;
        for (const std::string& name : names_in(directory)) {
            const fs::path path = directory / name;
            const auto file = project_file(path, depth);
            if (file && ++files_of_row[file->row] <= most_files && !is_folder(path)) {
                files.push_back(*file);
            } else if (depth < levels && (++others < 2000 || is_side_folder(path)) &&
                       is_wanted(path, depth) && is_plain_folder(path)) {
                directories.emplace_back(path, depth + 1);
            }
        }
    }
    return files;
}

} // namespace

bool is_side_folder(const fs::path& directory) {
    constexpr std::array names{".devcontainer", ".docker", "cmake",       "conda", "container",
                               "containers",    "docker",  "dockerfiles", "env",   "environment",
                               "environments",  "envs",    "requirements"};
    return is_one_of(lower(directory.filename().string()), names);
}

std::vector<ProjectFile> files_of_project(const fs::path& directory) {
    return files_under(directory, 2, [](const fs::path& path, std::size_t depth) {
        return depth > 0 || is_side_folder(path);
    });
}

std::vector<ProjectFile> files_of_parts(const fs::path& directory) {
    std::vector<ProjectFile> files =
        files_under(directory, 2, [](const fs::path& path, std::size_t depth) {
            return (depth > 0 || !is_side_folder(path)) && is_part(path);
        });
    std::erase_if(files, [](const ProjectFile& file) { return file.depth == 0; });
    return files;
}

} // namespace cudaenv
