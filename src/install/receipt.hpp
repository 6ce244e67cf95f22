#pragma once

#include "compat/components.hpp"
#include "compat/libraries.hpp"
#include "core/path.hpp"

namespace cudaenv {

/// "CUDA" for null, or else the library's name.
std::string product_name(const LibraryKind* library);

/// The same with a version, if that has any numbers: "cuDNN 9.1".
std::string product_label(const LibraryKind* library, const Version& version);

Components components_without(const Components& all, const Components& excluded);

/// What cudaenv put into a directory. See cudaenv-files(5).
struct Receipt {
    /// The kind of library, or null for a toolkit.
    const LibraryKind* library = nullptr;
    Version version;
    /// The name of the `Source` that it came from.
    std::string source;
    Components components = {};
    /// The CUDA that a library was built for, where that is known.
    std::optional<Version> cuda = {};
    /// Whether it is a host compiler, and so neither a toolkit nor a library.
    bool is_gcc = false;
    /// The bytes of its files when it was installed. Release 0.1.0 did not note that.
    std::optional<std::uint64_t> size = {};
    /// The components that were asked for, but that its release or its source does not have. They
    /// are in `components` too, so that asking for them again installs nothing.
    Components absent = {};

    Components present_components() const;
    bool is_toolkit() const { return library == nullptr && !is_gcc; }
    std::string product() const { return is_gcc ? "gcc" : product_name(library); }
    /// Its name and version, such as "CUDA 12.4.1" or "NCCL 2.21.5 for CUDA 12".
    std::string label() const;
};

struct Installed : Receipt {
    fs::path root;

    /// The size in its receipt, or else that of its files now.
    std::uint64_t bytes() const;
};

/// Gives nothing for other text, and for a product that only a later release knows.
std::optional<Receipt> parse_receipt(std::string_view text);
std::string receipt_text(const Receipt& receipt);

} // namespace cudaenv
