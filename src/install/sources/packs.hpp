#pragma once

#include "install/source.hpp"

namespace cudaenv {

// What comes from conda-forge, PyPI or the user's file has no place on NVIDIA's server. So
// --download-only packs the finished tree, and the machine that installs it needs no client.

/// One finished install on a mirror. Its receipt names the source that it first came from.
struct Pack {
    Receipt receipt;
    Part archive;
};

/// The packs on a mirror, newest first. NVIDIA's own server is not asked.
std::vector<Pack> packs_on(const Mirror& mirror);

/// Whether a pack is that product, in a version that starts with the wanted one. An empty source
/// in `wanted` stands for any. This leaves the components aside.
bool is_release_of(const Pack& pack, const Receipt& wanted);
Components lacking_in(const Pack& pack, const Receipt& wanted);

Recipe recipe_for(const Pack& pack, const Mirror& mirror, const Order& order);

/// The receipt of a pack in a directory that has all that is wanted, and the right sum.
std::optional<Receipt> intact_pack_in(const fs::path& directory, const Receipt& wanted);

/// Adds a store's staged tree to the packs in the store's directory.
void pack_staged_tree(const Store& store, const Receipt& receipt);

} // namespace cudaenv
