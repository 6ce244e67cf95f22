#pragma once

#include "platform/machine.hpp"

namespace cudaenv {

/// The file of the user's cache that says which names are absent from often searched directories.
constexpr const char* absences_name = "absences";

/// While this exists, the questions of platform/files.hpp reach the file system at most once each,
/// and not at all where an earlier answer settles them. On NFS each can be a round trip.
///
/// It is for work that only reads. Call `end` before changing a file or starting a program.
/// On Windows it does nothing.
class FileMemory {
public:
    FileMemory(const Machine& machine, const Variables& variables);
    ~FileMemory() { end(); }
    FileMemory(const FileMemory&) = delete;
    FileMemory& operator=(const FileMemory&) = delete;

    /// Lists a directory now that would be listed later, so that its names answer what comes first.
    static void list_early(const fs::path& directory);

    static void end() noexcept;
};

} // namespace cudaenv
