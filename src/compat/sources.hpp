#pragma once

#include "compat/libraries.hpp"

namespace cudaenv {

// Which sources of data/sources.tsv offer a toolkit or a library. Names come in the table's order.

Strings source_names();
/// `cuda` may be partial, such as 12. An empty one means the newest.
Strings sources_of_toolkit(const Version& cuda);
Strings sources_of_library(const LibraryKind& kind, const Version& version);

/// The manifests' name for a processor, such as linux-x86_64 for the target x86_64-linux. Before
/// CUDA 13, a Jetson cannot run the builds for Arm servers, and has its own.
std::string manifest_platform(std::string_view cuda_target, bool is_jetson, const Version& cuda);

/// " --from NAME" for a printed install command, with the first source of `having`. It is empty if
/// the user's `source` setting is one of them. An empty setting means the default source.
std::string from_flag(const std::string& source, const Strings& having);

} // namespace cudaenv
