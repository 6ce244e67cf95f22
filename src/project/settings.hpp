#pragma once

#include "platform/machine.hpp"
#include "project/choice.hpp"

namespace cudaenv {

/// A path that was given to `add`.
struct Registration {
    fs::path path;
    std::string name;
};

/// The directory that the `store` setting names.
struct StoreSetting {
    fs::path directory;
    /// Whether it is another for each user, as with "~/" or a variable.
    bool is_personal = false;
    /// Why it names none. That stops `install`, and nothing else.
    std::optional<Problem> failure = {};
};

/// One config.toml. A file that is missing is empty; one that is bad has only a `failure`.
struct SettingsFile {
    fs::path file;
    Choice choice;
    std::vector<Registration> registered;
    std::optional<Problem> failure;
    std::vector<Problem> warnings;
    std::optional<std::string> mirror = {};
    std::optional<std::string> source = {};
    std::optional<StoreSetting> store = {};
};

struct Settings {
    SettingsFile user;
    SettingsFile site;

    static Settings read(const Machine& machine, const Variables& variables);

    Paths stores() const;

    /// The source that stands in for --from. It is empty where neither file names one.
    std::string source() const { return user.source.value_or(site.source.value_or("")); }

    /// The user's first, so that their names win.
    std::vector<Registration> registered() const;
};

// These change the user's file under a lock, and keep the rest of it.

void store_default(const Machine& machine, const std::optional<Request>& request);
/// Replaces an earlier registration of the same directory, whose name stays unless there is a new
/// one. Returns what was stored, and throws where another directory has the name.
Registration store_registration(const Machine& machine, Registration registration);
void erase_registration(const Machine& machine, const fs::path& path);

} // namespace cudaenv
