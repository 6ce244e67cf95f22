#pragma once

#include "activation/session.hpp"
#include "install/carry_out.hpp"
#include "project/evidence.hpp"

namespace cudaenv {

/// What the user asks `install` for. What is left out comes from the pin.
struct Wishes {
    std::optional<Request> toolkit;
    std::optional<std::string> profile;
    /// Components beyond the profile.
    Components named;
    /// The components that the project's framework needs. A release that lacks one is still
    /// installed.
    Components needed;
    /// The libraries that were named, each with a version or a file.
    std::vector<LibraryOrder> libraries;
    /// A name that `sources_named` takes, if one was given.
    std::optional<std::string> source;
    std::optional<fs::path> run_file;
    std::string sha256;
    /// Whether to get a host compiler too, where none suits.
    bool with_compiler = false;
    bool is_forced = false;
    bool is_dry_run = false;
    /// Whether it is all for another machine, and the store's directory is to be its mirror.
    bool is_download_only = false;
    /// Whether only what is in the store counts as present, because it is for other people.
    bool counts_store_alone = false;
};

/// What `install` is going to do.
struct InstallPlan {
    /// What is here already, in words such as "CUDA 12.4 (/usr/local/cuda-12.4)".
    Strings present;
    /// The host compiler comes first, then the toolkit, then the libraries.
    std::vector<Recipe> recipes;
    /// Why a library or the host compiler cannot be had. The rest still can.
    std::vector<Problem> failures;
    std::vector<Problem> warnings = {};
};

/// Decides what is lacking, and which source gives it. Unless it is a dry run or nothing is
/// lacking, this locks the store, and calls `on_wait` if it has to wait for that.
InstallPlan plan_install(Session& session, Supplies& supplies, const Wishes& wishes,
                         const std::function<void()>& on_wait);

/// Plans a g++ of that major version, for a toolkit that refuses the system's.
Recipe plan_gcc(const Supplies& supplies, int major);

/// The components that the project's framework needs from a toolkit.
Components components_needed_by(const Evidence& evidence);

} // namespace cudaenv
