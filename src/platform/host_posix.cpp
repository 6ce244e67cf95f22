#include "platform/host.hpp"

#include "core/file_operations.hpp"
#include "platform/descriptor.hpp"
#include "platform/files_posix.hpp"

#include <sys/auxv.h>
#include <sys/stat.h>

#include <cstring>

namespace cudaenv {
namespace {

struct Processor {
    std::string_view cuda_target;
    std::string_view multiarch;
};

#if defined(__aarch64__)
constexpr Processor processor{"sbsa-linux", "aarch64-linux-gnu"};
#elif defined(__powerpc64__)
constexpr Processor processor{"ppc64le-linux", "powerpc64le-linux-gnu"};
#else
constexpr Processor processor{"x86_64-linux", "x86_64-linux-gnu"};
#endif

void add_assignment(Variables& variables, std::string_view assignment) {
    if (const std::size_t equals = assignment.find('='); equals != std::string_view::npos) {
        variables.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
    }
}

int descriptor_of(Stream stream) {
    return stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
}

int parent_of(int pid) {
    // "pid (name) state parent ...", where the name can hold anything.
    const std::string line = read_from_kernel(fmt::format("/proc/{}/stat", pid), 512).value_or("");
    const Strings fields = split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
    return fields.size() > 2 ? parse_number(fields[2]).value_or(0) : 0;
}

} // namespace

Variables process_variables() {
    Variables variables;
    for (char** assignment = environ; *assignment != nullptr; ++assignment) {
        add_assignment(variables, *assignment);
    }
    return variables;
}

unsigned user_id() {
    return ::geteuid();
}

void share_new_files() {
    ::umask(022);
}

std::optional<unsigned> sudo_user() {
    const char* number = std::getenv("SUDO_UID");
    const std::uint64_t user = number != nullptr ? parse_size(number).value_or(0) : 0;
    return user > 0 && ::geteuid() == 0 ? std::optional(static_cast<unsigned>(user)) : std::nullopt;
}

std::optional<fs::path> this_program() {
    // The name it was started by comes first: a package manager's link outlives an upgrade.
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel hands it over
    const auto* name = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
    const fs::path started_as = name != nullptr ? name : "";
    if (started_as.is_absolute() && !is_within(started_as, "/proc") &&
        !is_within(started_as, "/dev")) {
        return started_as;
    }
    const auto running = real_path("/proc/self/exe");
    return running ? running : real_path(started_as);
}

const fs::path& real_working_directory() {
    FileErrorCode ignored;
    static const fs::path real = fs::current_path(ignored);
    return real;
}

fs::path working_directory(const Variables& variables) {
    const std::string named = value_of(variables, "PWD");
    const bool is_plain = named.starts_with('/') && !contains(named + "/", "/../");
    const fs::path& real = real_working_directory();
    if (is_plain && (real.empty() || real.string() == named || same_file(named, "."))) {
        return named;
    }
    return real.empty() ? "/" : real;
}

std::string_view cuda_target_name() {
    return processor.cuda_target;
}

std::string_view multiarch_name() {
    return processor.multiarch;
}

int parent_process() {
    return ::getppid();
}

std::vector<Ancestor> ancestors() {
    constexpr std::size_t wanted = 3;
    std::vector<Ancestor> found;
    for (int pid = ::getppid(); pid > 0; pid = found.size() < wanted ? parent_of(pid) : 0) {
        const auto program = link_target(fmt::format("/proc/{}/exe", pid));
        found.push_back({pid, program ? program->filename().string() : ""});
    }
    return found;
}

std::optional<Variables> initial_variables(int pid) {
    // Most environments fit in one read.
    constexpr std::size_t usual_limit = 16 << 10;
    const fs::path file = fmt::format("/proc/{}/environ", pid);
    auto bytes = peek_at(file, usual_limit);
    if (bytes && bytes->size() == usual_limit) {
        bytes = read_from_kernel(file, 4 << 20);
    }
    if (!bytes) {
        return std::nullopt;
    }
    Variables variables;
    for (const std::string& assignment : split(*bytes, '\0')) {
        add_assignment(variables, assignment);
    }
    return variables;
}

bool write_stream(Stream stream, std::string_view text) {
    return write_all(descriptor_of(stream), text);
}

bool is_terminal(Stream stream) {
    return ::isatty(descriptor_of(stream)) == 1;
}

bool is_redirected_to_file(Stream stream) {
    struct stat status{};
    return ::fstat(descriptor_of(stream), &status) == 0 && S_ISREG(status.st_mode);
}

bool is_input_a_terminal() {
    return ::isatty(STDIN_FILENO) == 1;
}

std::string read_input() {
    std::string piece(64 << 10, '\0');
    ssize_t count = 0;
    do {
        count = ::read(STDIN_FILENO, piece.data(), piece.size());
    } while (count < 0 && errno == EINTR);
    piece.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    return piece;
}

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) {
    const void* found = ::memmem(text.data() + from, text.size() - from, part.data(), part.size());
    return found != nullptr
               ? static_cast<std::size_t>(static_cast<const char*>(found) - text.data())
               : std::string_view::npos;
}

} // namespace cudaenv
