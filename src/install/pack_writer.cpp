#include "install/pack_writer.hpp"

#include "platform/descriptor.hpp"
#include "platform/process.hpp"
#include "platform/trees.hpp"

#include <archive.h>
#include <archive_entry.h>

namespace cudaenv {
namespace {

/// A link's target as a relative path with ".." only at its start, if that stays inside `top`.
std::optional<fs::path> contained_target(const fs::path& top, const fs::path& link) {
    const fs::path text = link_text(link).value_or("");
    const fs::path named = text.is_absolute() ? text : link.parent_path() / text;
    const fs::path directory =
        real_path(named.parent_path()).value_or(named.parent_path().lexically_normal());
    const bool ends_in_name =
        named.filename() != ".." && named.filename() != "." && !named.filename().empty();
    const fs::path target =
        ends_in_name ? directory / named.filename() : real_path(named).value_or("");
    return is_within(target, top) ? std::optional(target.lexically_relative(link.parent_path()))
                                  : std::nullopt;
}

class PackWriter {
public:
    PackWriter(fs::path top, fs::path file)
        : top_(std::move(top)), file_(std::move(file)), output_(create_new(file_, FileMode::data)) {
        if (!output_) {
            throw file_error("create", file_);
        }
        // Packs are cpio, because libarchive's tar writer would link in every other format too.
        archive_write_set_format_cpio(archive_.get());
        archive_write_add_filter_gzip(archive_.get());
        // The higher levels take several times as long, and save about a tenth.
        archive_write_set_filter_option(archive_.get(), "gzip", "compression-level", "1");
        check(archive_write_open_fd(archive_.get(), output_.get()));
    }

    void add(const fs::path& path, const FileStatus& status) {
        using Kind = FileStatus::Kind;
        const auto target = status.kind == Kind::link ? contained_target(top_, path) : std::nullopt;
        if (path == top_ || status.kind == Kind::other || (status.kind == Kind::link && !target)) {
            return;
        }
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                             archive_entry_free);
        const bool is_file = status.kind == Kind::file;
        archive_entry_set_pathname(entry.get(),
                                   path.lexically_relative(top_).generic_string().c_str());
        archive_entry_set_filetype(entry.get(), is_file ? AE_IFREG : target ? AE_IFLNK : AE_IFDIR);
        archive_entry_set_perm(entry.get(), is_file && (status.mode & 0100) == 0 ? 0644 : 0755);
        // A file's later names share its number, and have no content.
        const auto [known, is_first] = numbers_.emplace(status.inode, numbers_.size() + 1);
        const bool is_linked = is_file && status.hard_links > 1;
        const bool has_content = is_file && (is_first || !is_linked);
        archive_entry_set_size(entry.get(), has_content ? static_cast<la_int64_t>(status.size) : 0);
        archive_entry_set_ino64(entry.get(), static_cast<la_int64_t>(known->second));
        archive_entry_set_nlink(entry.get(),
                                is_linked ? static_cast<unsigned>(status.hard_links) : 1);
        if (target) {
            archive_entry_set_symlink(entry.get(), target->generic_string().c_str());
        }
        check(archive_write_header(archive_.get(), entry.get()));
        if (has_content) {
            read_in_pieces(path, [&](std::string_view piece) {
                watch_.check();
                check(archive_write_data(archive_.get(), piece.data(), piece.size()));
            });
        }
    }

    void finish() {
        check(archive_write_close(archive_.get()));
        if (!output_.close()) { // NFS reports a full disk only now.
            throw file_error("write", file_);
        }
    }

private:
    void check(la_ssize_t result) const {
        if (result < 0 && result != ARCHIVE_WARN) {
            throw file_error("write", file_, archive_errno(archive_.get()));
        }
    }

    fs::path top_;
    fs::path file_;
    Descriptor output_;
    SignalWatch watch_;
    /// A small number for each inode, because cpio has no room for the file system's numbers.
    std::map<std::uint64_t, std::size_t> numbers_;
    std::unique_ptr<archive, int (*)(archive*)> archive_{archive_write_new(), archive_write_free};
};

} // namespace

void write_pack(const fs::path& tree, const fs::path& file) {
    const fs::path top = real_path(tree).value_or(tree);
    PackWriter writer(top, file);
    walk_tree(top,
              [&](const fs::path& path, const FileStatus& status) { writer.add(path, status); });
    writer.finish();
}

} // namespace cudaenv
