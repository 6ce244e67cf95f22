#include "compat/architectures.hpp"

#include "compat/table.hpp"

#include <array>
#include <fmt/format.h>

namespace cudaenv {
namespace {

constexpr std::string_view architectures_table = "data/architectures.tsv";

bool is_embedded(const Version& capability) {
    const auto rows = table_rows(architectures_table, capability.text() + "\t");
    return !rows.empty() && rows.front()["embedded"] == "yes";
}

} // namespace

std::vector<Version> architectures_of(const Version& toolkit) {
    std::vector<Version> targets;
    for (const Row& row : table_rows(architectures_table)) {
        const auto capability = Version::parse(row["capability"]);
        const auto last = Version::parse(row["last_toolkit"]);
        if (capability && Version::parse(row["first_toolkit"]) <= toolkit &&
            (!last || toolkit <= *last)) {
            targets.push_back(*capability);
        }
    }
    return targets;
}

std::optional<Version> architecture_for(const Version& gpu, const std::vector<Version>& targets) {
    std::optional<Version> nearest;
    for (const Version& target : targets) {
        if (target > nearest && (target == gpu || (target < gpu && !is_embedded(target)))) {
            nearest = target;
        }
    }
    return nearest;
}

std::vector<Version> parse_gpu_codes(std::string_view listing) {
    std::vector<Version> targets;
    for (std::string_view line : split(listing, '\n')) {
        if (const auto number = consume(line, "sm_") ? parse_number(line) : std::nullopt) {
            targets.push_back(Version::from_sm_number(*number));
        }
    }
    return targets;
}

std::optional<Architecture> Architecture::parse(std::string_view text) {
    const std::string lowered = lower(trim(text));
    std::string_view rest = lowered;
    Architecture architecture{.capability = {}, .has_ptx = consume(rest, "compute_")};
    std::ignore = consume(rest, "sm_") || consume(rest, "sm");
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789."), rest.size());
    const auto number = Version::parse(rest.substr(0, digits));
    rest.remove_prefix(digits);
    architecture.suffix = consume(rest, "a") ? "a" : consume(rest, "f") ? "f" : "";
    architecture.has_ptx =
        consume(rest, "+ptx") || consume(rest, "-virtual") || architecture.has_ptx;
    if (!number || number->numbers.size() > 2 || (!rest.empty() && rest != "-real")) {
        return std::nullopt;
    }
    architecture.capability =
        number->numbers.size() == 2 ? *number : Version::from_sm_number(number->at(0));
    const bool is_plausible = architecture.capability.at(0) >= 2 &&
                              architecture.capability.at(0) < 100 &&
                              architecture.capability.at(1) < 10;
    return is_plausible ? std::optional(architecture) : std::nullopt;
}

std::string list_for_torch(const std::vector<Architecture>& architectures) {
    Strings entries;
    for (const Architecture& each : architectures) {
        entries.push_back(each.capability.text() + each.suffix + (each.has_ptx ? "+PTX" : ""));
    }
    return join(entries, ";");
}

std::string list_for_cmake(const std::vector<Architecture>& architectures) {
    Strings entries;
    for (const Architecture& each : architectures) {
        entries.push_back(replaced(each.capability.text(), ".", "") + each.suffix +
                          (each.has_ptx ? "" : "-real"));
    }
    return join(entries, ";");
}

std::vector<Architecture> usual_architectures(const Version& toolkit) {
    std::vector<Architecture> chosen;
    for (const Version& each : architectures_of(toolkit)) {
        if (is_one_of(each.text(), std::array{"7.5", "8.0", "9.0", "12.0"})) {
            chosen.push_back({each});
        }
    }
    if (!chosen.empty()) {
        chosen.back().has_ptx = true;
    }
    return chosen;
}

std::optional<Problem> untargetable(const std::vector<Architecture>& architectures,
                                    const Version& toolkit) {
    for (const Architecture& each : architectures) {
        const auto support = support_for(each.capability);
        if (support &&
            !VersionRange{support->first_toolkit, support->last_toolkit.value_or(Version{})}
                 .contains(toolkit)) {
            return Problem{fmt::format("architectures asks for {}, which CUDA {} cannot target",
                                       each.capability.text(), toolkit.text()),
                           "take that out of the pin, or choose another CUDA"};
        }
    }
    return std::nullopt;
}

std::optional<ArchitectureSupport> support_for(const Version& capability) {
    const auto rows = table_rows(architectures_table, capability.text() + "\t");
    if (rows.empty()) {
        return std::nullopt;
    }
    return ArchitectureSupport{version_in(rows[0]["first_toolkit"]),
                               Version::parse(rows[0]["last_toolkit"]),
                               parse_number(rows[0]["last_driver_branch"])};
}

} // namespace cudaenv
