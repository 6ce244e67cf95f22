#include "platform/absences_posix.hpp"

#include "platform/files_posix.hpp"
#include "platform/lookups_posix.hpp"

#include <array>
#include <ctime>

#include <sys/stat.h>
#include <sys/vfs.h>

namespace cudaenv {
namespace {

// After this line, each has a directory, its stamp and its absent names, with tabs between them.
constexpr std::string_view absences_header = "cudaenv absences 1\n";
constexpr std::size_t most_notes = 2000;
constexpr std::size_t fewest_calls_saved = 32;

struct Stamp {
    /// It is empty where the directory cannot be examined.
    std::string text;
    struct stat status{};

    explicit Stamp(const std::string& directory) {
        if (::stat(directory.c_str(), &status) == 0) {
            // The device's number is left out, since it differs between the nodes that share a
            // home.
            text = fmt::format("{}:{}.{}", status.st_ino, status.st_ctim.tv_sec,
                               status.st_ctim.tv_nsec);
        } else if (errno == ENOENT) {
            text = "missing";
        }
    }
};

/// How many seconds ago a directory must have last changed, to be noted. A second change within one
/// tick of the file system's clock leaves the same time, and a server's clock can lag behind ours.
/// Gives nothing for images, overlays, FUSE and the like, where a new name may not change the time.
std::optional<std::time_t> settling_time(const std::string& directory) {
    constexpr std::array<std::uint32_t, 5> local{
        0xef53,     // ext4
        0x58465342, // XFS
        0x9123683e, // Btrfs
        0x2fc12fc1, // ZFS
        0x01021994, // tmpfs
    };
    constexpr std::array<std::uint32_t, 3> networked{
        0x6969,     // NFS
        0x0bd00bd0, // Lustre
        0x47504653, // GPFS
    };
    struct statfs system{};
    const auto kind =
        ::statfs(directory.c_str(), &system) == 0 ? static_cast<std::uint32_t>(system.f_type) : 0;
    if (std::ranges::count(networked, kind) > 0) {
        return 24 * 3600;
    }
    return std::ranges::count(local, kind) > 0 ? std::optional<std::time_t>(2) : std::nullopt;
}

/// The stamp under which those names are certain to be absent, or else an empty one.
std::string stamp_without(const std::string& directory, const Strings& names,
                          std::map<dev_t, std::optional<std::time_t>>& devices) {
    const Stamp before(directory);
    if (S_ISDIR(before.status.st_mode)) {
        const auto [device, is_new] = devices.try_emplace(before.status.st_dev);
        std::optional<std::time_t>& settling = device->second;
        settling = is_new ? settling_time(directory) : settling;
        if (!settling || std::time(nullptr) - before.status.st_ctim.tv_sec < *settling) {
            return "";
        }
    }
    const auto is_missing = [&](const std::string& name) {
        return !lookups::link_status(fmt::format("{}/{}", directory, name).c_str()) &&
               errno == ENOENT;
    };
    return std::ranges::all_of(names, is_missing) && Stamp(directory).text == before.text
               ? before.text
               : "";
}

} // namespace

Absences::Absences(fs::path file) : file_(std::move(file)) {
    const std::string text = read_head(file_, 4 << 20).value_or("");
    std::string_view rest = text;
    // Under sudo, the home may be another user's.
    if (!consume(rest, absences_header) || !rest.ends_with('\n') || owner_at(file_) != user_id()) {
        return;
    }
    for (const std::string& line : split(rest, '\n')) {
        if (Strings fields = split(line, '\t'); fields.size() > 2 && !fields[1].empty()) {
            notes_[fields[0]] = {fields[1], {fields.begin() + 2, fields.end()}};
        }
    }
}

bool Absences::is_absent(std::string_view directory, std::string_view name) {
    const auto found = notes_.find(directory);
    if (found == notes_.end() || !is_one_of(name, found->second.names)) {
        return false;
    }
    if (Note& note = found->second; note.is_checked || Stamp(found->first).text == note.stamp) {
        note.is_checked = true;
        return true;
    }
    notes_.erase(found);
    return false;
}

void Absences::add(std::string_view directory, std::string_view name) {
    if (fmt::format("{}{}", directory, name).find_first_of("\t\n") == std::string::npos) {
        added_[std::string(directory)].emplace_back(name);
    }
}

void Absences::save() {
    const auto calls_saved = [&] {
        std::size_t calls = 0;
        for (const auto& [directory, names] : added_) {
            calls += names.size() - (notes_.contains(directory) ? 0 : 1);
        }
        return calls;
    };
    std::erase_if(added_, [&](const auto& each) {
        return each.second.size() < 2 && !notes_.contains(each.first);
    });
    if (calls_saved() < fewest_calls_saved || owner_at(file_) != user_id() ||
        !can_create_in(file_.parent_path())) {
        return;
    }
    std::map<dev_t, std::optional<std::time_t>> devices;
    bool has_news = false;
    for (auto& [directory, names] : added_) {
        if (const auto old = notes_.find(directory); old != notes_.end()) {
            append(names, old->second.names);
        }
        if (const std::string stamp = stamp_without(directory, names, devices); !stamp.empty()) {
            notes_[directory] = {stamp, names, true};
            has_news = true;
        }
    }
    if (!has_news) {
        return;
    }
    std::string text(absences_header);
    for (const auto& [directory, note] : notes_) {
        if (note.is_checked || notes_.size() <= most_notes) {
            text += fmt::format("{}\t{}\t{}\n", directory, note.stamp, join(note.names, "\t"));
        }
    }
    make_folders(file_.parent_path());
    replace_file(file_, text);
}

} // namespace cudaenv
