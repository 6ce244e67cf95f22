#pragma once

#include "core/toolkit.hpp"

#include <vector>

namespace cudaenv {

/// What a user or a pin asks for.
struct Request {
    enum class Kind { version, exact_version, latest, system, name, path };

    Kind kind = Kind::latest;
    Version version;
    /// The name or the path.
    std::string label;

    /// Accepts every spelling in cudaenv-files(5). Throws for what is ambiguous.
    static Request parse(std::string_view text);

    /// The plain form, which `parse` reads back.
    std::string text() const;

    /// Whether it is cpu, none or off. These ask for no toolkit, unless one has that name.
    bool is_for_nothing() const;

    /// `system` and paths match nothing here: only the file system can say what they mean.
    bool matches(const Toolkit& toolkit) const;
};

/// Among the toolkits that match, prefers one with a compiler, then the newest, then the first.
std::optional<Toolkit> best_match(const Request& request, const std::vector<Toolkit>& toolkits);

} // namespace cudaenv
