#include "install/staged_tree.hpp"

#include "platform/descriptor.hpp"

namespace cudaenv {
namespace {

Error leaves_tree(std::string_view entry) {
    return {fmt::format("it is refused, because {} leads out of its directory", entry),
            "get the file from NVIDIA, or from a mirror that you trust"};
}

/// Whether Windows would read a name as a drive, a stream or a device, or drop its last character.
bool is_special_on_windows(const std::string& name) {
    const std::string stem = lower(trim(name.substr(0, name.find('.'))));
    const bool is_port = (stem.starts_with("com") || stem.starts_with("lpt")) && stem.size() == 4 &&
                         stem[3] >= '0' && stem[3] <= '9';
    return contains(name, ":") || name.ends_with('.') || name.ends_with(' ') || is_port ||
           is_one_of(stem, Strings{"con", "prn", "aux", "nul", "conin$", "conout$"});
}

} // namespace

Strings parts_of_entry(std::string_view name) {
    Strings parts = words_in(name, path_separators);
    std::erase(parts, ".");
    if (has_separator(name.substr(0, 1)) || is_one_of("..", parts) ||
        (is_windows && std::ranges::any_of(parts, is_special_on_windows))) {
        throw leaves_tree(name);
    }
    return parts;
}

StagedTree::StagedTree(const fs::path& root) {
    make_folders(root);
    root_ = real_path(root).value_or(root);
}

fs::path StagedTree::real_directory(const Strings& parts) {
    const fs::path named = root_ / join(parts, "/");
    auto real = real_path(named);
    if (!real) {
        make_folders(named);
        real = real_path(named);
    }
    if (!real || !is_within(*real, root_)) {
        throw leaves_tree(join(parts, "/"));
    }
    return *real;
}

fs::path StagedTree::make_room_for(const std::string& name) {
    Strings parts = parts_of_entry(name);
    if (parts.empty()) {
        throw leaves_tree(name);
    }
    const std::string last = parts.back();
    parts.pop_back();
    fs::path path = real_directory(parts) / last;
    // It is never written in place, because an installed toolkit may share the file.
    if (const auto old = link_status(path); old && old->kind != FileStatus::Kind::directory) {
        remove_tree(path);
    }
    return path;
}

void StagedTree::add_directory(const std::string& name) {
    const std::lock_guard guard(mutex_);
    real_directory(parts_of_entry(name));
}

void StagedTree::add_file(const std::string& name, FileMode mode,
                          const std::function<std::string_view()>& next) {
    std::unique_lock guard(mutex_);
    const fs::path path = make_room_for(name);
    Descriptor file(create_new(path, mode));
    if (!file) {
        throw file_error("create", path);
    }
    guard.unlock();
    for (std::string_view piece = next(); !piece.empty(); piece = next()) {
        if (!write_all(file.get(), piece)) {
            throw file_error("write", path);
        }
    }
    if (!file.close()) { // NFS reports a full disk only now.
        throw file_error("write", path);
    }
}

void StagedTree::add_link(const std::string& name, const std::string& target) {
    const std::lock_guard guard(mutex_);
    const fs::path path = make_room_for(name);
    // After a name, which may itself be a link, ".." could lead anywhere.
    fs::path reached = path.parent_path();
    bool has_descended = false;
    for (const std::string& part : split(target, '/')) {
        if (target.starts_with('/') || (part == ".." && (has_descended || reached == root_))) {
            throw leaves_tree(fmt::format("the link {} -> {}", name, target));
        }
        reached = part == ".." ? reached.parent_path() : reached;
        has_descended = has_descended || (part != ".." && part != "." && !part.empty());
    }
    make_link(path, target);
}

void StagedTree::add_hard_link(const std::string& name, const std::string& existing) {
    const std::lock_guard guard(mutex_);
    const auto source = real_path(root_ / join(parts_of_entry(existing), "/"));
    if (!source) {
        throw file_error("find", root_ / existing);
    }
    link_or_copy(*source, make_room_for(name));
}

void StagedTree::share_files_of(const fs::path& other) {
    for (Strings pending{"."}; !pending.empty();) {
        const fs::path name = pending.back();
        pending.pop_back();
        if (const bool are_folders = !is_link(other / name) && !is_link(root_ / name) &&
                                     is_folder(other / name) && is_folder(root_ / name);
            link_status(root_ / name) && !are_folders) {
            continue;
        }
        if (const auto target = link_text(other / name)) {
            make_link(root_ / name, *target);
        } else if (is_folder(other / name)) {
            add_directory(name.string());
            for (const std::string& child : names_in(other / name)) {
                pending.push_back((name / child).string());
            }
        } else {
            link_or_copy(other / name, root_ / name);
        }
    }
}

} // namespace cudaenv
