#pragma once

#include "machine/loader_posix.hpp"

#include <memory>

namespace cudaenv {

/// The shared libraries that a process would have, worked out from their files. Nothing is run.
/// Copies are independent, so each package can be tried on a copy that has a framework loaded.
class ProcessImage {
public:
    struct Object {
        fs::path file;
        /// It is absent where the file is no ELF file.
        std::optional<ElfFile> elf;
        /// Its own DT_RPATH, and then those of the objects that led to it.
        Paths old_run_path;
    };
    /// Something that an object needs, and that was not found.
    struct Lack {
        /// A soname or a symbol.
        std::string name;
        fs::path needed_by;
    };

    /// Starts with the program, and what LD_PRELOAD names.
    ProcessImage(const Loader& loader, const fs::path& program, const Variables& variables);

    /// Adds directories in which a library is looked for when all else has failed.
    void rescue_from(const Paths& directories) { append(rescue_, directories); }
    /// Loads a file by its path, with all that it needs.
    void load(const fs::path& file);
    /// Loads a library by its name, as dlopen does when the file `caller` calls it.
    void open(const std::string& name, const fs::path& caller);

    /// The loaded objects, by file name and by soname. The first to be loaded under a name keeps
    /// it.
    const std::map<std::string, std::shared_ptr<const Object>>& objects() const { return objects_; }
    const std::vector<Lack>& missing() const { return missing_; }
    /// The symbols that a file needs and that no loaded object defines, if `is_wanted` holds.
    Strings unresolved(const ElfFile& elf,
                       const std::function<bool(std::string_view)>& is_wanted) const;

private:
    std::shared_ptr<const Object> add(const fs::path& file, const std::string& name,
                                      const Object& parent);
    std::shared_ptr<const Object> search(const std::string& name, const Object& parent);
    void follow(std::shared_ptr<const Object> first);

    const Loader* loader_;
    std::shared_ptr<const Object> program_;
    Paths rescue_;
    std::map<std::string, std::shared_ptr<const Object>> objects_;
    std::vector<Lack> missing_;
    /// The sorted hashes of the symbols that each file defines. Copies share it.
    std::shared_ptr<std::map<fs::path, std::optional<std::vector<std::uint32_t>>>> symbols_;
};

} // namespace cudaenv
