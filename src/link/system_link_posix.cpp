#include "link/system_link_posix.hpp"

#include "core/error.hpp"
#include "platform/files_posix.hpp"

namespace cudaenv {
namespace {

// The record is this line and then the path. It is not TOML, because a path can hold any byte.
constexpr std::string_view record_format = "cudaenv link 1\n";

fs::path record_file(const Machine& machine) {
    return machine.root / "var/lib/cudaenv/previous-link";
}

} // namespace

LinkSwitch plan_switch(const Machine& machine, const fs::path& target) {
    const fs::path link = machine.system_link();
    if (link_status(link) && !is_link(link)) {
        throw Error(fmt::format("{} is a real {}, which cudaenv never replaces", link,
                                is_folder(link) ? "directory" : "file"),
                    fmt::format("first rename it after its version: sudo mv {0} {0}-X.Y",
                                shell_word(link.string())));
    }
    LinkSwitch change{real_path(link), target, {}, loader_refresh_command(machine)};
    Paths written{link.parent_path(), record_file(machine).parent_path()};
    if (const auto group = alternatives_group(machine)) {
        if (contains(target.string(), "\n")) {
            throw Error(fmt::format("alternatives cannot hold {}: it has a line break", target),
                        "rename the directory");
        }
        change.alternatives = alternatives_commands(machine, *group, target);
        append(written, alternatives_directories(machine));
    }
    if (change.loader_refresh) {
        written.push_back(machine.root / "etc");
    }
    change.is_permitted = std::ranges::all_of(written, can_create_in);
    return change;
}

void carry_out(const Machine& machine, const LinkSwitch& change) {
    const fs::path link = machine.system_link();
    const fs::path record = record_file(machine);
    make_folders(record.parent_path());
    make_folders(link.parent_path());
    const FileLock lock(record.parent_path() / ".lock");
    // The record is written first, so that a switch that is killed can still be taken back.
    if (const auto from = real_path(link); from && from != change.to) {
        replace_file(record, fmt::format("{}{}", record_format, *from));
    }
    if (change.alternatives.empty()) {
        replace_link(link, change.to);
    }
    for (const Strings& command : change.alternatives) {
        run_system_tool(command);
    }
    if (change.loader_refresh) {
        run_system_tool(*change.loader_refresh);
    }
}

std::optional<fs::path> previous_target(const Machine& machine) {
    const std::string text = read_head(record_file(machine), 8192).value_or("");
    std::string_view rest = text;
    return consume(rest, record_format) ? std::optional(fs::path(std::string(rest))) : std::nullopt;
}

} // namespace cudaenv
