#include "install/sources/python_client.hpp"

#include "compat/sources.hpp"
#include "find/components.hpp"
#include "find/layouts/layout.hpp"
#include "install/arrange.hpp"
#include "project/python.hpp"

namespace cudaenv {
namespace {

// NVIDIA's wheels on PyPI, through the user's pip or uv.

/// The package whose extras name the wheels of one release.
constexpr const char* meta_package = "cuda-toolkit";
constexpr const char* wheels_folder = ".wheels";

/// A part with an estimated size, from a table's cell that ends in a number of megabytes.
Part rough_part(const std::string& name, const Strings& cell) {
    return {name, parse_size(cell.back()).value_or(0) * 1'000'000};
}

Recipe recipe_from_pypi(const PythonClient& client, Receipt receipt, const Strings& specs,
                        const std::vector<Part>& rough) {
    const auto exact = client.wheels_for(specs);
    const bool has_sizes = exact && std::ranges::count(*exact, 0U, &Part::size) == 0;
    return {.receipt = std::move(receipt),
            .origin = client.origin(),
            .parts = has_sizes ? *exact : rough,
            .specs = specs,
            .has_rough_sizes = !has_sizes};
}

/// What the meta-package in `site` requires for those extras, apart from the wheels that are there.
Strings requirements_to_add(const fs::path& site, const Strings& extras) {
    const Strings records = names_in(site, "cuda_toolkit-");
    const std::string metadata =
        records.empty() ? "" : read_head(site / records.back() / "METADATA", 1 << 20).value_or("");
    Strings specs;
    for (const std::string& line : words_in(replaced(metadata, "\"", "'"), "\r\n")) {
        std::string_view requirement = line;
        if (!consume(requirement, "Requires-Dist: ")) {
            continue;
        }
        const std::string package(requirement.substr(0, requirement.find_first_of(" <=>~!;[(")));
        for (const std::string& extra : extras) {
            if (const std::string marker = fmt::format("extra == '{}'", extra);
                contains(requirement, marker) &&
                !package_version(site, replaced(package, "-", "_"))) {
                // The rest of its condition names the systems that have it, and has to stay.
                specs.push_back(replaced(std::string(requirement), marker, "os_name != ''"));
            }
        }
    }
    return specs;
}

Recipe toolkit_from_pypi(const Supplies& supplies, const Order& order) {
    if (!is_one_of("pypi", sources_of_toolkit(order.version))) {
        throw Error(fmt::format("PyPI has no compiler for CUDA {}", order.version.text()), "");
    }
    const PythonClient client(supplies);
    const bool is_addition = order.base && !order.is_forced;
    // Within a series, the client goes back past a release that has a yanked part.
    const Version newest =
        is_addition ? order.version
                    : client.versions(meta_package, VersionRange::of(order.version)).front();
    const Version version = order.version.numbers.size() == 3 ? order.version : newest.first(2);

    // Every part is named, because nvcc's wheel would take the others from any later release.
    Components offered;
    Strings extras;
    std::vector<Part> rough;
    for (const std::string& component : order.components) {
        const Strings cell = component_row(component).words("pypi");
        if (!cell.empty()) {
            offered.insert(component);
        }
        if (!cell.empty() && !order.has_already(component)) {
            extras.push_back(cell.front());
            rough.push_back(rough_part(component, cell));
        }
    }
    Receipt receipt{nullptr, version, "pypi", order.components};
    receipt.absent = components_without(order.components, offered);
    require_named(order, offered, receipt);
    Strings specs =
        is_addition
            ? requirements_to_add(order.base->root / wheels_folder / "site-packages", extras)
            : Strings{python_spec(fmt::format("{}[{}]", meta_package, join(extras, ",")),
                                  VersionRange::of(version))};
    if (is_one_of("nvjitlink", extras)) { // Its extra does not limit its version.
        specs.push_back(python_spec("nvidia-nvjitlink", VersionRange::of(version.first(2))));
    }
    if (specs.empty()) {
        return {.receipt = receipt, .origin = client.origin(), .parts = {}, .order = order};
    }
    if (is_addition) {
        specs.insert(specs.begin(), "--no-deps");
    }
    Recipe recipe = recipe_from_pypi(client, receipt, specs, rough);
    recipe.order = order;
    return recipe;
}

std::string package_on_pypi(const LibraryKind& kind, int cuda_major) {
    return replaced(kind.words("pypi").front(), "{}", std::to_string(cuda_major));
}

Recipe library_from_pypi(const Supplies& supplies, const LibraryOrder& order) {
    const LibraryKind& kind = *order.kind;
    if (kind["pypi"].empty()) {
        throw Error(fmt::format("PyPI has no {} with its headers", kind.name),
                    how_to_give_file(kind));
    }
    const PythonClient client(supplies);
    const std::string package = package_on_pypi(kind, order.cuda.at(0));
    VersionRange wanted = VersionRange::of(order.version);
    if (order.too_new) {
        wanted = wanted.overlap_with({{}, {{order.too_new->at(0), order.too_new->at(1) - 1}}})
                     .value_or(wanted);
    }
    const Version release = client.versions(package, wanted).front();
    // The toolkit provides the library's dependencies.
    return recipe_from_pypi(client, {&kind, release, "pypi", {}, library_build_for(order.cuda)},
                            {"--no-deps", python_spec(package, VersionRange::of(release))},
                            {rough_part(package, kind.words("pypi"))});
}

Receipt make_from_pypi(const Supplies& supplies, const Recipe& recipe, const Observer& observer) {
    make_folders(supplies.store.staging());
    const fs::path tree = real_path(supplies.store.staging()).value_or("");
    const fs::path site = tree / wheels_folder / "site-packages";
    if (!recipe.specs.empty()) {
        PythonClient(supplies).install(recipe.specs, site, observer);
    }
    Receipt receipt = recipe.receipt;
    if (receipt.library != nullptr) {
        lift_library(tree, site, *receipt.library);
        return receipt;
    }
    if (const auto& base = recipe.order.base) {
        StagedTree(tree / wheels_folder).share_files_of(base->root / wheels_folder);
    }
    receipt.version = Version::parse_leading(package_version(site, "cuda_toolkit").value_or(""))
                          .value_or(receipt.version)
                          .first(3);
    const fs::path root = site / "nvidia" / fmt::format("cu{}", receipt.version.at(0));
    if (const auto toolkit = read_toolkit(supplies.machine, root)) {
        // A client only warns of an extra that the release lacks.
        const Components& named = recipe.order.named;
        require_named(recipe.order, components_without(named, lacking_components(*toolkit, named)),
                      receipt);
        make_classic(tree, root, receipt.version);
    }
    return receipt;
}

std::vector<Offer> offers_on_pypi(const Supplies& supplies, std::vector<Problem>& notes) {
    const PythonClient client(supplies);
    std::vector<Offer> offers;
    for (const Version& release : client.versions(meta_package, {})) {
        if (is_one_of("pypi", sources_of_toolkit(release))) {
            offers.push_back({nullptr, release, "pypi"});
        }
    }
    const int newest = offers.empty() ? 12 : offers.front().version.at(0);
    for (const LibraryKind& kind : library_kinds()) {
        std::set<Version, std::greater<>> releases;
        for (int major = newest; major >= newest - 1 && !kind["pypi"].empty(); --major) {
            try {
                const std::vector<Version> found =
                    client.versions(package_on_pypi(kind, major), {});
                releases.insert(found.begin(), found.end());
            } catch (const Error&) {
                continue; // Not every library is built for every CUDA.
            }
        }
        for (const Version& release : releases) {
            offers.push_back({&kind, release, "pypi"});
        }
    }
    if (!client.lists_all_versions()) {
        notes.push_back(
            {"uv lists only the newest version of each, but older ones can be installed too", ""});
    }
    return offers;
}

} // namespace

const Source pypi_source{
    .name = "pypi",
    .toolkit = toolkit_from_pypi,
    .library = library_from_pypi,
    .make = make_from_pypi,
    .offers = offers_on_pypi,
};

} // namespace cudaenv
