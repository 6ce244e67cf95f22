#include "project/readers/readers.hpp"

namespace cudaenv {
namespace {

/// Whether a target such as "linux-64" or "unix" includes the platform.
bool is_target_for(const Platform& platform, const std::string& target) {
    return target == platform.conda_name() ||
           (platform.is_windows ? target == "win" : target == "linux" || target == "unix");
}

/// The packages of a feature, or of the manifest's top. Its "cuda" system requirement is no clue:
/// that is the driver which the solver may assume.
Packages packages_of_feature(const Platform& platform, const fs::path& file, const Node& feature) {
    std::vector<const Node*> tables{&feature};
    for (const Node& target : feature["target"].children) {
        if (is_target_for(platform, target.key)) {
            tables.push_back(&target);
        }
    }
    Packages packages;
    for (const Node* table : tables) {
        for (const std::string_view key :
             {"dependencies", "build-dependencies", "host-dependencies", "pypi-dependencies"}) {
            for (const Node& entry : (*table)[key].children) {
                packages.push_back(
                    package_in_table(file, entry.key, entry, !key.starts_with("pypi")));
            }
        }
    }
    return packages;
}

/// The channel or the index that a feature adds for one CUDA, such as nvidia/label/cuda-11.8.0.
std::string source_for_cuda(std::span<const Node> sources) {
    for (const Node& source : sources) {
        if (std::string text = source.text + source["channel"].text; cuda_in_tag(text)) {
            return text;
        }
    }
    return "";
}

void give_sources(Packages& packages, const Node& settings) {
    for (Package& package : packages) {
        const Node& options = settings["pypi-options"];
        if (package.index.empty()) {
            package.index = package.is_conda
                                ? source_for_cuda(settings["channels"].elements())
                                : source_for_cuda(options["index-url"].elements()) +
                                      source_for_cuda(options["extra-index-urls"].elements());
        }
    }
}

/// The first environment that has a feature.
Variant environment_with(const Node& manifest, const std::string& feature) {
    for (const Node& environment : manifest["environments"].children) {
        const Node& features = environment["features"] ? environment["features"] : environment;
        if (std::ranges::count(features.children, feature, &Node::text) > 0) {
            return {Variant::Kind::pixi_environment, environment.key};
        }
    }
    return {};
}

} // namespace

void read_pixi_table(ProjectReading& reading, const fs::path& file, const Node& manifest,
                     const Packages& more) {
    const Platform& platform = reading.platform;
    const auto add = [&](Packages packages, const Node& feature) {
        for (const Node* settings :
             {&feature, &manifest, &manifest["workspace"], &manifest["project"]}) {
            give_sources(packages, *settings);
        }
        reading.add(packages, Clue::Rank::manifest, environment_with(manifest, feature.key));
    };
    Packages common = packages_of_feature(platform, file, manifest);
    append(common, more);
    add(common, manifest);
    if (manifest["feature"].children.size() > 1000) {
        throw Error("it has too many features", "");
    }
    for (const Node& feature : manifest["feature"].children) {
        const auto platforms = feature["platforms"].elements();
        if (platforms.empty() ||
            std::ranges::count(platforms, platform.conda_name(), &Node::text) > 0) {
            Packages packages = packages_of_feature(platform, file, feature);
            append(packages, common);
            add(packages, feature);
        }
    }
}

void read_pixi_manifest(ProjectReading& reading, const fs::path& file, const std::string& text) {
    read_pixi_table(reading, file, toml_tree(text), {});
}

void read_pixi_lock(ProjectReading& reading, const fs::path& file, const std::string& text) {
    // Only "environments" is parsed. It has every package's address, and the rest is twenty times
    // as long.
    const std::size_t details = text.find("\npackages:", text.find("environments:"));
    const Node lock = yaml_tree(std::string_view(text).substr(0, details));
    if (!lock["environments"]) {
        throw Error("it lists no environments; cudaenv reads pixi's locks from format 4 on", "");
    }
    const std::string folder = "/" + reading.platform.conda_name() + "/";
    for (const Node& environment : lock["environments"].children) {
        // From version 7 on, a platform can have any name.
        for (const Node& platform : environment["packages"].children) {
            Packages packages;
            bool is_for_here = false;
            for (const Node& entry : platform.children) {
                Package package = Package::named("", static_cast<bool>(entry["conda"]));
                package.locate(entry["conda"].text + entry["pypi"].text);
                package.file = file;
                package.line = entry.line;
                is_for_here = is_for_here || package.index.ends_with(folder);
                packages.push_back(std::move(package));
            }
            reading.add(is_for_here ? packages : Packages{}, Clue::Rank::lock,
                        {Variant::Kind::pixi_environment, environment.key});
        }
    }
}

} // namespace cudaenv
