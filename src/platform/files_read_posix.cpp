#include "platform/files_posix.hpp"

#include "core/file_operations.hpp"
#include "platform/descriptor.hpp"

#include <array>
#include <memory>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

namespace cudaenv {
namespace {

fs::path nearest_existing(fs::path path) {
    while (!path_exists(path) && path.has_parent_path()) {
        path = path.parent_path();
    }
    return path;
}

/// A FIFO would block an ordinary open.
int open_without_waiting(const fs::path& path) {
    return ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/// Leaves errno set on failure. `size` is what the file is expected to have, or 0 if unknown.
std::optional<std::string> read_bytes(const fs::path& path, std::uint64_t offset, std::size_t limit,
                                      std::uint64_t size) {
    const Descriptor file(open_without_waiting(path));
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
            // A short read that ends at the expected size saves the call that would find the end.
            if (offset + bytes.size() == size && count < std::ssize(buffer)) {
                break;
            }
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

std::optional<fs::path> link_text(const fs::path& link) {
    FileErrorCode error;
    fs::path text = fs::read_symlink(link, error);
    return error ? std::nullopt : std::optional(std::move(text));
}

std::optional<std::string> read_part(const fs::path& path, std::uint64_t offset,
                                     std::size_t limit) {
    // Opening a device can have effects, so the kind is looked at first.
    const auto status = file_status(path);
    if (!status || status->kind != FileStatus::Kind::file) {
        return std::nullopt;
    }
    return read_bytes(path, offset, limit, status->size);
}

std::optional<std::string> peek_at(const fs::path& path, std::size_t limit) {
    const Descriptor file(open_without_waiting(path));
    // Memory that is never written to costs nothing.
    const auto buffer = std::make_unique_for_overwrite<char[]>(limit);
    const ssize_t count = file ? ::pread(file.get(), buffer.get(), limit, 0) : -1;
    if (count < 0) {
        return std::nullopt;
    }
    return std::string(buffer.get(), static_cast<std::size_t>(count));
}

std::optional<std::string> read_from_kernel(const fs::path& path, std::size_t limit) {
    return read_bytes(path, 0, limit, 0);
}

std::optional<fs::path> link_target(const fs::path& link) {
    auto text = link_text(link);
    return !text || text->is_absolute() ? text : link.parent_path() / *text;
}

} // namespace cudaenv
