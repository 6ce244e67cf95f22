#pragma once

#include "core/path.hpp"
#include "core/version.hpp"

#include <optional>
#include <string>

namespace cudaenv {

struct Layout;

struct Toolkit {
    /// How its files are arranged. See find/layouts/.
    const Layout* layout = nullptr;
    /// Where its files are, with links resolved.
    fs::path root;
    /// Major and minor: 12.4.
    Version version;
    /// The release, such as 12.4.1. It is absent where the files do not say.
    std::optional<Version> release;
    /// For an unknown release, those that it cannot be, going by its builds of nvcc and cudart.
    std::vector<Version> ruled_out;
    /// nvcc's full version, such as 12.4.131. It is absent where the files do not say.
    std::optional<Version> nvcc_build;
    /// Absent in a runtime-only toolkit.
    std::optional<fs::path> nvcc;
    /// The directory of cuda.h, which a runtime-only toolkit may lack.
    fs::path headers;
    /// How it was found, as `list` shows it.
    std::string origin;
    /// Given with `add --name`.
    std::string name;
};

/// The third number of a release counts updates; a larger one is a build number or a date.
constexpr int highest_update_number = 19;

} // namespace cudaenv
