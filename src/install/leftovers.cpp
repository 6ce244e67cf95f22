#include "install/leftovers.hpp"

#include "find/places.hpp"
#include "platform/file_memory.hpp"
#include "platform/trees.hpp"

namespace cudaenv {
namespace {

/// Leaves out what is missing and the empty directories, and measures the rest.
std::vector<Leftover> measured(std::vector<Leftover> candidates) {
    std::erase_if(candidates, [](const Leftover& each) {
        return is_link(each.path) || !path_exists(each.path) ||
               (is_folder(each.path) && names_in(each.path).empty());
    });
    for (Leftover& each : candidates) {
        each.bytes = disk_usage({each.path}).freeable();
    }
    return candidates;
}

} // namespace

std::vector<Leftover> leftovers_in(const Store& store) {
    std::vector<Leftover> candidates{{"abandoned downloads", store.downloads()},
                                     {"an unfinished install", store.staging()},
                                     {"the cache for conda, pip and uv", store.cache()}};
    for (const fs::path& remains : store.trash()) {
        candidates.push_back({"the rest of a removed install", remains});
    }
    return measured(candidates);
}

std::vector<Leftover> leftovers_in_cache(const Machine& machine) {
    if (!machine.cache_directory) {
        return {};
    }
    const fs::path& cache = *machine.cache_directory;
    std::vector<Leftover> candidates{
        {"the cache for conda, pip and uv", cache / client_cache_name},
        {"sync's notes of the toolkits that it has tested", cache / proofs_name},
        {"the notes that speed up a search of PATH", cache / absences_name}};
    for (const fs::path& workshop : children(cache, "cudaenv-")) {
        if (is_older_than(workshop, std::chrono::days(1))) { // A newer one may be in use.
            candidates.push_back({"the files of a smoke test", workshop});
        }
    }
    return measured(candidates);
}

} // namespace cudaenv
