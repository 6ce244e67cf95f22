#include "platform/file_memory.hpp"

#include "platform/absences_posix.hpp"
#include "platform/files_posix.hpp"
#include "platform/lookups_posix.hpp"

#include <map>
#include <memory>

namespace cudaenv {
namespace {

/// An absolute path in two parts. The name is empty where the text does not end in a plain one.
struct DirectoryAndName {
    std::string_view directory;
    std::string_view name;

    explicit DirectoryAndName(std::string_view path) {
        const std::size_t slash = path.rfind('/');
        if (path.starts_with('/') && !path.ends_with("/.") && !path.ends_with("/..")) {
            directory = path.substr(0, std::max<std::size_t>(slash, 1));
            name = path.substr(slash + 1);
        }
    }
};

class Answers {
public:
    std::optional<Absences> absences;

    std::optional<FileStatus> link_status(const std::string& path) {
        return recall(known_[path].link_status, [&] { return look_up(path); });
    }

    std::optional<FileStatus> file_status(const std::string& path) {
        const auto status = link_status(path);
        if (!status || status->kind != FileStatus::Kind::link) {
            return status;
        }
        return recall(known_[path].file_status, [&] { return lookups::file_status(path.c_str()); });
    }

    bool can_run(const std::string& path) {
        std::optional<bool>& answer = known_[path].can_run;
        return answer ? *answer : answer.emplace(lookups::can_run(path.c_str()));
    }

    std::optional<std::string> real_path(const std::string& path) {
        return recall(known_[path].real_path, [&] { return resolve(path); });
    }

    /// The names that start with `prefix`, in no order.
    Strings names_in(const std::string& directory, std::string_view prefix) {
        // Only the first listings are kept. Hundreds of conda environments would take megabytes,
        // and each of those is listed only once.
        constexpr int most_listings = 32;
        if (!known_[directory].names.is_known && ++listings_ > most_listings) {
            return lookups::names_in(directory.c_str(), prefix).value_or(Strings{});
        }
        const auto& all = recall(known_[directory].names, [&] {
            return is_absent(directory) ? std::nullopt : lookups::names_in(directory.c_str(), "");
        });
        Strings names;
        if (all) {
            std::ranges::copy_if(*all, std::back_inserter(names),
                                 [&](const std::string& name) { return name.starts_with(prefix); });
        }
        return names;
    }

    /// Each directory in a real path is its own real path too.
    void take_as_real(std::string_view path) {
        for (; path.size() > 1; path = DirectoryAndName(path).directory) {
            known_[std::string(path)].real_path = {true, std::string(path)};
        }
    }

private:
    template <typename Value>
    struct Answer {
        bool is_known = false;
        std::optional<Value> value;
        /// The errno that came with no value.
        int error = 0;

        bool says_absent() const { return is_known && !value && error == ENOENT; }
    };

    struct Known {
        Answer<FileStatus> link_status;
        Answer<FileStatus> file_status;
        Answer<std::string> real_path;
        Answer<Strings> names;
        std::optional<bool> can_run;
    };

    template <typename Value>
    static const std::optional<Value>& recall(Answer<Value>& answer, const auto& ask) {
        if (!answer.is_known) {
            answer.value = ask();
            answer.error = errno;
            answer.is_known = true;
        }
        errno = answer.error;
        return answer.value;
    }

    std::optional<FileStatus> look_up(const std::string& path) {
        if (is_absent(path)) {
            return std::nullopt;
        }
        const auto status = lookups::link_status(path.c_str());
        if (const DirectoryAndName parts(path);
            !status && errno == ENOENT && absences && !parts.name.empty()) {
            absences->add(parts.directory, parts.name);
            errno = ENOENT;
        }
        return status;
    }

    /// Whether what is known of a path's directories shows that it is absent. If so, sets errno.
    bool is_absent(std::string_view path) {
        const DirectoryAndName parts(path);
        if (parts.name.empty()) {
            return false;
        }
        static const Known nothing;
        const std::string_view directory = parts.directory;
        const auto found = known_.find(directory);
        const Known& known = found != known_.end() ? found->second : nothing;
        const bool is_missing =
            known.link_status.says_absent() || known.names.says_absent() ||
            (known.names.value && is_unlisted(directory, *known.names.value, parts.name)) ||
            (absences && absences->is_absent(directory, parts.name)) ||
            (!known.link_status.value && !known.real_path.value && is_absent(directory));
        errno = is_missing ? ENOENT : errno;
        return is_missing;
    }

    bool is_unlisted(std::string_view directory, const Strings& names, std::string_view name) {
        if (name == ".zfs" || name.starts_with(".snap")) { // Snapshots exist without being listed.
            return false;
        }
        // Some file systems ignore case.
        const auto is_alike = [&](const std::string& each) {
            return each.size() == name.size() && lower(each) == lower(name);
        };
        // An automounter's directory has no size, and lists only what is mounted already.
        return std::ranges::none_of(names, is_alike) &&
               file_status(std::string(directory)).value_or(FileStatus{}).size > 0;
    }

    std::optional<std::string> resolve(const std::string& path) {
        const DirectoryAndName parts(path);
        const auto& status = known_[path].link_status;
        if (status.says_absent() || is_absent(path)) {
            errno = ENOENT;
            return std::nullopt;
        }
        if (status.value && status.value->kind != FileStatus::Kind::link && !parts.name.empty()) {
            const std::string directory(parts.directory);
            if (!known_[directory].real_path.is_known) {
                link_status(directory); // It is likely to be asked about anyway.
            }
            const auto above = real_path(directory);
            return above ? std::optional((fs::path(*above) / std::string(parts.name)).string())
                         : std::nullopt;
        }
        auto real = lookups::real_path(path.c_str());
        if (real) {
            take_as_real(*real);
        }
        return real;
    }

    std::map<std::string, Known, std::less<>> known_;
    int listings_ = 0;
};

/// It is null unless this thread has a `FileMemory`.
thread_local std::unique_ptr<Answers> answers;

} // namespace

FileMemory::FileMemory(const Machine& machine, const Variables& variables) {
    // A switch looks for several names in each directory of PATH, and in each above this one.
    constexpr std::ptrdiff_t many_directories = 24;
    const auto directories = std::ranges::count(value_of(variables, "PATH"), ':') +
                             std::ranges::count(machine.working_directory.string(), '/');
    answers = std::make_unique<Answers>();
    answers->take_as_real(real_working_directory().string());
    if (machine.cache_directory && directories >= many_directories) {
        answers->absences = Absences(*machine.cache_directory / absences_name);
    }
}

void FileMemory::list_early(const fs::path& directory) {
    if (answers) {
        answers->names_in(directory.string(), "/"); // No name matches, so none is copied.
    }
}

void FileMemory::end() noexcept {
    const std::unique_ptr<Answers> ended = std::move(answers);
    try {
        if (ended && ended->absences) {
            ended->absences->save();
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next run only asks again
    }
}

std::optional<FileStatus> file_status(const fs::path& path) {
    return answers ? answers->file_status(path.string()) : lookups::file_status(path.c_str());
}

std::optional<FileStatus> link_status(const fs::path& path) {
    return answers ? answers->link_status(path.string()) : lookups::link_status(path.c_str());
}

bool is_program(const fs::path& path) {
    const auto status = file_status(path);
    return status && status->kind == FileStatus::Kind::file &&
           (answers ? answers->can_run(path.string()) : lookups::can_run(path.c_str()));
}

std::optional<fs::path> real_path(const fs::path& path) {
    auto real = answers ? answers->real_path(path.string()) : lookups::real_path(path.c_str());
    return real ? std::optional<fs::path>(std::move(*real)) : std::nullopt;
}

Strings names_in(const fs::path& directory, std::string_view prefix) {
    Strings names = answers ? answers->names_in(directory.string(), prefix)
                            : lookups::names_in(directory.c_str(), prefix).value_or(Strings{});
    std::ranges::sort(names);
    return names;
}

} // namespace cudaenv
