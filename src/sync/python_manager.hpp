#pragma once

#include "project/evidence.hpp"

namespace cudaenv {

/// The commands with which a project's Python packages are installed. Paths in them start at the
/// project's root.
struct PythonManager {
    /// Installs what the project's files ask for. It is empty where there is no such command.
    std::string install;
    /// What stands before "install" to add one more package.
    std::string pip = "pip";
    /// Whether `install` leaves a torch alone that is there and has a version which the project
    /// allows.
    bool keeps_torch = false;
    /// Whether `install` may leave torch out, as where only the project's own build needs it.
    bool may_lack_torch = false;
    bool is_conda = false;
};

/// `extensions` are the directories that can be built only once torch is there.
PythonManager find_python_manager(const Evidence& evidence, const Version& series,
                                  const Paths& extensions, bool has_uv);

std::string torch_index(const Version& cuda);
/// A path as one word for a shell, from the project's root.
std::string project_word(const Evidence& evidence, const fs::path& path);

} // namespace cudaenv
