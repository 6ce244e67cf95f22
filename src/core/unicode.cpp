#include "core/unicode.hpp"

#include "core/text.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

namespace cudaenv {
namespace {

namespace utf = boost::locale::utf;

std::string from_utf16(std::string_view bytes, bool big_endian) {
    std::u16string units;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        const auto high = static_cast<unsigned char>(bytes[big_endian ? at : at + 1]);
        const auto low = static_cast<unsigned char>(bytes[big_endian ? at + 1 : at]);
        units += static_cast<char16_t>(high << 8 | low);
    }
    return to_utf8(units);
}

/// Joins `spell(bytes, code_point)` over the characters; a stray byte has `utf::illegal`.
template <typename Spell>
std::string respell(std::string_view text, Spell spell) {
    std::string result;
    while (!text.empty()) {
        const char* next = text.data();
        const utf::code_point point = utf::utf_traits<char>::decode(next, next + text.size());
        const bool stray = point == utf::illegal || point == utf::incomplete;
        const std::size_t length = stray ? 1 : static_cast<std::size_t>(next - text.data());
        result += spell(text.substr(0, length), stray ? utf::illegal : point);
        text.remove_prefix(length);
    }
    return result;
}

} // namespace

std::optional<std::string> decode_text(std::string_view bytes) {
    // Without a byte-order mark, UTF-16 shows by a zero byte in its first character, since these
    // files start with ASCII.
    const bool little = consume(bytes, "\xff\xfe") || (bytes.size() > 1 && bytes[1] == '\0');
    const bool big = !little && (consume(bytes, "\xfe\xff") || bytes.starts_with('\0'));
    if ((little || big) && bytes.size() % 2 != 0) {
        return std::nullopt;
    }
    consume(bytes, "\xef\xbb\xbf");
    std::string text = little || big ? from_utf16(bytes, big) : std::string(bytes);
    if (text.find('\0') != std::string::npos) {
        return std::nullopt;
    }
    return text;
}

std::string valid_utf8(std::string_view text) {
    return respell(text, [](std::string_view bytes, utf::code_point point) {
        return point == utf::illegal ? "?" : bytes;
    });
}

std::string printable(std::string_view text) {
    return respell(text, [](std::string_view bytes, utf::code_point point) -> std::string {
        if (point == '\n') {
            return "\\n";
        }
        if (point == utf::illegal || point < 0x20 || (point >= 0x7f && point < 0xa0)) {
            return fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.back()));
        }
        return std::string(bytes);
    });
}

std::u16string to_utf16(std::string_view text) {
    return boost::locale::conv::utf_to_utf<char16_t>(text.data(), text.data() + text.size());
}

std::string to_utf8(std::u16string_view units) {
    return boost::locale::conv::utf_to_utf<char>(units.data(), units.data() + units.size());
}

std::string with_plain_spaces(std::string_view text) {
    if (valid_utf8(text) != text) { // In Latin-1 and Windows-1252, a no-break space is one byte.
        return replaced(std::string(text), "\xa0", " ");
    }
    std::u16string plain;
    for (const char16_t unit : to_utf16(text)) {
        const auto is_in = [&](int first, int last) { return unit >= first && unit <= last; };
        if (unit == 0xa0 || is_in(0x2000, 0x200a) || unit == 0x202f || unit == 0x205f ||
            unit == 0x3000) {
            plain += u' ';
        } else if (unit != 0xad && !is_in(0x200b, 0x200f) && !is_in(0x202a, 0x202e) &&
                   !is_in(0x2060, 0x2069) && unit != 0xfeff) {
            plain += unit;
        }
    }
    return to_utf8(plain);
}

} // namespace cudaenv
