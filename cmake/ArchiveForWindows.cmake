# Debian has no libarchive for MinGW, so this compiles the source that scripts/cross.sh fetches.
# Its own CMake project crashes CMake 3.25 in a cross build, and its autotools take four minutes.
set(CUDAENV_ARCHIVE_SOURCE ${PROJECT_BINARY_DIR}/libarchive CACHE PATH "libarchive's unpacked source")
file(GLOB archive_sources ${CUDAENV_ARCHIVE_SOURCE}/libarchive/*.c)
if(NOT archive_sources)
  message(FATAL_ERROR "There is no source of libarchive in ${CUDAENV_ARCHIVE_SOURCE}. "
                      "Run scripts/package windows, or set CUDAENV_ARCHIVE_SOURCE.")
endif()
# The formats and filters that cudaenv does not use.
list(FILTER archive_sources EXCLUDE REGEX
     "/archive_[a-z_]*(disk|digest|blake2|match|7zip|cab|iso9660|lha|rar5?|xar|mtree|warc|pax|shar|(us|v7|gnu)tar)[a-z0-9_]*\\.c$")

# libarchive ships this configuration for MinGW. It asks for Windows 2000, and has no zlib.
file(GENERATE OUTPUT archive_config.h CONTENT "#undef _WIN32_WINNT
#include \"${CUDAENV_ARCHIVE_SOURCE}/contrib/android/config/windows_host.h\"
#undef _WIN32_WINNT
#undef WINVER
#define _WIN32_WINNT 0x0A00
#define HAVE_ZLIB_H 1
#define __LIBARCHIVE_CONFIG_H_INCLUDED 1
")

enable_language(C)
add_library(cudaenv_archive STATIC ${archive_sources})
set_target_properties(cudaenv_archive PROPERTIES UNITY_BUILD OFF)
target_compile_options(cudaenv_archive PRIVATE -w -O1)
target_compile_definitions(cudaenv_archive PUBLIC LIBARCHIVE_STATIC
                           PRIVATE PLATFORM_CONFIG_H="${PROJECT_BINARY_DIR}/archive_config.h")
target_include_directories(cudaenv_archive SYSTEM PUBLIC ${CUDAENV_ARCHIVE_SOURCE}/libarchive)
add_dependency(archive cudaenv_archive z bcrypt)
