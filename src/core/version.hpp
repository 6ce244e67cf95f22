#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudaenv {

/// Dotted numbers, compared number by number.
struct Version {
    std::vector<int> numbers;

    static std::optional<Version> parse(std::string_view text);
    /// The dotted numbers that `text` starts with: 12.4.127 for "12.4.127-he02047a_2".
    static std::optional<Version> parse_leading(std::string_view text);
    /// From the form of CUDA_VERSION and of the runtime's version calls: 12040 is 12.4.
    static Version from_cuda_number(int number);

    /// A compute capability from its digits: 86 is 8.6.
    static Version from_sm_number(int number) { return {{number / 10, number % 10}}; }

    /// Zero where there is no such number.
    int at(std::size_t index) const { return index < numbers.size() ? numbers[index] : 0; }
    Version first(std::size_t count) const;
    bool starts_with(const Version& prefix) const { return first(prefix.numbers.size()) == prefix; }
    /// The numbers with dots between them. A driver's are padded as NVIDIA writes them: 470.57.02.
    std::string text() const;

    auto operator<=>(const Version&) const = default;
};

/// The versions from one to another, by leading numbers: 12 to 12 is every 12.x. An end that has no
/// numbers is open.
struct VersionRange {
    Version from;
    Version to;

    static VersionRange of(const Version& version) { return {version, version}; }

    bool contains(const Version& version) const;
    /// What it has in common with another, if anything.
    std::optional<VersionRange> overlap_with(const VersionRange& other) const;
    /// Whether all of it has the same first two numbers.
    bool is_one_series() const { return to.numbers.size() > 1 && from.first(2) == to.first(2); }
    /// "12.4", "12.x", "11.1 to 12.9" or "13.0 or later".
    std::string text() const;

    bool operator==(const VersionRange&) const = default;
};

} // namespace cudaenv
