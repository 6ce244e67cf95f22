#include "sync/goal.hpp"

#include "doctor/checks/checks.hpp"
#include "doctor/doctor.hpp"
#include "install/installer.hpp"
#include "machine/hardware.hpp"

namespace cudaenv {
namespace {

void decide_goal(Goal& goal, Session& session) {
    const Machine& machine = session.machine();
    if (goal.evidence.root == machine.home || !goal.evidence.root.has_relative_path()) {
        throw Error(fmt::format("{} is not a project", goal.evidence.root),
                    "run sync inside one; for a toolkit outside projects, see: cudaenv recommend");
    }
    const Facts facts = gather_facts(session, {});
    goal.hardware = demands_of(facts.system, facts.hardware);
    const Decision decision =
        decide(demands_of(facts), goal.evidence, versions_with_compiler(facts.installed));
    if (!decision.to_pin) {
        throw Error(decision.reasons.front(), "see: cudaenv recommend");
    }
    goal.decision = decision;
    goal.cuda = {Request::Kind::version, *decision.to_pin, {}};
}

} // namespace

Goal find_goal(Session& session, Evidence evidence) {
    const Project& project = session.project();
    if (project.failure) {
        throw Error(*project.failure);
    }
    Goal goal{
        .evidence = std::move(evidence),
        .decision = {},
        .cuda = project.choice.cuda.value_or(Request{}),
        .pin = {},
        .pin_directory = {},
        .needed = {},
        // With a pin there may be nothing to do, and then nvidia-smi would take most of the time.
        .hardware = kernel_demands(session.machine())};
    goal.pin = project.pin.value_or(goal.evidence.root / ".cudaversion");
    const fs::path& root = goal.evidence.root;
    const bool is_shared = link_status(root / ".git") && !is_within(goal.pin, root);
    goal.pin_directory = is_shared ? root : goal.pin.parent_path();
    goal.needed = components_needed_by(goal.evidence);
    if (!project.pin) {
        decide_goal(goal, session);
    }
    Choice choice{goal.cuda, project.choice.preferences};
    choice.preferences.components.insert(goal.needed.begin(), goal.needed.end());
    session.suppose_pin(goal.pin, choice);
    return goal;
}

std::optional<Version> series_of(const Goal& goal, const Stack& stack) {
    if (stack.toolkit) {
        return stack.toolkit->version;
    }
    return goal.cuda.version.numbers.size() > 1 ? std::optional(goal.cuda.version.first(2))
                                                : std::nullopt;
}

std::vector<Problem> lacks_of(const Machine& machine, const Stack& stack) {
    if (!stack.toolkit) {
        return {stack.failure.value_or(Problem{})};
    }
    const std::string toolkit = describe(machine, *stack.toolkit);
    std::vector<Problem> lacks;
    if (!stack.toolkit->nvcc) {
        lacks.push_back({toolkit + " has no compiler", ""});
    }
    Components wanted = stack.preferences.components;
    if (Store(stack.toolkit->root.parent_path()).installed_at(stack.toolkit->root) &&
        can_create_in(stack.toolkit->root.parent_path())) {
        for (const auto& [kind, version] : stack.preferences.libraries) {
            wanted.merge(components_needed_by(*kind));
        }
    }
    if (const Components lacking = lacking_components(*stack.toolkit, wanted); !lacking.empty()) {
        lacks.push_back(
            {fmt::format("{} lacks {}", toolkit, join(short_names(lacking), ", ")), ""});
    }
    for (const auto& [kind, version] : stack.preferences.libraries) {
        if (const Library* library = first_of(stack.libraries, *kind);
            library == nullptr || !library->headers) {
            lacks.push_back({fmt::format("there is no {} {} with headers for {}", kind->name,
                                         version.text(), toolkit),
                             ""});
        }
    }
    if (const auto& problem =
            stack.compiler.unmet_pin ? stack.compiler.unmet_pin : stack.compiler.none_suits) {
        lacks.push_back(*problem);
    }
    return lacks;
}

std::optional<PinChange> pin_change_for(Session& session, const Goal& goal, const Stack& stack,
                                        bool is_exact) {
    PinChange change = is_exact ? exact_pin(session.machine(), stack) : PinChange{goal.cuda};
    // The hook never reads the project's files. So where it is the framework's needs that choose
    // among the toolkits of a version, the pin has to name them.
    const Components pinned =
        Project::read(session.machine(), session.original()).choice.preferences.components;
    const Toolkit chosen_by_hook =
        session.catalog().with_components(session.catalog().find(change.cuda), change.cuda, pinned);
    change.components = lacking_components(chosen_by_hook, goal.needed);
    change.former = goal.decision ? std::nullopt : std::optional(goal.pin);
    const bool is_same = !goal.decision && change.cuda.text() == goal.cuda.text() &&
                         change.components.empty() &&
                         (!is_exact || change.libraries == stack.preferences.libraries);
    return is_same ? std::nullopt : std::optional(change);
}

} // namespace cudaenv
