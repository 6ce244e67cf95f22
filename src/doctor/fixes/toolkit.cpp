#include "doctor/fixes/fixes.hpp"

#include "compat/sources.hpp"
#include "core/request.hpp"
#include "find/catalog.hpp"
#include "find/components.hpp"
#include "find/layouts/layout.hpp"

namespace cudaenv {
namespace {

/// Joins two steps. If the first is a command, the two can be pasted as one line.
std::string first_then(const std::string& first, const std::string& second) {
    return first + (first.starts_with("cudaenv ") ? " && " : "; then: ") + second;
}

std::string get_and_use(const Facts& facts, const Version& series) {
    const std::string use = use_command(facts, series.text());
    return is_one_of(series, versions_with_compiler(facts.installed))
               ? use
               : first_then(how_to_get(series, facts.source), use);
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

} // namespace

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
                       "here ({}); if you only need to compile: {}",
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
        return first_then("cudaenv add " +
                              shell_word(facts.python.environment.value_or("").string()),
                          use_command(facts, wanted));
    }
    return first_then(
        facts.windows || having.empty()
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

} // namespace cudaenv
