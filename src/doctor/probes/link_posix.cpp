#include "doctor/probes/probes_posix.hpp"

#include "link/system_link_posix.hpp"
#include "platform/files_posix.hpp"

namespace cudaenv {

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
