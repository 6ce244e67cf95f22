#pragma once

#include "core/variables.hpp"

namespace cudaenv {

/// A key of the registry, and its values as text.
class RegistryKey {
public:
    static RegistryKey user_environment();
    static RegistryKey machine_environment();
    /// The key in which cudaenv keeps things for this user.
    static RegistryKey cudaenv_key();

    /// A value, not expanded. Throws if it is not text, or could not be written back unchanged.
    std::optional<std::string> read(const std::string& name) const;
    /// Sets a value, or deletes it where `value` is absent. An existing value keeps its type, and a
    /// new Path gets the type in which %NAME% is expanded.
    void write(const std::string& name, const std::optional<std::string>& value) const;

private:
    RegistryKey(bool is_machines, const char* path) : is_machines_(is_machines), path_(path) {}

    bool is_machines_;
    const char* path_;
};

/// `text` with each %NAME% replaced from this process's environment.
std::string expanded(const std::string& text);

/// Has Explorer read the environment again, for the programs that it starts from now on.
void announce_environment_change();

} // namespace cudaenv
