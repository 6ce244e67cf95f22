#pragma once

#include "core/path.hpp"
#include "core/variables.hpp"

#include <array>

namespace cudaenv {

// What this process can learn about itself and its surroundings.

Variables process_variables();
std::optional<fs::path> this_program();

/// Whether a program lies in an environment that uvx or `pipx run` keeps only as a cache.
inline bool is_in_runner_cache(const fs::path& program) {
    const std::string& path = program.generic_string();
    return std::ranges::any_of(
        std::array{"/archive-v0/", "/environments-v", "/.cache/pipx/", "/pipx/.cache/"},
        [&](const char* part) { return path.find(part) != std::string::npos; });
}

/// By the name that the shell uses for it where PWD is right, and also when it has been deleted.
fs::path working_directory(const Variables& variables);

/// The toolkits' name for this processor, as in targets/x86_64-linux.
std::string_view cuda_target_name();

/// Debian's name for it, as in /usr/lib/x86_64-linux-gnu.
std::string_view multiarch_name();

struct Ancestor {
    int pid;
    std::string program;
};

/// The nearest few processes above this one, parent first.
std::vector<Ancestor> ancestors();

int parent_process();

/// The environment that a process was started with, before its start-up files changed anything.
std::optional<Variables> initial_variables(int pid);

/// As `std::string_view::find`, but with the C library's much faster search where it has one.
std::size_t find_text(std::string_view text, std::string_view part, std::size_t from);

enum class Stream { output, error };

bool write_stream(Stream stream, std::string_view text);
bool is_terminal(Stream stream);
bool is_redirected_to_file(Stream stream);

bool is_input_a_terminal();
/// The next piece of standard input, and at its end nothing.
std::string read_input();

} // namespace cudaenv
