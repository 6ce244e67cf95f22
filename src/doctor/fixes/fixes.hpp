#pragma once

#include "doctor/facts.hpp"

namespace cudaenv {

// The commands that doctor and explain print as fixes. Each has this machine's versions and paths
// filled in.

// shell.cpp

/// The command that sets a variable, or unsets it, in this system's usual shell.
std::string set_command(const Facts& facts, const std::string& name,
                        const std::optional<std::string>& value);

/// The command that loads cudaenv's hook.
std::string init_command_line(const Facts& facts);

/// Picks the command for this distribution's package manager.
std::string for_distribution(const Facts& facts, std::string apt, std::string dnf,
                             std::string pacman);

/// The command that sets TORCH_CUDA_ARCH_LIST or CUDAARCHS to this machine's GPUs, or else to the
/// usual ones.
std::string architectures_command(const Facts& facts,
                                  const std::string& variable = "TORCH_CUDA_ARCH_LIST");

/// The command that puts a directory in front of a list, such as PATH.
std::string prepend_command(const Facts& facts, const std::string& list, const fs::path& directory);
std::string prepend_command(const Facts& facts, const std::string& list, const Paths& directories);

/// The command that takes entries out of LD_LIBRARY_PATH.
std::string remove_from_library_path(const Facts& facts, const Strings& unwanted);

// toolkit.cpp

/// `cudaenv use VERSION`, after the command that loads the hook if the user has no hook.
std::string use_command(const Facts& facts, const std::string& version);

/// The command that pins the toolkit that the frameworks want, or else the one in effect.
std::string pin_command(const Facts& facts);

/// The commands that get and pin the recommended toolkit, or that say why there is none.
std::string recommended_commands(const Facts& facts);

/// The toolkit in effect, or else the one that is recommended.
Version series_here(const Facts& facts);

/// The commands that pin one of `toolkits`, and first get it if need be. `preferred` is taken if it
/// is one of them, unless it would need a download and another would not.
std::string toolkit_commands(const Facts& facts, const VersionRange& toolkits,
                             const Version& preferred = {});

/// The commands that get a library and pin it with a toolkit. `needed` may be partial, such as 9.
/// It is empty where the library's name has no version, as in libnccl.so.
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

/// The command that builds a package against the installed torch. `source` is pip's arguments for
/// it, already quoted.
std::string rebuild_command(const Facts& facts, const std::string& source);

/// The command that makes a package suit the installed torch. `is_tied_to_torch` says that each of
/// its releases demands one release of torch. Any other package is built again, in `version` if
/// that is given.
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
