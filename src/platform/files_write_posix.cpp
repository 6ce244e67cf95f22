#include "platform/files_posix.hpp"

#include "core/error.hpp"
#include "core/file_operations.hpp"
#include "platform/descriptor.hpp"

#include <chrono>
#include <cstdio>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace cudaenv {
namespace {

/// Under sudo, what is made in a directory of the user's is theirs, as if they had made it.
void hand_over(const fs::path& created) {
    const auto user = sudo_user();
    if (const auto parent = user ? file_status(created.parent_path()) : std::nullopt;
        parent && parent->owner == user) {
        std::ignore = ::lchown(created.c_str(), parent->owner, parent->group);
    }
}

/// Whether the kernel lists a lock on a file. This needs no right to open it.
bool is_locked(const fs::path& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 &&
           contains(read_head("/proc/locks", 1 << 20).value_or(""),
                    fmt::format(":{} ", status.st_ino));
}

/// Whoever may write to the directory may open the lock, and nobody else may hold it against them.
/// Another user's lock file that cannot be opened is replaced, or gives -1 while they hold it.
int open_lock(const fs::path& path) {
    const auto open = [&] {
        return ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    };
    int descriptor = open();
    if (descriptor < 0 && errno == EACCES && link_status(path)) {
        // Two who both come upon it must not each replace it.
        const Descriptor directory(::open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
        ::flock(directory.get(), LOCK_EX);
        if (descriptor = open(); descriptor < 0 && is_locked(path)) {
            return -1;
        }
        if (descriptor < 0 && ::unlink(path.c_str()) == 0) {
            descriptor = open();
        }
    }
    if (descriptor < 0) {
        throw file_error("create", path);
    }
    if (const auto directory = file_status(path.parent_path())) {
        const bool is_groups = ::fchown(descriptor, static_cast<uid_t>(-1), directory->group) == 0;
        const unsigned writers = directory->mode & (is_groups ? 022 : 02);
        ::fchmod(descriptor, 0600 | writers | (writers << 1));
    }
    hand_over(path);
    return descriptor;
}

} // namespace

int create_new(const fs::path& file, FileMode mode) {
    return ::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  mode == FileMode::program ? 0755 : 0644);
}

void write_new_file(const fs::path& path, std::string_view content, FileMode mode) {
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                 mode == FileMode::program ? 0777 : 0666));
    if (!file || !write_all(file.get(), content)) {
        throw file_error("write", path);
    }
    hand_over(path);
}

void replace_file(const fs::path& path, std::string_view content) {
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    const fs::path staged = hidden_sibling(path, fmt::format("{}-{}", ::getpid(), now));
    const Descriptor file(::open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file) {
        throw file_error("write", path);
    }
    hand_over(staged);
    if (const auto old = file_status(path)) {
        ::fchmod(file.get(), old->mode & 0777);
    }
    if (!write_all(file.get(), content) || ::fsync(file.get()) != 0 ||
        std::rename(staged.c_str(), path.c_str()) != 0) {
        const int code = errno;
        ::unlink(staged.c_str());
        throw file_error("write", path, code);
    }
}

void append_to_file(const fs::path& path, std::string_view content) {
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!file || !write_all(file.get(), content)) {
        throw file_error("write", path);
    }
    hand_over(path);
}

void make_folders(const fs::path& directory) {
    if (is_folder(directory)) {
        return;
    }
    if (directory.has_parent_path()) {
        make_folders(directory.parent_path());
    }
    if (::mkdir(directory.c_str(), 0777) == 0) {
        hand_over(directory);
    } else if (const int code = errno; !is_folder(directory)) {
        throw file_error("create", directory, code);
    }
}

void make_private_folder(const fs::path& directory) {
    if (::mkdir(directory.c_str(), 0700) != 0 && errno != EEXIST) {
        throw file_error("create", directory);
    }
    const auto status = link_status(directory);
    if (!status || status->kind != FileStatus::Kind::directory || status->owner != ::geteuid() ||
        (status->mode & 022) != 0) {
        throw Error(fmt::format("{} is not a directory of yours alone", directory),
                    "set TMPDIR to another directory");
    }
}

void make_link(const fs::path& link, const fs::path& target) {
    if (::symlink(target.c_str(), link.c_str()) != 0) {
        throw file_error("create", link);
    }
    hand_over(link);
}

void link_or_copy(const fs::path& from, const fs::path& to) {
    FileErrorCode error;
    if (::link(from.c_str(), to.c_str()) != 0 && !fs::copy_file(from, to, error)) {
        throw file_error("create", to, error.value());
    }
}

bool try_to_move(const fs::path& from, const fs::path& to) {
    return std::rename(from.c_str(), to.c_str()) == 0;
}

bool try_to_exchange(const fs::path& first, const fs::path& second) {
    constexpr unsigned rename_exchange = 2; // Older C libraries lack the wrapper and the name.
    return ::syscall(SYS_renameat2, AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(),
                     rename_exchange) == 0;
}

void remove_tree(const fs::path& path) {
    FileErrorCode error;
    fs::remove_all(path, error);
    if (error && link_status(path)) {
        throw file_error("remove", path, error.value());
    }
}

FileLock::FileLock(const fs::path& path, const std::function<void()>& on_wait)
    : descriptor_(open_lock(path)) {
    using namespace std::chrono_literals;
    // Other errors mean a file system without locks, as on some clusters: go on without one.
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    for (bool is_first = true;
         descriptor_ < 0 || (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK);
         is_first = false) {
        if (on_wait && is_first) {
            on_wait();
        }
        if (!on_wait && std::chrono::steady_clock::now() > deadline) {
            ::close(descriptor_);
            throw Error(fmt::format("another cudaenv has held {} for 30 seconds", path),
                        "let it finish or end it, then try again");
        }
        std::this_thread::sleep_for(on_wait ? 100ms : 2ms);
        descriptor_ = descriptor_ < 0 ? open_lock(path) : descriptor_;
    }
}

FileLock::~FileLock() {
    ::close(descriptor_);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
    std::string pattern = (parent / "cudaenv-XXXXXX").string();
    if (::mkdtemp(pattern.data()) == nullptr) {
        throw file_error("create", pattern);
    }
    path_ = pattern;
    hand_over(path_);
}

TemporaryFolder::~TemporaryFolder() {
    FileErrorCode ignored;
    fs::remove_all(path_, ignored);
}

} // namespace cudaenv
