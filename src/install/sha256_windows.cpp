#include "install/sha256.hpp"

#include "core/error.hpp"
#include "platform/api_windows.hpp"

#include <bcrypt.h>

namespace cudaenv {
namespace {

void require_hashed(NTSTATUS status) {
    if (status < 0) {
        throw Error(fmt::format("Windows cannot compute a SHA-256 sum (status {:#x})",
                                static_cast<ULONG>(status)),
                    "free some memory, and run the same command again");
    }
}

} // namespace

struct Sha256::Native {
    BCRYPT_ALG_HANDLE algorithm = nullptr;
    BCRYPT_HASH_HANDLE hash = nullptr;
};

Sha256::Sha256() : native_(std::make_unique<Native>()) {
    require_hashed(
        ::BCryptOpenAlgorithmProvider(&native_->algorithm, BCRYPT_SHA256_ALGORITHM, nullptr, 0));
    require_hashed(
        ::BCryptCreateHash(native_->algorithm, &native_->hash, nullptr, 0, nullptr, 0, 0));
}

Sha256::~Sha256() {
    ::BCryptDestroyHash(native_->hash);
    ::BCryptCloseAlgorithmProvider(native_->algorithm, 0);
}

void Sha256::add(std::string_view bytes) {
    // It only reads them.
    require_hashed(::BCryptHashData(native_->hash,
                                    reinterpret_cast<PUCHAR>(const_cast<char*>(bytes.data())),
                                    static_cast<ULONG>(bytes.size()), 0));
}

Sha256::Digest Sha256::finish() {
    Digest digest{};
    require_hashed(
        ::BCryptFinishHash(native_->hash, digest.data(), static_cast<ULONG>(digest.size()), 0));
    return digest;
}

} // namespace cudaenv
