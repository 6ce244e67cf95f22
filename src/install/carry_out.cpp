#include "install/source.hpp"

#include "core/file_operations.hpp"
#include "find/layouts/layout.hpp"
#include "install/arrange.hpp"

namespace cudaenv {
namespace {

void check_free_space(const Recipe& recipe, const Store& store) {
    std::uint64_t needed = 0;
    for (const Part& part : recipe.parts) {
        needed += part.size * source_of(recipe.receipt).growth;
        const auto present = file_status(download_of(part, store.downloads()));
        needed += part.size - std::min(part.size, present ? present->size : 0);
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
                   : fmt::format("no {} for Linux with its headers", recipe.receipt.label());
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

Installed stage_and_commit(Supplies& supplies, const Recipe& recipe, const Observer& observer) {
    Store& store = supplies.store;
    const fs::path tree = store.staging();
    Receipt receipt = source_of(recipe.receipt).make(supplies, recipe, observer);
    // The earlier components stay, and so does whatever the user has put there.
    if (const auto earlier = store.installed_at(store.root_for(receipt));
        earlier && receipt.is_toolkit()) {
        require_same_source(*earlier, receipt.source);
        StagedTree(tree).share_files_of(earlier->root);
        receipt.components.insert(earlier->components.begin(), earlier->components.end());
    }
    require_whole(supplies.machine, tree, recipe);
    add_launchers(tree, receipt.components);
    relocate(tree, tree, store.root_for(receipt));
    for (const Part& part : recipe.parts) {
        if (!part.is_local() && !part.sha256.empty()) {
            remove_tree(download_of(part, store.downloads()));
        }
    }
    return store.commit(receipt);
}

} // namespace

Installed carry_out(Supplies& supplies, const Recipe& recipe, const Observer& observer) {
    supplies.store.root_for(recipe.receipt); // This throws now, rather than after the download.
    check_free_space(recipe, supplies.store);
    try {
        return stage_and_commit(supplies, recipe, observer);
    } catch (...) {
        supplies.store.discard_staging();
        throw;
    }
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
