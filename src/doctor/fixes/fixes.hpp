#pragma once

#include "doctor/facts.hpp"

namespace cudaenv {

// The commands that doctor and explain print as fixes. Each has this machine's numbers in it.

// shell.cpp

/// The command that sets a variable, or unsets it, in this system's usual shell.
std::string set_command(const Facts& facts, const std::string& name,
                        const std::optional<std::string>& value);

std::string init_command_line(const Facts& facts);

/// The command for this distribution.
std::string for_distribution(const Facts& facts, std::string apt, std::string dnf,
                             std::string pacman);

/// The command that sets TORCH_CUDA_ARCH_LIST or CUDAARCHS to this machine's GPUs, or else to the
/// usual ones.
std::string architectures_command(const Facts& facts,
                                  const std::string& variable = "TORCH_CUDA_ARCH_LIST");

/// The command that puts a directory in front of a list, or takes entries out of it.
std::string prepend_command(const Facts& facts, const std::string& list, const fs::path& directory);

std::string prepend_command(const Facts& facts, const std::string& list, const Paths& directories);

std::string remove_from_library_path(const Facts& facts, const Strings& unwanted);

// toolkit.cpp

/// With the line that loads the hook, where that is not loaded.
std::string use_command(const Facts& facts, const std::string& version);

/// The command that pins the toolkit that the frameworks want, or else the one in effect.
std::string pin_command(const Facts& facts);

/// The commands that get and pin the recommended toolkit, or that say why there is none.
std::string recommended_commands(const Facts& facts);

/// The toolkit in effect, or else the one that is recommended.
Version series_here(const Facts& facts);

/// The commands that pin one of those toolkits, and first get it if need be. `preferred` counts
/// where it is one of them.
std::string toolkit_commands(const Facts& facts, const VersionRange& toolkits,
                             const Version& preferred = {});

/// The commands that get a library and pin it with a toolkit. `needed` is leading numbers, and
/// has none where the library's name does not tell, as libnccl.so does not.
std::string library_commands(const Facts& facts, const LibraryKind& kind, const Version& needed,
                             const Version& series);

/// The commands that give the toolkit in effect some components.
std::string components_command(const Facts& facts, const Machine& machine,
                               const Components& components);

// python.cpp

/// The command that installs a build of a framework which runs on this driver and on `gpus`, or
/// else on this machine's. It keeps the installed version where it can. With `must_differ` it is
/// empty where that build is for the installed CUDA.
std::string framework_command(const Facts& facts, const std::string& name,
                              const std::vector<Gpu>& gpus = {}, bool must_differ = false);

/// The command that builds a package against the installed torch. `source` is words for pip.
std::string rebuild_command(const Facts& facts, const std::string& source);

/// The command that makes a package suit the installed torch. `is_tied_to_torch` says that each of
/// its releases demands one torch. Any other is built again, in `version` if that is given.
std::string reinstall_command(const Facts& facts, const std::string& package, bool is_tied_to_torch,
                              const std::string& version = "");

// driver.cpp

/// The driver branches that serve every card here.
struct DriverBranches {
    int first = 0;
    /// Absent while the newest driver still serves them.
    std::optional<int> last;
};

DriverBranches branches_for_cards(const HardwareFacts& hardware);

/// How to get a driver for the cards here, and of version `needed` or later if that is given.
std::string driver_command(const Facts& facts, const std::optional<Version>& needed = {});

} // namespace cudaenv
