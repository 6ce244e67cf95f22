#include "platform/lookups_posix.hpp"

#include "platform/descriptor.hpp"

#include <array>
#include <climits>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace cudaenv::lookups {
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

} // namespace

std::optional<FileStatus> file_status(const char* path) {
    struct stat status{};
    return ::stat(path, &status) == 0 ? std::optional(from_stat(status)) : std::nullopt;
}

std::optional<FileStatus> link_status(const char* path) {
    struct stat status{};
    return ::lstat(path, &status) == 0 ? std::optional(from_stat(status)) : std::nullopt;
}

bool can_run(const char* path) {
    return ::access(path, X_OK) == 0;
}

std::optional<std::string> real_path(const char* path) {
    // The kernel can name an open file in one call, where realpath makes one for each directory.
    const Descriptor file(::open(path, O_PATH | O_CLOEXEC));
    if (!file && errno != EMFILE) {
        return std::nullopt;
    }
    std::array<char, PATH_MAX> text;
    const ssize_t size =
        ::readlink(fmt::format("/proc/self/fd/{}", file.get()).c_str(), text.data(), text.size());
    const std::string_view name(text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    if (name.starts_with('/') && name.size() < text.size() && !name.ends_with(" (deleted)")) {
        return std::string(name);
    }
    // A chroot may have no /proc.
    return ::realpath(path, text.data()) != nullptr ? std::optional<std::string>(text.data())
                                                    : std::nullopt;
}

std::optional<Strings> names_in(const char* directory, std::string_view prefix) {
    // opendir would make one more call, to choose the size of this buffer.
    alignas(dirent64) std::array<char, 32768> buffer;
    const Descriptor file(::open(directory, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC));
    if (!file) {
        return std::nullopt;
    }
    Strings names;
    long size = 0;
    while ((size = ::syscall(SYS_getdents64, file.get(), buffer.data(), buffer.size())) > 0) {
        for (long at = 0; at < size;) {
            const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
            if (const std::string_view name = entry->d_name;
                name.starts_with(prefix) && name != "." && name != "..") {
                names.emplace_back(name);
            }
            at += entry->d_reclen;
        }
    }
    return size == 0 ? std::optional(std::move(names)) : std::nullopt;
}

} // namespace cudaenv::lookups
