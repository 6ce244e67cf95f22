#include "doctor/probes/probes_posix.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

/// Only the words about CUDA. The same line may set a secret, and findings end up in bug reports.
std::string cuda_words(const std::string& line) {
    Strings words = split(line, ' ');
    std::erase_if(words, [](const std::string& word) {
        return !contains(lower(word), "cuda") && !is_one_of(word, managed_variables());
    });
    return join(words, " ");
}

void read_startup_files(EnvironmentFacts& facts, const Machine& machine, const fs::path& home) {
    for (const char* name : {".bashrc", ".bash_profile", ".bash_login", ".profile", ".zshenv",
                             ".zprofile", ".zshrc", ".config/fish/config.fish"}) {
        const Strings lines = split(read_head(home / name, 1 << 20).value_or(""), '\n');
        for (std::size_t number = 0; number < lines.size(); ++number) {
            const std::string line(trim(lines[number].substr(0, lines[number].find('#'))));
            facts.uses_hook = facts.uses_hook || contains(line, "cudaenv init");
            const auto assigns = [&](const std::string& variable) {
                return contains(" " + line, " " + variable + "=") ||
                       (line.starts_with("set ") && contains(line, " " + variable + " "));
            };
            if (contains(lower(line), "cuda") && !contains(lower(line), "cudaenv") &&
                !line.starts_with("alias") &&
                (std::ranges::any_of(managed_variables(), assigns) ||
                 line.starts_with("fish_add_path"))) {
                facts.startup_lines.push_back(
                    {fmt::format("{}:{}", machine.display(home / name), number + 1),
                     cuda_words(line)});
            }
        }
    }
}

} // namespace

void probe_startup_files(EnvironmentFacts& facts, const Machine& machine) {
    if (machine.home) {
        read_startup_files(facts, machine, *machine.home);
    }
}

} // namespace cudaenv
