#pragma once

#include "core/path.hpp"
#include "core/variables.hpp"

#include <functional>

namespace cudaenv {

/// Every path that cudaenv takes from the machine or the user comes from this one value.
struct Machine {
    /// "/", or CUDAENV_SYSROOT. On Windows, the Windows directory.
    fs::path root;
    /// Each is absent without a HOME or its XDG variable.
    std::optional<fs::path> home;
    std::optional<fs::path> config_directory;
    std::optional<fs::path> data_directory;
    std::optional<fs::path> cache_directory;
    fs::path site_directory;
    /// The stores that the settings name, the user's before the site's. A session fills this in.
    Paths named_stores;
    fs::path temporary_directory;
    fs::path working_directory;
    unsigned user = 0;
    /// Receives the lines of CUDAENV_DEBUG, if set.
    std::function<void(const std::string&)> tracer;

    static Machine from(const Variables& variables);

    /// /usr/local/cuda. Windows has no link, and there this is the CUDA_PATH in the registry.
    fs::path system_link() const;

    std::string host_name() const;

    /// Whether a directory is a prefix such as /usr/local, which all kinds of software share.
    bool is_shared_prefix(const fs::path& directory) const;

    /// What a user typed, from the working directory or from "~/".
    fs::path absolute(std::string_view typed) const;

    /// With "~" for the home directory.
    std::string display(const fs::path& path) const;

    template <typename... Arguments>
    void trace(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        if (tracer) {
            tracer(fmt::format(format, std::forward<Arguments>(arguments)...));
        }
    }
};

} // namespace cudaenv
