#pragma once

#include "core/path.hpp"
#include "core/variables.hpp"

#include <chrono>
#include <functional>
#include <memory>

namespace cudaenv {

struct Invocation {
    /// The first is the program, looked up on the PATH in `variables`.
    Strings arguments;
    Variables variables;
    /// Empty for the current one.
    fs::path directory;
};

struct Completion {
    /// As a shell reports it: 127 for no such program, 128 plus the number of a signal.
    int status = 0;
    bool timed_out = false;
    /// Both streams, up to 8 MiB.
    std::string output;

    bool succeeded() const { return status == 0 && !timed_out; }
};

/// Thrown when the user interrupts a child, so that destructors clean up before cudaenv ends.
struct Interrupted {
    int signal;
};

/// While this lives, the signals that would end cudaenv are noted instead.
class SignalWatch {
public:
    SignalWatch();
    ~SignalWatch();
    SignalWatch(const SignalWatch&) = delete;
    SignalWatch& operator=(const SignalWatch&) = delete;

    /// Throws `Interrupted` if one has come.
    void check() const;
};

/// A running program with no input. It and all that it started end when this is destroyed, and it
/// does not outlive cudaenv.
class Child {
public:
    explicit Child(const Invocation& invocation);
    ~Child();
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    /// Waits for no longer than `patience`, and perhaps less.
    bool has_ended(std::chrono::milliseconds patience);
    /// Ends whatever still runs, which counts as a time-out.
    Completion finish();

private:
    struct Native;
    std::unique_ptr<Native> native_;
};

/// Runs a program with no input. It and all that it started are ended at `limit`. `meanwhile` is
/// called about five times a second.
Completion run_captured(const Invocation& invocation, std::chrono::seconds limit,
                        const std::function<void()>& meanwhile = {});

/// What a program printed, or nothing if it failed or took more than five seconds.
std::optional<std::string> output_of(const Strings& command, const Variables& variables);

/// Runs a program on cudaenv's own streams, and returns its status as a shell would.
int run_attached(const Invocation& invocation);

struct StartFailure {
    int status;
    std::string reason;
};

/// Becomes the program, and so returns only on failure.
StartFailure replace_process(const Invocation& invocation);

/// Prints what `work` returns. If that takes longer than `limit`, it prints that of `late` and ends
/// the program. Zero is no limit, and Windows has none.
void print_within(std::chrono::milliseconds limit, const std::function<std::string()>& work,
                  const std::function<std::string()>& late);

/// Ends cudaenv by that signal, which tells the shell to stop a loop or script too.
[[noreturn]] void die_of(const Interrupted& interruption);

std::optional<fs::path> find_program(std::string_view name, const Strings& directories);

} // namespace cudaenv
