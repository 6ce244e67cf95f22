#include "install/sha256.hpp"

#include <nettle/sha2.h>
#include <nettle/version.h>

namespace cudaenv {

struct Sha256::Native : sha256_ctx {};

Sha256::Sha256() : native_(std::make_unique<Native>()) {
    sha256_init(native_.get());
}

Sha256::~Sha256() = default;

void Sha256::add(std::string_view bytes) {
    sha256_update(native_.get(), bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
}

Sha256::Digest Sha256::finish() {
    Digest digest{};
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(native_.get(), digest.data());
#else
    sha256_digest(native_.get(), digest.size(), digest.data());
#endif
    return digest;
}

} // namespace cudaenv
