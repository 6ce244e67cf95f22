#include "cli/installing.hpp"

#include "cli/console.hpp"
#include "cli/progress.hpp"

namespace cudaenv {
namespace {

std::string action_of(const Recipe& recipe, const Wishes& wishes) {
    const bool is_dry = wishes.is_dry_run;
    if (wishes.is_download_only) {
        return (is_dry ? "Would download " : "Downloading ") + recipe.receipt.label();
    }
    Components added = recipe.receipt.components;
    std::erase_if(added, [&](const std::string& each) { return recipe.order.has_already(each); });
    if (added == recipe.receipt.components) {
        return (is_dry ? "Would install " : "Installing ") + recipe.receipt.label();
    }
    std::erase_if(added,
                  [&](const std::string& each) { return recipe.receipt.absent.contains(each); });
    if (added.empty()) {
        return (is_dry ? "Would complete " : "Completing ") + recipe.receipt.label();
    }
    return fmt::format("{} {} to {},", is_dry ? "Would add" : "Adding",
                       join(short_names(added), ", "),
                       recipe.order.base.value_or(Installed{}).label());
}

void announce_recipe(const Machine& machine, const Recipe& recipe, const Store& store,
                     const Wishes& wishes) {
    std::vector<Strings> rows;
    std::uint64_t total = 0;
    for (const Part& part : recipe.parts) {
        rows.push_back({"", part.name, part.size > 0 ? size_text(part.size) : "size unknown"});
        total += part.is_local() ? 0 : part.size;
    }
    say("{} from {}{}", action_of(recipe, wishes), recipe.origin,
        total > 0 ? fmt::format(" ({}{} to download)", recipe.has_rough_sizes ? "about " : "",
                                size_text(total))
                  : "");
    if (wishes.is_dry_run) {
        print(columns(rows));
        if (const Components& taken = recipe.receipt.components;
            recipe.receipt.source == "run-file") {
            say("Of that, it would keep whichever it has of: {}",
                join({taken.begin(), taken.end()}, " "));
        }
        const auto& base = recipe.order.base;
        say("Into: {}", machine.display(base ? base->root.parent_path() : store.directory()));
    }
    if (const LibraryKind* library = recipe.receipt.library; !recipe.receipt.is_gcc) {
        say("Using it accepts NVIDIA's licence: {}",
            library != nullptr ? (*library)["licence"] : "https://docs.nvidia.com/cuda/eula/");
    }
}

} // namespace

void announce(const Machine& machine, const InstallPlan& plan, const Store& store,
              const Wishes& wishes) {
    for (const std::string& what : plan.present) {
        say("{} is already here", what);
    }
    for (const Recipe& recipe : plan.recipes) {
        announce_recipe(machine, recipe, store, wishes);
    }
    for (const Problem& warning : plan.warnings) {
        report(Severity::warning, warning);
    }
    for (const Problem& failure : plan.failures) {
        report(Severity::error, failure);
    }
}

Installed install_with_progress(Session& session, Supplies& supplies, const Recipe& recipe) {
    try {
        Installed installed = carry_out(supplies, recipe, ProgressMeter().observer());
        session.reread();
        say("Installed {} in {}", installed.label(), session.machine().display(installed.root));
        return installed;
    } catch (const Interrupted&) {
        report(Severity::note,
               {"interrupted, and nothing was left half installed", "the same command resumes"});
        throw;
    }
}

std::vector<Receipt> download_with_progress(const Machine& machine, Supplies& supplies,
                                            const InstallPlan& plan) {
    std::vector<Receipt> saved;
    for (const Recipe& recipe : plan.recipes) {
        saved.push_back(save_for_mirror(supplies, recipe, ProgressMeter().observer()));
        say("Saved {} in {}", saved.back().label(), machine.display(supplies.store.directory()));
    }
    supplies.store.vacate();
    return saved;
}

void say_how_to_use_mirror(const Store& store, const std::string& command) {
    say("Copy that directory to the other machine, and run there:");
    say("  {} --mirror {}", command, shell_word(store.directory().string()));
}

} // namespace cudaenv
