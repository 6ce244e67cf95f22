#include "platform/files.hpp"

#include "platform/api_windows.hpp"
#include "platform/descriptor.hpp"

#include <chrono>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>

namespace cudaenv {
namespace {

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

Handle open_file(const fs::path& path, DWORD access, DWORD disposition = OPEN_EXISTING,
                 DWORD flags = FILE_FLAG_BACKUP_SEMANTICS) {
    Handle file =
        owned(::CreateFileW(path.c_str(), access, share_all, nullptr, disposition, flags, nullptr));
    errno = file ? errno : last_errno();
    return file;
}

/// The owner and the mode are always zero, because Windows's access lists cannot be put that way.
std::optional<FileStatus> status_of(const fs::path& path, bool follows_links) {
    const Handle file =
        open_file(path, 0, OPEN_EXISTING,
                  FILE_FLAG_BACKUP_SEMANTICS | (follows_links ? 0 : FILE_FLAG_OPEN_REPARSE_POINT));
    if (!file && follows_links && ::GetLastError() == ERROR_CANT_ACCESS_FILE) {
        return FileStatus{}; // A Store app's alias, such as python.exe, which can only be run.
    }
    BY_HANDLE_FILE_INFORMATION about{};
    if (!file || ::GetFileInformationByHandle(file.get(), &about) == 0) {
        return std::nullopt;
    }
    // Every file in OneDrive is a reparse point too, so only the tag shows whether this is a link.
    FILE_ATTRIBUTE_TAG_INFO tag{};
    const bool leads_elsewhere =
        !follows_links &&
        ::GetFileInformationByHandleEx(file.get(), FileAttributeTagInfo, &tag, sizeof tag) != 0 &&
        (tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
        IsReparseTagNameSurrogate(tag.ReparseTag);
    using Kind = FileStatus::Kind;
    const auto joined = [](DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; };
    // Windows counts steps of 100 ns from 1601.
    const auto written = static_cast<std::int64_t>(
        joined(about.ftLastWriteTime.dwHighDateTime, about.ftLastWriteTime.dwLowDateTime) -
        116'444'736'000'000'000);
    return FileStatus{leads_elsewhere                                            ? Kind::link
                      : (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? Kind::directory
                                                                                 : Kind::file,
                      joined(about.nFileSizeHigh, about.nFileSizeLow),
                      0,
                      0,
                      0,
                      std::max<std::int64_t>(written, 0) * 100,
                      joined(about.nFileIndexHigh, about.nFileIndexLow),
                      about.nNumberOfLinks};
}

void write_file(const fs::path& path, std::string_view content, DWORD access, DWORD disposition) {
    const Handle file = open_file(path, access, disposition, FILE_FLAG_WRITE_THROUGH);
    if (!file || !write_all(file.get(), content)) {
        throw file_error("write", path, last_errno());
    }
}

std::string unique_suffix() {
    return fmt::format("{}-{}", ::GetCurrentProcessId(),
                       std::chrono::steady_clock::now().time_since_epoch().count());
}

} // namespace

int open_to_read(const fs::path& file) {
    return ::_wopen(file.c_str(), _O_RDONLY | _O_BINARY | _O_NOINHERIT);
}

int create_new(const fs::path& file, FileMode /*mode*/) {
    return ::_wopen(file.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT,
                    _S_IREAD | _S_IWRITE);
}

std::optional<FileStatus> file_status(const fs::path& path) {
    return status_of(path, true);
}

std::optional<FileStatus> link_status(const fs::path& path) {
    return status_of(path, false);
}

bool is_program(const fs::path& path) {
    const auto status = file_status(path);
    return status && status->kind == FileStatus::Kind::file &&
           is_one_of(lower(path.extension().string()), Strings{".exe", ".com", ".bat", ".cmd"});
}

bool can_enter(const fs::path& directory) {
    return open_file(directory, FILE_LIST_DIRECTORY) != nullptr;
}

bool can_run_programs_in(const fs::path& directory) {
    return is_folder(directory);
}

bool can_create_in(const fs::path& directory) {
    fs::path existing = directory;
    while (!path_exists(existing) && existing.has_relative_path()) {
        existing = existing.parent_path();
    }
    return is_folder(existing) && open_file(existing, FILE_ADD_SUBDIRECTORY) != nullptr;
}

std::optional<fs::path> link_text(const fs::path& link) {
    return is_link(link) ? real_path(link) : std::nullopt;
}

bool same_file(const fs::path& first, const fs::path& second) {
    const auto real = real_path(first);
    return real && real == real_path(second);
}

std::optional<fs::path> real_path(const fs::path& path) {
    const Handle file = open_file(path, 0);
    if (!file) {
        return std::nullopt;
    }
    std::wstring name(32768, L'\0');
    name.resize(
        ::GetFinalPathNameByHandleW(file.get(), name.data(), static_cast<DWORD>(name.size()), 0));
    if (name.empty()) { // The call fails on some RAM disks.
        return fs::absolute(path).lexically_normal();
    }
    return name.starts_with(LR"(\\?\UNC\)") ? L"\\" + name.substr(7) : name.substr(4);
}

Strings names_in(const fs::path& directory, std::string_view prefix) {
    Strings names;
    std::error_code error;
    for (fs::directory_iterator entry(directory, error);
         !error && entry != fs::directory_iterator(); entry.increment(error)) {
        if (std::string name = narrow(entry->path().filename().native());
            lower(name).starts_with(lower(prefix))) {
            names.push_back(std::move(name));
        }
    }
    std::ranges::sort(names);
    return names;
}

std::optional<std::string> read_part(const fs::path& path, std::uint64_t offset,
                                     std::size_t limit) {
    const auto status = file_status(path);
    const Handle file =
        status && status->kind == FileStatus::Kind::file ? open_file(path, GENERIC_READ) : nullptr;
    if (!status || !file) {
        return std::nullopt;
    }
    std::string bytes(std::min<std::uint64_t>(limit, status->size - std::min(offset, status->size)),
                      '\0');
    OVERLAPPED position{};
    position.Offset = static_cast<DWORD>(offset);
    position.OffsetHigh = static_cast<DWORD>(offset >> 32);
    DWORD count = 0;
    if (!bytes.empty() && ::ReadFile(file.get(), bytes.data(), static_cast<DWORD>(bytes.size()),
                                     &count, &position) == 0) {
        return std::nullopt;
    }
    bytes.resize(count);
    return bytes;
}

std::optional<std::string> peek_at(const fs::path& path, std::size_t limit) {
    return read_head(path, limit);
}

void write_new_file(const fs::path& path, std::string_view content, FileMode /*mode*/) {
    write_file(path, content, GENERIC_WRITE, CREATE_NEW);
}

void append_to_file(const fs::path& path, std::string_view content) {
    write_file(path, content, FILE_APPEND_DATA, OPEN_ALWAYS);
}

bool try_to_move(const fs::path& from, const fs::path& to) {
    const DWORD flags = is_folder(from) ? 0 : MOVEFILE_REPLACE_EXISTING;
    // A reader, such as another shell's hook or a virus scanner, blocks this for a moment.
    for (int attempt = 0; ::MoveFileExW(from.c_str(), to.c_str(), flags) == 0; ++attempt) {
        if (const int code = last_errno(); (code != EACCES && code != EBUSY) || attempt == 60) {
            errno = code;
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(2 * attempt));
    }
    return true;
}

bool try_to_exchange(const fs::path& /*first*/, const fs::path& /*second*/) {
    return false;
}

void replace_file(const fs::path& path, std::string_view content) {
    const fs::path staged = hidden_sibling(path, unique_suffix());
    write_new_file(staged, content);
    if (!try_to_move(staged, path)) {
        const int code = errno;
        ::DeleteFileW(staged.c_str());
        throw file_error("write", path, code);
    }
}

void make_link(const fs::path& link, const fs::path& /*target*/) {
    throw Error(fmt::format("{} would be a link, and cudaenv makes none on Windows", link),
                "use what NVIDIA publishes for Windows");
}

void link_or_copy(const fs::path& from, const fs::path& to) {
    if (::CreateHardLinkW(to.c_str(), from.c_str(), nullptr) == 0 &&
        ::CopyFileW(from.c_str(), to.c_str(), TRUE) == 0) {
        throw file_error("create", to, last_errno());
    }
}

void make_folders(const fs::path& directory) {
    std::error_code error;
    fs::create_directories(directory, error);
    if (error) {
        throw file_error("create", directory, error.default_error_condition().value());
    }
}

void remove_tree(const fs::path& path) {
    std::error_code error;
    // MinGW's remove_all would follow a link to a directory, and empty that.
    std::ignore = is_link(path) ? fs::remove(path, error) : fs::remove_all(path, error) > 0;
    if (error && link_status(path)) {
        throw file_error("remove", path, error.default_error_condition().value());
    }
}

FileLock::FileLock(const fs::path& path, const std::function<void()>& on_wait) {
    // The lock is the open file itself, which is not shared with other processes.
    for (int attempt = 0;; ++attempt) {
        if (Handle file = owned(
                ::CreateFileW(path.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS, 0, nullptr))) {
            descriptor_ = HandleToLong(file.release());
            return;
        }
        if (const int code = last_errno(); code != EBUSY || (!on_wait && attempt == 3000)) {
            throw file_error("lock", path, code);
        }
        if (on_wait && attempt == 0) {
            on_wait();
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

FileLock::~FileLock() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): handles fit 32 bits
    ::CloseHandle(LongToHandle(descriptor_));
}

TemporaryFolder::TemporaryFolder(const fs::path& parent)
    : path_(parent / ("cudaenv-" + unique_suffix())) {
    if (::CreateDirectoryW(path_.c_str(), nullptr) == 0) {
        throw file_error("create", path_, last_errno());
    }
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace cudaenv
