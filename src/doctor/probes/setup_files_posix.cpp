#include "doctor/probes/probes_posix.hpp"

#include "link/system_link_posix.hpp"
#include "platform/files_posix.hpp"

namespace cudaenv {
namespace {

/// The same line may set a token, and these end up in bug reports.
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

void probe_link(EnvironmentFacts& facts, Session& session) {
    const Machine& machine = session.machine();
    const fs::path link = machine.system_link();
    std::vector<Toolkit> beside = session.catalog().standalone().toolkits();
    std::erase_if(beside, [&](const Toolkit& each) {
        return !same_file(each.root.parent_path(), link.parent_path());
    });
    const auto newest = best_match({}, beside);
    const std::string fix =
        newest ? "cudaenv link " + newest->version.text() : "sudo rm " + shell_word(link.string());
    const auto chosen = real_path(machine.root / "etc/alternatives/cuda");
    facts.is_link_dangling = is_link(link) && !path_exists(link);
    if (facts.is_link_dangling) {
        facts.link_fault = Problem{
            fmt::format("{} leads to {}, which is gone", link, link_target(link).value_or("")),
            fix};
    } else if (!path_exists(link) && newest) {
        facts.link_fault =
            Problem{fmt::format("{} is missing beside {}, and many Makefiles look there", link,
                                newest->root),
                    fix};
    } else if (chosen && !alternatives_group(machine) && !same_file(*chosen, link)) {
        facts.link_fault =
            Problem{fmt::format("{} is {}, but alternatives has {} and will put that back", link,
                                real_path(link).value_or(""), *chosen),
                    fmt::format("sudo ln -sfn /etc/alternatives/cuda {}{}",
                                shell_word(link.string()), newest ? " && " + fix : "")};
    }
}

} // namespace cudaenv
