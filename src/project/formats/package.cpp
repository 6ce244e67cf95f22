#include "project/formats/package.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
/// No real name is longer. Longer ones are cut, so that they cannot flood a message.
constexpr std::size_t longest_name = 80;

/// The leading numbers of the last version before this one: 2.4 for 2.5.0, and 12 for 13.
Version last_before(Version version) {
    while (version.numbers.size() > 1 && version.numbers.back() == 0) {
        version.numbers.pop_back();
    }
    version.numbers.back() = std::max(version.numbers.back() - 1, 0);
    return version;
}

VersionRange range_of(std::string_view sign, const Version& version) {
    const std::size_t count = version.numbers.size();
    if (sign.starts_with('>')) {
        return {version, {}};
    }
    if (sign.starts_with('<')) {
        return {{}, sign == "<" ? last_before(version) : version};
    }
    if (sign == "^") {
        return {version, version.first(version.at(0) == 0 ? 2 : 1)};
    }
    if (sign.starts_with('~')) {
        return {version, version.first(sign == "~" ? 2 : std::max<std::size_t>(count - 1, 1))};
    }
    return sign == "!=" ? VersionRange{} : VersionRange::of(version);
}

std::string_view take_name(std::string_view& text) {
    const std::string_view name = text.substr(0, text.find_first_not_of(name_characters));
    text = trim(text.substr(name.size()));
    return name;
}

} // namespace

std::optional<Version> cuda_in_tag(std::string_view text) {
    const std::string lowered = lower(text);
    for (std::size_t at = 0; (at = lowered.find("cu", at)) != std::string::npos; at += 2) {
        std::string_view rest = std::string_view(lowered).substr(at + 2, 16);
        if (consume(rest, "da") && rest.find_first_of("-_:") == 0) {
            rest.remove_prefix(1);
        }
        auto version = Version::parse_leading(rest);
        if (!version || (at > 0 && lowered[at - 1] >= 'a' && lowered[at - 1] <= 'z')) {
            continue;
        }
        if (version->at(0) >= 70) { // The digits run together, as in cu92 and cu124.
            version = Version{{version->at(0) / 10, version->at(0) % 10}};
        }
        if (version->at(0) >= 7 && version->at(0) < 30) {
            return version->first(2);
        }
    }
    return std::nullopt;
}

Package Package::named(std::string_view name, bool is_conda) {
    return {replaced(replaced(lower(name.substr(0, longest_name)), "_", "-"), ".", "-"), is_conda};
}

void Package::constrain(std::string_view constraint) {
    // Of alternatives, an installer takes the newest, and people write that one last.
    for (const std::string& clause :
         words_in(constraint.substr(constraint.rfind('|') + 1), ",()")) {
        const std::size_t start = std::min(clause.find_first_not_of("<>=!~^ \tv"), clause.size());
        const std::string sign = join(words_in(clause.substr(0, start), " \tv"), "");
        auto version = Version::parse_leading(clause.substr(start, 32));
        if (!version) {
            continue;
        }
        if (version->numbers.size() == 1 && sign == "==" && !contains(clause, "*")) {
            version->numbers.push_back(0);
        }
        versions = versions.overlap_with(range_of(sign, version->first(4))).value_or(versions);
        if (const std::size_t plus = clause.find('+'); plus != std::string::npos) {
            build = trim(clause.substr(plus + 1, longest_name));
        } else if (const std::size_t post = clause.find(".post");
                   post != std::string::npos && name.starts_with("paddle")) {
            build = "cu" + clause.substr(post + 5, 3); // Paddle writes cu117 as .post117.
        }
    }
}

void Package::locate(std::string_view address) {
    address = address.substr(0, address.find_first_of("?#"));
    const std::size_t start = address.rfind('/') + 1;
    const std::string file_name =
        replaced(replaced(std::string(address.substr(start)), "%2B", "+"), "%2b", "+");
    const Strings parts = split(file_name, '-');
    index = address.substr(0, start);
    if (parts.size() > 2 && is_conda) {
        name = named(join({parts.begin(), parts.end() - 2}, "-")).name;
        constrain(parts.end()[-2]);
        build = parts.back().substr(0, longest_name);
    } else if (parts.size() > 2 && file_name.ends_with(".whl")) {
        name = named(parts[0]).name;
        constrain(parts[1]);
    }
}

std::string Package::label() const {
    const bool is_tagged = !is_conda && build.starts_with("cu") && !name.starts_with("paddle");
    const std::string version = versions == VersionRange{} ? "" : " " + versions.text();
    return fmt::format("{}{}{}{}", name, extras.empty() ? "" : "[" + extras + "]", version,
                       is_tagged ? "+" + build : "");
}

std::optional<Package> python_package(std::string_view requirement, const Platform& platform) {
    const std::size_t semicolon = std::min(requirement.find(';'), requirement.size());
    std::string_view rest = trim(requirement.substr(0, semicolon));
    Package package;
    if (contains(rest, ".whl") && !contains(rest, "@")) {
        package.locate(rest);
    } else {
        package = Package::named(take_name(rest));
        if (consume(rest, "[")) {
            package.extras = lower(rest.substr(0, std::min(rest.find(']'), longest_name)));
            rest = trim(rest.substr(rest.find(']') + 1));
        }
        if (consume(rest, "@")) {
            package.locate(trim(rest));
        } else if (rest.empty() || rest.find_first_of("<>=!~(") == 0) {
            package.constrain(rest);
        } else {
            return std::nullopt;
        }
    }
    const bool is_wanted =
        !package.name.empty() && (semicolon == requirement.size() ||
                                  platform.may_satisfy(requirement.substr(semicolon + 1)));
    return is_wanted ? std::optional(package) : std::nullopt;
}

std::optional<Package> conda_package(std::string_view spec) {
    Package package = Package::named("", true);
    if (spec.ends_with(".conda") || spec.ends_with(".tar.bz2") || contains(spec, "://")) {
        package.locate(spec);
        return package.name.empty() ? std::nullopt : std::optional(package);
    }
    const std::size_t colons = spec.rfind("::");
    std::string_view rest = trim(colons == std::string_view::npos ? spec : spec.substr(colons + 2));
    package = Package::named(take_name(rest), true);
    package.index = colons == std::string_view::npos ? "" : spec.substr(0, colons);
    // The build follows the version, after "=" or a space. A range may have either inside it.
    std::size_t end = std::min(rest.find_first_not_of("<>=!~ "), rest.size());
    while ((end = std::min(rest.find_first_of("= ", end), rest.size())) < rest.size() &&
           (contains("<>=!~, ", rest.substr(end - 1, 1)) ||
            rest.find_first_of("<>,", end) == end + 1)) {
        ++end;
    }
    package.constrain(rest.substr(0, end));
    package.build = rest.substr(std::min(end + 1, rest.size()), longest_name);
    return package.name.empty() ? std::nullopt : std::optional(package);
}

} // namespace cudaenv
