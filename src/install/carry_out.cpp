#include "install/carry_out.hpp"

#include "core/file_operations.hpp"
#include "find/layouts/layout.hpp"
#include "install/arrange.hpp"
#include "install/sources/packs.hpp"

namespace cudaenv {
namespace {

void check_free_space(const Supplies& supplies, const Recipe& recipe, std::uint64_t growth) {
    const Store& store = supplies.store;
    std::uint64_t needed = 0;
    for (const Part& part : recipe.parts) {
        needed += part.size * growth;
        if (part.sha256.empty() ? !part.is_local() : !file_in_place(part, supplies.mirror)) {
            const auto present = file_status(download_of(part, store.downloads()));
            needed += part.size - std::min(part.size, present ? present->size : 0);
        }
    }
    FileErrorCode error;
    const std::uint64_t free = fs::space(store.directory(), error).available;
    if (!error && free < needed) {
        throw Error(fmt::format("this needs about {} in {}, and {} is free", size_text(needed),
                                store.directory(), size_text(free)),
                    "free some space, take --profile minimal, or install elsewhere, with --prefix "
                    "DIR or the store setting");
    }
}

void require_whole(const Machine& machine, const fs::path& tree, const Recipe& recipe) {
    std::string lack;
    if (recipe.receipt.is_gcc) {
        lack = names_in(tree / "libexec/gcc").empty() ? "no compiler" : "";
    } else if (const LibraryKind* kind = recipe.receipt.library) {
        const auto is_whole = [&](const Library& each) {
            return each.headers && each.suits(recipe.receipt.cuda.value_or(recipe.order.version));
        };
        lack = std::ranges::any_of(layout_of(tree).libraries_in({kind, 1}, tree), is_whole)
                   ? ""
                   : fmt::format("no {} for {} with its headers", recipe.receipt.label(),
                                 is_windows ? "Windows" : "Linux");
    } else {
        try {
            const auto toolkit = read_toolkit(machine, tree);
            lack = toolkit && toolkit->nvcc ? "" : "no toolkit with a compiler";
        } catch (const Error& error) {
            lack = fmt::format("no usable toolkit ({})", error.what());
        }
    }
    if (!lack.empty()) {
        throw Error(fmt::format("{} gave {}", recipe.origin, lack),
                    "check that it is what NVIDIA publishes; nothing was installed");
    }
}

Receipt make_whole_tree(const Supplies& supplies, const Recipe& recipe, const Observer& observer) {
    const Store& store = supplies.store;
    const fs::path tree = store.staging();
    Receipt receipt = source_of(recipe).make(supplies, recipe, observer);
    // The earlier components stay, and so does whatever the user has put there.
    if (const auto earlier = store.installed_at(store.root_for(receipt));
        earlier && receipt.is_toolkit()) {
        require_same_source(*earlier, receipt.source);
        StagedTree(tree).share_files_of(earlier->root);
        receipt.components.insert(earlier->components.begin(), earlier->components.end());
    }
    require_whole(supplies.machine, tree, recipe);
    add_launchers(tree, receipt.components);
    return receipt;
}

/// Runs `work`, and leaves no staged files whatever happens.
template <typename Work>
auto with_staging(Store& store, Work work) {
    try {
        auto result = work();
        store.discard_staging();
        return result;
    } catch (...) {
        store.discard_staging();
        throw;
    }
}

void discard_downloads(const Store& store, const Recipe& recipe) {
    for (const Part& part : recipe.parts) {
        if (!part.sha256.empty()) {
            remove_tree(download_of(part, store.downloads()));
        }
    }
}

/// Gives the store's directory the recipe's files, at the paths that they have on the mirror.
void copy_from_mirror(const Supplies& supplies, const Recipe& recipe, const Observer& observer) {
    const Store& store = supplies.store;
    Recipe lacking = recipe;
    std::erase_if(lacking.parts, [&](const Part& part) {
        const fs::path file = store.directory() / part.path;
        return path_exists(file) && sha256_of(file, {}) == part.sha256;
    });
    check_free_space(supplies, lacking, 0);
    unpack_parts(supplies, lacking, {}, observer);
    for (const Part& part : lacking.parts) {
        const fs::path download = download_of(part, store.downloads());
        const fs::path file = store.directory() / part.path;
        if (const auto original = file_in_place(part, supplies.mirror)) {
            remove_tree(download);
            link_or_copy(real_path(*original).value_or(*original), download);
        }
        make_folders(file.parent_path());
        if (!try_to_move(download, file)) {
            throw file_error("write", file);
        }
    }
    // A manifest comes last, so that it never promises what is not there yet.
    for (const auto& [path, text] : recipe.manifests) {
        replace_file(store.directory() / path, text);
    }
}

} // namespace

void require_parts(const Mirror& mirror, const Recipe& recipe) {
    Strings lacking;
    for (const Part& part : recipe.parts) {
        if (const auto file = file_in_place(part, mirror);
            file && !part.sha256.empty() && !path_exists(*file)) {
            lacking.push_back(short_name(part.name));
        }
    }
    if (!lacking.empty()) {
        throw mirror_lacks(mirror, recipe.receipt, lacking);
    }
}

Installed carry_out(Supplies& supplies, const Recipe& recipe, const Observer& observer) {
    Store& store = supplies.store;
    if (const auto& base = recipe.order.base;
        base && !same_file(base->root.parent_path(), store.directory())) {
        Supplies beside_base{supplies.machine, supplies.variables, supplies.mirror,
                             Store(base->root.parent_path()), supplies.source};
        beside_base.store.lock([] {});
        return carry_out(beside_base, recipe, observer);
    }
    store.root_for(recipe.receipt); // This throws now, rather than after the download.
    require_parts(supplies.mirror, recipe);
    check_free_space(supplies, recipe, source_of(recipe).growth);
    return with_staging(store, [&] {
        const Receipt receipt = make_whole_tree(supplies, recipe, observer);
        relocate(store.staging(), store.staging(), store.root_for(receipt));
        discard_downloads(store, recipe);
        return store.commit(receipt);
    });
}

Receipt save_for_mirror(Supplies& supplies, const Recipe& recipe, const Observer& observer) {
    Store& store = supplies.store;
    require_parts(supplies.mirror, recipe);
    return with_staging(store, [&] {
        if (source_of(recipe).is_on_mirror && !recipe.order.file) {
            copy_from_mirror(supplies, recipe, observer);
            return recipe.receipt;
        }
        if (const auto packed = intact_pack_in(store.directory(), recipe.receipt)) {
            return *packed;
        }
        check_free_space(supplies, recipe, source_of(recipe).growth + 1);
        Receipt receipt = make_whole_tree(supplies, recipe, observer);
        pack_staged_tree(store, receipt);
        discard_downloads(store, recipe);
        return receipt;
    });
}

void require_same_source(const Installed& installed, std::string_view source) {
    if (installed.source != source) {
        throw Error(fmt::format("{} came from {}, and sources are not mixed", installed.label(),
                                installed.source),
                    fmt::format("give --from {}, or first run: cudaenv uninstall {}",
                                installed.source == "run-file" ? "FILE.run" : installed.source,
                                installed.version.text()));
    }
}

} // namespace cudaenv
