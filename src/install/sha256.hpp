#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

namespace cudaenv {

/// A checksum in the making: by Nettle on Linux, and by the system on Windows.
class Sha256 {
public:
    using Digest = std::array<std::uint8_t, 32>;

    Sha256();
    ~Sha256();
    Sha256(const Sha256&) = delete;
    Sha256& operator=(const Sha256&) = delete;

    void add(std::string_view bytes);
    Digest finish();

private:
    struct Native;
    std::unique_ptr<Native> native_;
};

} // namespace cudaenv
