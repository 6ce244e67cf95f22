#pragma once

#include "core/unicode.hpp"

#include <memory>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

namespace cudaenv {

// Text is UTF-8 throughout cudaenv, and UTF-16 only at the calls to Windows.

inline std::wstring wide(std::string_view text) {
    const std::u16string units = to_utf16(text);
    return {units.begin(), units.end()};
}

inline std::string narrow(std::wstring_view text) {
    return to_utf8(std::u16string(text.begin(), text.end()));
}

struct HandleCloser {
    void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};

using Handle = std::unique_ptr<void, HandleCloser>;

/// Takes over a handle. The result is empty where the call that returned it failed.
inline Handle owned(HANDLE handle) {
    return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

inline bool write_all(HANDLE file, std::string_view bytes) {
    DWORD written = 0;
    return bytes.empty() || (::WriteFile(file, bytes.data(), static_cast<DWORD>(bytes.size()),
                                         &written, nullptr) != 0 &&
                             written == bytes.size());
}

/// The errno that is nearest to the last error.
inline int last_errno() {
    switch (::GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_BAD_EXE_FORMAT:
        return ENOEXEC;
    default:
        return EIO;
    }
}

} // namespace cudaenv
