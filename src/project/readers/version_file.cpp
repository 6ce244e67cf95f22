#include "project/readers/readers.hpp"

#include "project/pin.hpp"

namespace cudaenv {

void read_version_file(ProjectReading& reading, const fs::path& file, const std::string& /*text*/) {
    std::vector<Problem> unknown_keys; // They are reported where the file is read as a pin.
    const auto request = read_pin(file, unknown_keys).cuda;
    if (request && !request->version.numbers.empty()) {
        reading.clues.push_back({.rank = Clue::Rank::version_file,
                                 .cuda = VersionRange::of(request->version.first(2)),
                                 .subject = request->text(),
                                 .file = file,
                                 .line = 1});
    }
}

} // namespace cudaenv
