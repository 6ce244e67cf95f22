#include "cli/view_removal.hpp"

#include "cli/console.hpp"
#include "platform/files.hpp"
#include "view/view.hpp"

namespace cudaenv {

bool can_remove_view(const Machine& machine, const fs::path& view) {
    if (same_file(view, machine.system_link())) {
        report(Severity::note, {fmt::format("the view {} stays, because {} leads to it",
                                            machine.display(view), machine.system_link()),
                                ""});
        return false;
    }
    const Strings own = own_files_in(view);
    if (!own.empty()) {
        report(Severity::warning,
               {fmt::format("a view stays, because files of yours are in it, such as {}",
                            machine.display(view / own.front())),
                "when you no longer need them, run: rm -r " + shell_word(view.string())});
    }
    return own.empty();
}

void remove_views(const Machine& machine, const Paths& views) {
    for (const fs::path& view : views) {
        if (can_remove_view(machine, view)) {
            remove_tree(view);
            report(Severity::warning,
                   {fmt::format("its view {} was removed", machine.display(view)),
                    "configure again any build directory that used it"});
        }
    }
}

} // namespace cudaenv
