#pragma once

#include "core/path.hpp"
#include "core/text.hpp"

#include <functional>
#include <map>

namespace cudaenv {

/// The dynamic section of a 64-bit program or shared library. A damaged file gives partial answers,
/// and never throws.
class ElfFile {
public:
    /// Nothing if the file is not a 64-bit ELF file.
    static std::optional<ElfFile> read(const fs::path& file);

    std::optional<std::string> soname() const;
    Strings needed() const;
    /// DT_RPATH, which comes before LD_LIBRARY_PATH and also serves the libraries that this one
    /// loads. The loader ignores it where there is a `run_path`.
    Paths old_run_path() const;
    /// DT_RUNPATH, which comes after LD_LIBRARY_PATH.
    std::optional<Paths> run_path() const;

    /// Every name in its table of strings.
    Strings names() const;
    /// The symbols that it needs from other files, if `is_wanted` holds. Weak ones are left out.
    Strings undefined_symbols(const std::function<bool(std::string_view)>& is_wanted) const;
    /// The `symbol_hash` of each symbol that it defines. The names would take twenty times the
    /// memory. Nothing where its table is damaged.
    std::optional<std::vector<std::uint32_t>> defined_hashes() const;

private:
    struct Segment {
        std::uint64_t address;
        std::uint64_t offset;
        std::uint64_t size;
    };

    std::optional<std::uint64_t> value_of_tag(std::int64_t tag) const;
    /// Where the table that a tag points to lies in the file.
    std::optional<std::uint64_t> offset_of(std::int64_t tag) const;
    std::string string_table() const;
    /// Visits the symbols that the GNU hash table leaves out, or all of them in a file that has no
    /// such table. Weak undefined symbols are skipped.
    void for_each_listed_symbol(
        const std::function<void(std::string_view name, bool is_defined)>& visit) const;
    Strings strings_of(std::int64_t tag) const;
    Paths directories_of(std::int64_t tag) const;

    fs::path file_;
    std::vector<Segment> segments_;
    std::multimap<std::int64_t, std::uint64_t> entries_;
};

/// A symbol's GNU hash, without the lowest bit, which files use to mark the end of a chain.
std::uint32_t symbol_hash(std::string_view name);

/// Gives nothing for a file that is not a 64-bit shared library with a soname.
std::optional<std::string> read_soname(const fs::path& library);

/// The symbol versions of libstdc++, such as "CXXABI_1.3", that a library needs or defines.
Strings cxx_runtime_versions(const fs::path& library);

bool is_32_bit_elf(const fs::path& library);

} // namespace cudaenv
