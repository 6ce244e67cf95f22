#pragma once

#include "core/native.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace cudaenv {

using Paths = std::vector<fs::path>;

/// The path as text, with this system's separators throughout.
inline std::string path_text(fs::path path) {
    return path.make_preferred().string();
}

/// MinGW's library does not know that \\server\share is absolute.
inline bool is_network_path(std::string_view text) {
    return is_windows && text.size() > 2 && folded(text[0]) == '/' && folded(text[1]) == '/';
}

inline bool is_rooted(const fs::path& path) {
    return path.is_absolute() || is_network_path(path.string());
}

inline bool is_absolute_text(std::string_view text) {
    return is_windows ? is_rooted(std::string(text)) : text.starts_with('/');
}

inline bool has_separator(std::string_view text) {
    return text.find_first_of(path_separators) != std::string_view::npos;
}

/// The parent of a directory. It is empty for the root.
inline fs::path directory_above(const fs::path& path) {
    return path.has_relative_path() ? path.parent_path() : fs::path();
}

/// Whether `path` is `directory` or lies under it, judged by the text alone.
inline bool is_within(const fs::path& path, const fs::path& directory) {
    const std::string& inner = path.string();
    const std::string& outer = directory.string();
    return !outer.empty() &&
           std::ranges::equal(std::string_view(inner).substr(0, outer.size()), outer, {}, folded,
                              folded) &&
           (inner.size() == outer.size() || folded(outer.back()) == '/' ||
            folded(inner[outer.size()]) == '/');
}

} // namespace cudaenv

/// Lets fmt print a path. Supporting widths would make each folder compile much of fmt.
template <>
struct fmt::formatter<cudaenv::fs::path> {
    constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }

    auto format(const cudaenv::fs::path& path, fmt::format_context& context) const {
        const std::string text = cudaenv::path_text(path);
        return std::copy(text.begin(), text.end(), context.out());
    }
};
