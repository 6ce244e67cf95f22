#include "project/readers/readers.hpp"

namespace cudaenv {
namespace {

/// Whether a locked package is for this platform. uv lists a marker for each resolution that has
/// the package, and any one will do. Other tools write a single marker.
bool is_locked_for(const Platform& platform, const Node& entry) {
    for (const char* key : {"resolution-markers", "markers", "marker"}) {
        const std::vector<Node>& several = entry[key].children;
        if (entry[key] && std::ranges::none_of(
                              several.empty() ? entry[key].elements() : std::span(several),
                              [&](const Node& each) { return platform.may_satisfy(each.text); })) {
            return false;
        }
    }
    return true;
}

/// The packages that a uv.lock has only for other platforms, by the markers of what needs them.
std::set<std::string> needed_elsewhere(const Platform& platform, const Node& entries) {
    std::set<std::string> here;
    std::set<std::string> elsewhere;
    for (const Node& entry : entries.children) {
        std::vector<const Node*> lists{&entry["dependencies"]};
        for (const char* key : {"optional-dependencies", "dev-dependencies"}) {
            for (const Node& list : entry[key].children) {
                lists.push_back(&list);
            }
        }
        for (const Node* list : lists) {
            for (const Node& need : list->children) {
                const std::string& name = need["name"].text;
                if (contains(name, "cu") || contains(name, "torch") ||
                    contains(name, "tensorflow")) {
                    (platform.may_satisfy(need["marker"].text) ? here : elsewhere).insert(name);
                }
            }
        }
    }
    std::erase_if(elsewhere, [&](const std::string& name) { return here.contains(name); });
    return elsewhere;
}

} // namespace

void read_python_lock(ProjectReading& reading, const fs::path& file, const std::string& text) {
    const Node lock = toml_tree(text);
    const Node& entries = lock["package"] ? lock["package"] : lock["packages"];
    const std::set<std::string> elsewhere = needed_elsewhere(reading.platform, entries);
    Packages packages;
    for (const Node& entry : entries.children) {
        Package package = Package::named(entry["name"].text);
        package.constrain(entry["version"].text);
        for (const char* place : {"source.registry", "source.url", "index", "archive.url"}) {
            package.index += entry.at(place).text;
        }
        // Without an index, only the wheel's address tells where it is from.
        for (const Node& wheel : entry["wheels"].children) {
            package.index = package.index.empty() ? wheel["url"].text : package.index;
        }
        if (contains(package.index, ".whl")) {
            package.locate(std::string(package.index));
        }
        package.file = file;
        package.line = entry["name"].line;
        if (!elsewhere.contains(package.name) && is_locked_for(reading.platform, entry)) {
            packages.push_back(std::move(package));
        }
    }
    const auto is_torch = [](const Package& each) { return each.name == "torch"; };
    if (std::ranges::any_of(packages, is_torch) &&
        std::ranges::all_of(packages, [&](const Package& each) {
            return !is_torch(each) || is_without_cuda(each);
        })) {
        reading.locked_without_cuda.insert(file.parent_path());
    }
    reading.add(packages, Clue::Rank::lock);
}

} // namespace cudaenv
