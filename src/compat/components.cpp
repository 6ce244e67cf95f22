#include "compat/components.hpp"

#include "compat/libraries.hpp"
#include "compat/table.hpp"
#include "core/error.hpp"
#include "core/native.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

const std::vector<Row>& component_rows() {
    static const std::vector<Row> rows = [] {
        std::vector<Row> all = table_rows("data/components.tsv");
        std::erase_if(all,
                      [](const Row& row) { return !is_windows && row["system"] == "windows"; });
        return all;
    }();
    return rows;
}

} // namespace

const Row& component_row(const std::string& component) {
    const auto row = std::ranges::find(component_rows(), component,
                                       [](const Row& each) { return each["name"]; });
    return component_rows().at(static_cast<std::size_t>(row - component_rows().begin()));
}

std::string short_name(std::string_view component) {
    std::ignore = consume(component, "cuda_") || consume(component, "lib");
    return std::string(component);
}

Strings short_names(const Components& components) {
    Strings names;
    std::ranges::transform(components, std::back_inserter(names), short_name);
    return names;
}

Components components_used_by(std::string_view framework) {
    Components components;
    for (const Row& row : component_rows()) {
        if (is_one_of(framework, row.words("used_by"))) {
            components.insert(row["name"]);
        }
    }
    return components;
}

Components components_needed_by(const LibraryKind& library) {
    const Strings names = library.words("needs");
    return {names.begin(), names.end()};
}

Components components_in_release(const Components& components, const Version& cuda) {
    Components held;
    for (const std::string& component : components) {
        const Strings holder = component_row(component).words("held_by");
        const bool is_early =
            !holder.empty() && cuda.numbers.size() > 1 && cuda < version_in(holder.back());
        held.insert(is_early ? holder.front() : component);
    }
    return held;
}

Components components_of_profile(std::string_view profile) {
    if (profile != "minimal" && profile != "default") {
        throw UsageError(fmt::format("there is no profile '{}'", profile),
                         "choose minimal or default");
    }
    Components components;
    for (const Row& row : component_rows()) {
        if (row["profile"] == "minimal" || row["profile"] == profile) {
            components.insert(row["name"]);
        }
    }
    return components;
}

std::string typed_component(std::string_view typed) {
    const std::string wanted = short_name(replaced(lower(trim(typed)), "-", "_"));
    Strings names;
    for (const Row& row : component_rows()) {
        names.push_back(short_name(row["name"]));
        if (names.back() == wanted || is_one_of(wanted, row.words("aliases")) ||
            row["pypi"].starts_with(wanted + " ") ||
            (!wanted.empty() && short_name(replaced(row["program"], "-", "_")) == wanted)) {
            return row["name"];
        }
    }
    const auto meant = closest(wanted, names);
    throw UsageError(fmt::format("'{}' is not a component that cudaenv installs", typed),
                     find_library_kind(wanted) != nullptr
                         ? fmt::format("that is a library, so give: --{} VERSION", wanted)
                     : meant ? fmt::format("did you mean {}?", *meant)
                             : "choose from: " + join(names, ", "));
}

Components with_needs(Components components) {
    // What is added may have needs too, so this repeats until nothing is new.
    for (std::size_t before = 0; before != components.size();) {
        before = components.size();
        for (const Row& row : component_rows()) {
            if (components.contains(row["name"])) {
                const Strings needs = row.words("needs");
                components.insert(needs.begin(), needs.end());
            }
        }
    }
    return components;
}

std::string listed_component(std::string_view name) {
    for (const Row& row : component_rows()) {
        if (row["name"] == name || is_one_of(name, row.words("also"))) {
            return row["name"];
        }
    }
    return "";
}

} // namespace cudaenv
