#pragma once

#include "install/client.hpp"

namespace cudaenv {

/// The user's pip or uv, which knows their index, their proxy and their certificates.
class PythonClient {
public:
    /// Prefers uv, unless the user has configured an index only for pip. Throws where there is
    /// neither.
    explicit PythonClient(const Supplies& supplies);

    /// "PyPI, through /usr/bin/pip3".
    std::string origin() const;
    bool lists_all_versions() const { return !is_uv_; }

    /// The versions of a package within `wanted`, newest first. uv tells only the newest.
    /// Throws where there is none, or the index cannot be reached.
    std::vector<Version> versions(const std::string& package, const VersionRange& wanted) const;
    /// The wheels that it would get, if it can tell without downloading them. pip cannot.
    std::optional<std::vector<Part>> wheels_for(const Strings& specs) const;
    /// Unpacks wheels into `site`, and builds nothing.
    void install(const Strings& specs, const fs::path& site, const Observer& observer) const;

private:
    Invocation command(const Strings& arguments) const;
    /// The output of a run that only asks. Throws if it fails.
    std::string ask(const Strings& arguments) const;

    const Supplies& supplies_;
    Strings program_;
    bool is_uv_ = false;
};

/// A requirement such as "nvidia-nccl-cu12==2.21.*".
std::string python_spec(const std::string& package, const VersionRange& wanted);

} // namespace cudaenv
