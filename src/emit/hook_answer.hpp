#pragma once

#include "core/text.hpp"

namespace cudaenv {

constexpr const char* known_variable = "_CUDAENV_KNOWN";

/// What cudaenv answers when a shell's hook calls it. Each shell renders it in its own language.
struct HookAnswer {
    struct Change {
        std::string name;
        /// The new value. It is absent to unset the variable.
        std::optional<std::string> value;
        /// Whether the shell exports it now. If not, it may have a private variable of that name.
        bool is_exported = false;
    };

    std::vector<Change> changes;
    /// Whether the hook can check first that every change is possible. That of release 0.1.0
    /// cannot.
    bool is_guarded = false;
    /// Whether the hook takes what to watch as a function, `_cudaenv_look`, and not as lists.
    bool defines_look = false;
    /// The records of the last few plans, for the shell to show to the next run.
    std::string past;
    /// Text for the user, with warnings that have not been shown before.
    std::string message;

    // The rest is what the hook watches, besides the nearest pin, to tell when to call again.

    /// A hash of the variables, files and markers that the hook has already. They seldom change,
    /// and are then not sent again.
    std::string known;
    /// The directory from which the nearest pin is looked for.
    std::string directory;
    /// Variables whose values matter.
    Strings variables;
    /// Files whose contents matter.
    Strings files;
    /// The same, for those that change with the answer. The hook reads them after it.
    Strings clues;
    /// Paths whose existence matters.
    Strings paths;
    /// Those among the files and clues that are absent or empty now, and the absent paths.
    Strings absent;
    /// Names that matter in any directory that a `cd` enters or leaves. A link on the way always
    /// does.
    Strings markers;
    /// The view in use, and the directories that make it out of date when they are modified.
    std::string view;
    Strings view_inputs;
    /// The toolkit's libcudart.so, and the file that it leads to until the toolkit is upgraded.
    std::string runtime;
    std::string runtime_file;
    /// The system link and its target. They are empty where neither they nor the toolkits beside
    /// them can matter.
    std::string link;
    std::string link_target;
    /// Whether to call again at the next change of directory, whatever else stays the same.
    bool retries_at_cd = false;
};

} // namespace cudaenv
