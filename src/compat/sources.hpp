#pragma once

#include "compat/libraries.hpp"

namespace cudaenv {

// Which of the sources in data/sources.tsv have what. Each answer has their names, in that order.

Strings source_names();
/// `cuda` is leading numbers, and has none for the newest.
Strings sources_of_toolkit(const Version& cuda);
Strings sources_of_library(const LibraryKind& kind, const Version& version);

/// The manifests' name for a processor, such as linux-x86_64 for the target x86_64-linux. Before
/// CUDA 13, a Jetson cannot run the builds for Arm servers, and has its own.
std::string manifest_platform(std::string_view cuda_target, bool is_jetson, const Version& cuda);

/// What a printed command needs, to get a thing that those sources have: " --from NAME", or nothing
/// where the user's `source` is among them. That is empty for the default.
std::string from_flag(const std::string& source, const Strings& having);

} // namespace cudaenv
