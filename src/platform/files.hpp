#pragma once

#include "core/error.hpp"
#include "core/path.hpp"
#include "core/text.hpp"

#include <cerrno>
#include <cstdint>
#include <functional>
#include <optional>

namespace cudaenv {

// Questions never throw: what cannot be examined counts as absent. Changes throw `Error`.

/// "cannot ACTION PATH: REASON", with the remedy for that reason.
Error file_error(std::string_view action, const fs::path& path, int code = errno);

struct FileStatus {
    enum class Kind { file, directory, link, other };

    Kind kind;
    std::uint64_t size;
    unsigned owner;
    unsigned group;
    unsigned mode;
    /// Since 1970.
    std::int64_t modified_ns;
    /// The number that its hard links share, and how many there are.
    std::uint64_t inode = 0;
    std::uint64_t hard_links = 1;
};

std::optional<FileStatus> file_status(const fs::path& path);
/// Of a link itself, not of what it points to.
std::optional<FileStatus> link_status(const fs::path& path);

bool path_exists(const fs::path& path);
bool is_folder(const fs::path& path);
bool is_link(const fs::path& path);
bool is_program(const fs::path& path);
/// Whether a directory can be listed and entered.
bool can_enter(const fs::path& directory);
bool can_run_programs_in(const fs::path& directory);
/// Whether files could be made in `directory`, creating it first if need be.
bool can_create_in(const fs::path& directory);
bool same_file(const fs::path& first, const fs::path& second);

/// With every link resolved.
std::optional<fs::path> real_path(const fs::path& path);

/// What a link holds, as it was written.
std::optional<fs::path> link_text(const fs::path& link);

/// The sorted names in a directory that start with `prefix`.
Strings names_in(const fs::path& directory, std::string_view prefix = "");

/// The first `limit` bytes of a regular file.
std::optional<std::string> read_head(const fs::path& path, std::size_t limit);

std::optional<std::string> read_part(const fs::path& path, std::uint64_t offset, std::size_t limit);

/// Like `read_head`, with one call fewer, since it does not first make sure that the file is no
/// device. It is never for a project's files, which may be links to anything.
std::optional<std::string> peek_at(const fs::path& path, std::size_t limit);

/// The trimmed text of a file in /proc or /sys. It is empty where there is no such file.
std::string small_file(const fs::path& file);

/// A whole regular file. Throws, without waiting, for anything else and for more than `limit`.
std::string read_file(const fs::path& path, std::size_t limit);

enum class FileMode { data, program };

/// Creates a file that must not exist yet.
void write_new_file(const fs::path& path, std::string_view content, FileMode mode = FileMode::data);
/// Readers see the old content or the new. Keeps the permissions; replaces a link, not its target.
void replace_file(const fs::path& path, std::string_view content);

void append_to_file(const fs::path& path, std::string_view content);

void make_folders(const fs::path& directory);

/// On Windows this always throws, because a link needs a privilege there.
void make_link(const fs::path& link, const fs::path& target);

/// The link is never missing. Callers hold a lock: the new link is staged under a fixed name, so
/// that the next run clears what a killed one left.
void replace_link(const fs::path& link, const fs::path& target);

/// Makes a hard link, or a copy where the file system refuses that.
void link_or_copy(const fs::path& from, const fs::path& to);

/// Renames within one file system, over any file that is there. On failure it sets errno.
bool try_to_move(const fs::path& from, const fs::path& to);
/// Swaps two paths in one step, which NFS and Windows cannot.
bool try_to_exchange(const fs::path& first, const fs::path& second);

/// Moves `staged` to `destination`, in one step where the file system can, and deletes the old one.
void replace_folder(const fs::path& destination, const fs::path& staged);

/// Where that took two steps and was killed between them, puts the old directory back.
void finish_replacements_in(const fs::path& directory);

/// The path of a hidden file beside `path`, and so on its file system.
fs::path hidden_sibling(const fs::path& path, std::string_view suffix);

/// Never follows a link. A missing path is no error.
void remove_tree(const fs::path& path);

/// The same, but what cannot go yet, as while a file in it is open on Windows or NFS, is renamed
/// out of the way.
void discard_tree(const fs::path& path);
/// What `discard_tree` has left in a directory.
Paths trash_in(const fs::path& directory);

/// Excludes other processes until it is destroyed or the process dies.
class FileLock {
public:
    /// Gives up after 30 seconds, unless there is an `on_wait`, which is called once.
    explicit FileLock(const fs::path& path, const std::function<void()>& on_wait = {});
    ~FileLock();
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;

private:
    int descriptor_;
};

/// A private directory that is deleted with everything in it.
class TemporaryFolder {
public:
    explicit TemporaryFolder(const fs::path& parent);
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

} // namespace cudaenv
