#include "install/uninstall.hpp"
#include "cli/common.hpp"
#include "cli/install_options.hpp"
#include "cli/options.hpp"
#include "cli/view_removal.hpp"
#include "platform/trees.hpp"

namespace cudaenv {
namespace {

Receipt wanted_by(const Machine& machine, const Arguments& arguments) {
    const std::string operand = arguments.operand.value_or("");
    if (const auto major =
            operand.starts_with("gcc-") ? Version::parse(operand.substr(4)) : std::nullopt) {
        return {.version = *major, .source = "", .is_gcc = true};
    }
    Receipt wanted;
    if (arguments.operand) {
        wanted.version = version_asked_by(typed_request(machine, operand));
    }
    for (const LibraryKind& kind : library_kinds()) {
        if (const auto typed = arguments.value("--" + kind.key)) {
            if (std::exchange(wanted.library, &kind) != nullptr) {
                throw UsageError("uninstall removes one library at a time", "run it once for each");
            }
            wanted.cuda =
                wanted.version.numbers.empty() ? std::nullopt : std::optional(wanted.version);
            wanted.version = typed_library_version(kind, *typed);
        }
    }
    if (!arguments.operand && wanted.library == nullptr) {
        throw UsageError("uninstall needs a version", "for example: cudaenv uninstall 12.4");
    }
    return wanted;
}

/// The store that has the wanted install. A user's copy is removed before the site's.
StoreChoice store_with(const Session& session, const Arguments& arguments, const Receipt& wanted) {
    std::vector<StoreChoice> stores = stores_for(session, arguments);
    std::ranges::stable_sort(stores, {}, &StoreChoice::readers);
    const auto having = std::ranges::find_if(stores, [&](const StoreChoice& each) {
        return !installs_meant_by(Store(each.directory), wanted).empty();
    });
    return having != stores.end() ? *having : stores.front();
}

int run_uninstall(Session& session, const Arguments& arguments) {
    const Machine& machine = session.machine();
    const Receipt wanted = wanted_by(machine, arguments);
    const StoreChoice choice = store_with(session, arguments, wanted);
    Store store(choice.directory, choice.readers);
    if (is_folder(store.directory() / store_work_name)) {
        store.lock([&] { report_wait(machine, store); });
    }
    const Installed installed = find_installed(machine, store, wanted);
    if (const auto dependant = dependant_of(session, installed);
        dependant && !arguments.has("--force")) {
        throw Error(fmt::format("{} uses {}", *dependant, installed.label()),
                    "choose another for that first, or add --force");
    }
    const fs::path root = real_root(installed.root);
    const Paths views = installed.library == nullptr
                            ? views_of(machine, root)
                            : views_with_library(machine, *installed.library, root);
    const DiskUsage usage = disk_usage({root});
    const auto cache = conda_cache_behind(installed);
    store.remove(installed);
    say("Removed {} from {}", installed.label(), machine.display(store.directory()));
    say("Freed {}", size_text(usage.freeable()));
    if (usage.held_elsewhere > usage.bytes / 20) {
        report(Severity::note,
               {fmt::format("another {} stays, because {} holds the same files",
                            size_text(usage.held_elsewhere),
                            cache ? "conda's cache in " + machine.display(*cache)
                                  : "some other directory"),
                cache ? "to free that, run: micromamba clean --all, or conda clean --all" : ""});
    }
    remove_views(machine, views);
    return exit_done;
}

} // namespace

Command uninstall_command() {
    const Command command{
        "uninstall",
        "Remove a toolkit or a library that cudaenv installed",
        {"", "[VERSION]", "the toolkit's version, or gcc-N for a g++ that sync installed",
         Completes::installed},
        {{"--prefix", "DIR", "remove it from the directory that install --prefix was given",
          Completes::directory},
         {"--force", "", "remove it even if the default or /usr/local/cuda uses it"}},
        {"cudaenv uninstall 12.4", "cudaenv uninstall --cudnn 8.9"},
        run_uninstall};
    return with_library_flags(command,
                              {"", "VERSION",
                               "remove this {}; a CUDA version then selects among its builds",
                               Completes::library},
                              "--prefix");
}

} // namespace cudaenv
