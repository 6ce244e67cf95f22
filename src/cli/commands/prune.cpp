#include "cli/common.hpp"
#include "cli/install_options.hpp"
#include "cli/view_removal.hpp"
#include "install/leftovers.hpp"
#include "platform/trees.hpp"

namespace cudaenv {
namespace {

class Pruning {
public:
    Pruning(const Machine& machine, bool is_dry_run) : machine_(machine), is_dry_run_(is_dry_run) {}

    void clear_store(const StoreChoice& choice) {
        Store store(choice.directory, choice.readers);
        std::vector<Leftover> leftovers = leftovers_in(store);
        if (!is_dry_run_) {
            bool has_waited = false;
            store.lock([&] {
                has_waited = true;
                report_wait(machine_, store);
            });
            // Taking the lock deletes an unfinished install, so the sizes were measured first.
            // After a wait they are out of date.
            leftovers = has_waited ? leftovers_in(store) : leftovers;
        }
        remove(leftovers);
    }

    void clear_views() {
        for (const fs::path& view : orphaned_views(machine_)) {
            if (can_remove_view(machine_, view)) {
                remove({{"a view whose toolkit or library is gone", view,
                         disk_usage({view}).freeable()}});
            }
        }
    }

    void remove(const std::vector<Leftover>& leftovers) {
        for (const Leftover& each : leftovers) {
            if (!is_dry_run_) {
                remove_tree(each.path);
            }
            say("{} {}: {} ({})", is_dry_run_ ? "Would remove" : "Removed", each.what,
                machine_.display(each.path), size_text(each.bytes));
            freed_ = freed_.value_or(0) + each.bytes;
        }
    }

    void sum_up() const {
        if (freed_) {
            say("{} {}", is_dry_run_ ? "Would free" : "Freed", size_text(*freed_));
        } else {
            say("Nothing to remove");
        }
    }

private:
    const Machine& machine_;
    bool is_dry_run_;
    /// The bytes freed so far. It is absent until something is removed.
    std::optional<std::uint64_t> freed_;
};

int run_prune(Session& session, const Arguments& arguments) {
    Pruning pruning(session.machine(), arguments.has("--dry-run"));
    const bool has_prefix = arguments.has("--prefix");
    for (const StoreChoice& store : stores_for(session, arguments)) {
        if (Store(store.directory).has_been_used()) {
            if (has_prefix || can_create_in(store.directory)) {
                pruning.clear_store(store);
            }
        } else if (has_prefix) {
            throw Error(fmt::format("cudaenv has installed nothing in {}", store.directory),
                        "give the --prefix that install was given");
        }
    }
    if (!has_prefix) {
        pruning.remove(leftovers_in_cache(session.machine()));
        pruning.clear_views();
    }
    pruning.sum_up();
    return exit_done;
}

} // namespace

Command prune_command() {
    return {"prune",
            "Delete abandoned downloads, caches and links to toolkits that are gone",
            {},
            {{"--dry-run", "", "show what would be deleted, and delete nothing"},
             {"--prefix", "DIR", "look only in the directory that install --prefix was given",
              Completes::directory}},
            {"cudaenv prune --dry-run", "cudaenv prune"},
            run_prune};
}

} // namespace cudaenv
