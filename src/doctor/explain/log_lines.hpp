#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace cudaenv {

/// Cuts a stream of bytes into lines of plain UTF-8, in constant memory. UTF-16 is converted,
/// colours are dropped, and the quotes and colons of other locales become ASCII.
class LogLines {
public:
    /// A very long line is handed over in pieces that overlap. Empty `bytes` end the stream.
    void feed(std::string_view bytes, const std::function<void(const std::string&)>& on_line);

private:
    enum class Encoding { unknown, bytes, little_endian, big_endian };

    std::string decoded(std::string_view bytes);

    Encoding encoding_ = Encoding::unknown;
    /// The bytes that wait for the rest of their character, or for the encoding to show.
    std::string undecoded_;
    std::string line_;
};

} // namespace cudaenv
