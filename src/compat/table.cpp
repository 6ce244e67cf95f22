#include "compat/table.hpp"

#include "core/embedded.hpp"

#include <stdexcept>

namespace cudaenv {

Row::Row(std::string_view header) : cells_(std::ranges::count(header, '\t') + 1) {
    take(header);
    columns_ = std::make_shared<const Cells>(cells_);
    take("");
}

void Row::take(std::string_view line) {
    // Editors trim the tabs of empty last cells.
    for (std::string_view& each : cells_) {
        each = line.substr(0, line.find('\t'));
        line.remove_prefix(std::min(each.size() + 1, line.size()));
    }
}

std::string_view Row::cell(std::string_view column) const {
    const auto found = std::ranges::find(*columns_, column);
    if (found == columns_->end()) {
        throw std::logic_error("a table has no column " + std::string(column));
    }
    return cells_[static_cast<std::size_t>(found - columns_->begin())];
}

bool Row::has_column(std::string_view column) const {
    return std::ranges::find(*columns_, column) != columns_->end();
}

std::vector<Row> table_rows(std::string_view file, std::string_view prefix) {
    std::vector<Row> rows;
    visit_rows(file, [&](const Row& row) { rows.push_back(row); }, prefix);
    return rows;
}

void visit_rows(std::string_view file, const std::function<void(const Row&)>& visit,
                std::string_view prefix) {
    std::optional<Row> row;
    for (std::string_view rest = embedded_file(file); !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (line.starts_with('#')) {
            continue;
        }
        if (!row) {
            row.emplace(line);
        } else if (line.starts_with(prefix)) {
            row->take(line);
            visit(*row);
        }
    }
}

} // namespace cudaenv
