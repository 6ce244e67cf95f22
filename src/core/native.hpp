#pragma once

// The one header that asks which system this is. All else that differs is in files whose names end
// in _posix or _windows, or is a layout or a format.

#include <string_view>

// The build defines CUDAENV_STD_FILESYSTEM where it cannot link Boost.Filesystem: MinGW has no
// package of it, and conda-forge no static library.
#ifdef CUDAENV_STD_FILESYSTEM
#include <filesystem>
#else
#include <boost/filesystem/path.hpp>
#endif

namespace cudaenv {

#ifdef CUDAENV_STD_FILESYSTEM
namespace fs = std::filesystem;
#else
namespace fs = boost::filesystem;
#endif

#ifdef _WIN32
constexpr bool is_windows = true;
#else
constexpr bool is_windows = false;
#endif

constexpr char list_separator = is_windows ? ';' : ':';
constexpr std::string_view path_separators = is_windows ? "/\\" : "/";
constexpr const char* program_suffix = is_windows ? ".exe" : "";
constexpr const char* nvcc_file = is_windows ? "bin\\nvcc.exe" : "bin/nvcc";

// Where the compiler, the linker and the loader look.
constexpr const char* header_list = is_windows ? "INCLUDE" : "CPATH";
constexpr const char* linker_list = is_windows ? "LIB" : "LIBRARY_PATH";
constexpr const char* loader_list = is_windows ? "PATH" : "LD_LIBRARY_PATH";
/// Where programs are looked for when there is no PATH.
constexpr const char* default_path = is_windows ? "" : "/usr/local/bin:/usr/bin:/bin";

/// A character of a path or of a variable's name, in the form in which it is compared. Windows
/// ignores case, and has two separators.
constexpr char folded(char character) {
    if (is_windows && character >= 'A' && character <= 'Z') {
        return static_cast<char>(character - 'A' + 'a');
    }
    return is_windows && character == '\\' ? '/' : character;
}

} // namespace cudaenv
