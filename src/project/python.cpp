#include "project/python.hpp"

#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {

bool is_conda_prefix(const fs::path& directory) {
    return is_folder(directory / "conda-meta");
}

std::optional<fs::path> site_packages(const fs::path& environment) {
    if (is_windows && is_folder(environment / "Lib" / "site-packages")) {
        return environment / "Lib" / "site-packages";
    }
    std::optional<fs::path> newest;
    std::optional<Version> newest_python;
    for (const std::string& name : names_in(environment / "lib", "python")) {
        const auto python = Version::parse_leading(name.substr(6));
        for (const char* kind : {"site-packages", "dist-packages"}) { // The second is Debian's.
            const fs::path site = environment / "lib" / name / kind;
            if (python > newest_python && is_folder(site)) {
                newest = site;
                newest_python = python;
            }
        }
    }
    return newest;
}

Paths possible_sites(const Machine& machine, const Variables& variables,
                     const fs::path& environment) {
    const std::string python =
        real_path(environment / "bin/python3").value_or("").filename().string();
    const auto settings = read_head(environment / "pyvenv.cfg", 8192);
    Paths sites;
    for (const std::string& entry : entries_of(variables, "PYTHONPATH")) {
        if (is_absolute_text(entry)) {
            sites.emplace_back(entry);
        }
    }
    const auto add_existing = [&](const fs::path& prefix) {
        for (const char* directory :
             {"lib/{}/site-packages", "lib64/{}/site-packages", "lib/{}/dist-packages"}) {
            if (fs::path site = prefix / fmt::format(fmt::runtime(directory), python);
                is_folder(site)) {
                sites.push_back(std::move(site));
            }
        }
    };
    const auto add_own = [&] {
        sites.push_back(site_packages(environment).value_or(environment / "lib/site-packages"));
    };
    if (!python.starts_with("python3.") ||
        (settings && !contains(*settings, "include-system-site-packages = true"))) {
        add_own();
        return sites;
    }
    if (settings) {
        add_own();
    }
    if (const fs::path user = value_of(variables, "PYTHONUSERBASE");
        value_of(variables, "PYTHONNOUSERSITE").empty()) {
        sites.push_back((is_rooted(user) ? user : machine.home.value_or(environment) / ".local") /
                        "lib" / python / "site-packages");
    }
    const fs::path base =
        settings ? real_path(environment / "bin/python3").value_or("").parent_path().parent_path()
                 : environment;
    if (machine.is_shared_prefix(base)) {
        add_existing(machine.root / "usr/local");
    }
    if (base != machine.root / "usr/local") {
        add_existing(base);
    }
    return sites;
}

Paths import_directories(const Machine& machine, const Variables& variables,
                         const fs::path& environment) {
    Paths sites = possible_sites(machine, variables, environment);
    if (machine.is_shared_prefix(environment)) {
        sites.push_back(environment / "lib/python3/dist-packages"); // Only apt writes there.
    }
    std::erase_if(sites, [](const fs::path& site) { return !is_folder(site); });
    return sites;
}

std::string pip_install_command(const fs::path& environment) {
    const std::string python =
        is_windows ? "python" : shell_word((environment / "bin/python3").string());
    const bool is_uvs =
        contains(read_head(environment / "pyvenv.cfg", 8192).value_or(""), "\nuv = ");
    return is_uvs ? "uv pip install --python " + python : python + " -m pip install";
}

fs::path environment_of(const fs::path& interpreter) {
    const fs::path directory = interpreter.parent_path();
    if (is_windows && is_folder(directory / "Lib/site-packages")) {
        return directory;
    }
    // A venv's interpreter is a link to a Python with other packages. Any other link is followed.
    return is_link(interpreter) && !path_exists(directory.parent_path() / "pyvenv.cfg")
               ? real_path(interpreter).value_or(interpreter).parent_path().parent_path()
               : directory.parent_path();
}

fs::path named_environment(const Machine& machine, const Variables& variables,
                           const std::string& typed) {
    const fs::path named = has_separator(typed) || is_folder(machine.absolute(typed))
                               ? machine.absolute(typed)
                               : find_program(typed, entries_of(variables, "PATH")).value_or("");
    fs::path environment = is_folder(named) ? named : environment_of(named);
    if (!path_exists(named) || import_directories(machine, variables, environment).empty()) {
        throw Error(fmt::format("'{}' is not a Python with packages of its own", typed),
                    "give the directory of a venv or a conda environment, or its interpreter");
    }
    return environment;
}

std::vector<Wheel> installed_wheels(const fs::path& site) {
    std::vector<Wheel> wheels;
    for (const std::string& name : names_in(site)) {
        const std::size_t dash = name.find('-');
        const auto version = Version::parse_leading(name.substr(dash + 1));
        if (!version || !name.ends_with(".dist-info")) {
            continue;
        }
        std::string_view package = std::string_view(name).substr(0, dash);
        consume(package, "nvidia_");
        Wheel wheel{std::string(package), {}, *version, site / name};
        if (const std::size_t tag = package.rfind("_cu"); tag != std::string::npos) {
            wheel.cuda_major = parse_number(package.substr(tag + 3, 2));
            wheel.component.erase(tag, wheel.cuda_major ? 5 : 0);
        }
        wheels.push_back(std::move(wheel));
    }
    return wheels;
}

std::optional<std::string> package_version(const fs::path& site, std::string_view package) {
    constexpr std::string_view suffix = ".dist-info";
    for (const std::string& name : names_in(site, std::string(package) + "-")) {
        if (name.ends_with(suffix)) {
            return name.substr(package.size() + 1,
                               name.size() - package.size() - 1 - suffix.size());
        }
    }
    return std::nullopt;
}

std::string python_value(const std::string& source, const std::string& key) {
    for (const std::string& start :
         {"\n" + key + " ", "\n" + key + ":", "\n" + key + "=", "'" + key + "'"}) {
        if (const std::size_t at = ("\n" + source).find(start); at != std::string::npos) {
            const std::string rest = source.substr(at + start.size() - 1);
            const std::size_t open = rest.find_first_of("'\"\n)");
            const bool is_quoted =
                open != std::string::npos && (rest[open] == '\'' || rest[open] == '"');
            return is_quoted ? rest.substr(open + 1, rest.find(rest[open], open + 1) - open - 1)
                             : "";
        }
    }
    return "";
}

} // namespace cudaenv
