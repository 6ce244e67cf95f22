#pragma once

#include "core/path.hpp"
#include "core/text.hpp"

#include <map>

namespace cudaenv {

/// Names that earlier runs did not find in some directories, kept in a file of the user's cache.
///
/// Each directory is noted with its stamp: its inode and the time of its last change, which no
/// program can set back. A note counts only while the stamp is the same, so one call answers for
/// all the names in a directory.
class Absences {
public:
    explicit Absences(fs::path file);

    bool is_absent(std::string_view directory, std::string_view name);

    /// Tells of a name that a lookup did not find.
    void add(std::string_view directory, std::string_view name);

    /// Writes the file, if what was added would save enough calls to be worth that.
    void save();

private:
    struct Note {
        std::string stamp;
        Strings names;
        /// Whether the stamp has been compared with the directory's in this run.
        bool is_checked = false;
    };

    fs::path file_;
    std::map<std::string, Note, std::less<>> notes_;
    std::map<std::string, Strings, std::less<>> added_;
};

} // namespace cudaenv
