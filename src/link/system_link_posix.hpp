#pragma once

#include "core/text.hpp"
#include "platform/machine.hpp"

namespace cudaenv {

/// How /usr/local/cuda gets from where it is to a new target.
struct LinkSwitch {
    std::optional<fs::path> from;
    fs::path to;
    /// The update-alternatives commands to run. There are none where the link is simply replaced.
    std::vector<Strings> alternatives;
    std::optional<Strings> loader_refresh;
    bool is_permitted = false;
};

/// Plans a switch, and changes nothing. Throws where something other than a link is in the link's
/// place.
LinkSwitch plan_switch(const Machine& machine, const fs::path& target);

/// Makes the switch. The link is there at every moment, even if this is killed.
void carry_out(const Machine& machine, const LinkSwitch& change);

/// Where the link pointed before the last switch.
std::optional<fs::path> previous_target(const Machine& machine);

/// The command that refreshes the loader's cache, if its configuration goes through the link.
std::optional<Strings> loader_refresh_command(const Machine& machine);

/// Why a toolkit is unfit for every user of the machine: others cannot read it, or someone besides
/// root can change what they, and root, would run.
std::optional<std::string> unfit_for_everyone(const Machine& machine, const Paths& places);

/// Runs one of the system's own programs, whatever the user's PATH holds, and returns its output.
/// Throws if it fails.
std::string run_system_tool(const Strings& arguments);

/// The alternatives group that the system link goes through, as in NVIDIA's deb and rpm packages.
std::optional<std::string> alternatives_group(const Machine& machine);

/// The commands that make `target` the group's choice, registering it first if it is new.
std::vector<Strings> alternatives_commands(const Machine& machine, const std::string& group,
                                           const fs::path& target);

/// The directories that those commands write to.
Paths alternatives_directories(const Machine& machine);

} // namespace cudaenv
