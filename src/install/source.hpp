#pragma once

#include "install/pipeline.hpp"
#include "install/recipe.hpp"
#include "platform/machine.hpp"

namespace cudaenv {

/// What sources work with.
struct Supplies {
    const Machine& machine;
    /// The environment for the programs that they run.
    Variables variables;
    Mirror mirror;
    Store store;
    /// The name of the source to take where nothing else decides.
    std::string source;
};

/// One place that toolkits or libraries come from. Each is defined in one file of sources/.
struct Source {
    /// The name that receipts keep.
    std::string_view name;
    /// These two make a recipe and change nothing. They throw if the source has no such version.
    Recipe (*toolkit)(const Supplies&, const Order&) = nullptr;
    Recipe (*library)(const Supplies&, const LibraryOrder&) = nullptr;
    /// Fills the store's staging directory, and returns the receipt as the files turned out.
    Receipt (*make)(const Supplies&, const Recipe&, const Observer&);
    /// Lists what it has, newest first, and adds a note where it cannot be sure.
    std::vector<Offer> (*offers)(const Supplies&, std::vector<Problem>& notes) = nullptr;
    /// How many times its own size a download takes once it is unpacked.
    std::uint64_t growth = 3;
    /// Whether its files are those of NVIDIA's server, so that a mirror can hold them as they are.
    bool is_on_mirror = false;
};

extern const Source archives_source;
extern const Source conda_forge_source;
extern const Source library_file_source;
extern const Source packs_source;
extern const Source pypi_source;
extern const Source run_file_source;

const Source& source_of(const Receipt& receipt);
const Source& source_of(const Recipe& recipe);

/// The sources behind a name that --from takes. Throws `UsageError`.
std::vector<const Source*> sources_named(const std::string& name);

/// Plans a g++ of that major version.
Recipe gcc_from_conda(const Supplies& supplies, int major);

// What the sources share.

/// Before this release, NVIDIA's manifests have no compiler.
inline const Version first_release_in_archives{{11, 4, 2}};

bool is_sha256(std::string_view text);

/// The part for a file that the user gave. Throws for what cannot be an archive.
Part local_part(const fs::path& file, const std::string& sha256);

/// Downloads, verifies and unpacks a recipe's parts into the store's staging directory.
void unpack_parts(const Supplies& supplies, const Recipe& recipe, const PartPlacement& placement,
                  const Observer& observer);

/// Throws for a component that the order names and the release does not have.
void require_named(const Order& order, const Components& offered, const Receipt& release);

/// The error for a mirror that has a release, but not those components of it.
Error mirror_lacks(const Mirror& mirror, const Receipt& release, const Strings& names);

/// The remedy for a library that no source can download.
std::string how_to_give_file(const LibraryKind& kind);

/// Writes the version.json that NVIDIA's installer would have written.
void declare_release(const fs::path& tree, const Version& release,
                     const std::optional<Version>& nvcc);

} // namespace cudaenv
