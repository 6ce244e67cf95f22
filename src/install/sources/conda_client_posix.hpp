#pragma once

#include "install/client.hpp"

namespace cudaenv {

/// The user's micromamba, mamba or conda, which knows their mirrors and proxies.
class CondaClient {
public:
    /// Throws where there is none.
    explicit CondaClient(const Supplies& supplies);

    /// "conda-forge, through /usr/bin/micromamba".
    std::string origin() const;

    /// The versions of a package, each cut to `length` numbers. The newest comes first. Throws
    /// where the channel cannot be reached.
    std::vector<Version> versions(const std::string& package, std::size_t length) const;
    /// The packages that it would install. Each has its exact spec as its path.
    std::vector<Part> solve(const Strings& specs) const;
    /// Makes an environment in the store's staging directory. `packages` is what `solve` gave.
    void create(const Strings& specs, const std::vector<Part>& packages,
                const Observer& observer) const;

private:
    Invocation command(const std::string& action, const Strings& arguments) const;

    const Supplies& supplies_;
    fs::path program_;
};

} // namespace cudaenv
