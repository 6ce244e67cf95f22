#include "doctor/fixes/fixes.hpp"

#include "compat/architectures.hpp"
#include "emit/shell.hpp"

namespace cudaenv {

std::string set_command(const Facts& facts, const std::string& name,
                        const std::optional<std::string>& value) {
    return replaced(
        std::string(trim((facts.windows ? powershell_dialect : posix_dialect).assign(name, value))),
        "unset -v", "unset");
}

std::string init_command_line(const Facts& facts) {
    return std::string((facts.windows ? powershell : bash_shell).init_line);
}

std::string for_distribution(const Facts& facts, std::string apt, std::string dnf,
                             std::string pacman) {
    switch (facts.system.packages) {
    case SystemFacts::Packages::apt:
        return apt;
    case SystemFacts::Packages::dnf:
        return dnf;
    case SystemFacts::Packages::pacman:
        return pacman;
    default:
        return fmt::format("your distribution's equivalent of: {}", apt);
    }
}

std::string architectures_command(const Facts& facts, const std::string& variable) {
    const Version series = series_here(facts);
    std::set<Version> for_gpus_here;
    for (const Gpu& gpu : facts.hardware.gpus) {
        if (const auto target = gpu.capability
                                    ? architecture_for(*gpu.capability, architectures_of(series))
                                    : std::nullopt) {
            for_gpus_here.insert(*target);
        }
    }
    std::vector<Architecture> chosen =
        for_gpus_here.empty() ? usual_architectures(series) : std::vector<Architecture>{};
    for (const Version& each : for_gpus_here) {
        chosen.push_back({each, "", each == *for_gpus_here.rbegin()});
    }
    return set_command(facts, variable,
                       (variable == "CUDAARCHS" ? list_for_cmake : list_for_torch)(chosen));
}

std::string prepend_command(const Facts& facts, const std::string& list,
                            const fs::path& directory) {
    if (facts.windows) {
        return fmt::format("$env:{0} = '{1};' + $env:{0}", list,
                           replaced(directory.string(), "'", "''"));
    }
    return fmt::format("export {0}={1}{2}", list, shell_word(directory.string()),
                       value_of(facts.environment.variables, list).empty() ? ""
                                                                           : ":\"$" + list + "\"");
}

std::string prepend_command(const Facts& facts, const std::string& list, const Paths& directories) {
    Strings entries;
    std::ranges::transform(directories, std::back_inserter(entries),
                           [](const fs::path& each) { return each.string(); });
    return prepend_command(facts, list, fs::path(join_entries(entries)));
}

std::string remove_from_library_path(const Facts& facts, const Strings& unwanted) {
    const std::string list = "LD_LIBRARY_PATH";
    Strings kept = entries_of(facts.environment.variables, list);
    std::erase_if(kept, [&](const std::string& entry) { return is_one_of(entry, unwanted); });
    return kept.empty() ? "unset " + list : "export " + list + "=" + shell_word(join_entries(kept));
}

} // namespace cudaenv
