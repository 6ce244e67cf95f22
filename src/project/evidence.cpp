#include "project/evidence.hpp"

#include <array>

namespace cudaenv {

std::string_view Clue::rank_name() const {
    constexpr std::array names{"version-file", "installed", "lock",  "activated", "manifest",
                               "major",        "ambient",   "image", "bounds",    "guess"};
    return names.at(static_cast<std::size_t>(rank));
}

bool are_variants(const Clue& first, const Clue& second) {
    const bool are_locked_torches = first.rank == Clue::Rank::lock && first.row == torch_row &&
                                    second.row == torch_row && first.line != second.line;
    return first.rank == second.rank && (first.variant != second.variant || are_locked_torches);
}

const Clue* Evidence::reason_for(const Version& series) const {
    const auto found = std::ranges::find_if(
        deciding(), [&](const Clue& each) { return each.cuda.contains(series); });
    return found == deciding().end() ? nullptr : &*found;
}

std::vector<Clue> Evidence::against(const Version& series) const {
    const auto agrees = [&](const Clue& clue) { return clue.cuda.contains(series); };
    std::vector<Clue> found;
    for (const Clue& clue : std::span(clues).subspan(reason_for(series) != nullptr ? choices : 0)) {
        // A project may have one variant or one file for each CUDA. Those are alternatives, so it
        // is enough that one agrees.
        const auto is_agreeing_alternative = [&](const Clue& other) {
            const bool is_in_same_file = other.entry == clue.entry &&
                                         (other.basis == clue.basis || are_variants(clue, other));
            const bool is_in_sibling = other.entry != clue.entry && &other > &deciding().back() &&
                                       other.entry.parent_path() == clue.entry.parent_path() &&
                                       other.entry.extension() == clue.entry.extension();
            return other.rank == clue.rank && clue.rank != Clue::Rank::bounds &&
                   (is_in_same_file || is_in_sibling) && agrees(other);
        };
        if (clue.rank != Clue::Rank::guess && !agrees(clue) &&
            std::ranges::none_of(clues, is_agreeing_alternative) &&
            std::ranges::count(found, clue.file, &Clue::file) == 0) {
            found.push_back(clue);
        }
    }
    return found;
}

std::optional<Clue> Evidence::objection_to(const Version& series) const {
    // Of the project's other files only the strongest may object. Otherwise an old Dockerfile, say,
    // would object for ever.
    const auto strongest = std::ranges::find_if(clues, [](const Clue& each) {
        return each.is_from_project() && each.rank > Clue::Rank::installed;
    });
    for (const Clue& clue : against(series)) {
        // Bounds are not alternatives: each of them must hold.
        const bool is_strongest =
            strongest != clues.end() &&
            (clue.is_same_as(*strongest) || strongest->rank == Clue::Rank::bounds);
        if (is_strongest || clue.rank <= Clue::Rank::installed) {
            return clue;
        }
    }
    return std::nullopt;
}

const Clue* Evidence::about_framework() const {
    const auto found =
        std::ranges::find_if(clues, [](const Clue& each) { return each.framework.has_value(); });
    return found == clues.end() ? nullptr : &*found;
}

std::string Evidence::place_of(const Clue& clue) const {
    const fs::path file =
        is_within(clue.file, root) ? clue.file.lexically_relative(root) : clue.file;
    return clue.line == 0 ? path_text(file) : fmt::format("{}:{}", file, clue.line);
}

std::string Evidence::cite(const Clue& clue) const {
    return fmt::format("{} in {}", clue.subject, place_of(clue));
}

} // namespace cudaenv
