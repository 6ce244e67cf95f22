#pragma once

#include "install/source.hpp"

namespace cudaenv {

// A client is the user's conda, pip or uv. These functions serve all three.

/// The environment for a client. Under sudo, it must not write into the user's home.
Variables client_variables(const Supplies& supplies);

/// The directory in which clients keep their downloads and indexes. It belongs to cudaenv, so that
/// cudaenv can free the space. It is in the store during an install, and otherwise in the user's
/// cache.
std::optional<fs::path> client_cache(const Supplies& supplies);

/// Runs a client that downloads. Its own output speaks of directories that only cudaenv uses, so
/// that is not shown, and `progress` is asked instead. Throws if it fails.
void run_client(const Invocation& client, const Observer& observer,
                const std::function<Progress()>& progress);

/// Names the cause of a client's failure from its output, by data/client_failures.tsv. `usual` is
/// what to say where that has no row for it.
Error client_failure(const Invocation& client, std::string_view output, const Problem& usual);

} // namespace cudaenv
