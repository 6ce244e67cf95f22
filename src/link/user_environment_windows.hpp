#pragma once

#include "activation/session.hpp"

namespace cudaenv {

// Windows has no /usr/local/cuda. Programs that are started from the desktop get the user's
// environment from the registry, so the choice is stored there.

struct RegistryChange {
    Variables before;
    Variables after;
    /// What `link -` is to do afterwards.
    std::string way_back;
};

/// Plans the change that selects a toolkit, and writes nothing.
RegistryChange plan_link(Session& session, const Toolkit& toolkit);
/// Plans `link -`, which undoes the last change, or makes it again if it was just undone.
RegistryChange plan_link_back(Session& session);

void carry_out(const RegistryChange& change);

/// The machine's Path comes before the user's. This is its first entry with an nvcc.
std::optional<fs::path> machine_wide_nvcc();

} // namespace cudaenv
