#pragma once

#include "core/error.hpp"
#include "find/layouts/layout.hpp"
#include "find/libraries.hpp"
#include "find/places.hpp"

#include <set>

namespace cudaenv {

struct BrokenToolkit {
    fs::path path;
    Problem problem;
};

/// What has been found in some places, each thing once however many links lead to it.
class Survey {
public:
    /// With a series, it may pass over a directory such as cuda-11.8 that holds another.
    explicit Survey(const Machine& machine, Version series = {})
        : machine_(machine), series_(std::move(series)) {}

    const Version& series() const { return series_; }

    void visit(const Place& place);

    /// The toolkits of a series, or all of them. Their releases are read only when asked for,
    /// since a switch needs few of them.
    std::vector<Toolkit> toolkits(const Version& series = {}) const;
    /// All the toolkits, perhaps without their releases.
    const std::vector<Toolkit>& outlines() const { return toolkits_; }
    const std::vector<BrokenToolkit>& broken() const { return broken_; }

    /// What `owning_toolkit` says of a path, given the toolkits here and those passed over.
    std::optional<fs::path> owner_of(std::string_view path) const;

    /// These are read only when asked for, since most switches need none.
    Libraries libraries(LibraryKinds kinds = library_kinds()) const;

private:
    bool holds_other_series(const Place& place) const;
    /// These two return whether there was a toolkit, usable or not.
    bool visit_roots(const Place& place);
    bool visit_root(const Place& place, const fs::path& directory);

    const Machine& machine_;
    Version series_;
    std::vector<Place> places_;
    Paths passed_over_;
    std::set<fs::path> seen_;
    mutable std::vector<Toolkit> toolkits_;
    mutable std::set<fs::path> completed_;
    std::vector<BrokenToolkit> broken_;
};

/// A directory with its links resolved, and a view replaced by the toolkit that it shows.
fs::path real_root(const fs::path& directory);

/// What one directory holds. A `named` one is the user's own choice: its wheels count, and it may
/// be a directory of toolkits.
enum class Choosing { found, named };
Survey survey_of(const Machine& machine, const fs::path& directory,
                 Choosing choosing = Choosing::found);

} // namespace cudaenv
