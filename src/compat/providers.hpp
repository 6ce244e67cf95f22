#pragma once

#include "compat/libraries.hpp"
#include "compat/table.hpp"

namespace cudaenv {

/// Who provides a library, a header, a program or a symbol. This is a row of data/providers.tsv.
struct Provider : Row {
    std::string name = (*this)["name"];
    std::string label = (*this)["label"];

    bool is_driver() const { return name == "driver"; }
    bool is_torch() const { return name == "torch"; }
    /// Whether doctor has checks for this provider alone: NAME.missing, .incomplete and .conflict.
    bool has_own_checks() const { return (*this)["own_checks"] == "yes"; }
    /// Whether it is a component of the toolkit, and so has the toolkit's version.
    bool is_component() const;
};

/// The provider that lists `thing` under "libraries", "headers" or "programs", or null.
const Provider* provider_of(std::string_view column, std::string_view thing);
const Provider* provider_of_symbol(std::string_view symbol);

/// The row of data/libraries.tsv for a provider. Null if there is no such row, or no provider.
const LibraryKind* library_kind_of(const Provider* provider);

/// What the name of a shared library tells.
struct LibraryName {
    const Provider* provider = nullptr;
    /// What follows -l.
    std::string stem;
    /// The version at the end of the name. It is empty where there is none, as in libnccl.so.
    Version number;
    /// The toolkits that have a library of this name, where the name tells.
    std::optional<VersionRange> cuda;

    /// Reads libcublas.so.12, cublas64_12.dll, and the libcudart-d0da41ae.so.11.0 inside a wheel.
    static std::optional<LibraryName> parse(std::string_view file);
};

/// The name by which programs load a library of a toolkit: libcufft.so.11 for CUDA 12.
std::string soname_in(const Version& cuda, const std::string& stem);

/// The toolkits that have a function, a header or an option of nvcc, where only some do.
std::optional<VersionRange> toolkits_with(std::string_view name);

} // namespace cudaenv
