#pragma once

#include "compat/table.hpp"
#include <span>

namespace cudaenv {

/// A library that goes with a toolkit but is versioned apart from it. This is one row of
/// data/libraries.tsv, which says what the columns mean. The columns that most code needs are
/// members.
struct LibraryKind : Row {
    std::string key = (*this)["key"];
    std::string name = (*this)["name"];
    std::string library = (*this)["library"];
    std::string header = (*this)["header"];

    bool has_header_file(std::string_view file) const;
    bool has_library_file(std::string_view file) const;

    /// Whether a version is as new as the first one that NVIDIA has a manifest for.
    bool has_manifest_for(const Version& version) const;

    /// The name by which programs load a version: libNAME.so.MAJOR.
    std::string soname(const Version& version) const;

    /// Reads a version as people write it: "9.1", "v8.9.7", "KEY-9.x". Throws for anything else.
    Version parse_version(std::string_view text) const;
};

using LibraryKinds = std::span<const LibraryKind>;

/// Every kind, in the table's order. Their addresses never change.
LibraryKinds library_kinds();

Strings library_keys();

/// The kind with that key, or null.
const LibraryKind* find_library_kind(std::string_view key);

/// The CUDA that a library must be built for to suit a toolkit. From CUDA 11 on, one build serves
/// a whole major version.
inline Version library_build_for(const Version& cuda) {
    return cuda.first(cuda.at(0) < 11 ? 2 : 1);
}

} // namespace cudaenv
