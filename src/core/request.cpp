#include "core/request.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/unicode.hpp"

#include <array>
#include <tuple>

namespace cudaenv {
namespace {

using namespace std::string_view_literals;

[[noreturn]] void refuse(std::string_view typed, std::string_view reason) {
    throw Error(fmt::format("'{}' {}", typed, reason), "write one version with dots, such as 12.4");
}

/// Digits run together, as in wheel tags: 113 is 11.3, 92 is 9.2 and 12 is any 12.
Version from_tag(std::string_view typed, int digits) {
    if (digits >= 1000) {
        refuse(typed, fmt::format("is ambiguous: it could be {}.{} or {}.{}.{}", digits / 100,
                                  digits % 100, digits / 100, digits / 10 % 10, digits % 10));
    }
    constexpr int oldest_tag = 70;
    return digits < oldest_tag ? Version{{digits}} : Version{{digits / 10, digits % 10}};
}

/// Reads a wheel's tag, such as cu113, or the version of a framework's build, such as 2.1.0+cu118
/// or 2.5.2.post117.
std::optional<Version> from_wheel(std::string_view typed, std::string_view text) {
    if (consume(text, "cu")) {
        const auto digits = parse_number(text);
        return digits ? std::optional(from_tag(typed, *digits)) : std::nullopt;
    }
    for (const auto marker : {"+cu"sv, ".post"sv}) {
        const std::size_t at = text.find(marker);
        if (at == std::string_view::npos || !Version::parse_leading(text)) {
            continue;
        }
        if (const auto digits = parse_number(text.substr(at + marker.size()))) {
            if (marker == ".post" && *digits < 90) {
                refuse(typed, "is a package's own version and names no CUDA version");
            }
            return from_tag(typed, *digits);
        }
    }
    return std::nullopt;
}

/// Turns "11.3 Update 1" into 11.3.1. The third number is the update number only from 11.1 to 13.3.
Version with_update(std::string_view typed, Version version, int update) {
    if (version.numbers.size() == 3) {
        return version;
    }
    if (version.numbers.size() != 2 || version < Version{{11, 1}} || version > Version{{13, 3}}) {
        refuse(typed,
               "is ambiguous: an update number names one release only from CUDA 11.1 to 13.3");
    }
    version.numbers.push_back(update);
    return version;
}

/// What follows the version in the tag of a container image.
bool is_image_flavour(std::string_view text) {
    return std::ranges::any_of(std::array{"-devel"sv, "-runtime"sv, "-base"sv, "-cudnn"sv},
                               [&](auto flavour) { return text.starts_with(flavour); });
}

std::optional<Version> parse_version(std::string_view typed, std::string_view text) {
    if (auto version = from_wheel(typed, text)) {
        return version;
    }
    consume(text, "nvidia/");
    const bool labelled = consume(text, "cuda");
    if (labelled) {
        std::ignore =
            consume(text, "-toolkit") || consume(text, " toolkit") || consume(text, "toolkit");
        text.remove_prefix(std::min(text.find_first_not_of(" -_/:@"), text.size()));
    }
    consume(text, "v");

    std::size_t length = std::min(text.find_first_not_of("0123456789.-_"), text.size());
    while (length > 0 && !is_digit(text[length - 1])) {
        --length;
    }
    std::string numbers(text.substr(0, length));
    std::string_view rest = text.substr(length);
    if (!contains(numbers, ".")) {
        std::ranges::replace_if(numbers, [](char each) { return !is_digit(each); }, '.');
    }
    auto version = Version::parse(numbers);
    if (!version) {
        return std::nullopt;
    }
    if (consume(rest, " update")) {
        const auto update = parse_number(trim(rest));
        return update ? std::optional(with_update(typed, *version, *update)) : std::nullopt;
    }
    if (!is_one_of(rest, std::array{""sv, "x"sv, ".x"sv, ".*"sv}) && !is_image_flavour(rest)) {
        return std::nullopt;
    }
    if (version->numbers.size() > 3) {
        refuse(typed, "has more than three numbers");
    }
    if (version->numbers.size() == 1) {
        Version tagged = from_tag(typed, version->at(0));
        if (!labelled && tagged != *version) {
            refuse(typed, fmt::format("is ambiguous: it may mean {}", tagged.text()));
        }
        return tagged;
    }
    return version;
}

void check_name(std::string_view typed) {
    if (typed.find_first_of("<>~^!") == 0 && typed.find_first_of("0123456789") < 4) {
        refuse(typed, "is a range, not a version");
    }
    if (typed.find_first_not_of("0123456789.,-_ ") == std::string_view::npos) {
        refuse(typed, "is not one version");
    }
    if (typed.front() == '=' || typed.front() == '-' || printable(typed) != typed) {
        refuse(typed, "is neither a version nor a name");
    }
}

} // namespace

Request Request::parse(std::string_view text) {
    if (is_absolute_text(text)) {
        return {Kind::path, {}, std::string(text)};
    }
    const std::string_view typed = trim(text);
    const std::string lowered = lower(trim(with_plain_spaces(typed)));
    if (lowered == "latest" || lowered == "system") {
        return {lowered == "latest" ? Kind::latest : Kind::system, {}, {}};
    }
    std::string_view rest = lowered;
    const bool exact = consume(rest, "==") || consume(rest, "=");
    if (auto version = parse_version(typed, trim(rest))) {
        const bool has_update = version->numbers.size() == 3;
        return {exact && has_update ? Kind::exact_version : Kind::version, *version, {}};
    }
    check_name(typed);
    const bool is_path = has_separator(typed) || typed == "..";
    return {is_path ? Kind::path : Kind::name, {}, std::string(typed)};
}

std::string Request::text() const {
    switch (kind) {
    case Kind::version:
        return version.text();
    case Kind::exact_version:
        return "=" + version.text();
    case Kind::latest:
        return "latest";
    case Kind::system:
        return "system";
    default:
        return label;
    }
}

bool Request::is_for_nothing() const {
    return kind == Kind::name && is_one_of(lower(label), std::array{"cpu", "none", "off"});
}

bool Request::matches(const Toolkit& toolkit) const {
    if (kind != Kind::version && kind != Kind::exact_version) {
        return kind == Kind::latest || (kind == Kind::name && label == toolkit.name);
    }
    if (!toolkit.version.starts_with(version.first(2))) {
        return false;
    }
    if (version.numbers.size() < 3 || version == toolkit.release || version == toolkit.nvcc_build) {
        return true;
    }
    const bool is_another_build = version.at(2) > highest_update_number && toolkit.nvcc_build;
    return kind == Kind::version && !toolkit.release && !is_another_build &&
           !is_one_of(version, toolkit.ruled_out);
}

std::optional<Toolkit> best_match(const Request& request, const std::vector<Toolkit>& toolkits) {
    const auto rank = [](const Toolkit& toolkit) {
        return std::tuple(toolkit.nvcc.has_value(), toolkit.version, toolkit.release,
                          toolkit.nvcc_build);
    };
    std::optional<Toolkit> best;
    for (const Toolkit& toolkit : toolkits) {
        if (request.matches(toolkit) && (!best || rank(toolkit) > rank(*best))) {
            best = toolkit;
        }
    }
    return best;
}

} // namespace cudaenv
