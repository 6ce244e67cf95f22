#include "project/readers/readers.hpp"

#include "compat/table.hpp"

namespace cudaenv {
namespace {

std::optional<Version> cuda_of_image(std::string_view name, std::string_view tag) {
    const auto version = Version::parse_leading(tag);
    if (const auto marked = cuda_in_tag(tag)) {
        return marked;
    }
    if (version && (name.ends_with("cuda") || name.ends_with("cudagl"))) {
        return cuda_in_tag("cuda" + version->first(2).text());
    }
    if (version && name.starts_with("nvcr.io/")) {
        for (const Row& row : table_rows("data/ngc_images.tsv")) {
            if (VersionRange{version_in(row["first"]), version_in(row["last"])}.contains(
                    version->first(2))) {
                return version_in(row["cuda"]);
            }
        }
    }
    if (version && name.ends_with("tensorflow/tensorflow") && contains(tag, "gpu")) {
        const char* package =
            version->at(0) < 2 || version->at(1) == 0 ? "tensorflow-gpu" : "tensorflow";
        return plain_build(package, VersionRange::of(*version)).value_or(PlainBuild{}).cuda;
    }
    return cuda_in_tag(name);
}

} // namespace

std::optional<Clue> clue_in_image(std::string_view image, const fs::path& file, std::size_t line) {
    image = image.substr(0, std::min<std::size_t>(image.find('@'), 200));
    const std::size_t colon = std::min(image.find(':', image.rfind('/') + 1), image.size());
    const auto cuda =
        cuda_of_image(image.substr(0, colon), image.substr(std::min(colon + 1, image.size())));
    if (!cuda) {
        return std::nullopt;
    }
    return Clue{.rank = Clue::Rank::image,
                .cuda = VersionRange::of(*cuda),
                .subject = std::string(image),
                .file = file,
                .line = line,
                // A stage that only runs the program has no compiler, and counts for less.
                .row = contains(image, "runtime") || contains(image, "-base") ? 1U : 0U};
}

} // namespace cudaenv
