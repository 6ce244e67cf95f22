#include "install/unpack.hpp"

#include "install/sha256.hpp"
#include "platform/descriptor.hpp"

#include <cstring>
#include <memory>

#include <archive.h>
#include <archive_entry.h>

namespace cudaenv {
namespace {

constexpr std::size_t piece_size = 256 << 10;

Error damaged_archive(std::string_view reason) {
    return {std::string(reason), "download it again, from NVIDIA or from a mirror that you trust"};
}

void stop_if_cancelled(const Reading& reading) {
    if (reading.is_cancelled) {
        throw Error("it was cancelled", "");
    }
}

/// makeself's script is text, and its payload starts right after a line of it.
std::size_t start_of_payload(const fs::path& file) {
    using namespace std::string_view_literals;
    const std::string head = read_head(file, 1 << 20).value_or("");
    if (!head.starts_with("#!")) {
        return 0;
    }
    const std::size_t last_line = head.find('\0'); // Each kind of payload has one in its header.
    for (std::size_t at = 0; (at = head.find('\n', at)) < last_line;) {
        const std::string_view rest = std::string_view(head).substr(++at);
        if (rest.starts_with("\x1f\x8b\x08") || rest.starts_with("\3757zXZ\0"sv) ||
            (rest.size() > 257 && rest.substr(257).starts_with("ustar"))) {
            return at;
        }
    }
    throw Error("it is a script with no archive in it that cudaenv can read",
                "install it by hand, with --toolkit --toolkitpath=DIR, then: cudaenv add DIR");
}

class ArchiveReader {
public:
    ArchiveReader(const fs::path& file, Reading& reading)
        : file_(open_to_read(file)), reading_(reading),
          limit_(std::max<std::uint64_t>(256'000'000,
                                         25 * file_status(file).value_or(FileStatus{}).size)) {
        if (!file_ ||
            ::lseek(file_.get(), static_cast<off_t>(start_of_payload(file)), SEEK_SET) < 0) {
            throw Error(fmt::format("it cannot be read: {}", std::strerror(errno)),
                        "check its permissions");
        }
        archive_read_support_filter_gzip(archive_.get());
        // Each system links only the decompressors for what NVIDIA publishes for it.
        if constexpr (is_windows) {
            archive_read_support_format_zip_seekable(archive_.get());
        } else {
            archive_read_support_filter_xz(archive_.get());
        }
        archive_read_support_format_tar(archive_.get());
        archive_read_support_format_cpio(archive_.get());
        check(archive_read_open_fd(archive_.get(), file_.get(), piece_size));
    }

    archive_entry* next_entry() {
        archive_entry* entry = nullptr;
        if (check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF) {
            return nullptr;
        }
        ++entries_;
        require_room_for(static_cast<std::uint64_t>(archive_entry_size(entry)));
        return entry;
    }

    std::string_view next_piece() {
        const la_ssize_t count = archive_read_data(archive_.get(), buffer_.data(), buffer_.size());
        // For a zip entry's wrong size or CRC, libarchive only warns.
        const auto size = static_cast<std::size_t>(check(count < 0 ? ARCHIVE_FAILED : count));
        require_room_for(size); // An entry can understate its size.
        expanded_ += size;
        return {buffer_.data(), size};
    }

private:
    void require_room_for(std::uint64_t size) const {
        if (size > limit_ - expanded_ || entries_ > 200'000) {
            throw damaged_archive(fmt::format(
                "it is refused, because it expands past {} or 200,000 entries", size_text(limit_)));
        }
    }

    /// A warning is about a name that the locale cannot show, and its bytes are used as they are.
    la_ssize_t check(la_ssize_t result) {
        stop_if_cancelled(reading_);
        if (result < 0 && result != ARCHIVE_WARN) {
            const char* reason = archive_error_string(archive_.get());
            throw damaged_archive(fmt::format("it is not a whole archive ({})",
                                              reason != nullptr ? reason : "damaged"));
        }
        reading_.bytes = static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), -1));
        return result;
    }

    Descriptor file_;
    Reading& reading_;
    std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
    std::string buffer_ = std::string(piece_size, '\0');
    std::uint64_t limit_;
    std::uint64_t expanded_ = 0;
    int entries_ = 0;
};

std::string or_empty(const char* text) {
    return text != nullptr ? text : "";
}

/// cudaenv's paths are UTF-8 on Windows, and any bytes on Linux.
std::string name_of(archive_entry* entry) {
    const char* converted = is_windows ? archive_entry_pathname_utf8(entry) : nullptr;
    return converted != nullptr ? converted : or_empty(archive_entry_pathname(entry));
}

} // namespace

std::string sha256_of(const fs::path& file, const Reading& reading) {
    Sha256 hash;
    read_in_pieces(file, [&](std::string_view piece) {
        stop_if_cancelled(reading);
        hash.add(piece);
    });
    std::string sum;
    for (const std::uint8_t byte : hash.finish()) {
        sum += fmt::format("{:02x}", byte);
    }
    return sum;
}

void unpack(const fs::path& file, const Placement& placement, StagedTree& tree, Reading& reading) {
    ArchiveReader reader(file, reading);
    while (archive_entry* entry = reader.next_entry()) {
        const std::string original = name_of(entry);
        const std::string name = placement(parts_of_entry(original));
        const auto kind = archive_entry_filetype(entry);
        if (name.empty()) {
            continue;
        }
        if (const char* existing = archive_entry_hardlink(entry)) {
            tree.add_hard_link(name, placement(parts_of_entry(existing)));
        } else if (kind == AE_IFDIR) {
            tree.add_directory(name);
        } else if (kind == AE_IFLNK) {
            tree.add_link(name, or_empty(archive_entry_symlink(entry)));
        } else if (kind == AE_IFREG) {
            tree.add_file(
                name, (archive_entry_perm(entry) & 0111) != 0 ? FileMode::program : FileMode::data,
                [&] { return reader.next_piece(); });
        } else {
            throw damaged_archive(
                fmt::format("it is refused, because {} is a device or a pipe", original));
        }
    }
}

} // namespace cudaenv
