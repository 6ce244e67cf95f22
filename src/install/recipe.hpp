#pragma once

#include "compat/libraries.hpp"
#include "install/store.hpp"

namespace cudaenv {

/// The toolkit that is asked for.
struct Order {
    /// The first numbers of its version. It is empty for the newest.
    Version version;
    Components components = {};
    /// The components that the user named, which must therefore exist.
    Components named = {};
    /// The install that is there already, and is to get the components that it lacks.
    std::optional<Installed> base = {};
    /// A .run file that the user downloaded.
    std::optional<fs::path> file = {};
    /// The sum that a .run file must have, in place of the one that cudaenv knows.
    std::string sha256 = {};
    /// Whether to get again what the base has.
    bool is_forced = false;

    /// Whether a component need not be downloaded, because the base has it.
    bool has_already(const std::string& component) const {
        return base && !is_forced && base->components.contains(component);
    }
};

/// The library that is asked for.
struct LibraryOrder {
    const LibraryKind* kind = nullptr;
    /// The first numbers of its version. It is empty for the newest.
    Version version = {};
    /// An archive that the user downloaded, and the sum that it must have, if they gave one.
    std::optional<fs::path> file = {};
    std::string sha256 = {};
    /// The series of the toolkit that it is for.
    Version cuda = {};
    /// The first version that has dropped one of this machine's GPUs.
    std::optional<Version> too_new = {};
};

/// One file to download and unpack, or one package that conda will get.
struct Part {
    std::string name;
    /// Its size in bytes, or zero where that is not known.
    std::uint64_t size = 0;
    /// Its path on the mirror, an absolute path for a local file, or a package's exact spec.
    std::string path = {};
    /// Only a file that the user gave may have no sum.
    std::string sha256 = {};

    bool is_local() const { return is_absolute_text(path); }
};

/// How to get one toolkit or one library. It is plain data, and making one changes nothing.
struct Recipe {
    /// What it will give, as far as that is known beforehand.
    Receipt receipt;
    /// Where it comes from, in words for people.
    std::string origin;
    std::vector<Part> parts;
    /// The toolkit that it is to make, or that a library is for.
    Order order = {};
    /// The build of nvcc, where a manifest tells.
    std::optional<Version> nvcc_build = {};
    /// What a package manager is asked for, where one gets the parts.
    Strings specs = {};
    /// Whether the parts' sizes are estimates, taken from another release.
    bool has_rough_sizes = false;
    /// The files that a copy of the mirror needs besides the parts, by their paths.
    std::map<std::string, std::string> manifests = {};
    /// Whether its one part is a whole install, which --download-only packed.
    bool is_packed = false;
};

/// A version that `install` can get.
struct Offer {
    /// The kind of library, or null for a toolkit.
    const LibraryKind* library = nullptr;
    Version version;
    /// The name that `list --remote` shows for where it comes from.
    std::string source;

    bool operator==(const Offer&) const = default;
};

} // namespace cudaenv
