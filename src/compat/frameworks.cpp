#include "compat/frameworks.hpp"

#include "compat/libraries.hpp"
#include "compat/table.hpp"
#include "core/error.hpp"
#include "core/request.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view frameworks_table = "data/frameworks.tsv";

std::map<std::string, int> library_majors_in(const Row& row) {
    std::map<std::string, int> majors;
    for (const LibraryKind& kind : library_kinds()) {
        if (const auto major =
                row.has_column(kind.key) ? parse_number(row[kind.key]) : std::nullopt) {
            majors[kind.key] = *major;
        }
    }
    return majors;
}

FrameworkBuild build_in(const Row& row) {
    return {.cuda = version_in(row["cuda"]),
            .accepted = {version_in(row["accepts_from"]), version_in(row["accepts_to"])},
            .library_majors = library_majors_in(row),
            .oldest_gpu = Version::parse_leading(row["oldest_gpu"]),
            .newest_gpu = Version::parse_leading(row["newest_gpu"]),
            .is_oldest_sure = !row["oldest_gpu"].ends_with('?'),
            .is_newest_sure = !row["newest_gpu"].ends_with('?'),
            .has_ptx = row["framework"] == "tensorflow" || row["framework"] == "jax"};
}

/// Gives a build that has no oldest GPU the last known one. New releases seldom take old GPUs back.
FrameworkBuild with_inherited_oldest_gpu(FrameworkBuild build, const Version& version,
                                         const std::vector<Row>& rows) {
    if (build.oldest_gpu) {
        return build;
    }
    Version latest;
    for (const Row& row : rows) {
        if (row["oldest_gpu"].empty()) {
            continue;
        }
        const FrameworkBuild earlier = build_in(row);
        const Version first = version_in(row["first"]);
        // Of one release's builds, the one with the oldest GPU refuses the least.
        if (earlier.cuda.at(0) == build.cuda.at(0) && first <= version &&
            (first > latest || (first == latest && earlier.oldest_gpu < build.oldest_gpu))) {
            latest = first;
            build.oldest_gpu = earlier.oldest_gpu;
            build.is_oldest_sure = earlier.is_oldest_sure;
        }
    }
    return build;
}

} // namespace

std::optional<int> FrameworkBuild::major_of(const std::string& library) const {
    const auto found = library_majors.find(library);
    return found == library_majors.end() ? std::nullopt : std::optional(found->second);
}

Fit FrameworkBuild::gpu_fit(const Version& capability) const {
    const auto runs = [&](const Version& target) {
        return target.at(0) == capability.at(0) && target <= capability;
    };
    if (!targets.empty() && std::ranges::none_of(targets, runs)) {
        return oldest_ptx && *oldest_ptx <= capability ? Fit::limited : Fit::none;
    }
    if (oldest_gpu && capability < *oldest_gpu) {
        return is_oldest_sure ? Fit::none : Fit::unknown;
    }
    if (!newest_gpu) {
        return Fit::unknown;
    }
    if (capability <= *newest_gpu) {
        return Fit::full;
    }
    if (capability.at(0) == newest_gpu->at(0) || has_ptx) {
        return Fit::limited;
    }
    return is_newest_sure ? Fit::none : Fit::unknown;
}

std::string Framework::label() const {
    const bool is_one_build =
        builds.size() == 1 && !contains(version, "+cu") && !contains(version, ".post");
    return fmt::format("{} {}{}", name, version,
                       is_one_build ? " for CUDA " + builds.front().cuda.text() : "");
}

std::vector<FrameworkBuild> builds_of(std::string_view name, const Version& version,
                                      const std::optional<Version>& cuda) {
    std::vector<FrameworkBuild> builds;
    const std::vector<Row> rows = table_rows(frameworks_table, std::string(name) + "\t");
    for (const Row& row : rows) {
        const FrameworkBuild build = build_in(row);
        const bool is_wanted = !cuda || build.cuda.starts_with(*cuda) ||
                               (cuda->starts_with(build.cuda) && build.accepts(*cuda));
        if (is_wanted && versions_in(row).contains(version)) {
            builds.push_back(with_inherited_oldest_gpu(build, version, rows));
        }
    }
    if (builds.empty() && cuda) {
        builds.push_back(
            with_inherited_oldest_gpu({*cuda, VersionRange::of(*cuda)}, version, rows));
    }
    return builds;
}

std::vector<Framework> releases_of(std::string_view name, const VersionRange& versions) {
    std::vector<Framework> releases;
    const std::vector<Row> rows = table_rows(frameworks_table, std::string(name) + "\t");
    for (const Row& row : rows) {
        if (versions.overlap_with(versions_in(row))) {
            releases.push_back(
                {row["framework"],
                 row["last"],
                 {with_inherited_oldest_gpu(build_in(row), version_in(row["first"]), rows)}});
        }
    }
    return releases;
}

std::optional<PlainBuild> plain_build(std::string_view package, const VersionRange& versions) {
    std::optional<PlainBuild> newest;
    const std::vector<Row> rows = table_rows("data/pypi_builds.tsv", std::string(package) + "\t");
    for (const Row& row : rows) {
        if (const auto common = versions.overlap_with(versions_in(row))) {
            newest = {.version = common->to,
                      .cuda = Version::parse(row["cuda"]),
                      .platforms = row.words("platforms"),
                      .may_change = &row == &rows.back() && common->to != versions.to};
        }
    }
    return newest;
}

Framework parse_requirement(std::string_view requirement) {
    const std::string text = lower(trim(requirement));
    const std::size_t sign = std::min(text.find_first_of("= <>~!"), text.size());
    const std::string package = text.substr(0, std::min(sign, text.find('[')));
    const std::string typed =
        text.substr(std::min(text.find_first_not_of("= ", sign), text.size()));

    Framework framework{"", typed, {}};
    for (const auto& [start, name] : {std::pair{"torch", "torch"},
                                      {"pytorch", "torch"},
                                      {"tensorflow", "tensorflow"},
                                      {"paddle", "paddlepaddle"},
                                      {"paddlepaddle", "paddlepaddle"},
                                      {"jax", "jax"},
                                      {"jaxlib", "jax"},
                                      {"cupy", "cupy"},
                                      {"onnxruntime", "onnxruntime"}}) {
        if (package == start || package.starts_with(std::string(start) + "-")) {
            framework.name = name;
        }
    }
    auto version = Version::parse_leading(typed);
    if (framework.name.empty() || (!typed.empty() && !version)) {
        throw Error(
            fmt::format("'{}' is not one version of a framework that cudaenv knows", requirement),
            "write it as torch==2.5, for torch, tensorflow, paddlepaddle, jax, cupy or "
            "onnxruntime");
    }
    std::optional<Version> cuda;
    // The name may give the CUDA, as in cupy-cuda12x and jax[cuda12]. tensorflow[and-cuda] does
    // not.
    const std::string head = text.substr(0, sign);
    if (const std::size_t tag = head.rfind("cuda"); tag != std::string::npos) {
        cuda = Request::parse(head.substr(tag, head.find_first_of("]-_", tag) - tag)).version;
    } else if (contains(typed, "+cu") || contains(typed, ".post")) {
        cuda = Request::parse(typed).version;
    }
    if (cuda && cuda->numbers.empty()) {
        cuda.reset();
    }
    const auto rows = table_rows(frameworks_table, framework.name + "\t");
    if (!version || version->numbers.size() == 1) {
        // Without a minor version, the newest release that has such a build is meant.
        const Version major = version.value_or(Version{});
        for (const Row& row : rows) {
            if (version_in(row["last"]).starts_with(major) &&
                (!version || !cuda || version_in(row["cuda"]).starts_with(*cuda))) {
                version = version_in(row["last"]);
            }
        }
        framework.version = version.value_or(Version{}).text();
    }
    if (!cuda && version &&
        !VersionRange{version_in(rows.front()["first"]), {}}.contains(*version)) {
        throw Error(
            fmt::format("cudaenv knows {} only from {} on", framework.name, rows.front()["first"]),
            "name its build, as in torch==1.4+cu101, or look it up in that project's "
            "documentation");
    }
    framework.builds = builds_of(framework.name, version.value_or(Version{}), cuda);
    return framework;
}

} // namespace cudaenv
