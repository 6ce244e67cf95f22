#pragma once

#include "machine/elf_posix.hpp"
#include "machine/hardware.hpp"

namespace cudaenv {

/// 550.54.15 for libcuda.so.550.54.15. Nothing for libcuda.so.1, whose number is only the soname's.
std::optional<Version> version_in_file_name(const fs::path& library);

/// Finds libraries as ld.so does: on LD_LIBRARY_PATH, in /etc/ld.so.cache, then in the system's
/// directories.
class Loader {
public:
    Loader(const Machine& machine, const Variables& variables);

    /// A program's run path is searched `before` LD_LIBRARY_PATH or `after` it.
    std::optional<LoadedLibrary> find(const std::string& name, const Paths& before = {},
                                      const Paths& after = {}) const;

private:
    Paths search_path_;
    std::map<std::string, fs::path> cache_;
    Paths system_directories_;
};

} // namespace cudaenv
