#include "core/version.hpp"

#include "core/text.hpp"

namespace cudaenv {

std::optional<Version> Version::parse(std::string_view text) {
    Version version;
    for (const std::string& piece : split(text, '.')) {
        const auto number = parse_number(piece);
        if (!number) {
            return std::nullopt;
        }
        version.numbers.push_back(*number);
    }
    return text.empty() ? std::nullopt : std::optional(version);
}

std::optional<Version> Version::parse_leading(std::string_view text) {
    text = text.substr(0, text.find_first_not_of("0123456789."));
    return parse(text.substr(0, text.find_last_not_of('.') + 1));
}

Version Version::from_cuda_number(int number) {
    return {{number / 1000, number % 1000 / 10}};
}

Version Version::first(std::size_t count) const {
    Version shorter = *this;
    shorter.numbers.resize(std::min(count, numbers.size()));
    return shorter;
}

std::string Version::text() const {
    Strings pieces;
    for (const int number : numbers) {
        const bool is_padded = at(0) >= 100 && at(0) < 1000 && number < 10;
        pieces.push_back((is_padded ? "0" : "") + std::to_string(number));
    }
    return join(pieces, ".");
}

bool VersionRange::contains(const Version& version) const {
    return version >= from.first(version.numbers.size()) && version.first(to.numbers.size()) <= to;
}

std::optional<VersionRange> VersionRange::overlap_with(const VersionRange& other) const {
    const bool ends_first =
        to.starts_with(other.to) || (!other.to.starts_with(to) && to < other.to);
    const VersionRange common{std::max(from, other.from), ends_first ? to : other.to};
    return common.contains(common.from) ? std::optional(common) : std::nullopt;
}

std::string VersionRange::text() const {
    const auto shown = [](const Version& end) {
        return end.text() + (end.numbers.size() == 1 ? ".x" : "");
    };
    return from == to             ? shown(to)
           : to.numbers.empty()   ? shown(from) + " or later"
           : from.numbers.empty() ? shown(to) + " or earlier"
                                  : shown(from) + " to " + shown(to);
}

} // namespace cudaenv
