#include "compat/recommend.hpp"

#include "compat/architectures.hpp"

#include <set>

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Adds `obstacle` where the fit is `none`, and `limit` where it is `limited`.
void add_by_fit(Assessment& assessment, Fit fit, const std::string& obstacle,
                const std::string& limit) {
    Strings& list = fit == Fit::none ? assessment.obstacles : assessment.limits;
    const std::string& text = fit == Fit::none ? obstacle : limit;
    if (fit >= Fit::limited && !is_one_of(text, list)) {
        list.push_back(text);
    }
}

/// Assesses the framework's build that suits the GPUs best, among those for this series.
Assessment assess_framework(const Demands& demands, const Framework& framework,
                            const Version& series) {
    std::optional<Assessment> best;
    for (const FrameworkBuild& build : framework.builds) {
        Assessment each;
        for (const Gpu& gpu : demands.gpus) {
            add_by_fit(each, gpu.capability ? build.gpu_fit(*gpu.capability) : Fit::unknown,
                       fmt::format("{} has no code for {}", framework.label(), gpu.label()),
                       fmt::format("{} runs on {} through code for an older architecture",
                                   framework.label(), gpu.label()));
        }
        if (build.accepts(series) && (!best || each.obstacles.size() < best->obstacles.size())) {
            best = each;
        }
    }
    if (!best && !framework.builds.empty()) {
        return {{fmt::format("{} does not go with CUDA {}", framework.label(), series.text())}, {}};
    }
    return best.value_or(Assessment{});
}

bool is_stated(const Demands& demands, const Version& series) {
    return demands.stated.empty() ||
           std::ranges::any_of(demands.stated,
                               [&](const VersionRange& each) { return each.contains(series); });
}

std::optional<Version> best_of(const Demands& demands, const std::set<Version>& candidates) {
    std::optional<Version> best;
    std::size_t fewest = 0;
    for (const Version& series : candidates) {
        const Assessment assessment = assess(demands, series);
        // Of equal candidates the newer wins, unless the driver supports it only in part.
        const bool is_past_ceiling =
            demands.driver && driver_fit(*demands.driver, series, demands.system) == Fit::limited;
        if (is_stated(demands, series) && assessment.obstacles.empty() &&
            (!best || assessment.limits.size() < fewest ||
             (assessment.limits.size() == fewest && !is_past_ceiling))) {
            best = series;
            fewest = assessment.limits.size();
        }
    }
    return best;
}

std::set<Version> candidates_for(const Demands& demands) {
    const std::vector<Version> known = known_series();
    std::set<Version> candidates(known.begin(), known.end());
    for (const Framework& framework : demands.frameworks) {
        for (const FrameworkBuild& build : framework.builds) {
            if (build.cuda > known.back()) {
                candidates.insert({{build.cuda.at(0), build.cuda.at(1)}});
            }
        }
    }
    for (const VersionRange& range : demands.stated) {
        if (range.is_one_series()) {
            candidates.insert(range.to.first(2));
        }
    }
    std::erase_if(candidates, [&](const Version& series) { return !is_stated(demands, series); });
    return candidates;
}

std::string gpu_reason(const Gpu& gpu) {
    const auto support = gpu.capability ? support_for(*gpu.capability) : std::nullopt;
    if (!support) {
        return fmt::format("which toolkits target {} is unknown", gpu.label());
    }
    return fmt::format(
        "{} is a target from CUDA {} on{}", gpu.label(), support->first_toolkit.text(),
        support->last_toolkit ? ", and the last toolkit for it is " + support->last_toolkit->text()
                              : "");
}

std::string framework_reason(const Framework& framework) {
    Strings ranges;
    for (const FrameworkBuild& build : framework.builds) {
        ranges.push_back(build.accepted.text());
    }
    return ranges.empty() ? fmt::format("which CUDA {} goes with is unknown", framework.label())
                          : fmt::format("{} {} goes with CUDA {}", framework.name,
                                        framework.version, join(ranges, ", "));
}

Strings reasons_for(const Demands& demands) {
    Strings reasons;
    if (demands.driver) {
        const auto ceiling = driver_ceiling(*demands.driver, demands.system);
        reasons.push_back(
            fmt::format("driver {} fully supports {}", demands.driver->text(),
                        ceiling ? "CUDA up to " + ceiling->text() : "no CUDA from 8.0 on") +
            (ceiling == known_series().back() ? ", the newest that cudaenv knows" : ""));
    } else {
        reasons.emplace_back("no driver is known, so the driver sets no limit");
    }
    for (const Gpu& gpu : demands.gpus) {
        if (!is_one_of(gpu_reason(gpu), reasons)) {
            reasons.push_back(gpu_reason(gpu));
        }
    }
    for (const Framework& framework : demands.frameworks) {
        reasons.push_back(framework_reason(framework));
    }
    return reasons;
}

/// Says which two demands no series meets together.
std::string conflict_in(const Demands& all) {
    const auto fails = [&](const std::optional<Version>& driver, const std::vector<Gpu>& gpus,
                           bool with_framework) {
        const Demands some{all.system, driver, gpus,
                           with_framework ? all.frameworks : std::vector<Framework>{}};
        return !best_of(some, candidates_for(some));
    };
    const std::string driver = "driver " + all.driver.value_or(Version{}).text();
    const std::string framework = all.frameworks.empty() ? "" : all.frameworks.front().label();
    for (const Framework& each : all.frameworks) {
        const auto is_taken = [&](const Version& series) {
            return assess_framework({}, each, series).obstacles.empty();
        };
        if (std::ranges::none_of(candidates_for(all), is_taken)) {
            return each.label() + " names a CUDA version that NVIDIA has not released";
        }
    }
    if (fails({}, {}, true)) {
        return framework + " and Windows conflict: it has no GPU build there after 2.10";
    }
    for (const Gpu& gpu : all.gpus) {
        if (fails({}, {gpu}, true)) {
            return fmt::format("{} and {} conflict: its CUDA build has no code for that GPU",
                               framework, gpu.label());
        }
        if (fails(all.driver, {gpu}, false)) {
            return fmt::format("{} and {} conflict: no CUDA version serves both", driver,
                               gpu.label());
        }
        for (const Gpu& other : all.gpus) {
            if (fails({}, {gpu, other}, false)) {
                return fmt::format("{} and {} conflict: no toolkit targets both", gpu.label(),
                                   other.label());
            }
        }
    }
    if (all.frameworks.empty()) {
        return driver + " is too old for every CUDA version that suits this machine";
    }
    return fmt::format("{} and {} conflict: the driver is too old for every build that {}", driver,
                       framework, all.gpus.empty() ? "there is" : "suits the GPUs");
}

} // namespace

Assessment assess(const Demands& demands, const Version& series) {
    Assessment assessment;
    const std::string cuda = "CUDA " + series.text();
    if (const auto need = driver_need(series, demands.system); need && demands.driver) {
        add_by_fit(
            assessment, driver_fit(*demands.driver, series, demands.system),
            fmt::format("{} needs driver {} or later, and this is {}", cuda, need->floor.text(),
                        demands.driver->text()),
            fmt::format("below driver {}, {} runs by minor-version compatibility: machine code "
                        "works, and PTX does not",
                        need->full.text(), cuda));
    }
    for (const Gpu& gpu : demands.gpus) {
        const auto support = gpu.capability ? support_for(*gpu.capability) : std::nullopt;
        const Fit fit = gpu.capability ? gpu_fit(*gpu.capability, series) : Fit::unknown;
        // A framework that ships PTX runs on GPUs that came after its toolkit.
        const bool is_by_ptx =
            fit == Fit::none && support && support->first_toolkit > series &&
            !demands.frameworks.empty() &&
            std::ranges::any_of(demands.frameworks.front().builds, &FrameworkBuild::has_ptx);
        add_by_fit(assessment, is_by_ptx ? Fit::limited : fit,
                   fmt::format("{} cannot target {}", cuda, gpu.label()),
                   fmt::format("{} targets {} only through {}", cuda, gpu.label(),
                               is_by_ptx ? "PTX, which is compiled at start-up"
                                         : "an older architecture"));
        if (support && support->last_driver_branch && demands.driver &&
            demands.driver->at(0) > *support->last_driver_branch) {
            add_by_fit(assessment, Fit::none,
                       fmt::format("the last driver for {} is {}", gpu.label(),
                                   *support->last_driver_branch),
                       "");
        }
    }
    for (const Framework& framework : demands.frameworks) {
        const bool decides = &framework == demands.frameworks.data();
        Assessment of_framework = assess_framework(demands, framework, series);
        if (demands.system == OperatingSystem::windows && framework.name == "tensorflow" &&
            Version::parse_leading(framework.version) >= Version{{2, 11}}) {
            of_framework.obstacles.emplace_back(
                "tensorflow has no GPU build for Windows after 2.10");
        }
        std::ranges::copy(of_framework.obstacles,
                          std::back_inserter(decides ? assessment.obstacles : assessment.limits));
        append(assessment.limits, of_framework.limits);
    }
    return assessment;
}

Recommendation recommend(const Demands& demands, const std::vector<Version>& installed) {
    Recommendation result{best_of(demands, candidates_for(demands)), {}, reasons_for(demands)};
    if (!result.version) {
        const std::set<Version> stated = demands.stated.empty() || !demands.frameworks.empty()
                                             ? std::set<Version>{}
                                             : candidates_for(demands);
        result.reasons.insert(result.reasons.begin(),
                              stated.empty()
                                  ? conflict_in(demands)
                                  : obstacle_to_running(demands, *stated.rbegin()).value_or(""));
        return result;
    }
    const Strings limits = assess(demands, *result.version).limits;
    append(result.reasons, limits);
    const auto best_installed = best_of(demands, {installed.begin(), installed.end()});
    if (best_installed && assess(demands, *best_installed).limits.size() <= limits.size()) {
        result.installed = best_installed;
    }
    return result;
}

std::optional<std::string> obstacle_to_running(const Demands& demands, const Version& series) {
    const Strings obstacles = assess(demands, series).obstacles;
    return obstacles.empty() ? std::nullopt : std::optional(obstacles.front());
}

} // namespace cudaenv
