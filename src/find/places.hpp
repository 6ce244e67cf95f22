#pragma once

#include "platform/files.hpp"
#include "project/project.hpp"
#include "project/settings.hpp"

#include <vector>

namespace cudaenv {

/// A directory in which to look for toolkits and libraries.
struct Place {
    fs::path directory;
    std::string origin;
    /// Whether finding nothing there is worth a report.
    bool is_expected = false;
    /// Whether its wheels count. Only the user can vouch for them: a repository can ship a .venv.
    bool has_trusted_wheels = false;
    /// Whether its subdirectories are tried when it holds no toolkit itself.
    bool may_be_parent = false;
    /// Whether it and its subdirectories are searched only for libraries, which most switches skip.
    bool is_for_libraries = false;
    /// The name that was given with `add --name`.
    std::string name = {};
};

/// Where `install` puts things, unless a setting or --prefix names another directory.
std::optional<fs::path> default_store(const Machine& machine);
/// The stores that the settings name, and then the default one, which may hold earlier installs.
Paths stores_of(const Machine& machine);

/// The folder of a store in which `sync` puts host compilers.
constexpr const char* store_compilers_name = "host-compilers";

/// The directory in a store that holds installs under way, which are never taken for toolkits.
constexpr const char* store_work_name = ".cudaenv";

/// The folder, in that directory and in the user's cache, for what conda, pip and uv download.
constexpr const char* client_cache_name = "clients";

/// The folder of the user's cache in which `sync` notes the toolkits that it has proven.
constexpr const char* proofs_name = "proven";

/// The file that is rewritten at each change to a store, so that the hook sees the change.
inline fs::path store_generation_file(const fs::path& store) {
    return store / store_work_name / "generation";
}

/// The places outside Python environments. Among equal toolkits, the first place wins.
std::vector<Place> standalone_places(const Machine& machine, const Variables& variables,
                                     const std::vector<Registration>& registered);

/// Python environments, and whatever else the user's variables lead to.
std::vector<Place> environment_places(const Machine& machine, const Variables& variables,
                                      const Project& project);

Paths conda_environments(const Machine& machine, const Variables& variables);
/// Those of the variables that `conda_environments` reads.
Variables conda_variables(Variables variables);

/// The variables, apart from PATH, that lead to places and may change while a shell is open.
const Strings& place_variables();

/// Where this system's installers put toolkits. Among equal toolkits, the first place wins.
std::vector<Place> system_places(const Machine& machine, const Variables& variables);

/// A variable's absolute entries. A relative one would let any directory supply a toolkit.
inline Paths absolute_entries(const Variables& variables, std::string_view name) {
    Paths paths;
    for (const std::string& entry : entries_of(variables, name)) {
        if (is_absolute_text(entry)) {
            paths.emplace_back(entry.substr(0, entry.find_last_not_of(path_separators) + 1));
        }
    }
    return paths;
}

inline Paths children(const fs::path& parent, std::string_view prefix = "") {
    Paths paths;
    for (const std::string& name : names_in(parent, prefix)) {
        paths.push_back(parent / name);
    }
    return paths;
}

} // namespace cudaenv
