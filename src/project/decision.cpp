#include "project/decision.hpp"

namespace cudaenv {
namespace {

/// A decision that pins an installed toolkit where one fits, and otherwise the recommended one.
Decision decision_for(const Demands& demands, const std::vector<Version>& installed) {
    Decision decision{recommend(demands, installed)};
    decision.to_pin = decision.installed ? decision.installed : decision.version;
    return decision;
}

/// Adds what the deciding clues ask for. A framework that they name replaces the installed ones.
Demands stated_demands(Demands demands, const Evidence& evidence) {
    const Clue& first = evidence.clues.front();
    const bool is_installed = first.line == 0; // Only an environment's clue has no line.
    if (!is_installed || demands.frameworks.empty()) {
        demands.frameworks.clear();
        Framework merged = first.framework.value_or(Framework{});
        merged.builds.clear();
        for (const Clue& clue : evidence.deciding()) {
            append(merged.builds, clue.framework.value_or(Framework{}).builds);
        }
        if (std::ranges::all_of(evidence.deciding(), [](const Clue& each) {
                return each.framework && !each.framework->builds.empty();
            })) {
            demands.frameworks.push_back(merged);
        }
    }
    std::ranges::transform(evidence.deciding(), std::back_inserter(demands.stated), &Clue::cuda);
    return demands;
}

/// Lets each weaker clue narrow what the stronger ones allow, unless this machine could then run no
/// CUDA that is left.
void narrow_by_weaker_clues(Demands& demands, const Evidence& evidence) {
    for (const Clue& clue : std::span(evidence.clues).subspan(evidence.choices)) {
        Demands narrower = demands;
        narrower.stated.clear();
        for (const VersionRange& range : demands.stated) {
            if (const auto common = range.overlap_with(clue.cuda)) {
                narrower.stated.push_back(*common);
            }
        }
        if (!narrower.stated.empty() && narrower.stated != demands.stated &&
            recommend(narrower, {}).version) {
            demands = narrower;
        }
    }
}

/// For a project that accepts any build of its framework. PyPI's build is preferred, since it needs
/// no other index.
Decision decide_by_guess(Demands demands, const Clue& clue, const std::vector<Version>& installed) {
    demands.frameworks.clear();
    const Demands hardware = demands;
    for (const Framework& release :
         releases_of(clue.framework.value_or(Framework{}).name, clue.framework_versions)) {
        Demands with_it = hardware;
        with_it.frameworks = {release};
        const VersionRange& accepted = release.builds.front().accepted;
        if (assess(with_it, accepted.from).obstacles.empty()) {
            demands.stated.push_back(accepted);
        }
    }
    Decision decision = decision_for(demands, installed);
    Demands plain = hardware;
    plain.stated = {clue.cuda};
    if (const Recommendation best = recommend(plain, installed);
        best.version && !clue.needs_index) {
        decision.version = best.version;
        decision.reasons = best.reasons;
        decision.installed = best.installed ? best.installed : decision.installed;
        decision.to_pin = best.installed ? best.installed : best.version;
    }
    decision.clue = clue;
    return decision;
}

Decision decide_by_clues(const Demands& machine, const Evidence& evidence,
                         const std::vector<Version>& installed) {
    Demands demands = stated_demands(machine, evidence);
    narrow_by_weaker_clues(demands, evidence);
    Decision decision = decision_for(demands, installed);
    if (!decision.to_pin) {
        decision.to_pin = recommend({.system = machine.system,
                                     .driver = {},
                                     .gpus = {},
                                     .frameworks = {},
                                     .stated = demands.stated},
                                    {})
                              .version;
    }
    const Clue* clue = evidence.reason_for(decision.to_pin.value_or(Version{}));
    decision.clue = clue != nullptr ? *clue : evidence.clues.front();
    return decision;
}

} // namespace

std::string Decision::why(const Evidence& evidence) const {
    if (!clue) {
        return "for this machine alone: the project's files say nothing of CUDA";
    }
    if (clue->rank != Clue::Rank::guess) {
        return "for " + evidence.cite(*clue) +
               (clue->cuda.is_one_series() ? "" : fmt::format(" (CUDA {})", clue->cuda.text()));
    }
    return fmt::format(
        "a guess: {} does not say which CUDA, and PyPI's build {}", evidence.cite(*clue),
        clue->needs_index ? "has no CUDA on this system" : "uses " + clue->cuda.text() + " today");
}

Decision decide(const Demands& machine, const Evidence& evidence,
                const std::vector<Version>& installed) {
    if (evidence.clues.empty()) {
        return decision_for(machine, installed);
    }
    return evidence.clues.front().rank == Clue::Rank::guess
               ? decide_by_guess(machine, evidence.clues.front(), installed)
               : decide_by_clues(machine, evidence, installed);
}

std::optional<Framework> newest_build_for(std::string_view name, Demands machine,
                                          const std::optional<Version>& series,
                                          const VersionRange& versions) {
    std::optional<Framework> newest;
    std::size_t fewest_limits = 0;
    for (const Framework& release : releases_of(name, versions)) {
        machine.frameworks = {release};
        const Version& lowest = release.builds.front().accepted.from;
        const Version cuda{{lowest.at(0), lowest.at(1)}};
        const Assessment assessment = assess(machine, cuda);
        if (assessment.obstacles.empty() && cuda == series.value_or(cuda) &&
            (!newest || assessment.limits.size() <= fewest_limits)) {
            newest = release;
            fewest_limits = assessment.limits.size();
        }
    }
    return newest;
}

std::string disagreement(const Evidence& evidence, const Clue& clue) {
    return fmt::format("{} disagrees: it is for CUDA {}", evidence.cite(clue), clue.cuda.text());
}

} // namespace cudaenv
