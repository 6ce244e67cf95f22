// NVIDIA's redistributable archives, which its manifests describe.

#include "install/source.hpp"

#include "compat/sources.hpp"
#include "compat/table.hpp"
#include "find/msvc.hpp"
#include "install/arrange.hpp"
#include "machine/system.hpp"
#include "platform/host.hpp"
#include "platform/json_file.hpp"

namespace cudaenv {
namespace {

/// One manifest: redistrib_LABEL.json.
struct Release {
    Version version;
    /// The version in the file's name. Some libraries add the CUDA to it: 2.32.3-cuda12.9.
    std::string label;
};

std::string redist_directory(const LibraryKind* library) {
    return lower(product_name(library)) + "/redist";
}

std::string platform_for(const Supplies& supplies, const Version& cuda) {
    return manifest_platform(cuda_target_name(), is_jetson(supplies.machine), cuda);
}

/// The labels of the manifests on the mirror. There are none where it does not list its files.
Strings listed_labels(const Mirror& mirror, const LibraryKind* library) {
    constexpr std::string_view start = "redistrib_";
    const std::string listing = mirror.list(redist_directory(library));
    Strings labels;
    for (std::size_t at = 0; (at = listing.find(start, at)) != std::string::npos;) {
        at += start.size();
        const std::string name = listing.substr(at, 32);
        labels.push_back(name.substr(0, name.find(".json")));
    }
    return labels;
}

/// The releases that the labels name, newest first. With no labels, it takes data/manifests.tsv.
std::vector<Release> releases_among(Strings labels, const LibraryKind* library) {
    if (labels.empty()) {
        labels = table_rows("data/manifests.tsv", lower(product_name(library)) + "\t")
                     .at(0)
                     .words("releases");
    }
    std::vector<Release> releases;
    for (const std::string& label : std::set<std::string>(labels.begin(), labels.end())) {
        // Some libraries also have four-part labels, each with a three-part twin.
        const Version version = version_in(label.substr(0, label.find("-cuda")));
        if (version.numbers.size() == 3 &&
            (library != nullptr || version >= first_release_in_archives)) {
            releases.push_back({version, label});
        }
    }
    std::ranges::stable_sort(releases, std::greater{}, &Release::version);
    return releases;
}

std::string manifest_path(const LibraryKind* library, const Release& release) {
    return fmt::format("{}/redistrib_{}.json", redist_directory(library), release.label);
}

JsonFile parse_manifest(const Mirror& mirror, const std::string& path, const std::string& text) {
    if (auto manifest = JsonFile::parse(text)) {
        return *manifest;
    }
    throw web_page_instead(mirror.shown(path), text)
        .value_or(Error(fmt::format("{} is not a manifest", mirror.shown(path)),
                        "copy it to the mirror again"));
}

/// The first recipe that `plan` gives for a release that matches and that the mirror has.
template <typename Plan>
std::optional<Recipe> from_newest(const Mirror& mirror, const LibraryKind* library,
                                  const Version& wanted, Plan plan) {
    std::vector<Release> releases = releases_among(listed_labels(mirror, library), library);
    std::erase_if(releases, [&](const Release& each) { return !each.version.starts_with(wanted); });
    if (releases.empty() && wanted.numbers.size() == 3) { // It may be newer than the list.
        releases.push_back({wanted, wanted.text()});
    }
    std::optional<Error> missing;
    bool has_any = false;
    for (const Release& release : releases) {
        try {
            const std::string path = manifest_path(library, release);
            const std::string text = mirror.read(path);
            if (auto recipe = plan(release, parse_manifest(mirror, path, text))) {
                recipe->manifests[path] = text;
                return recipe;
            }
            has_any = true;
        } catch (const NotFound& error) {
            missing = missing.value_or(error);
        }
    }
    if (missing && !has_any) {
        throw Error(*missing);
    }
    return std::nullopt;
}

std::optional<Part> part_at(const JsonFile& manifest, const std::string& place,
                            const LibraryKind* library, const std::string& component) {
    const std::string path = manifest.text(place + "/relative_path");
    const std::string sum = lower(manifest.text(place + "/sha256"));
    if (path.empty()) {
        return std::nullopt;
    }
    if (!is_sha256(sum) || is_one_of("..", words_in(path, "/\\"))) {
        throw Error(fmt::format("the manifest has no valid path and SHA-256 for {}", component),
                    "copy it to the mirror again");
    }
    return Part{component, manifest.size(place + "/size"), redist_directory(library) + "/" + path,
                sum};
}

std::optional<Recipe> toolkit_in_manifest(const Supplies& supplies, const Order& order,
                                          const Version& release, const JsonFile& manifest) {
    Recipe recipe{.receipt = {nullptr, release, "nvidia", order.components},
                  .origin = supplies.mirror.shown(),
                  .parts = {},
                  .order = order,
                  .nvcc_build = Version::parse(manifest.text("/cuda_nvcc/version"))};
    Components offered;
    for (const std::string& key : manifest.keys("")) {
        const std::string component = listed_component(key);
        auto part =
            order.components.contains(component)
                ? part_at(manifest, fmt::format("/{}/{}", key, platform_for(supplies, release)),
                          nullptr, component)
                : std::nullopt;
        if (part && offered.insert(component).second && !order.has_already(component)) {
            recipe.parts.push_back(std::move(*part));
        }
    }
    if (!offered.contains("cuda_nvcc") || !offered.contains("cuda_cudart")) {
        return std::nullopt;
    }
    require_named(order, offered, recipe.receipt);
    recipe.receipt.absent = components_without(order.components, offered);
    std::ranges::stable_sort(recipe.parts, std::greater{},
                             &Part::size); // The largest starts first.
    return recipe;
}

Recipe toolkit_from_archives(const Supplies& supplies, const Order& order) {
    const Mirror& mirror = supplies.mirror;
    if (auto recipe = from_newest(
            mirror, nullptr, order.version, [&](const Release& release, const JsonFile& manifest) {
                return toolkit_in_manifest(supplies, order, release.version, manifest);
            })) {
        return *recipe;
    }
    throw Error(fmt::format("{} has no CUDA {} for {}", mirror.shown(), order.version.text(),
                            platform_for(supplies, order.version)),
                "choose from: cudaenv list --remote");
}

/// A manifest names the CUDA of a build in a key of its own, in its label, or not at all.
std::optional<Part> library_part(const Supplies& supplies, const LibraryOrder& order,
                                 const Release& release, const JsonFile& manifest) {
    const LibraryKind& kind = *order.kind;
    const std::string place =
        fmt::format("/{}/{}", kind["redist_key"], platform_for(supplies, order.cuda));
    const std::string major = std::to_string(order.cuda.at(0));
    if (auto part = part_at(manifest, place + "/cuda" + major, &kind, kind.key)) {
        return part;
    }
    const bool suits = contains(release.label, "-cuda")
                           ? contains(release.label, "-cuda" + major + ".")
                           : is_one_of(major, kind.words("redist_unnamed_cuda"));
    return suits ? part_at(manifest, place, &kind, kind.key) : std::nullopt;
}

Recipe library_from_archives(const Supplies& supplies, const LibraryOrder& order) {
    const LibraryKind& kind = *order.kind;
    const Mirror& mirror = supplies.mirror;
    const std::string wanted = product_label(&kind, order.version);
    const std::string remedy = how_to_give_file(kind);
    if (!kind.has_manifest_for(order.version) || order.cuda < Version{{10, 2}}) {
        throw Error(fmt::format("NVIDIA publishes no manifest or checksum for {} with CUDA {}",
                                wanted, order.cuda.text()),
                    remedy);
    }
    const auto plan = [&](const Release& release,
                          const JsonFile& manifest) -> std::optional<Recipe> {
        const auto part = library_part(supplies, order, release, manifest);
        if (!part || (order.too_new && release.version >= *order.too_new)) {
            return std::nullopt;
        }
        return Recipe{{&kind, release.version, "nvidia", {}, library_build_for(order.cuda)},
                      mirror.shown(),
                      {*part}};
    };
    if (auto recipe = from_newest(mirror, &kind, order.version, plan)) {
        return *recipe;
    }
    throw Error(
        fmt::format("{} has no build of {} for CUDA {}", mirror.shown(), wanted, order.cuda.at(0)),
        "choose another from: cudaenv list --remote; or " + remedy);
}

/// Each archive has one top directory, and is laid over the others.
std::string place_from_archive(const Part& part, Strings parts) {
    const std::string& component = part.name;
    if (parts.size() < 2) {
        return "";
    }
    parts.erase(parts.begin());
    if (parts == Strings{"LICENSE"}) {
        return "licenses/" + component;
    }
    if (const auto files = std::ranges::find(parts, "MSBuildExtensions"); files != parts.end()) {
        return fmt::format("{}/{}", msbuild_folder, join({files + 1, parts.end()}, "/"));
    }
    if (component.starts_with("nsight")) { // These are applications, each with a lib and a bin.
        parts.insert(parts.begin(), component);
    } else if (parts[0] == "pkg-config" || parts[0] == "lib64") {
        parts[0] = parts[0] == "lib64" ? "lib" : "lib/pkgconfig";
        return parts.size() > 1 ? join(parts, "/") : "";
    }
    return join(parts, "/");
}

Receipt make_from_archives(const Supplies& supplies, const Recipe& recipe,
                           const Observer& observer) {
    unpack_parts(supplies, recipe, place_from_archive, observer);
    if (recipe.receipt.library == nullptr) {
        const fs::path tree = supplies.store.staging();
        complete_archives_layout(tree, platform_for(supplies, recipe.receipt.version));
        declare_release(tree, recipe.receipt.version, recipe.nvcc_build);
    }
    return recipe.receipt;
}

/// Whether a directory that is a mirror has the compiler's or the library's archive for this
/// system.
bool has_archive(const Supplies& supplies, const LibraryKind* library, const Release& release) {
    const Mirror& mirror = supplies.mirror;
    const auto manifest =
        JsonFile::parse(mirror.try_to_read(manifest_path(library, release)).value_or(""));
    if (!manifest) {
        return false;
    }
    const std::string place =
        library != nullptr
            ? fmt::format("/{}/{}", (*library)["redist_key"], platform_for(supplies, {}))
            : "/cuda_nvcc/" + platform_for(supplies, release.version);
    Strings paths{manifest->text(place + "/relative_path")};
    for (const std::string& variant : manifest->keys(place)) {
        paths.push_back(manifest->text(fmt::format("{}/{}/relative_path", place, variant)));
    }
    return std::ranges::any_of(paths, [&](const std::string& path) {
        return !path.empty() && mirror.size_of(redist_directory(library) + "/" + path) > 0;
    });
}

/// The releases on a mirror that is not NVIDIA's. One that lists no files is asked for each that is
/// known to exist.
std::vector<Release> releases_on_mirror(const Supplies& supplies, const LibraryKind* library) {
    const Strings labels = listed_labels(supplies.mirror, library);
    std::vector<Release> releases = releases_among(labels, library);
    if (supplies.mirror.local_file("")) {
        std::erase_if(releases,
                      [&](const Release& each) { return !has_archive(supplies, library, each); });
    } else if (labels.empty()) {
        Strings paths;
        for (const Release& release : releases) {
            paths.push_back(manifest_path(library, release));
        }
        const Strings present = supplies.mirror.present_among(paths);
        std::erase_if(releases, [&](const Release& each) {
            return !is_one_of(manifest_path(library, each), present);
        });
    }
    return releases;
}

std::vector<Offer> offers_in_archives(const Supplies& supplies, std::vector<Problem>& notes) {
    const Mirror& mirror = supplies.mirror;
    std::vector<Offer> offers;
    bool gives_lists = true;
    const auto add = [&](const LibraryKind* library) {
        // A server that gave no list of toolkits would only time out again.
        const Strings labels =
            mirror.is_nvidias() && gives_lists ? listed_labels(mirror, library) : Strings{};
        gives_lists = library == nullptr ? !labels.empty() : gives_lists;
        for (const Release& release : mirror.is_nvidias() ? releases_among(labels, library)
                                                          : releases_on_mirror(supplies, library)) {
            if (offers.empty() || offers.back().library != library ||
                offers.back().version != release.version) {
                offers.push_back({library, release.version, "archives"});
            }
        }
    };
    add(nullptr);
    for (const LibraryKind& kind : library_kinds()) {
        if (!kind["redist_key"].empty()) {
            add(&kind);
        }
    }
    if (mirror.is_nvidias() && !gives_lists) {
        notes.push_back(
            {fmt::format("{} gave no list, so these are the releases that cudaenv knows",
                         mirror.shown()),
             ""});
    }
    return offers;
}

} // namespace

const Source archives_source{
    .name = "nvidia",
    .toolkit = toolkit_from_archives,
    .library = library_from_archives,
    .make = make_from_archives,
    .offers = offers_in_archives,
    .is_on_mirror = true,
};

} // namespace cudaenv
