#include "install/sharing.hpp"

#include "platform/files_posix.hpp"
#include "platform/trees.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace cudaenv {
namespace {

/// A failure is ignored: such a file belongs to another member, whose cudaenv has set its group.
void give_to_group(const fs::path& path, const FileStatus& status, unsigned group) {
    if (status.group != group) {
        std::ignore = ::lchown(path.c_str(), static_cast<uid_t>(-1), group);
    }
}

} // namespace

bool is_written_by_group(const fs::path& store, Readers readers) {
    const auto status = file_status(store);
    // A umask of 002 makes a user's own directories writable for a group that has only that user.
    return status && (status->mode & (S_IWGRP | S_ISVTX)) == S_IWGRP &&
           (readers == Readers::everyone || (status->mode & S_ISGID) != 0 ||
            status->group != ::getegid());
}

void open_store(const fs::path& store, Readers readers) {
    if (sudo_user() && owner_at(store) == sudo_user() && !is_written_by_group(store, readers)) {
        throw Error(fmt::format("under sudo, this would leave root's files in {}", store),
                    "run it without sudo, or for every user give: --prefix /opt/cuda");
    }
    if (readers == Readers::everyone) {
        share_new_files();
    }
    make_folders(store);
    if (is_written_by_group(store, readers)) {
        ::umask(::umask(0) & 007);
    }
}

void make_store_folder(const fs::path& folder, Readers readers) {
    make_folders(folder);
    const auto store = file_status(folder.parent_path());
    const auto status = file_status(folder);
    if (store && status && is_written_by_group(folder.parent_path(), readers)) {
        give_to_group(folder, *status, store->group);
        ::chmod(folder.c_str(), status->mode | S_IRWXG | S_ISGID);
    }
}

void share_tree(const fs::path& tree, const fs::path& store, Readers readers) {
    const bool is_for_group = is_written_by_group(store, readers);
    if (!is_for_group && readers == Readers::owner) {
        return;
    }
    const unsigned group = file_status(store).value_or(FileStatus{}).group;
    walk_tree(tree, [&](const fs::path& path, const FileStatus& status) {
        const unsigned use = (status.mode & S_IXUSR) != 0 ? 05 : 04;
        unsigned mode = status.mode | (readers == Readers::everyone ? use * 011 : 0);
        if (is_for_group) {
            give_to_group(path, status, group);
            mode |=
                use * 010 | S_IWGRP | (status.kind == FileStatus::Kind::directory ? S_ISGID : 0);
        } else {
            mode &= ~static_cast<unsigned>(S_IWGRP | S_IWOTH);
        }
        if (mode != status.mode && status.kind != FileStatus::Kind::link) {
            ::chmod(path.c_str(), mode);
        }
    });
}

bool is_under_sudo() {
    return sudo_user().has_value();
}

} // namespace cudaenv
