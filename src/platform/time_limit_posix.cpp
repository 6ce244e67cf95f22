#include "platform/process.hpp"

#include "platform/descriptor.hpp"
#include "platform/files.hpp"
#include "platform/files_posix.hpp"
#include "platform/host.hpp"

#include <atomic>
#include <fcntl.h>
#include <poll.h>
#include <thread>

namespace cudaenv {
namespace {

using Work = std::function<std::string()>;

/// A thread ends the whole process at the limit. That also ends a wait for NFS.
std::string work_here(std::chrono::milliseconds limit, const Work& work, const Work& late) {
    static std::atomic_flag is_answered;
    std::thread([limit, late] {
        std::this_thread::sleep_for(limit);
        if (!is_answered.test_and_set()) {
            ::_exit(write_stream(Stream::output, late()) ? 0 : 1);
        }
    }).detach();
    // `late` may refer to the caller's variables, so no way out of here may overtake that thread.
    const auto claim = [] {
        while (is_answered.test_and_set()) {
            ::pause();
        }
    };
    try {
        std::string answer = work();
        claim();
        return answer;
    } catch (...) {
        claim();
        throw;
    }
}

/// Nothing can end a process that waits for a FUSE daemon such as sshfs, and the shell would wait
/// for it in turn. So a child does the work, and is left behind at the limit.
std::string work_apart(std::chrono::milliseconds limit, const Work& work, const Work& late) {
    std::array<int, 2> ends{};
    const pid_t child = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
    if (child < 0) {
        return work_here(limit, work, late);
    }
    if (child == 0) {
        ::dup2(ends[1], STDOUT_FILENO);
        ::alarm(60 + std::chrono::duration_cast<std::chrono::seconds>(limit).count());
        return work();
    }
    ::close(ends[1]);
    pollfd readable{ends[0], POLLIN, 0};
    if (::poll(&readable, 1, static_cast<int>(limit.count())) == 0) {
        return late();
    }
    std::string answer;
    std::array<char, 8192> buffer{};
    for (ssize_t size = 0; (size = ::read(ends[0], buffer.data(), buffer.size())) > 0;) {
        answer.append(buffer.data(), static_cast<std::size_t>(size));
    }
    if (answer.empty()) {
        ::_exit(1); // The child has said why.
    }
    return answer;
}

} // namespace

bool has_fuse_mounts() {
    const std::string mounts = read_from_kernel("/proc/self/mounts", 1 << 20).value_or("");
    return contains(mounts, " fuse.") || contains(mounts, " fuse ") ||
           contains(mounts, " fuseblk ");
}

void print_within(std::chrono::milliseconds limit, const Work& work, const Work& late) {
    const std::string answer = limit.count() == 0  ? work()
                               : has_fuse_mounts() ? work_apart(limit, work, late)
                                                   : work_here(limit, work, late);
    if (!write_stream(Stream::output, answer)) {
        throw Error("cannot write to standard output", "check where it is redirected to");
    }
}

} // namespace cudaenv
