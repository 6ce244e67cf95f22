#pragma once

#include "core/path.hpp"

namespace cudaenv {

// Who may read and change what is installed. On Windows the store's access list decides that, and
// is inherited, so these do little there.

/// Who may read a store. For `owner`, the user's umask decides.
enum class Readers { owner, everyone };

/// Whether a store is group-writable on purpose, so that the group's members may change each
/// other's installs.
bool is_written_by_group(const fs::path& store, Readers readers);

/// Makes a store if need be, and sets the umask to suit it. Refuses where sudo would leave root's
/// files in a user's store.
void open_store(const fs::path& store, Readers readers);

/// Makes a folder at the top of a store. What is created in it then has the store's group.
void make_store_folder(const fs::path& folder, Readers readers);

/// Gives a tree the permissions of the store's installs, whatever conda or pip gave its files.
void share_tree(const fs::path& tree, const fs::path& store, Readers readers);

/// Whether this runs as root for another user, whose home must get no files of root's.
bool is_under_sudo();

} // namespace cudaenv
