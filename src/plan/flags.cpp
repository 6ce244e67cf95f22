#include "plan/flags.hpp"

#include <array>

namespace cudaenv {
namespace {

/// These options can have their path joined to them.
constexpr std::array search_options{"-I", "-L", "-B", "-R", "-isystem", "-idirafter", "-iquote"};

/// The quote that is open at the end of `text`, or else NUL.
char open_quote(std::string_view text) {
    char quote = '\0';
    for (const char character : text) {
        if (character == quote || (quote == '\0' && (character == '"' || character == '\''))) {
            quote = quote == '\0' ? character : '\0';
        }
    }
    return quote;
}

bool starts_a_path(std::string_view before) {
    const std::string_view word = before.substr(before.find_last_of(" \t\n,\"'") + 1);
    return word.empty() || contains("=:;", word.substr(word.size() - 1)) ||
           is_one_of(word, search_options);
}

/// Quotes a path for the place after `before`. make, CMake and setuptools split flags as a shell
/// does, so an open quote is closed around it.
std::string written_after(std::string_view before, const fs::path& path) {
    const std::string word = shell_word(path.string());
    const std::string quote = word == path.string() || open_quote(before) == '\0'
                                  ? ""
                                  : std::string(1, open_quote(before));
    return quote + word + quote;
}

/// The part of the target that a path into another toolkit stands for.
std::optional<fs::path> counterpart_of(const std::string& path, const Target& target,
                                       const Inspector& inspector) {
    const fs::path libraries = target.libraries.value_or(target.home / "lib64");
    const std::map<std::string, fs::path> parts{{"include", target.home / "include"},
                                                {"lib", libraries},
                                                {"lib64", libraries},
                                                {"bin", target.home / "bin"}};
    const Strings names = split(path, '/');
    const auto joined = [&](fs::path top, Strings::const_iterator first) {
        std::for_each(first, names.end(), [&](const std::string& name) { top /= name; });
        return top;
    };
    const auto extras_or_nvvm = std::ranges::find_if(
        names, [](const std::string& name) { return name == "extras" || name == "nvvm"; });
    if (extras_or_nvvm != names.end() && inspector.exists(joined(target.home, extras_or_nvvm))) {
        return joined(target.home, extras_or_nvvm);
    }
    // Only the names below the toolkit's root count: the "lib" in /usr/lib/cuda is not one of them.
    for (auto name = names.rbegin(); name != names.rend(); ++name) {
        if (inspector.directory(join({names.begin(), name.base()}, "/")) !=
            Relation::other_toolkit) {
            break;
        }
        if (const auto part = parts.find(*name); part != parts.end()) {
            const fs::path same = joined(part->second, name.base());
            // A file that the target lacks keeps its path, since no directory can replace it.
            const bool is_file = inspector.exists(path) && !inspector.exists(path + "/.");
            return inspector.exists(same) ? same
                   : is_file              ? std::optional<fs::path>()
                                          : part->second;
        }
    }
    return inspector.exists(path + "/include") || !inspector.exists(path)
               ? std::optional(target.home)
               : std::nullopt;
}

/// The text to insert before a directory that has CUDA's files among others, so that the target's
/// are found first. It is empty where none is needed.
std::string precedence_over(const std::string& path, std::string_view before, const Target& target,
                            const Inspector& inspector) {
    const bool has_runtime = target.libraries && inspector.exists(path + "/libcudart.so");
    const std::size_t option_start = before.rfind(" -") + 1;
    const std::string_view option = before.substr(option_start);
    const bool is_run_path = contains(option, "rpath") || option.ends_with(",-R") ||
                             trim(before.substr(0, option_start)).ends_with("rpath");
    if (has_runtime && is_run_path) {
        return written_after(before, target.libraries.value_or("")) + ":";
    }
    const bool is_library_option = trim(option) == "-L";
    if (!is_one_of(trim(option), search_options) ||
        !(is_library_option ? has_runtime : inspector.exists(path + "/cuda_runtime.h"))) {
        return "";
    }
    return fmt::format("{} {}",
                       written_after(before, is_library_option ? target.libraries.value_or("")
                                                               : target.home / "include"),
                       option);
}

} // namespace

std::vector<FlagPath> paths_in_flags(std::string_view flags) {
    std::vector<FlagPath> paths;
    for (std::size_t start = flags.find('/'); start != std::string_view::npos;) {
        const bool is_quoted = start > 0 && contains("\"'", flags.substr(start - 1, 1)) &&
                               open_quote(flags.substr(0, start)) != '\0';
        const std::string_view ends = is_quoted ? ",:;\"'" : " \t\n,:;\"'";
        std::string path;
        std::size_t end = start;
        for (; end < flags.size() && !contains(ends, flags.substr(end, 1)); ++end) {
            end += flags[end] == '\\' && end + 1 < flags.size() ? 1 : 0;
            path += flags[end];
        }
        if (starts_a_path(flags.substr(0, start))) {
            paths.push_back({start, end - start, path});
        }
        start = flags.find('/', end);
    }
    return paths;
}

std::string corrected_flags(const std::string& flags, const Target& target,
                            const Inspector& inspector) {
    std::string corrected;
    std::size_t copied = 0;
    for (const auto& [start, size, path] : paths_in_flags(flags)) {
        const std::string_view before = std::string_view(flags).substr(0, start);
        corrected += flags.substr(copied, start - copied);
        copied = start;
        const Relation relation = inspector.directory(path);
        if (relation == Relation::unrelated) {
            corrected += precedence_over(path, before, target, inspector);
        } else if (const auto ours = relation == Relation::other_toolkit
                                         ? counterpart_of(path, target, inspector)
                                         : std::nullopt) {
            corrected += written_after(before, *ours);
            copied += size;
        }
    }
    return corrected + flags.substr(copied);
}

std::string without_corrections(std::string flags, const std::string& before,
                                const std::string& after) {
    if (contains(flags, after)) {
        return replaced(flags, after, before);
    }
    const Strings old_words = split(before, ' ');
    const Strings new_words = split(after, ' ');
    flags = " " + flags + " ";
    auto old_word = old_words.begin();
    for (auto word = new_words.begin(); word != new_words.end();) {
        // A correction replaces one word, or puts one or two before it or at the end.
        const auto reach = word + std::min<std::ptrdiff_t>(3, new_words.end() - word);
        const auto kept =
            old_word != old_words.end() ? std::find(word, reach, *old_word) : new_words.end();
        const bool is_replaced = old_word != old_words.end() && kept == reach;
        const auto end = is_replaced ? word + 1 : kept;
        const std::string ours = " " + join({word, end}, " ") + " ";
        if (const std::size_t at = flags.find(ours);
            contains(ours, "/") && at != std::string::npos) {
            flags.replace(at, ours.size(), is_replaced ? " " + *old_word + " " : " ");
        }
        word = is_replaced || end == new_words.end() ? end : end + 1;
        old_word += old_word != old_words.end() ? 1 : 0;
    }
    return flags.size() < 2 ? "" : flags.substr(1, flags.size() - 2);
}

} // namespace cudaenv
