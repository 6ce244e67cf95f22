#pragma once

#include "core/text.hpp"

#include <span>

namespace cudaenv {

/// A value in a TOML or YAML file, with the line that it stands on.
struct Node {
    /// Its key in the table above. An element of a list has none.
    std::string key;
    /// Empty for a table and for a list.
    std::string text;
    /// Counted from 1. It is zero in the node that stands for a missing one.
    std::size_t line = 0;
    /// In the order of the file.
    std::vector<Node> children = {};

    explicit operator bool() const { return line != 0; }
    const Node& operator[](std::string_view name) const;
    /// The node at a path of keys, such as "tool.uv.sources".
    const Node& at(std::string_view keys) const;
    /// The elements of a list. Anything else that exists is its own only element.
    std::span<const Node> elements() const;
};

// These two throw an `Error` that names the line. They refuse what would take much memory.

/// Parses TOML. The lines that list the files of a lock are left out, unless `with_files` is set.
Node toml_tree(std::string_view text, bool with_files = false);
/// Parses only the YAML that conda and pixi use: maps, lists and one-line values. No maintained
/// parser is packaged for the Windows build.
Node yaml_tree(std::string_view text);

constexpr std::size_t most_nodes = 400'000;

/// Whether a line has so many dots that toml++ could overflow the stack. It limits the nesting of
/// values, but not that of dotted keys.
bool has_too_many_dots(std::string_view line);

} // namespace cudaenv
