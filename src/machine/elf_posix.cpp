#include "machine/elf_posix.hpp"

#include "platform/files.hpp"

#include <cstring>

#include <elf.h>

namespace cudaenv {
namespace {

constexpr std::size_t most_symbols = 1 << 19;

template <typename Record>
std::vector<Record> read_records(const fs::path& file, std::uint64_t offset, std::size_t count,
                                 std::size_t most = 1024) {
    const std::string bytes =
        read_part(file, offset, std::min(count, most) * sizeof(Record)).value_or("");
    std::vector<Record> records(bytes.size() / sizeof(Record));
    if (!records.empty()) {
        std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
    }
    return records;
}

/// A GNU hash table starts with this. Then come a filter, the buckets, and a hash for each symbol.
struct HashHeader {
    std::uint32_t buckets;
    /// The symbols before this one are the undefined ones.
    std::uint32_t first_symbol;
    std::uint32_t filter_words;
    std::uint32_t shift;
};

} // namespace

std::optional<ElfFile> ElfFile::read(const fs::path& file) {
    const auto header = read_records<Elf64_Ehdr>(file, 0, 1);
    if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG "\x02", SELFMAG + 1) != 0) {
        return std::nullopt;
    }
    ElfFile elf;
    elf.file_ = file;
    for (const Elf64_Phdr& segment :
         read_records<Elf64_Phdr>(file, header[0].e_phoff, header[0].e_phnum)) {
        if (segment.p_type == PT_LOAD) {
            elf.segments_.push_back({segment.p_vaddr, segment.p_offset, segment.p_filesz});
        } else if (segment.p_type == PT_DYNAMIC && elf.entries_.empty()) {
            for (const Elf64_Dyn& entry : read_records<Elf64_Dyn>(
                     file, segment.p_offset, segment.p_filesz / sizeof(Elf64_Dyn))) {
                if (entry.d_tag == DT_NULL) {
                    break;
                }
                elf.entries_.emplace(entry.d_tag, entry.d_un.d_val);
            }
        }
    }
    return elf;
}

std::optional<std::uint64_t> ElfFile::value_of_tag(std::int64_t tag) const {
    const auto found = entries_.find(tag);
    return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint64_t> ElfFile::offset_of(std::int64_t tag) const {
    const auto address = value_of_tag(tag);
    for (const Segment& segment : segments_) {
        if (address && *address - segment.address < segment.size) {
            return segment.offset + (*address - segment.address);
        }
    }
    return std::nullopt;
}

std::string ElfFile::string_table() const {
    const auto table = offset_of(DT_STRTAB);
    const std::uint64_t size =
        std::min<std::uint64_t>(value_of_tag(DT_STRSZ).value_or(0), 16 << 20);
    return table ? read_part(file_, *table, size).value_or("") : "";
}

Strings ElfFile::strings_of(std::int64_t tag) const {
    Strings strings;
    const auto table = offset_of(DT_STRTAB);
    for (auto [entry, end] = entries_.equal_range(tag); table && entry != end; ++entry) {
        const std::string text = read_part(file_, *table + entry->second,
                                           tag == DT_NEEDED || tag == DT_SONAME ? 256 : 16384)
                                     .value_or("");
        if (!text.empty() && text.front() != '\0') {
            strings.push_back(text.substr(0, text.find('\0')));
        }
    }
    return strings;
}

Paths ElfFile::directories_of(std::int64_t tag) const {
    Paths directories;
    const std::string origin = file_.parent_path().string();
    for (const std::string& entry : words_in(join(strings_of(tag), ":"), ":")) {
        directories.emplace_back(
            replaced(replaced(entry, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", origin));
    }
    return directories;
}

std::optional<std::string> ElfFile::soname() const {
    const Strings names = strings_of(DT_SONAME);
    return names.empty() ? std::nullopt : std::optional(names.front());
}

Strings ElfFile::needed() const {
    return strings_of(DT_NEEDED);
}

Paths ElfFile::old_run_path() const {
    return entries_.contains(DT_RUNPATH) ? Paths{} : directories_of(DT_RPATH);
}

std::optional<Paths> ElfFile::run_path() const {
    return entries_.contains(DT_RUNPATH) ? std::optional(directories_of(DT_RUNPATH)) : std::nullopt;
}

Strings ElfFile::names() const {
    return split(string_table(), '\0');
}

void ElfFile::for_each_listed_symbol(
    const std::function<void(std::string_view name, bool is_defined)>& visit) const {
    const auto symbols = offset_of(DT_SYMTAB);
    const auto hashes = offset_of(DT_GNU_HASH) ? offset_of(DT_GNU_HASH) : offset_of(DT_HASH);
    // In a DT_HASH table, the field in the place of `first_symbol` counts all symbols.
    const auto header =
        hashes ? read_records<HashHeader>(file_, *hashes, 1) : std::vector<HashHeader>{};
    if (!symbols || header.empty()) {
        return;
    }
    const std::string table = string_table();
    for (const Elf64_Sym& symbol :
         read_records<Elf64_Sym>(file_, *symbols, header[0].first_symbol, most_symbols / 4)) {
        const bool is_defined = symbol.st_shndx != SHN_UNDEF;
        const std::string_view rest = std::string_view(table).substr(
            std::min<std::size_t>(symbol.st_name, table.size()), 8192);
        const std::size_t end = rest.find('\0');
        if (end != std::string_view::npos &&
            (is_defined || ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL)) {
            visit(rest.substr(0, end), is_defined);
        }
    }
}

Strings ElfFile::undefined_symbols(const std::function<bool(std::string_view)>& is_wanted) const {
    Strings found;
    for_each_listed_symbol([&](std::string_view name, bool is_defined) {
        if (!is_defined && is_wanted(name)) {
            found.emplace_back(name);
        }
    });
    return found;
}

std::optional<std::vector<std::uint32_t>> ElfFile::defined_hashes() const {
    const auto table = offset_of(DT_GNU_HASH);
    if (!table) {
        std::vector<std::uint32_t> hashes;
        for_each_listed_symbol([&](std::string_view name, bool is_defined) {
            if (is_defined) {
                hashes.push_back(symbol_hash(name));
            }
        });
        return hashes;
    }
    const auto header = read_records<HashHeader>(file_, *table, 1);
    if (header.empty() || header[0].buckets > most_symbols) {
        return std::nullopt;
    }
    const std::uint64_t start =
        *table + sizeof(HashHeader) + (8 * std::uint64_t{header[0].filter_words});
    const auto buckets = read_records<std::uint32_t>(file_, start, header[0].buckets, most_symbols);
    const std::uint32_t last_chain = buckets.empty() ? 0 : std::ranges::max(buckets);
    if (last_chain < header[0].first_symbol) {
        return std::vector<std::uint32_t>{};
    }
    // The file does not say how many hashes it has. The last chain ends at its first odd hash.
    const std::size_t before = last_chain - header[0].first_symbol;
    auto hashes = read_records<std::uint32_t>(file_, start + (4 * buckets.size()), before + 1024,
                                              most_symbols);
    std::size_t end = before;
    while (end < hashes.size() && (hashes[end] & 1) == 0) {
        ++end;
    }
    if (end >= hashes.size()) {
        return std::nullopt;
    }
    hashes.resize(end + 1);
    for (std::uint32_t& hash : hashes) {
        hash &= ~1U;
    }
    return hashes;
}

std::uint32_t symbol_hash(std::string_view name) {
    std::uint32_t hash = 5381;
    for (const char each : name) {
        hash = (hash * 33) + static_cast<unsigned char>(each);
    }
    return hash & ~1U;
}

bool is_32_bit_elf(const fs::path& library) {
    return read_head(library, SELFMAG + 1) == ELFMAG "\x01";
}

std::optional<std::string> read_soname(const fs::path& library) {
    const auto elf = ElfFile::read(library);
    return elf ? elf->soname() : std::nullopt;
}

Strings cxx_runtime_versions(const fs::path& library) {
    const auto elf = ElfFile::read(library);
    Strings names = elf ? elf->names() : Strings{};
    std::erase_if(names, [](const std::string& name) {
        return !name.starts_with("GLIBCXX_") && !name.starts_with("CXXABI_");
    });
    return names;
}

} // namespace cudaenv
