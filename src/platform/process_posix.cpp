#include "platform/process.hpp"

#include "core/error.hpp"
#include "platform/descriptor.hpp"
#include "platform/files.hpp"

#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace cudaenv {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

volatile std::sig_atomic_t caught_signal = 0;

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
std::array<struct sigaction, ending_signals.size()> unwatched_actions{};
int signal_watches = 0;

std::vector<char*> c_strings(Strings& strings) {
    std::vector<char*> pointers;
    for (std::string& text : strings) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

Error cannot_start(const Invocation& invocation) {
    return {fmt::format("cannot start {}: {}", invocation.arguments.front(), std::strerror(errno)),
            "check your limits with: ulimit -a"};
}

/// Forks; the child calls `prepare` and becomes the program.
template <typename Prepare>
pid_t start(const Invocation& invocation, Prepare prepare) {
    std::signal(SIGCHLD, SIG_DFL); // An inherited SIG_IGN would discard the child's status.
    const pid_t child = ::fork();
    if (child < 0) {
        throw cannot_start(invocation);
    }
    if (child == 0) {
        prepare();
        const auto [status, reason] = replace_process(invocation);
        write_all(STDERR_FILENO, fmt::format("{}: {}\n", invocation.arguments.front(), reason));
        ::_exit(status);
    }
    return child;
}

int shell_status(int status) {
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/// Waits briefly for output, and says whether there was some.
bool collect(Descriptor& pipe, std::string& output, int milliseconds) {
    constexpr std::size_t output_limit = 8 << 20;
    pollfd readable{pipe.get(), POLLIN, 0};
    if (::poll(&readable, 1, pipe ? milliseconds : std::min(milliseconds, 1)) <= 0) {
        return false;
    }
    std::array<char, 16384> buffer{};
    const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
    if (count == 0) {
        pipe.close();
    } else if (count > 0 && output.size() < output_limit) {
        output.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return count > 0;
}

} // namespace

SignalWatch::SignalWatch() {
    struct sigaction noting{};
    noting.sa_handler = [](int signal) { caught_signal = signal; };
    for (std::size_t i = 0; signal_watches == 0 && i < ending_signals.size(); ++i) {
        ::sigaction(ending_signals[i], nullptr, &unwatched_actions[i]);
        if (unwatched_actions[i].sa_handler != SIG_IGN) { // nohup's choice stands
            ::sigaction(ending_signals[i], &noting, nullptr);
        }
    }
    ++signal_watches;
}

SignalWatch::~SignalWatch() {
    --signal_watches;
    for (std::size_t i = 0; signal_watches == 0 && i < ending_signals.size(); ++i) {
        ::sigaction(ending_signals[i], &unwatched_actions[i], nullptr);
    }
}

void SignalWatch::check() const {
    if (caught_signal != 0) {
        throw Interrupted{caught_signal};
    }
}

struct Child::Native {
    explicit Native(int pipe) : reading(pipe) {}

    Descriptor reading;
    pid_t pid = 0;
    std::optional<int> status;
    std::string output;
};

Child::Child(const Invocation& invocation) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw cannot_start(invocation);
    }
    const Descriptor writing(ends[1]);
    native_ = std::make_unique<Native>(ends[0]);
    native_->pid = start(invocation, [&] {
        ::setpgid(0, 0);
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        ::dup2(writing.get(), STDERR_FILENO);
        ::dup2(STDERR_FILENO, STDOUT_FILENO);
        if (const int nothing = ::open("/dev/null", O_RDONLY | O_CLOEXEC); nothing >= 0) {
            ::dup2(nothing, STDIN_FILENO);
        }
    });
    ::setpgid(native_->pid, native_->pid);
}

Child::~Child() {
    if (native_->pid != 0) {
        finish();
    }
}

bool Child::has_ended(std::chrono::milliseconds patience) {
    if (int status = 0; !native_->status) {
        collect(native_->reading, native_->output, static_cast<int>(patience.count()));
        if (::waitpid(native_->pid, &status, WNOHANG) == native_->pid) {
            native_->status = shell_status(status);
        }
    }
    return native_->status.has_value();
}

Completion Child::finish() {
    const bool timed_out = !native_->status;
    ::kill(-native_->pid, SIGKILL);
    // A process that is stuck inside a driver survives even that, so this wait has an end too.
    const auto deadline = Clock::now() + 2s;
    while ((!has_ended(50ms) || native_->reading) && Clock::now() < deadline) {
        collect(native_->reading, native_->output, 50);
    }
    native_->pid = 0;
    return {native_->status.value_or(128 + SIGKILL), timed_out, std::move(native_->output)};
}

int run_attached(const Invocation& invocation) {
    const SignalWatch watch;
    const pid_t child = start(invocation, [] {});
    int status = 0;
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
        // The terminal sends its own signals to the child as well.
        if (caught_signal == SIGTERM || caught_signal == SIGHUP) {
            ::kill(child, caught_signal);
        }
    }
    watch.check();
    return shell_status(status);
}

StartFailure replace_process(const Invocation& invocation) {
    Strings arguments = invocation.arguments;
    Strings assignments;
    for (const auto& [name, value] : invocation.variables) {
        assignments.push_back(fmt::format("{}={}", name, value));
    }
    const std::vector<char*> argv = c_strings(arguments);
    std::vector<char*> envp = c_strings(assignments);
    if (invocation.directory.empty() || ::chdir(invocation.directory.c_str()) == 0) {
        char** const original = std::exchange(environ, envp.data()); // execvp reads PATH from here
        ::execvp(argv.front(), argv.data());
        environ = original;
    }
    return {errno == ENOENT ? 127 : 126, std::strerror(errno)};
}

void die_of(const Interrupted& interruption) {
    std::signal(interruption.signal, SIG_DFL);
    std::raise(interruption.signal);
    ::_exit(128 + interruption.signal);
}

} // namespace cudaenv
