#include "doctor/fixes.hpp"

#include "compat/architectures.hpp"
#include "compat/sources.hpp"
#include "core/request.hpp"
#include "doctor/checks/checks.hpp"
#include "emit/shell.hpp"
#include "find/catalog.hpp"
#include "find/components.hpp"
#include "find/layouts/layout.hpp"

namespace cudaenv {
namespace {

/// Two steps. They can be pasted as one line where the first is a command.
std::string one_then(const std::string& first, const std::string& second) {
    return first + (first.starts_with("cudaenv ") ? " && " : "; then: ") + second;
}

std::string get_and_use(const Facts& facts, const Version& series) {
    const std::string use = use_command(facts, series.text());
    return is_one_of(series, versions_with_compiler(facts.installed))
               ? use
               : one_then(how_to_get(series, facts.source), use);
}

/// The major version that a framework needs, or else the one that is here, or else the newest that
/// is known to exist for that toolkit.
Version library_version_for(const Facts& facts, const LibraryKind& kind, const Version& series) {
    for (const Framework& framework : demands_of(facts).frameworks) {
        for (const FrameworkBuild& build : framework.builds) {
            if (const auto major = build.major_of(kind.key);
                major && build.cuda.at(0) == series.at(0)) {
                return {{*major}};
            }
        }
    }
    if (const Library* here = first_of(facts.libraries, kind);
        here != nullptr && here->suits(series)) {
        return here->version.first(1);
    }
    const bool has_ended = series.at(0) < 11 && !kind["last_for_cuda_10"].empty();
    return version_in(kind[has_ended ? "last_for_cuda_10" : "current_major"]);
}

bool starts_command(std::string_view text) {
    const std::string_view word = text.substr(0, text.find(' '));
    constexpr std::array programs{"cudaenv", "eval",  "export", "unset", "sudo",
                                  "mkdir",   "conda", "pip",    "uv"};
    return is_one_of(word, programs) || word.starts_with("$env:") || contains(word, "=") ||
           contains(word, "/bin/");
}

} // namespace

Strings lines_of_fix(std::string_view fix) {
    Strings lines(fix.empty() ? 0 : 1);
    bool is_in_command = false;
    char quote = 0;
    for (; !fix.empty(); fix.remove_prefix(1)) {
        is_in_command = is_in_command || ((lines.back().empty() || lines.back().ends_with(": ")) &&
                                          starts_command(fix));
        if (is_in_command && quote == 0 && (fix.starts_with("; ") || fix.starts_with(", ")) &&
            !starts_command(fix.substr(2))) {
            lines.emplace_back();
            fix.remove_prefix(1);
            is_in_command = false;
            continue;
        }
        if (is_in_command && (quote == 0 ? fix[0] == '\'' || fix[0] == '"' : fix[0] == quote)) {
            quote = quote == 0 ? fix[0] : '\0';
        }
        lines.back() += fix[0];
    }
    return lines;
}

std::string set_command(const Facts& facts, const std::string& name,
                        const std::optional<std::string>& value) {
    return replaced(
        std::string(trim((facts.windows ? powershell_dialect : posix_dialect).assign(name, value))),
        "unset -v", "unset");
}

std::string init_command_line(const Facts& facts) {
    return std::string((facts.windows ? powershell : bash_shell).init_line);
}

std::string use_command(const Facts& facts, const std::string& version) {
    const std::string init = init_command_line(facts) + (facts.windows ? "; " : " && ");
    return fmt::format("{}cudaenv use {}", facts.environment.uses_hook ? "" : init, version);
}

std::string pin_command(const Facts& facts) {
    const bool is_stated = !demands_of(facts).frameworks.empty() || !facts.evidence.clues.empty();
    const auto wanted = is_stated ? decide(facts).installed : std::nullopt;
    const auto toolkit = facts.toolkit ? facts.toolkit->toolkit : best_match({}, facts.installed);
    return wanted || toolkit
               ? use_command(facts, wanted.value_or(toolkit.value_or(Toolkit{}).version).text())
               : recommended_commands(facts);
}

std::string recommended_commands(const Facts& facts) {
    const Decision best = decide(facts);
    if (best.installed) {
        return use_command(facts, best.installed->text());
    }
    if (best.version) {
        return get_and_use(facts, *best.version);
    }
    // The framework is what rules every toolkit out, so another one comes first.
    const Demands demands = demands_of(facts);
    const Recommendation alone = recommend(demands_of(facts.system, facts.hardware),
                                           versions_with_compiler(facts.installed));
    if (alone.version && !demands.frameworks.empty()) {
        return framework_command(facts, demands.frameworks.front().name) + " && cudaenv sync";
    }
    return alone.version ? get_and_use(facts, alone.installed.value_or(*alone.version))
                         : "update the driver, since " + alone.reasons.front();
}

std::string by_packages(const Facts& facts, std::string apt, std::string dnf, std::string pacman) {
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

Version series_here(const Facts& facts) {
    if (facts.toolkit) {
        return facts.toolkit->toolkit.version;
    }
    return decide(facts).to_pin.value_or(known_series().back());
}

std::string toolkit_commands(const Facts& facts, const VersionRange& toolkits,
                             const Version& preferred) {
    Demands demands = demands_of(facts.system, facts.hardware);
    demands.stated = {toolkits};
    const std::vector<Version> installed = versions_with_compiler(facts.installed);
    const Recommendation best = recommend(demands, installed);
    if (best.installed || best.version) {
        const bool is_preferred = preferred.numbers.size() > 1 && toolkits.contains(preferred) &&
                                  (is_one_of(preferred, installed) || !best.installed);
        return get_and_use(facts, is_preferred
                                      ? preferred
                                      : best.installed.value_or(best.version.value_or(Version{})));
    }
    const auto series =
        recommend({.driver = {}, .gpus = {}, .frameworks = {}, .stated = {toolkits}}, installed);
    if (!series.version) {
        return fmt::format(
            "cudaenv cannot get CUDA {}, so take a release of that program for CUDA {}",
            toolkits.text(), series_here(facts).text());
    }
    return fmt::format("take a build of that program for CUDA {}, since those for {} cannot run "
                       "here ({}); only to compile: {}",
                       recommend(demands_of(facts.system, facts.hardware), installed)
                           .version.value_or(series_here(facts))
                           .text(),
                       toolkits.text(),
                       obstacle_to_running(demands, *series.version).value_or(best.reasons.front()),
                       get_and_use(facts, series.installed.value_or(*series.version)));
}

std::string library_commands(const Facts& facts, const LibraryKind& kind, const Version& needed,
                             const Version& series) {
    const Version version =
        needed.numbers.empty() ? library_version_for(facts, kind, series) : needed;
    const std::string wanted = fmt::format("{} --{} {}", series.text(), kind.key, version.text());
    Strings having = sources_of_library(kind, version);
    if (!is_one_of(series, versions_with_compiler(facts.installed))) {
        std::erase_if(having, [&](const std::string& each) {
            return !is_one_of(each, sources_of_toolkit(series));
        });
    }
    if (const Library* wheel = first_of(facts.python.libraries, kind);
        wheel != nullptr && wheel->version.starts_with(version) && wheel->suits(series) &&
        is_one_of(series, versions_with_compiler(facts.installed))) {
        return one_then("cudaenv add " + shell_word(facts.python.environment.value_or("").string()),
                        use_command(facts, wanted));
    }
    return one_then(facts.windows || having.empty()
                        ? fmt::format("download {} {} for CUDA {} from NVIDIA, unpack it, and give "
                                      "its directory to: cudaenv add",
                                      kind.name, version.text(), series.at(0))
                        : "cudaenv install " + wanted + from_flag(facts.source, having),
                    use_command(facts, wanted));
}

std::string components_command(const Facts& facts, const Machine& machine,
                               const Components& components) {
    if (!facts.toolkit || components.empty()) {
        return components.empty() ? "" : recommended_commands(facts);
    }
    const std::string advice =
        replaced(how_to_add(machine, facts.toolkit->toolkit, components, facts.source),
                 "cudaenv use ", use_command(facts, ""));
    return advice.starts_with("run: ") ? advice.substr(5) : advice;
}

std::string framework_command(const Facts& facts, const std::string& name,
                              const std::vector<Gpu>& gpus, bool must_differ) {
    Demands hardware = demands_of(facts.system, facts.hardware);
    hardware.gpus = gpus.empty() ? hardware.gpus : gpus;
    const InstalledFramework* installed = facts.python.framework(name);
    const VersionRange own =
        VersionRange::of(Version::parse_leading(installed != nullptr ? installed->version : "")
                             .value_or(Version{})
                             .first(name == "jax" ? 3 : 2));
    const Row row = table_rows("data/framework_installs.tsv", name + "\t").at(0);
    const VersionRange any{version_in(row["first"]), {}};
    const auto newest = [&](const Demands& demands) {
        const auto series =
            facts.toolkit ? std::optional(facts.toolkit->toolkit.version) : std::nullopt;
        for (const VersionRange& versions :
             {!own.to.numbers.empty() && any.contains(own.to) ? own : any, any}) {
            for (const auto& cuda : {series, std::optional<Version>()}) {
                if (const auto build = newest_build_for(name, demands, cuda, versions)) {
                    return std::pair{build, versions.to};
                }
            }
        }
        return std::pair<std::optional<Framework>, Version>();
    };
    auto [build, version] = newest(hardware);
    std::string before;
    if (!build && hardware.driver) {
        hardware.driver.reset();
        std::tie(build, version) = newest(hardware);
        const auto need =
            build ? driver_need(build->builds.front().cuda, hardware.system) : std::nullopt;
        before =
            need ? fmt::format("update the driver to {} or later; then: ", need->full.text()) : "";
    }
    if (!build) {
        return fmt::format(
            "no published build of {} runs on this GPU, so build it from source or use the CPU",
            name);
    }
    const Version& cuda = build->builds.front().cuda;
    if (must_differ && installed != nullptr && !installed->builds.empty() &&
        installed->builds.front().cuda == cuda) {
        return "";
    }
    const bool is_own = !version.numbers.empty();
    version = is_own ? version : version_in(build->version);
    Version next = version;
    ++next.numbers.back();
    std::string companions;
    for (const std::string& each : facts.python.torch_companions) {
        companions += " " + each;
    }
    const std::string range =
        is_own ? fmt::format("=={}.*", version.text())
               : (row["first"].empty() ? "" : ">=" + row["first"] + ",") + "<" + next.text();
    return before + facts.python.pip_install + " " +
           fmt::format(fmt::runtime(row["arguments"]), fmt::arg("version", version.text()),
                       fmt::arg("range", range), fmt::arg("companions", companions),
                       fmt::arg("major", cuda.at(0)),
                       fmt::arg("digits", replaced(cuda.text(), ".", "")));
}

std::string rebuild_command(const Facts& facts, const std::string& source) {
    return facts.python.pip_install +
           " --force-reinstall --no-deps --no-cache-dir --no-build-isolation " + source;
}

std::string reinstall_command(const Facts& facts, const std::string& package, bool is_tied,
                              const std::string& version) {
    const InstalledFramework* torch = facts.python.framework("torch");
    const std::string& pip = facts.python.pip_install;
    const std::string name = shell_word(package);
    if (!is_tied || torch == nullptr) {
        return rebuild_command(
            facts,
            fmt::format("--no-binary {} {}", name,
                        version.empty()
                            ? name
                            : shell_word(package + "==" + version.substr(0, version.find('+')))));
    }
    // With torch held still, pip takes the release that demands that one.
    const std::size_t plus = torch->version.find('+');
    const bool is_on_its_index = plus != std::string::npos && package.starts_with("torch");
    return fmt::format("{} --upgrade --force-reinstall {} {}{}", pip,
                       shell_word("torch==" + torch->version.substr(0, plus)), name,
                       is_on_its_index ? " --extra-index-url " +
                                             shell_word("https://download.pytorch.org/whl/" +
                                                        torch->version.substr(plus + 1))
                                       : "");
}

std::string architectures_command(const Facts& facts, const std::string& variable) {
    const Version series = series_here(facts);
    std::set<Version> own;
    for (const Gpu& gpu : facts.hardware.gpus) {
        if (const auto target = gpu.capability
                                    ? architecture_for(*gpu.capability, architectures_of(series))
                                    : std::nullopt) {
            own.insert(*target);
        }
    }
    std::vector<Architecture> chosen =
        own.empty() ? usual_architectures(series) : std::vector<Architecture>{};
    for (const Version& each : own) {
        chosen.push_back({each, "", each == *own.rbegin()});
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

std::string without_entries(const Facts& facts, const Strings& unwanted, const std::string& list) {
    Strings kept = entries_of(facts.environment.variables, list);
    std::erase_if(kept, [&](const std::string& entry) { return is_one_of(entry, unwanted); });
    return kept.empty() ? "unset " + list : "export " + list + "=" + shell_word(join_entries(kept));
}

} // namespace cudaenv
