#pragma once

#include "platform/files.hpp"

namespace cudaenv {

/// The system calls behind the questions that a `FileMemory` can answer. They always reach the file
/// system, and set errno where they give nothing.
namespace lookups {

std::optional<FileStatus> file_status(const char* path);
std::optional<FileStatus> link_status(const char* path);
bool can_run(const char* path);
std::optional<std::string> real_path(const char* path);
/// Unsorted, and without "." and "..".
std::optional<Strings> names_in(const char* directory, std::string_view prefix);

} // namespace lookups
} // namespace cudaenv
