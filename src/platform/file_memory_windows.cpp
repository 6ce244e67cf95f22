#include "platform/file_memory.hpp"

namespace cudaenv {

FileMemory::FileMemory(const Machine& /*machine*/, const Variables& /*variables*/) {}

void FileMemory::list_early(const fs::path& /*directory*/) {}

void FileMemory::end() noexcept {}

} // namespace cudaenv
