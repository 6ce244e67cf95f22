#pragma once

#include "platform/files.hpp"

#include <unistd.h>

namespace cudaenv {

/// Owns a file descriptor, which is negative where opening failed.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    ~Descriptor() { close(); }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

    bool close() {
        const bool is_closed = number_ < 0 || ::close(number_) == 0;
        number_ = -1;
        return is_closed;
    }

private:
    int number_;
};

// These two give a descriptor that no child inherits, or -1.

int open_to_read(const fs::path& file);
/// It fails where there is such a file already.
int create_new(const fs::path& file, FileMode mode);

/// Gives `take` a whole file, a piece at a time. Throws where that cannot be read.
void read_in_pieces(const fs::path& file, const std::function<void(std::string_view)>& take);

inline bool write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) {
            return false;
        }
        bytes.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
    return true;
}

} // namespace cudaenv
