#include "find/places.hpp"

#include "find/layouts/layout.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

/// The directory above the first nvcc on PATH, which a module or a start-up file put there.
fs::path around_first_nvcc(const Variables& variables) {
    const auto nvcc = find_program("nvcc", entries_of(variables, "PATH"));
    return nvcc ? real_path(*nvcc).value_or(*nvcc).parent_path().parent_path() : fs::path();
}

std::vector<Place> store_places(const Machine& machine) {
    std::vector<Place> places;
    for (const fs::path& store : stores_of(machine)) {
        for (const fs::path& root : children(store, "cuda-")) {
            places.push_back({root, "installed",
                              Version::parse(root.filename().string().substr(5)).has_value()});
        }
        places.push_back({.directory = store, .origin = "installed", .is_for_libraries = true});
    }
    return places;
}

} // namespace

std::optional<fs::path> default_store(const Machine& machine) {
    return machine.data_directory ? std::optional(*machine.data_directory / "installs")
                                  : std::nullopt;
}

Paths stores_of(const Machine& machine) {
    Paths stores = machine.named_stores;
    if (const auto usual = default_store(machine); usual && !is_one_of(*usual, stores)) {
        stores.push_back(*usual);
    }
    stores.erase(std::unique(stores.begin(), stores.end()), stores.end());
    return stores;
}

std::vector<Place> standalone_places(const Machine& machine, const Variables& variables,
                                     const std::vector<Registration>& registered) {
    std::vector<Place> places;
    for (const Registration& each : registered) {
        places.push_back({.directory = each.path,
                          .origin = "added",
                          .is_expected = true,
                          .has_trusted_wheels = true,
                          .may_be_parent = each.name.empty(),
                          .name = each.name});
    }
    for (const std::string& entry : entries_of(variables, "CUDAENV_PATH")) {
        if (!entry.empty()) {
            places.push_back(
                {.directory = entry.starts_with("~/") ? machine.absolute(entry) : fs::path(entry),
                 .origin = "CUDAENV_PATH",
                 .is_expected = true,
                 .has_trusted_wheels = true,
                 .may_be_parent = true});
        }
    }
    append(places, store_places(machine));
    append(places, system_places(machine, variables));
    if (const fs::path loaded = around_first_nvcc(variables);
        !loaded.empty() && !is_in_python_environment(loaded)) {
        places.push_back({loaded, "PATH"});
    }
    return places;
}

std::vector<Place> environment_places(const Machine& machine, const Variables& variables,
                                      const Project& project) {
    std::vector<Place> places;
    for (const PythonEnvironment& python : project.pythons) {
        if (python.is_activated) {
            places.push_back(
                {.directory = python.prefix, .origin = python.origin, .has_trusted_wheels = true});
        }
    }
    for (const fs::path& prefix : conda_environments(machine, variables)) {
        places.push_back({prefix, "conda"});
    }
    if (const fs::path loaded = around_first_nvcc(variables); !loaded.empty()) {
        places.push_back({loaded, "PATH"});
    }
    return places;
}

Paths conda_environments(const Machine& machine, const Variables& variables) {
    Paths roots = absolute_entries(variables, "MAMBA_ROOT_PREFIX");
    for (const fs::path& conda : absolute_entries(variables, "CONDA_EXE")) {
        roots.push_back(conda.parent_path().parent_path());
    }
    for (const char* name : {"anaconda3", "conda", "mambaforge", "micromamba", "miniconda",
                             "miniconda3", "miniforge3"}) {
        roots.push_back(machine.root / "opt" / name);
        append(roots, machine.home ? Paths{*machine.home / name} : Paths{});
    }
    Paths found = absolute_entries(variables, "CONDA_PREFIX");
    if (const auto& home = machine.home) {
        append(roots, {*home / ".conda", *home / ".local/share/mamba"});
        for (const std::string& line :
             split(read_head(*home / ".conda/environments.txt", 1 << 20).value_or(""), '\n')) {
            if (is_absolute_text(line) && !is_one_of(store_work_name, split(line, '/'))) {
                found.emplace_back(std::string(trim(line)));
            }
        }
    }
    for (const fs::path& root : roots) {
        if (is_folder(root)) {
            found.push_back(root);
            append(found, children(root / "envs"));
        }
    }
    for (const char* name : {"CONDA_ENVS_PATH", "CONDA_ENVS_DIRS"}) {
        for (const fs::path& parent : absolute_entries(variables, name)) {
            append(found, children(parent));
        }
    }
    return found;
}

Variables conda_variables(Variables variables) {
    std::erase_if(variables, [](const auto& each) {
        return !each.first.starts_with("CONDA_") && !each.first.starts_with("MAMBA_");
    });
    return variables;
}

const Strings& place_variables() {
    static const Strings names{"CUDAENV_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "MODULEPATH",
                               "EBROOTCUDA",   "SPACK_ROOT",  "NVHPC_ROOT"};
    return names;
}

} // namespace cudaenv
