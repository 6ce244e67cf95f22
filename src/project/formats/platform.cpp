#include "project/formats/platform.hpp"

#include "platform/host.hpp"

#include <map>

namespace cudaenv {
namespace {

bool python_may_be(const Version& python, const std::string& sign, const std::string& text) {
    const auto named = Version::parse_leading(text);
    if (sign.ends_with("in")) {
        return contains(text, python.first(2).text()) == (sign == "in");
    }
    if (!named || (named->numbers.size() > python.numbers.size() && named->starts_with(python))) {
        return true; // It depends on a number that the project does not give.
    }
    if (sign == "~=") {
        return python >= *named && python.starts_with(named->first(named->numbers.size() - 1));
    }
    if (sign == "==" || sign == "!=") {
        return python.starts_with(*named) == (sign == "==");
    }
    return python == *named ? sign.ends_with('=') : (python < *named) == sign.starts_with('<');
}

/// Evaluates the markers of PEP 508. They cannot negate a whole comparison, so taking an unknown
/// one for true never hides a package.
class MarkerReader {
public:
    MarkerReader(const Platform& platform, std::string_view text)
        : platform_(platform), rest_(text) {}

    // NOLINTNEXTLINE(misc-no-recursion): `depth` limits it.
    bool alternatives(int depth) {
        bool any = false;
        bool all = true;
        for (std::string joint = "and"; joint == "and" || joint == "or"; joint = token()) {
            if (joint == "or") {
                any = any || all;
                all = true;
            }
            const std::string first = token();
            const bool holds =
                first == "(" && depth < 32 ? alternatives(depth + 1) : comparison(first);
            all = all && holds;
        }
        return any || all;
    }

private:
    /// Takes the next token. A string keeps its opening quote, which tells it from a name.
    std::string token() {
        rest_ = trim(rest_);
        const bool is_string = rest_.find_first_of("\"'") == 0;
        const std::size_t end = is_string                        ? rest_.find(rest_.front(), 1)
                                : rest_.find_first_of("()") == 0 ? 1
                                : rest_.find_first_of("<>=!~") == 0
                                    ? rest_.find_first_not_of("<>=!~")
                                    : rest_.find_first_of(" \t()<>=!~\"'");
        std::string word(rest_.substr(0, end));
        rest_.remove_prefix(std::min(word.size() + (is_string ? 1 : 0), rest_.size()));
        return word;
    }

    std::optional<std::string> value_of(const std::string& word) const {
        if (word.find_first_of("\"'") == 0) {
            return word.substr(1);
        }
        const bool windows = platform_.is_windows;
        const std::map<std::string, const char*> values{
            {"sys_platform", windows ? "win32" : "linux"},
            {"platform_system", windows ? "Windows" : "Linux"},
            {"os_name", windows ? "nt" : "posix"},
            {"platform_machine", platform_.is_arm ? "aarch64"
                                 : windows        ? "AMD64"
                                                  : "x86_64"}};
        return values.contains(word) ? std::optional(values.at(word)) : std::nullopt;
    }

    bool comparison(const std::string& left) {
        std::string sign = token();
        sign += sign == "not" ? " " + token() : "";
        const std::string right = token();
        const auto first = value_of(left);
        const auto second = value_of(right);
        if (platform_.python && second &&
            (left == "python_version" || left == "python_full_version")) {
            return python_may_be(left == "python_version" ? platform_.python->first(2)
                                                          : *platform_.python,
                                 sign, *second);
        }
        if (!first || !second) {
            return true;
        }
        return sign == "=="   ? first == second
               : sign == "!=" ? first != second
               : sign == "in" ? contains(*second, *first)
                              : sign != "not in" || !contains(*second, *first);
    }

    const Platform& platform_;
    std::string_view rest_;
};

} // namespace

Platform Platform::of(bool windows) {
    return {.is_windows = windows, .is_arm = !cuda_target_name().starts_with("x86_64")};
}

std::string Platform::name() const {
    return is_windows ? "windows" : is_arm ? "linux-aarch64" : "linux-x86_64";
}

std::string Platform::conda_name() const {
    return is_windows ? "win-64" : is_arm ? "linux-aarch64" : "linux-64";
}

bool Platform::may_satisfy(std::string_view marker) const {
    return MarkerReader(*this, marker).alternatives(0);
}

} // namespace cudaenv
