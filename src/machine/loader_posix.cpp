#include "machine/loader_posix.hpp"

#include "platform/files.hpp"
#include "platform/host.hpp"

#include <cstring>

namespace cudaenv {
namespace {

/// Reads /etc/ld.so.cache. After its magic text comes the count, and from byte 48 entries of 24
/// bytes: flags, then the offsets of the name and the path. Before glibc 2.32 a cache in an older
/// format stands in front.
std::map<std::string, fs::path> read_cache(const Machine& machine) {
    const std::string file = read_head(machine.root / "etc/ld.so.cache", 16 << 20).value_or("");
    const std::string_view cache =
        std::string_view(file).substr(std::min(file.find("glibc-ld.so.cache1.1"), file.size()));
    const auto number_at = [&](std::size_t offset) {
        std::uint32_t number = 0;
        if (offset + sizeof number <= cache.size()) {
            std::memcpy(&number, cache.data() + offset, sizeof number);
        }
        return std::size_t{number};
    };
    const auto text_at = [&](std::size_t offset) {
        const std::string_view rest = cache.substr(std::min(offset, cache.size()), 4096);
        return std::string(rest.substr(0, rest.find('\0')));
    };
    std::map<std::string, fs::path> libraries;
    for (std::size_t index = 0, entry = 48; index < number_at(20) && entry < cache.size();
         ++index, entry += 24) {
        const bool is_64_bit = (number_at(entry) & 0xff00) != 0;
        if (is_64_bit) {
            libraries.emplace(text_at(number_at(entry + 4)),
                              machine.root /
                                  fs::path(text_at(number_at(entry + 8))).relative_path());
        }
    }
    return libraries;
}

} // namespace

std::optional<Version> version_in_file_name(const fs::path& library) {
    const std::string name = library.filename().string();
    const auto version = Version::parse(name.substr(std::min(name.rfind(".so.") + 4, name.size())));
    return version && version->numbers.size() > 1 ? version : std::nullopt;
}

Loader::Loader(const Machine& machine, const Variables& variables) : cache_(read_cache(machine)) {
    for (const std::string& entry : entries_of(variables, "LD_LIBRARY_PATH")) {
        search_path_.push_back(entry.starts_with('/') ? fs::path(entry)
                                                      : machine.working_directory / entry);
    }
    for (const std::string& directory :
         {fmt::format("lib/{}", multiarch_name()), std::string("lib64"), std::string("lib")}) {
        system_directories_.push_back(machine.root / "usr" / directory);
        system_directories_.push_back(machine.root / directory);
    }
}

std::optional<LoadedLibrary> Loader::find(const std::string& name, const Paths& before,
                                          const Paths& after) const {
    Paths candidates;
    for (const Paths* directories : {&before, &search_path_, &after}) {
        for (const fs::path& directory : *directories) {
            candidates.push_back(directory / name);
        }
    }
    if (const auto cached = cache_.find(name); cached != cache_.end()) {
        candidates.push_back(cached->second);
    }
    for (const fs::path& directory : system_directories_) {
        candidates.push_back(directory / name);
    }
    for (const fs::path& candidate : candidates) {
        if (const auto real = real_path(candidate);
            real && read_head(*real, 1) && !is_32_bit_elf(*real)) {
            return LoadedLibrary{candidate, *real, version_in_file_name(*real)};
        }
    }
    return std::nullopt;
}

} // namespace cudaenv
