#include "project/readers/readers.hpp"

#include "core/unicode.hpp"
#include "platform/files.hpp"

namespace cudaenv {

ProjectReading::ProjectReading(const fs::path& root, Platform system)
    : platform(std::move(system)), root_(real_path(root).value_or(root)) {}

std::string ProjectReading::text_of(const fs::path& file) const {
    constexpr std::size_t size_limit = 16 << 20;
    const auto real = real_path(file);
    if (!real || !is_within(*real, root_)) {
        throw Error(real ? "it lies outside the project" : "it does not exist", "");
    }
    if (file_status(*real).value_or(FileStatus{}).size > size_limit) {
        throw Error("it is larger than 16 MiB", "");
    }
    const auto bytes = read_head(*real, size_limit);
    auto text = bytes ? decode_text(*bytes) : std::nullopt;
    if (!text) {
        throw Error(bytes ? "it is not text" : "it cannot be read", "");
    }
    if (!contains(*text, "\n")) {
        std::ranges::replace(*text, '\r', '\n');
    }
    // Cleaning the text is slow on a large lock, and ASCII does not need it.
    const bool is_ascii =
        std::ranges::all_of(*text, [](unsigned char each) { return each < 0x80; });
    return is_ascii ? std::move(*text) : valid_utf8(with_plain_spaces(*text));
}

void ProjectReading::warn(const fs::path& file, const std::string& cause) {
    if (warned_of_.insert(file.lexically_normal()).second) {
        warnings.push_back(
            {fmt::format("{} does not count, because {}", file.lexically_normal(), cause), ""});
    }
}

void ProjectReading::add(Packages packages, Clue::Rank rank, const Variant& variant) {
    work_done_ += packages.size();
    std::erase_if(packages, std::not_fn(can_tell_cuda));
    work_done_ += packages.size() * packages.size(); // Each is compared with all the others.
    if (work_done_ > 400'000) {
        throw Error("it names too many packages", "");
    }
    for (Clue& clue : clues_among(std::move(packages), rank, platform)) {
        clue.variant = variant;
        clues.push_back(std::move(clue));
    }
}

std::vector<Clue> ProjectReading::take_clues() {
    work_done_ = 0;
    return std::exchange(clues, {});
}

} // namespace cudaenv
