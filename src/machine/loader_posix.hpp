#pragma once

#include "machine/elf_posix.hpp"
#include "machine/hardware.hpp"

namespace cudaenv {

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
