#include "view/view.hpp"

#include "find/layouts/layout.hpp"
#include "platform/files_posix.hpp"

namespace cudaenv {
namespace {

/// Whether cudaenv itself writes a view's entry of that name. Its other entries are absolute links.
bool is_generated(const std::string& name) {
    return is_one_of(name, std::array{"bin/nvcc", "bin/nvcc.profile", "bin/ptxas", "host-compiler",
                                      "include", "lib", "lib64", "version.txt"}) ||
           name.starts_with(view_stamp_name);
}

/// Collects the files and the relative links that the user added. An absolute link counts only
/// where `keeps_link_to` accepts its target.
void gather_own_files(Strings& found, const fs::path& view, const std::string& directory,
                      const std::function<bool(const fs::path&)>& keeps_link_to) {
    for (const std::string& entry : names_in(view / directory)) {
        const std::string name = directory + entry;
        const auto target = link_text(view / name);
        if (is_generated(name)) {
            continue;
        }
        if (!target && is_folder(view / name)) {
            gather_own_files(found, view, name + "/", keeps_link_to);
        } else if (!target || !target->is_absolute() || keeps_link_to(*target)) {
            found.push_back(name);
        }
    }
}

/// Makes `directory` and its parents below `top` real directories. One that was a link to a
/// directory is filled with a link to each entry there.
void unfold_directory(const fs::path& top, const fs::path& directory) {
    if (directory == top) {
        return;
    }
    unfold_directory(top, directory.parent_path());
    const auto target = link_text(directory);
    if (target) {
        remove_tree(directory);
    }
    make_folders(directory);
    for (const std::string& name : target ? names_in(*target) : Strings{}) {
        make_link(directory / name, target.value_or("") / name);
    }
}

} // namespace

Strings own_files_in(const fs::path& view) {
    Strings found;
    gather_own_files(found, view, "", [](const fs::path&) { return false; });
    return found;
}

void carry_own_files(const fs::path& view, const fs::path& staged) {
    Strings names;
    gather_own_files(names, view, "", path_exists);
    for (const std::string& name : names) {
        const fs::path from = view / name;
        const fs::path to = staged / name;
        const auto target = link_text(from);
        if (target && target->is_absolute() && link_status(to)) {
            continue; // cudaenv made this link, and `staged` has a newer one.
        }
        unfold_directory(staged, to.parent_path());
        remove_tree(to);
        if (target) {
            make_link(to, *target);
        } else {
            link_or_copy(from, to);
        }
    }
}

} // namespace cudaenv
