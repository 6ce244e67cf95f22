#include "platform/files.hpp"
#include "project/readers/readers.hpp"
#include <map>

namespace cudaenv {
namespace {

Packages packages_in_list(const Platform& platform, const fs::path& file, const Node& list) {
    Packages packages;
    for (const Node& entry : list.children) {
        if (auto package = python_package(entry.text, platform)) {
            package->file = file;
            package->line = entry.line;
            packages.push_back(*package);
        }
    }
    return packages;
}

/// The address of the index with that name, among uv's or Poetry's.
std::string index_named(const Node& indexes, const std::string& name) {
    const auto found = std::ranges::find(indexes.children, name,
                                         [](const Node& each) { return each["name"].text; });
    return found == indexes.children.end() ? "" : (*found)["url"].text;
}

/// An index for one CUDA that serves every package, and not only those that are sent to it.
std::string general_index(const Node& tool, const Node& uv) {
    Strings addresses;
    for (const Node* place :
         {&uv["index"], &uv["index-url"], &uv["extra-index-url"], &uv["find-links"],
          &tool.at("poetry.source"), &tool.at("pdm.source"), &tool.at("rye.sources")}) {
        for (const Node& index : place->elements()) {
            if (index["explicit"].text != "true" && index["priority"].text != "explicit" &&
                index["priority"].text != "supplemental") {
                addresses.push_back(index.text + index["url"].text);
            }
        }
    }
    const auto found = std::ranges::find_if(addresses, is_index_of_builds);
    return found == addresses.end() ? "" : *found;
}

/// The uv.toml beside a pyproject.toml, whose settings replace those of [tool.uv].
Node settings_of_uv(ProjectReading& reading, const fs::path& pyproject, const Node& tool) {
    const fs::path file = pyproject.parent_path() / "uv.toml";
    try {
        return path_exists(file) ? toml_tree(reading.text_of(file)) : tool["uv"];
    } catch (const Error& error) {
        reading.warn(file, error.what());
        return tool["uv"];
    }
}

/// Where a project takes its packages from.
class PackageSources {
public:
    PackageSources(const Platform& platform, const Node& tool, const Node& uv)
        : platform_(platform), indexes_(tool.at("uv.index")),
          general_index_(general_index(tool, uv)) {
        for (const Node& sources : tool.at("uv.sources").children) {
            const auto all = sources.elements();
            sources_[Package::named(sources.key).name] =
                all.first(std::min<std::size_t>(all.size(), 50));
        }
    }

    /// Gives a package the source that applies on this platform, in an extra or a group.
    void apply(Package& package, const std::string& variant) {
        for (const Node& source : sources_[package.name]) {
            const std::string only_in = source["extra"].text + source["group"].text;
            if ((only_in.empty() || only_in == variant) &&
                platform_.may_satisfy(source["marker"].text)) {
                package.index = index_named(indexes_, source["index"].text);
                if (source["url"]) {
                    package.locate(source["url"].text);
                }
            }
        }
        package.index = package.index.empty() && !package.is_conda ? general_index_ : package.index;
    }

private:
    const Platform& platform_;
    const Node& indexes_;
    std::string general_index_;
    std::map<std::string, std::span<const Node>> sources_;
};

Packages packages_of_poetry(const Platform& platform, const fs::path& file, const Node& poetry,
                            const Node& table) {
    Packages packages;
    for (const Node& entry : table.children) {
        for (const Node& choice : entry.elements()) {
            const std::string& system = choice["platform"].text;
            Package python;
            python.constrain(choice["python"].text);
            if (platform.may_satisfy(choice["markers"].text) &&
                (!platform.python || python.versions.contains(*platform.python)) &&
                (system.empty() || system == (platform.is_windows ? "win32" : "linux"))) {
                packages.push_back(package_in_table(file, entry.key, choice, false));
                packages.back().index += index_named(poetry["source"], choice["source"].text);
            }
        }
    }
    return packages;
}

} // namespace

Package package_in_table(const fs::path& file, std::string_view name, const Node& value,
                         bool is_conda) {
    Package package = Package::named(name, is_conda);
    package.constrain(value.text + value["version"].text);
    package.build += value["build"].text.substr(0, 80);
    package.index = value["index"].text + value["channel"].text;
    for (const Node& extra : value["extras"].elements()) {
        package.extras = (package.extras + (package.extras.empty() ? "" : ",") + lower(extra.text))
                             .substr(0, 80);
    }
    if (value["url"]) {
        package.locate(value["url"].text);
    }
    package.file = file;
    package.line = value.line;
    return package;
}

void read_pyproject(ProjectReading& reading, const fs::path& file, const std::string& text) {
    const Platform& platform = reading.platform;
    const Node top = toml_tree(text);
    const Node& tool = top["tool"];
    const Node& poetry = tool["poetry"];
    Packages common = packages_of_poetry(platform, file, poetry, poetry["dependencies"]);
    for (const char* place :
         {"project.dependencies", "tool.uv.dev-dependencies", "build-system.requires"}) {
        append(common, packages_in_list(platform, file, top.at(place)));
    }
    if (tool["pixi"]) {
        read_pixi_table(reading, file, tool["pixi"], common);
        return;
    }
    PackageSources sources(platform, tool, settings_of_uv(reading, file, tool));
    const auto add = [&](Packages packages, const Variant& variant) {
        append(packages, common);
        for (Package& package : packages) {
            sources.apply(package, variant.name);
        }
        reading.add(std::move(packages), Clue::Rank::manifest, variant);
    };
    add({}, {});
    for (const Node& extra : top.at("project.optional-dependencies").children) {
        add(packages_in_list(platform, file, extra), {Variant::Kind::extra, extra.key});
    }
    for (const Node& group : top["dependency-groups"].children) {
        add(packages_in_list(platform, file, group), {Variant::Kind::group, group.key});
    }
    for (const Node& group : poetry["group"].children) {
        add(packages_of_poetry(platform, file, poetry, group["dependencies"]),
            {Variant::Kind::group, group.key});
    }
}

} // namespace cudaenv
