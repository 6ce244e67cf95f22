#include "compat/sources.hpp"

#include "core/native.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

template <typename Predicate>
Strings sources_where(Predicate holds) {
    Strings names;
    for (const Row& row : table_rows("data/sources.tsv")) {
        if (holds(row)) {
            names.push_back(row["name"]);
        }
    }
    return names;
}

} // namespace

Strings source_names() {
    return sources_where([](const Row&) { return true; });
}

Strings sources_of_toolkit(const Version& cuda) {
    return sources_where([&](const Row& row) {
        const auto first = Version::parse(row[is_windows ? "first_on_windows" : "first_cuda"]);
        return first && VersionRange{*first, {}}.contains(cuda);
    });
}

Strings sources_of_library(const LibraryKind& kind, const Version& version) {
    const auto headers_end = Version::parse(kind["conda_headers_end"]);
    return sources_where([&](const Row& row) {
        const std::string& column = row["libraries"];
        const bool is_for_this_system =
            !is_windows || (!row["first_on_windows"].empty() && kind["system"].empty());
        return is_for_this_system && !kind[column].empty() &&
               (column != "redist_key" || kind.has_manifest_for(version)) &&
               (column != "conda" || !headers_end || version < *headers_end);
    });
}

std::string manifest_platform(std::string_view cuda_target, bool is_jetson, const Version& cuda) {
    const std::string processor = split(cuda_target, '-').front();
    const bool needs_jetson_builds =
        processor == "sbsa" && is_jetson && !cuda.numbers.empty() && cuda.at(0) < 13;
    return split(cuda_target, '-').back() + "-" + (needs_jetson_builds ? "aarch64" : processor);
}

std::string from_flag(const std::string& source, const Strings& having) {
    const bool has_it = is_one_of(source.empty() ? source_names().front() : source, having);
    return has_it || having.empty() ? "" : " --from " + having.front();
}

} // namespace cudaenv
