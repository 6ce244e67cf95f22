#include "doctor/explain/log_lines.hpp"

#include "core/text.hpp"
#include "core/unicode.hpp"

#include <array>
#include <utility>

namespace cudaenv {
namespace {

constexpr std::size_t longest_line = 4096;

/// Drops a terminal's sequences: ESC [ up to a letter, and the links that gcc puts around its
/// options.
std::string without_escapes(std::string_view line) {
    std::string plain;
    for (std::size_t at = 0; (at = line.find('\x1b')) != std::string_view::npos;) {
        plain += line.substr(0, at);
        line.remove_prefix(at + 1);
        const std::size_t end = line.starts_with('[')   ? line.find_first_not_of("0123456789;:?", 1)
                                : line.starts_with(']') ? line.find_first_of("\a\\")
                                                        : 0;
        line.remove_prefix(end < line.size() ? end + 1 : line.size());
    }
    return plain.append(line);
}

/// A Windows console shows each zero of UTF-16 as a space, and people paste that: "e r r o r".
std::string without_spacing(std::string line) {
    const auto spaces = static_cast<std::size_t>(std::ranges::count(line, ' '));
    if (line.size() < 40 || 5 * spaces < 2 * line.size()) {
        return line;
    }
    const Strings words = words_in(line, " ");
    const auto is_letter = [](const std::string& word) { return word.size() == 1; };
    if (10 * static_cast<std::size_t>(std::ranges::count_if(words, is_letter)) > 9 * words.size()) {
        line = replaced(replaced(replaced(line, "   ", "\t"), " ", ""), "\t", " ");
    }
    return line;
}

std::string plain_line(std::string_view line) {
    std::string plain = without_spacing(replaced(without_escapes(line), "%20", " "));
    if (std::ranges::any_of(plain, [](unsigned char each) { return each >= 0x80; })) {
        for (const auto& [other, ascii] :
             std::array<std::pair<const char*, const char*>, 10>{{{"：", ": "},
                                                                  {"‘", "'"},
                                                                  {"’", "'"},
                                                                  {"“", "\""},
                                                                  {"”", "\""},
                                                                  {"„", "\""},
                                                                  {"«", "\""},
                                                                  {"»", "\""},
                                                                  {"\u00a0", " "},
                                                                  {"，", ", "}}}) {
            plain = replaced(plain, other, ascii);
        }
    }
    return plain;
}

} // namespace

std::string LogLines::decoded(std::string_view bytes) {
    undecoded_ += bytes;
    const std::string_view all = undecoded_;
    // Without a byte-order mark, UTF-16 shows by a zero after its first letter or first line break.
    const std::size_t line_end = std::min(all.find('\n'), longest_line);
    if (encoding_ == Encoding::unknown && (bytes.empty() || all.size() > line_end + 1)) {
        const bool has_zero =
            (all.find('\0') == 1) || (line_end % 2 == 0 && line_end < all.size() &&
                                      all.substr(line_end, 2) == std::string_view("\n\0", 2));
        encoding_ = all.starts_with("\xff\xfe") || has_zero ? Encoding::little_endian
                    : all.starts_with("\xfe\xff")           ? Encoding::big_endian
                                                            : Encoding::bytes;
    }
    if (encoding_ == Encoding::unknown || encoding_ == Encoding::bytes) {
        return encoding_ == Encoding::bytes ? std::exchange(undecoded_, "") : "";
    }
    std::u16string units;
    const std::size_t high = encoding_ == Encoding::big_endian ? 0 : 1;
    for (std::size_t at = 0; at + 1 < all.size(); at += 2) {
        units += static_cast<char16_t>(static_cast<unsigned char>(all[at + high]) << 8 |
                                       static_cast<unsigned char>(all[at + 1 - high]));
    }
    undecoded_.erase(0, 2 * units.size());
    return to_utf8(units);
}

void LogLines::feed(std::string_view bytes,
                    const std::function<void(const std::string&)>& on_line) {
    std::string text = decoded(bytes) + (bytes.empty() ? "\n" : "");
    std::erase(text, '\0'); // A tool may append UTF-16 to a log of bytes.
    for (const char each : text) {
        if (each != '\n' && each != '\r') {
            line_ += each;
        }
        if ((each == '\n' || each == '\r') && !line_.empty()) {
            on_line(plain_line(line_));
            line_.clear();
        } else if (line_.size() >= longest_line) {
            on_line(plain_line(line_));
            line_.erase(0, longest_line - 512);
        }
    }
}

} // namespace cudaenv
