#include "platform/files_posix.hpp"

#include "core/file_operations.hpp"
#include "platform/descriptor.hpp"

#include <array>
#include <climits>
#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

namespace cudaenv {
namespace {

FileStatus from_stat(const struct stat& status) {
    using Kind = FileStatus::Kind;
    const Kind kind = S_ISREG(status.st_mode)   ? Kind::file
                      : S_ISDIR(status.st_mode) ? Kind::directory
                      : S_ISLNK(status.st_mode) ? Kind::link
                                                : Kind::other;
    return {kind,
            static_cast<std::uint64_t>(status.st_size),
            status.st_uid,
            status.st_gid,
            status.st_mode & 07777,
            status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
            status.st_ino,
            status.st_nlink};
}

bool has_kind(const std::optional<FileStatus>& status, FileStatus::Kind kind) {
    return status && status->kind == kind;
}

fs::path nearest_existing(fs::path path) {
    while (!path_exists(path) && path.has_parent_path()) {
        path = path.parent_path();
    }
    return path;
}

/// Leaves errno set on failure. Opening does not block, in case the file just became a FIFO.
std::optional<std::string> read_bytes(const fs::path& path, std::uint64_t offset,
                                      std::size_t limit) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    if (!file || (offset != 0 && ::lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0)) {
        return std::nullopt;
    }
    std::string bytes;
    std::array<char, 16384> buffer;
    while (bytes.size() < limit) {
        const ssize_t count =
            ::read(file.get(), buffer.data(), std::min(buffer.size(), limit - bytes.size()));
        if (count == 0) {
            break;
        }
        if (count > 0) {
            bytes.append(buffer.data(), static_cast<std::size_t>(count));
        } else if (errno != EINTR) {
            return std::nullopt;
        }
    }
    return bytes;
}

} // namespace

int open_to_read(const fs::path& file) {
    return ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
}

std::optional<FileStatus> file_status(const fs::path& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? std::optional(from_stat(status)) : std::nullopt;
}

std::optional<FileStatus> link_status(const fs::path& path) {
    struct stat status{};
    return ::lstat(path.c_str(), &status) == 0 ? std::optional(from_stat(status)) : std::nullopt;
}

bool is_program(const fs::path& path) {
    return has_kind(file_status(path), FileStatus::Kind::file) && ::access(path.c_str(), X_OK) == 0;
}

bool can_enter(const fs::path& directory) {
    return ::access(directory.c_str(), R_OK | X_OK) == 0;
}

bool can_create_in(const fs::path& directory) {
    const fs::path existing = nearest_existing(directory);
    return is_folder(existing) && ::access(existing.c_str(), W_OK | X_OK) == 0;
}

std::optional<unsigned> owner_at(const fs::path& path) {
    const auto status = file_status(nearest_existing(path));
    return status ? std::optional(status->owner) : std::nullopt;
}

bool can_run_programs_in(const fs::path& directory) {
    struct statvfs status{};
    return ::statvfs(directory.c_str(), &status) != 0 || (status.f_flag & ST_NOEXEC) == 0;
}

bool same_file(const fs::path& first, const fs::path& second) {
    struct stat one{};
    struct stat other{};
    return ::stat(first.c_str(), &one) == 0 && ::stat(second.c_str(), &other) == 0 &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

std::optional<fs::path> real_path(const fs::path& path) {
    // Boost 1.74's canonical() does not notice a loop of links.
    std::array<char, PATH_MAX> resolved{};
    if (::realpath(path.c_str(), resolved.data()) == nullptr) {
        return std::nullopt;
    }
    return fs::path(resolved.data());
}

std::optional<fs::path> link_text(const fs::path& link) {
    FileErrorCode error;
    fs::path text = fs::read_symlink(link, error);
    return error ? std::nullopt : std::optional(std::move(text));
}

Strings names_in(const fs::path& directory, std::string_view prefix) {
    Strings names;
    // Boost's iterator makes a path of every entry, and a lib64 has hundreds.
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(directory.c_str()), ::closedir);
    while (const dirent* entry = stream ? ::readdir(stream.get()) : nullptr) {
        if (const std::string_view name = entry->d_name;
            name.starts_with(prefix) && name != "." && name != "..") {
            names.emplace_back(name);
        }
    }
    std::ranges::sort(names);
    return names;
}

std::optional<std::string> read_part(const fs::path& path, std::uint64_t offset,
                                     std::size_t limit) {
    if (!has_kind(file_status(path), FileStatus::Kind::file)) {
        return std::nullopt;
    }
    return read_bytes(path, offset, limit);
}

std::optional<fs::path> link_target(const fs::path& link) {
    auto text = link_text(link);
    return !text || text->is_absolute() ? text : link.parent_path() / *text;
}

} // namespace cudaenv
