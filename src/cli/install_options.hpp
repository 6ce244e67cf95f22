#pragma once

#include "cli/common.hpp"
#include "install/installer.hpp"

namespace cudaenv {

// The options that say where to get things, and where to put them.

Parameter from_option();
Parameter mirror_option();
Parameter download_only_option();
Parameter stall_timeout_option();

struct StoreChoice {
    fs::path directory;
    Readers readers = Readers::owner;
};

/// Gathers what the sources need. The mirror is the first of: --mirror, the user's setting, the
/// site's setting, NVIDIA's server.
Supplies supplies_for(const Session& session, const Arguments& arguments, const StoreChoice& store);

/// The stores that a command can mean: that of --prefix alone, or else the user's, the site's and
/// the default one. Throws where there is none.
std::vector<StoreChoice> stores_for(const Session& session, const Arguments& arguments);

/// The store to install into: the directory of --download-only, or else the first that `stores_for`
/// gives. The site's store is skipped for a user who may not write to it.
StoreChoice store_to_fill(const Session& session, const Arguments& arguments);

/// The file that an option's value names, or nothing for a version or a source's name. Throws if
/// the value looks like a file that does not exist.
std::optional<fs::path> typed_file(const Machine& machine, const std::string& typed);

/// Sets the source or the .run file that --from names.
void take_source_option(Wishes& wishes, const Machine& machine, const Arguments& arguments);

/// Says that another cudaenv holds the store's lock.
void report_wait(const Machine& machine, const Store& store);

/// The version in a request, which is empty for "latest". Throws `UsageError` for a name.
Version version_asked_by(const Request& request);
/// The version given to a library's flag, which is empty for "latest". Throws `UsageError`.
Version typed_library_version(const LibraryKind& kind, const std::string& typed);

} // namespace cudaenv
