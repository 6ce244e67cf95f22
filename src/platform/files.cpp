#include "platform/files.hpp"

#include "platform/descriptor.hpp"

#include <chrono>
#include <cstring>

namespace cudaenv {

Error file_error(std::string_view action, const fs::path& path, int code) {
    const bool full = code == ENOSPC || code == EFBIG || contains(std::strerror(code), "quota");
    return {fmt::format("cannot {} {}: {}", action, path, std::strerror(code)),
            full            ? "free some space there"
            : code == EBUSY ? "close the programs that use it, and try again"
            // Windows gives this too for a directory in which a file is open.
            : is_windows && code == EACCES
                ? fmt::format("close the programs that use it, and check that you can write to {}",
                              path.parent_path())
                : fmt::format("check that you can write to {}", path.parent_path())};
}

bool path_exists(const fs::path& path) {
    return file_status(path).has_value();
}

bool is_folder(const fs::path& path) {
    return file_status(path).value_or(FileStatus{}).kind == FileStatus::Kind::directory;
}

bool is_link(const fs::path& path) {
    return link_status(path).value_or(FileStatus{}).kind == FileStatus::Kind::link;
}

std::optional<std::string> read_head(const fs::path& path, std::size_t limit) {
    return read_part(path, 0, limit);
}

std::string read_file(const fs::path& path, std::size_t limit) {
    const auto unreadable = [&](std::string_view reason) {
        return Error(fmt::format("cannot read {}: {}", path, reason), "repair or remove that file");
    };
    const auto status = file_status(path);
    if (!status) {
        throw unreadable(std::strerror(errno));
    }
    if (status->kind != FileStatus::Kind::file) {
        throw unreadable("it is not a regular file");
    }
    if (status->size > limit) {
        throw unreadable(fmt::format("it is larger than {} KiB", limit / 1024));
    }
    auto bytes = read_part(path, 0, limit);
    if (!bytes) {
        throw unreadable(std::strerror(errno));
    }
    return std::move(*bytes);
}

void read_in_pieces(const fs::path& file, const std::function<void(std::string_view)>& take) {
    const Descriptor input(open_to_read(file));
    if (!input) {
        throw file_error("read", file);
    }
    constexpr unsigned piece_size = 256 << 10;
    std::string buffer(piece_size, '\0');
    for (ssize_t count = 0; (count = ::read(input.get(), buffer.data(), piece_size)) != 0;) {
        if (count > 0) {
            take({buffer.data(), static_cast<std::size_t>(count)});
        } else if (errno != EINTR) {
            throw file_error("read", file);
        }
    }
}

fs::path hidden_sibling(const fs::path& path, std::string_view suffix) {
    return path.parent_path() / fmt::format(".{}.cudaenv-{}", path.filename(), suffix);
}

void replace_link(const fs::path& link, const fs::path& target) {
    const fs::path staged = hidden_sibling(link, "new");
    remove_tree(staged);
    make_link(staged, target);
    if (!try_to_move(staged, link)) {
        const int code = errno;
        remove_tree(staged);
        throw file_error("replace", link, code);
    }
}

void discard_tree(const fs::path& path) {
    try {
        remove_tree(path);
    } catch (const Error&) {
        const auto now = std::chrono::system_clock::now().time_since_epoch().count();
        if (!try_to_move(path, hidden_sibling(path, fmt::format("trash-{}", now)))) {
            throw;
        }
    }
}

Paths trash_in(const fs::path& directory) {
    Paths trash;
    for (const std::string& name : names_in(directory, ".")) {
        if (contains(name, ".cudaenv-trash-")) {
            trash.push_back(directory / name);
        }
    }
    return trash;
}

void replace_folder(const fs::path& destination, const fs::path& staged) {
    if (try_to_exchange(staged, destination)) {
        discard_tree(staged);
        return;
    }
    const fs::path old = hidden_sibling(destination, "old");
    discard_tree(old);
    if (!try_to_move(destination, old) && errno != ENOENT) {
        throw file_error("replace", destination);
    }
    if (!try_to_move(staged, destination)) {
        const int code = errno;
        try_to_move(old, destination);
        throw file_error("move", staged, code);
    }
    discard_tree(old);
}

void finish_replacements_in(const fs::path& directory) {
    constexpr std::string_view suffix = ".cudaenv-old";
    for (const std::string& name : names_in(directory, ".")) {
        if (name.ends_with(suffix)) {
            // This fails where the new one is in place.
            try_to_move(directory / name,
                        directory / name.substr(1, name.size() - suffix.size() - 1));
            discard_tree(directory / name);
        }
    }
}

std::string small_file(const fs::path& file) {
    return std::string(trim(read_head(file, 4096).value_or("")));
}

} // namespace cudaenv
