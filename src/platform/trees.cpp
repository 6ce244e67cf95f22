#include "platform/trees.hpp"

#include <map>

namespace cudaenv {

void walk_tree(const fs::path& top,
               const std::function<void(const fs::path&, const FileStatus&)>& visit) {
    const auto status = link_status(top);
    if (!status) {
        return;
    }
    visit(top, *status);
    if (status->kind == FileStatus::Kind::directory) {
        for (const std::string& name : names_in(top)) {
            walk_tree(top / name, visit);
        }
    }
}

bool is_older_than(const fs::path& path, std::chrono::days age) {
    const std::chrono::nanoseconds limit =
        (std::chrono::system_clock::now() - age).time_since_epoch();
    return link_status(path).value_or(FileStatus{}).modified_ns < limit.count();
}

DiskUsage disk_usage(const Paths& trees) {
    DiskUsage usage;
    std::map<std::uint64_t, std::uint64_t> names_seen;
    const auto count = [&](const fs::path&, const FileStatus& status) {
        if (status.kind == FileStatus::Kind::directory) {
            return;
        }
        const std::uint64_t seen = status.hard_links > 1 ? ++names_seen[status.inode] : 1;
        if (seen == 1) {
            usage.bytes += status.size;
            usage.held_elsewhere += status.size;
        }
        if (seen >= status.hard_links) {
            usage.held_elsewhere -= std::min(status.size, usage.held_elsewhere);
        }
    };
    for (const fs::path& tree : trees) {
        walk_tree(tree, count);
    }
    return usage;
}

} // namespace cudaenv
