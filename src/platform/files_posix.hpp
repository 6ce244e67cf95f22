#pragma once

#include "platform/files.hpp"

namespace cudaenv {

// What needs links or owners, which Windows does not give.

/// The owner of a path, or where it does not exist yet, of the nearest directory above it.
std::optional<unsigned> owner_at(const fs::path& path);

/// One step of a link, made absolute.
std::optional<fs::path> link_target(const fs::path& link);

/// Creates a directory for this user alone, and throws if one that is there belongs to another.
void make_private_folder(const fs::path& directory);

/// The first `limit` bytes of a file in the real /proc.
std::optional<std::string> read_from_kernel(const fs::path& path, std::size_t limit);

/// As it was when first asked for. It is empty if the directory has been deleted.
const fs::path& real_working_directory();

bool has_fuse_mounts();

unsigned user_id();
/// Makes what is created from now on readable by all, whatever the umask was.
void share_new_files();
/// The user who ran sudo, where this runs as root through it.
std::optional<unsigned> sudo_user();

} // namespace cudaenv
