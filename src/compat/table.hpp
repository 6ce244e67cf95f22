#pragma once

#include "core/text.hpp"
#include "core/version.hpp"

#include <functional>
#include <memory>

namespace cudaenv {

/// One row of a table in data/. Asking for a column that the table lacks is a bug, and throws.
class Row {
public:
    /// A row of empty cells, in the table whose first line is `header`.
    explicit Row(std::string_view header);

    /// Replaces its cells with those of a line.
    void take(std::string_view line);

    /// A cell's text, which is part of the program and so lasts as long as that.
    std::string_view cell(std::string_view column) const;
    std::string operator[](std::string_view column) const { return std::string(cell(column)); }

    bool has_column(std::string_view column) const;

    /// A cell that is a list, with spaces between its entries.
    Strings words(std::string_view column) const { return split(cell(column), ' '); }

private:
    using Cells = std::vector<std::string_view>;

    Cells cells_;
    std::shared_ptr<const Cells> columns_;
};

/// The rows of a tab-separated file in data/ whose lines start with `prefix`.
std::vector<Row> table_rows(std::string_view file, std::string_view prefix = "");

/// The same rows one at a time, which spares a switch the memory for all of them.
void visit_rows(std::string_view file, const std::function<void(const Row&)>& visit,
                std::string_view prefix = "");

/// The version in a cell that always has one.
inline Version version_in(std::string_view cell) {
    return Version::parse(cell).value_or(Version{});
}

/// Whether `name` is what an entry of a table lists. A final "*" there stands for any text.
inline bool matches_entry(std::string_view name, std::string_view entry) {
    return entry.ends_with('*') ? name.starts_with(entry.substr(0, entry.size() - 1))
                                : name == entry;
}

inline bool matches_any_entry(std::string_view name, const Strings& entries) {
    return std::ranges::any_of(entries,
                               [&](const std::string& each) { return matches_entry(name, each); });
}

/// The versions from a row's column "first" to its column "last". An empty cell is an open end.
inline VersionRange versions_in(const Row& row) {
    return {version_in(row["first"]), version_in(row["last"])};
}

} // namespace cudaenv
