#pragma once

#include "core/version.hpp"

namespace cudaenv {

/// The newest gcc that a toolkit's header accepts, by the table.
std::optional<int> newest_accepted_gcc(const Version& toolkit);

/// The newest gcc that works with a toolkit whose own header accepts up to `accepted`.
int newest_working_gcc(const Version& toolkit, int accepted);

/// The newest gcc up to `limit` that a distribution such as "debian 12" has as g++-N.
std::optional<int> packaged_gcc(const std::string& distribution, int limit);

/// The oldest CUDA that compiles with a glibc, if there is a limit. Newer glibc declares math
/// functions that older toolkits declare too, in another way.
std::optional<Version> oldest_cuda_for_glibc(const Version& glibc);

} // namespace cudaenv
