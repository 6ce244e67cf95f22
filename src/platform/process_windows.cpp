#include "platform/process.hpp"

#include "platform/api_windows.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

namespace cudaenv {

struct Started {
    Handle process;
    /// Closing this ends the program and all that it started.
    Handle job;
    int error = 0;
};

namespace {

std::atomic<bool> is_interrupted = false;

BOOL WINAPI note_interruption(DWORD event) {
    is_interrupted = true;
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? TRUE : FALSE;
}

/// Finds the program on the invocation's PATH. CreateProcess would search cudaenv's.
std::optional<fs::path> resolve(const Invocation& invocation) {
    const std::string& name = invocation.arguments.front();
    Strings directories =
        has_separator(name) ? Strings{} : entries_of(invocation.variables, "PATH");
    directories.push_back(
        (invocation.directory.empty() ? fs::current_path() : invocation.directory).string());
    for (const std::string& directory : directories) {
        for (const char* suffix : {"", ".com", ".exe", ".bat", ".cmd"}) {
            if (const fs::path file =
                    is_absolute_text(name)
                        ? fs::path(name + suffix)
                        : fs::path(replaced(directory, "\"", "")) / (name + suffix);
                is_rooted(file) && is_program(file)) {
                return path_text(file);
            }
        }
    }
    return std::nullopt;
}

/// Quotes an argument as the C runtime expects: backslashes are doubled only before a quote.
std::string argument_for_program(const std::string& text) {
    if (!text.empty() && text.find_first_of(" \t\n\v\"") == std::string::npos) {
        return text;
    }
    std::string word = "\"";
    std::size_t backslashes = 0;
    for (const char character : text) {
        word.append(character == '"' ? backslashes + 1 : 0, '\\');
        backslashes = character == '\\' ? backslashes + 1 : 0;
        word += character;
    }
    return word.append(backslashes, '\\') + '"';
}

/// cmd.exe reads the line first, and no quoting keeps it from acting on some characters.
std::string argument_for_batch_file(const std::string& text) {
    if (text.find_first_of("\"%\r\n") != std::string::npos) {
        throw Error(fmt::format("a batch file cannot be given '{}' intact", text),
                    "pass it in a variable");
    }
    return text.empty() || text.find_first_of(" \t&|<>^(),;=!") != std::string::npos
               ? '"' + text + '"'
               : text;
}

/// With a null `output`, the program shares cudaenv's standard streams.
Started start(const Invocation& invocation, HANDLE output) {
    auto program = resolve(invocation);
    if (!program) {
        return {{}, {}, ENOENT};
    }
    const bool is_batch = is_one_of(lower(program->extension().string()), Strings{".bat", ".cmd"});
    Strings words = invocation.arguments;
    words.front() = program->string();
    std::ranges::transform(words, words.begin(),
                           is_batch ? argument_for_batch_file : argument_for_program);
    std::wstring line =
        wide(is_batch ? fmt::format("cmd.exe /d /v:off /s /c \"{}\"", join(words, " "))
                      : join(words, " "));
    if (std::array<wchar_t, MAX_PATH> system{};
        is_batch && ::GetSystemDirectoryW(system.data(), MAX_PATH) != 0) {
        program = fs::path(system.data()) / "cmd.exe";
    }
    std::wstring block;
    for (const auto& [name, value] : invocation.variables) {
        block += wide(name + "=" + value) + L'\0';
    }
    block += L'\0';

    STARTUPINFOW setup{};
    setup.cb = sizeof setup;
    setup.dwFlags = STARTF_USESTDHANDLES;
    setup.hStdInput = output != nullptr ? nullptr : ::GetStdHandle(STD_INPUT_HANDLE);
    setup.hStdOutput = output != nullptr ? output : ::GetStdHandle(STD_OUTPUT_HANDLE);
    setup.hStdError = output != nullptr ? output : ::GetStdHandle(STD_ERROR_HANDLE);
    PROCESS_INFORMATION child{};
    if (::CreateProcessW(program->c_str(), line.data(), nullptr, nullptr, TRUE,
                         CREATE_UNICODE_ENVIRONMENT | CREATE_SUSPENDED, block.data(),
                         invocation.directory.empty() ? nullptr : invocation.directory.c_str(),
                         &setup, &child) == 0) {
        return {{}, {}, last_errno()};
    }
    Started started{Handle(child.hProcess),
                    Handle(output != nullptr ? ::CreateJobObjectW(nullptr, nullptr) : nullptr)};
    if (started.job) {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        ::SetInformationJobObject(started.job.get(), JobObjectExtendedLimitInformation, &limits,
                                  sizeof limits);
        ::AssignProcessToJobObject(started.job.get(), child.hProcess);
    }
    ::ResumeThread(Handle(child.hThread).get());
    return started;
}

int status_of_failure(int error) {
    return error == ENOENT ? 127 : 126;
}

std::optional<int> wait_for(const Started& started, DWORD milliseconds) {
    if (!started.process) {
        return status_of_failure(started.error);
    }
    DWORD status = 0;
    const bool has_ended =
        ::WaitForSingleObject(started.process.get(), milliseconds) == WAIT_OBJECT_0 &&
        ::GetExitCodeProcess(started.process.get(), &status) != 0;
    return has_ended ? std::optional(static_cast<int>(status)) : std::nullopt;
}

} // namespace

SignalWatch::SignalWatch() {
    ::SetConsoleCtrlHandler(note_interruption, TRUE);
}

SignalWatch::~SignalWatch() {
    ::SetConsoleCtrlHandler(note_interruption, FALSE);
}

void SignalWatch::check() const {
    if (is_interrupted) {
        throw Interrupted{SIGINT};
    }
}

struct Child::Native {
    Handle reading;
    Started started;
    std::optional<int> status;
    std::string output;
};

Child::Child(const Invocation& invocation) : native_(std::make_unique<Native>()) {
    HANDLE reading = nullptr;
    HANDLE writing = nullptr;
    if (::CreatePipe(&reading, &writing, nullptr, 1 << 20) == 0) {
        throw file_error("start", invocation.arguments.front(), last_errno());
    }
    native_->reading.reset(reading);
    const Handle for_child(writing);
    ::SetHandleInformation(writing, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    native_->started = start(invocation, writing);
}

Child::~Child() = default;

bool Child::has_ended(std::chrono::milliseconds patience) {
    native_->status = wait_for(native_->started, static_cast<DWORD>(patience.count()));
    DWORD waiting = 0;
    if (::PeekNamedPipe(native_->reading.get(), nullptr, 0, nullptr, &waiting, nullptr) != 0 &&
        waiting > 0) {
        std::string piece(waiting, '\0');
        ::ReadFile(native_->reading.get(), piece.data(), waiting, &waiting, nullptr);
        native_->output += native_->output.size() < (8 << 20) ? piece : "";
    }
    return native_->status.has_value();
}

Completion Child::finish() {
    const bool timed_out = !native_->status;
    native_->started.job.reset();
    has_ended(std::chrono::seconds(2));
    return {timed_out ? 137 : native_->status.value_or(137), timed_out,
            replaced(native_->output, "\r\n", "\n")};
}

int run_attached(const Invocation& invocation) {
    const SignalWatch watch;
    const Started started = start(invocation, nullptr);
    if (!started.process) {
        throw file_error("run", invocation.arguments.front(), started.error);
    }
    const int status = wait_for(started, INFINITE).value_or(1);
    watch.check();
    return status;
}

StartFailure replace_process(const Invocation& invocation) {
    const SignalWatch watch; // Only the program reacts to Ctrl-C.
    const Started started = start(invocation, nullptr);
    if (started.process) {
        ::ExitProcess(static_cast<UINT>(wait_for(started, INFINITE).value_or(1)));
    }
    return {status_of_failure(started.error), std::strerror(started.error)};
}

void die_of(const Interrupted& /*interruption*/) {
    ::ExitProcess(STATUS_CONTROL_C_EXIT);
}

void print_within(std::chrono::milliseconds /*limit*/, const std::function<std::string()>& work,
                  const std::function<std::string()>& /*late*/) {
    if (!write_stream(Stream::output, work())) {
        throw Error("cannot write to standard output", "check where it is redirected to");
    }
}

} // namespace cudaenv
