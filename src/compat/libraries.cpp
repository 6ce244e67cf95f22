#include "compat/libraries.hpp"

#include "core/error.hpp"
#include "core/unicode.hpp"

#include <fmt/format.h>

namespace cudaenv {

bool LibraryKind::has_header_file(std::string_view file) const {
    return matches_any_entry(file, words("header_files"));
}

bool LibraryKind::has_library_file(std::string_view file) const {
    return matches_any_entry(file, words("library_files"));
}

bool LibraryKind::has_manifest_for(const Version& version) const {
    const auto rows = table_rows("data/manifests.tsv", key + "\t");
    const auto first = Version::parse_leading(rows.empty() ? "" : rows.front()["releases"]);
    return first && version >= first->first(version.numbers.size());
}

std::string LibraryKind::soname(const Version& version) const {
    return fmt::format("lib{}.so.{}", library, version.at(0));
}

Version LibraryKind::parse_version(std::string_view text) const {
    const std::string lowered = lower(trim(with_plain_spaces(text)));
    std::string_view rest = lowered;
    consume(rest, key);
    rest.remove_prefix(std::min(rest.find_first_not_of(" -v"), rest.size()));
    if (rest.ends_with(".x") || rest.ends_with("-1")) { // NVIDIA's packages are named 2.21.5-1.
        rest.remove_suffix(2);
    }
    if (const auto version = Version::parse(rest)) {
        return version->first(3);
    }
    throw Error(fmt::format("'{}' is not a {} version", text, name),
                fmt::format(R"(write its leading numbers, as: {} = "MAJOR.MINOR")", key));
}

LibraryKinds library_kinds() {
    static const std::vector<LibraryKind> kinds = [] {
        std::vector<LibraryKind> all;
        for (Row& row : table_rows("data/libraries.tsv")) {
            all.push_back({std::move(row)});
        }
        return all;
    }();
    return kinds;
}

Strings library_keys() {
    Strings keys;
    std::ranges::transform(library_kinds(), std::back_inserter(keys), &LibraryKind::key);
    return keys;
}

const LibraryKind* find_library_kind(std::string_view key) {
    const LibraryKinds kinds = library_kinds();
    const auto found = std::ranges::find(kinds, key, &LibraryKind::key);
    return found == kinds.end() ? nullptr : &*found;
}

} // namespace cudaenv
