#include "compat/drivers.hpp"

#include "compat/table.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view drivers_table = "data/drivers.tsv";

} // namespace

std::vector<Version> known_series() {
    std::vector<Version> series;
    for (const Row& row : table_rows(drivers_table)) {
        series.push_back(version_in(row["series"]));
    }
    return series;
}

std::optional<DriverNeed> driver_need(const Version& cuda, OperatingSystem system) {
    const auto rows =
        table_rows(drivers_table, cuda.first(2).text() + (cuda.numbers.size() == 1 ? "." : "\t"));
    if (rows.empty()) {
        return std::nullopt;
    }
    const std::string suffix = system == OperatingSystem::windows ? "_windows" : "_linux";
    return DriverNeed{version_in(rows.front()["full" + suffix]),
                      version_in(rows.front()["floor" + suffix])};
}

Fit driver_fit(const Version& driver, const Version& cuda, OperatingSystem system) {
    const auto need = driver_need(cuda, system);
    if (!need) {
        return Fit::unknown;
    }
    // A driver that is given as "535" counts as the newest of that branch.
    const auto reaches = [&](const Version& needed) {
        return driver >= needed.first(driver.numbers.size());
    };
    return reaches(need->full) ? Fit::full : reaches(need->floor) ? Fit::limited : Fit::none;
}

std::optional<Version> driver_ceiling(const Version& driver, OperatingSystem system) {
    std::optional<Version> ceiling;
    for (const Version& series : known_series()) {
        if (driver_fit(driver, series, system) == Fit::full) {
            ceiling = series;
        }
    }
    return ceiling;
}

} // namespace cudaenv
