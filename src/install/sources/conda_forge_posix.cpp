// conda-forge, through the user's conda client, which knows their mirrors and proxies.

#include "install/sources/conda_client_posix.hpp"

#include "compat/releases.hpp"
#include "find/layouts/layout.hpp"
#include "install/arrange.hpp"
#include "project/formats/package.hpp"
#include "project/python.hpp"

namespace cudaenv {
namespace {

/// The directory in an install that holds the environment. Release 0.1.0 had it at the top.
constexpr const char* environment_name = ".conda";

fs::path environment_in(const fs::path& root) {
    return is_folder(root / environment_name) ? root / environment_name : root;
}

/// The exact spec of each package in an install's environment, by the package's name.
std::map<std::string, std::string> packages_in(const fs::path& root) {
    std::map<std::string, std::string> packages;
    for (const std::string& record : names_in(environment_in(root) / "conda-meta")) {
        if (Strings parts = split(record, '-');
            parts.size() > 2 && record.ends_with(".json")) { // NAME-VERSION-BUILD.json
            packages[join({parts.begin(), parts.end() - 2}, "-")] = fmt::format(
                "={}={}", parts.end()[-2], parts.back().substr(0, parts.back().size() - 5));
        }
    }
    return packages;
}

/// The arguments that install those packages and no others.
Strings exactly(const std::vector<Part>& packages) {
    Strings specs{"--no-deps"};
    std::ranges::transform(packages, std::back_inserter(specs), &Part::path);
    return specs;
}

/// The series of CUDA, or the releases of a library. The newest comes first.
std::vector<Version> conda_versions(const CondaClient& client, const LibraryKind* library) {
    return library == nullptr ? client.versions("cuda-nvcc-impl", 2)
                              : client.versions(library->words("conda").front(), 3);
}

Recipe toolkit_from_conda(const Supplies& supplies, const Order& order) {
    Version series = order.version.first(2);
    if (series < Version{{12}} && !series.numbers.empty()) {
        throw Error(fmt::format("conda-forge has no compiler for CUDA {}", series.text()), "");
    }
    const CondaClient client(supplies);
    if (series.numbers.size() < 2) {
        const std::vector<Version> all = conda_versions(client, nullptr);
        const auto newest = std::ranges::find_if(
            all, [&](const Version& each) { return each.starts_with(series); });
        series = newest != all.end() ? *newest : series;
    }
    // The specs are kept by package, so that an exact one replaces a loose one.
    std::map<std::string, std::string> wanted{{"cuda-version", "=" + series.text()}};
    Components offered = components_of_profile("minimal");
    for (const std::string& component : order.components) {
        // Each package gets the series, because cuda-version alone lets newer libraries in.
        for (const std::string& package : component_row(component).words("conda")) {
            offered.insert(component);
            wanted[package.substr(0, package.find('='))] =
                contains(package, "=") ? "=" + series.text() : "";
        }
    }
    const auto builds = order.version.numbers.size() == 3 && !order.base
                            ? builds_in_release(order.version)
                            : ReleaseBuilds{};
    for (const auto& [package, build] :
         {std::pair{"cuda-nvcc-impl", builds.nvcc}, {"cuda-cudart-dev", builds.cudart}}) {
        wanted[package] = build ? "==" + build->text() : wanted[package];
    }
    const auto present = order.base ? packages_in(order.base->root) : decltype(wanted){};
    for (const auto& [package, exact] : present) {
        wanted[package] = exact;
    }
    Strings specs;
    for (const auto& [package, version] : wanted) {
        specs.push_back(package + version);
    }
    const Receipt receipt{nullptr, series, "conda-forge", order.components};
    require_named(order, offered, receipt);
    std::vector<Part> packages = client.solve(specs);
    if (order.base && !order.is_forced) {
        std::erase_if(packages, [&](const Part& each) { return present.contains(each.name); });
        specs = exactly(packages);
    }
    return {.receipt = receipt,
            .origin = client.origin(),
            .parts = packages,
            .order = order,
            .specs = specs};
}

Recipe library_from_conda(const Supplies& supplies, const LibraryOrder& order) {
    const LibraryKind& kind = *order.kind;
    const auto end = Version::parse(kind["conda_headers_end"]);
    if (kind.words("conda").empty() || (end && order.version >= *end)) {
        throw Error(fmt::format("conda-forge has no {} with its headers",
                                product_label(&kind, order.version)),
                    kind["redist_key"].empty() ? how_to_give_file(kind) : "");
    }
    const auto& limit = order.too_new ? order.too_new : end;
    Strings wanted{"cuda-version=" + order.cuda.text()};
    for (const std::string& package : kind.words("conda")) {
        wanted.push_back(fmt::format(
            "{} {}{}", package, order.version.numbers.empty() ? "*" : order.version.text() + ".*",
            limit ? ",<" + limit->text() : ""));
    }
    const CondaClient client(supplies);
    std::vector<Part> packages = client.solve(wanted);
    // The toolkit provides the library's dependencies, apart from a C++ runtime that may be newer.
    std::erase_if(packages, [&](const Part& package) {
        return !contains(package.name, kind.key) &&
               (package.name != "libstdcxx" || kind["conda_compiles"].empty());
    });
    std::ranges::stable_partition(packages,
                                  [](const Part& each) { return each.name != "libstdcxx"; });
    const std::string& spec = packages.at(0).path; // NAME=VERSION=BUILD
    const Version release =
        Version::parse_leading(spec.substr(spec.find('=') + 1)).value_or(Version{}).first(3);
    const Receipt receipt{&kind, release, "conda-forge", {}, library_build_for(order.cuda)};
    return {.receipt = receipt,
            .origin = client.origin(),
            .parts = packages,
            .specs = exactly(packages)};
}

/// An environment cannot serve as CUDA_HOME, so it moves down to make room for the classic layout.
fs::path move_environment_down(const fs::path& tree) {
    const Strings names = names_in(tree);
    fs::path environment = real_path(tree).value_or(tree) / environment_name;
    make_folders(environment);
    for (const std::string& name : names) {
        replace_folder(environment / name, tree / name);
    }
    return environment;
}

Receipt make_with_conda(const Supplies& supplies, const Recipe& recipe, const Observer& observer) {
    const fs::path tree = supplies.store.staging();
    if (!recipe.parts.empty()) {
        CondaClient(supplies).create(recipe.specs, recipe.parts, observer);
    }
    Receipt receipt = recipe.receipt;
    if (!receipt.is_toolkit()) {
        return receipt;
    }
    const Order& order = recipe.order;
    if (order.base) {
        StagedTree(tree).share_files_of(environment_in(order.base->root));
    }
    const auto toolkit = layout_of(tree).read(tree);
    const bool is_exact = order.version.numbers.size() == 3 && !order.base;
    if (!toolkit || (is_exact && toolkit->release != order.version &&
                     toolkit->nvcc_build != builds_in_release(order.version).nvcc)) {
        throw Error(fmt::format("conda-forge gave no CUDA {}", order.version.text()),
                    "give only the first two numbers");
    }
    receipt.version =
        order.base || is_exact ? order.version : toolkit->release.value_or(toolkit->version);
    // Views and build directories lead into an install by release 0.1.0, so that keeps its shape.
    if (!is_conda_prefix(supplies.store.root_for(receipt))) {
        const fs::path environment = move_environment_down(tree);
        make_classic(environment.parent_path(), environment, receipt.version);
    }
    return receipt;
}

std::vector<Offer> offers_on_conda_forge(const Supplies& supplies,
                                         std::vector<Problem>& /*notes*/) {
    const CondaClient client(supplies);
    std::vector<Offer> offers;
    const auto add = [&](const LibraryKind* library) {
        const auto end = Version::parse(library != nullptr ? (*library)["conda_headers_end"] : "");
        for (const Version& version : conda_versions(client, library)) {
            if (!end || version < end) {
                offers.push_back({library, version, "conda-forge"});
            }
        }
    };
    add(nullptr);
    for (const LibraryKind& kind : library_kinds()) {
        if (!kind.words("conda").empty()) {
            add(&kind);
        }
    }
    return offers;
}

} // namespace

Recipe gcc_from_conda(const Supplies& supplies, int major) {
    const std::string platform = Platform::of(false).conda_name();
    // From glibc 2.41 on, the headers clash with CUDA's, so this g++ gets older ones.
    const Strings specs{fmt::format("gxx_{}={}", platform, major),
                        fmt::format("sysroot_{}<2.41", platform)};
    const CondaClient client(supplies);
    // This can throw, and g++ 12 would then destroy a nested initialiser beside it twice.
    const std::vector<Part> parts = client.solve(specs);
    const Receipt receipt{.version = {{major}}, .source = "conda-forge", .is_gcc = true};
    return {.receipt = receipt, .origin = client.origin(), .parts = parts, .specs = specs};
}

const Source conda_forge_source{
    .name = "conda-forge",
    .toolkit = toolkit_from_conda,
    .library = library_from_conda,
    .make = make_with_conda,
    .offers = offers_on_conda_forge,
};

} // namespace cudaenv
