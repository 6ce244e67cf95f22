#pragma once

#include "core/path.hpp"
#include "project/formats/platform.hpp"

namespace cudaenv {

/// A package that a project asks for, or has locked.
struct Package {
    /// In lower case, with dashes.
    std::string name;
    bool is_conda = false;
    VersionRange versions = {};
    /// What stands in brackets behind its name.
    std::string extras = {};
    /// What tells its builds apart: "cu124" from "2.6.0+cu124", or conda's build string.
    std::string build = {};
    /// The index or channel that it is taken from.
    std::string index = {};
    fs::path file = {};
    std::size_t line = 0;

    static Package named(std::string_view name, bool is_conda = false);
    /// Takes the versions and the build from a constraint of pip's, Poetry's or conda's.
    void constrain(std::string_view constraint);
    /// Takes the name, the version, the build and the index from the address of a wheel or of a
    /// conda package.
    void locate(std::string_view address);
    /// "torch 2.6.0+cu124", or the name alone where the version is open.
    std::string label() const;
};

using Packages = std::vector<Package>;

/// A requirement as pip reads it. Nothing for another platform's, and for what is no requirement.
std::optional<Package> python_package(std::string_view requirement, const Platform& platform);
/// A spec such as "pytorch::pytorch=2.0.0=py3.9_cuda11.7_0", or the address of a package.
std::optional<Package> conda_package(std::string_view spec);

/// The CUDA in a tag such as "cu124", "py3.9_cuda11.3_0" or "cuda12x": a series or a major version.
std::optional<Version> cuda_in_tag(std::string_view text);

} // namespace cudaenv
