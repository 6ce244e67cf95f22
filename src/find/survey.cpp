#include "find/survey.hpp"

#include "find/version_files.hpp"
#include "platform/files.hpp"
#include "project/python.hpp"

namespace cudaenv {
namespace {

/// Whether a directory has the name that one of the library's archives unpacks into.
bool is_named_after(const LibraryKind& kind, const std::string& name) {
    return lower(name).starts_with(kind.key) ||
           (!kind["redist_key"].empty() && name.starts_with(kind["redist_key"]));
}

/// The subdirectories of a place that may hold one library each.
Paths library_subdirectories(LibraryKinds kinds, const fs::path& parent) {
    const Strings names = names_in(parent);
    Paths found;
    for (const LibraryKind& kind : kinds) {
        for (const std::string& name : names) {
            if (name == kind["store_folder"]) {
                append(found, children(parent / name, kind.key + "-"));
            } else if (is_named_after(kind, name)) {
                found.push_back(parent / name);
            }
        }
    }
    return found;
}

Libraries libraries_at(const Machine& machine, LibraryKinds kinds, const Place& place) {
    const fs::path top = real_root(place.directory);
    Libraries found = machine.is_shared_prefix(top) ? libraries_in_prefix(kinds, top)
                                                    : layout_of(top).libraries_in(kinds, top);
    if (const auto site = place.has_trusted_wheels ? site_packages(top) : std::nullopt) {
        append(found, libraries_in_wheels(kinds, *site));
    }
    if (place.may_be_parent || place.is_for_libraries) {
        for (const fs::path& directory : library_subdirectories(kinds, top)) {
            append(found, libraries_at(machine, kinds, {directory, place.origin}));
        }
    }
    for (Library& library : found) {
        library.origin = place.origin == "distribution" ? "system" : place.origin;
    }
    return found;
}

Problem nothing_at(const Place& place) {
    const fs::path& directory = place.directory;
    return {path_exists(directory) ? "there is no toolkit in it"
            : is_link(directory)   ? "it is a link to nothing"
                                   : "it does not exist",
            place.origin == "added" ? "run: cudaenv forget " + shell_word(directory.string())
            : place.origin == "CUDAENV_PATH"
                ? "take it out of CUDAENV_PATH"
                : "reinstall that toolkit, or delete what is left of it"};
}

} // namespace

fs::path real_root(const fs::path& directory) {
    const fs::path real = real_path(directory).value_or(directory);
    return view_source(real).value_or(real);
}

bool Survey::visit_root(const Place& place, const fs::path& directory) {
    const fs::path real = real_path(directory).value_or(directory);
    const fs::path root = machine_.is_shared_prefix(real) ? real : real_root(real);
    if (seen_.contains(root)) {
        machine_.trace("{}: seen already as {}", directory, root);
        return true;
    }
    try {
        auto toolkit = read_toolkit(machine_, root);
        machine_.trace("{}: {}", directory,
                       toolkit ? "CUDA " + toolkit->version.text() : "no toolkit");
        if (!toolkit) {
            return false;
        }
        toolkit->origin = place.origin == "conda" ? toolkit->layout->origin_in_conda : place.origin;
        toolkit->name = place.name;
        if (toolkit->root == root || seen_.insert(toolkit->root).second) {
            toolkits_.push_back(*toolkit);
        }
    } catch (const Error& error) {
        machine_.trace("{}: {}", directory, error.what());
        broken_.push_back({directory, error.problem()});
    }
    seen_.insert(root);
    return true;
}

bool Survey::holds_other_series(const Place& place) const {
    const std::string name = place.directory.filename().string();
    const auto named = name.starts_with("cuda-") ? Version::parse(name.substr(5)) : std::nullopt;
    // A name can be wrong, so the header has to agree.
    return named && !named->starts_with(series_) && !place.has_trusted_wheels &&
           header_version(place.directory / "include") == named->first(2);
}

bool Survey::visit_roots(const Place& place) {
    if (!is_folder(place.directory)) {
        return false;
    }
    places_.push_back(place);
    if (holds_other_series(place)) {
        machine_.trace("{}: not CUDA {}", place.directory, series_.text());
        passed_over_.push_back(real_path(place.directory).value_or(place.directory));
        return true;
    }
    bool any = visit_root(place, place.directory);
    for (const fs::path& root : roots_under(machine_, place, any)) {
        any = visit_root(place, root) || any;
        places_.push_back({root, place.origin});
    }
    return any;
}

void Survey::visit(const Place& place) {
    if (!is_rooted(place.directory)) {
        broken_.push_back(
            {place.directory, {"it is a relative path", "make it absolute in " + place.origin}});
        return;
    }
    if (place.is_for_libraries) {
        places_.push_back(place);
        return;
    }
    bool any = visit_roots(place);
    std::vector<Place> searched{place};
    for (const std::string& name :
         !any && place.may_be_parent ? names_in(place.directory) : Strings{}) {
        searched.push_back({place.directory / name, place.origin});
        any = (!name.starts_with('.') && visit_roots(searched.back())) || any;
    }
    // A place that the user named may be there for a library alone, or be a store that is empty.
    const auto has_library = [&](const Place& each) {
        return !libraries_at(machine_, library_kinds(), each).empty();
    };
    // A store's link leads nowhere while its toolkit is being replaced.
    const auto is_part_of_store = [](const fs::path& path) {
        return is_folder(path / store_work_name) ||
               (is_link(path) && is_folder(path.parent_path() / store_work_name));
    };
    if (!any && place.is_expected && !is_part_of_store(place.directory) &&
        (!place.has_trusted_wheels || std::ranges::none_of(searched, has_library)) &&
        seen_.insert(real_root(place.directory)).second) {
        broken_.push_back({place.directory, nothing_at(place)});
    }
}

std::vector<Toolkit> Survey::toolkits(const Version& series) const {
    std::vector<Toolkit> found;
    for (Toolkit& toolkit : toolkits_) {
        if (!toolkit.version.starts_with(series.first(2))) {
            continue;
        }
        if (completed_.insert(toolkit.root).second) {
            complete_release(toolkit);
        }
        found.push_back(toolkit);
    }
    return found;
}

std::optional<fs::path> Survey::owner_of(std::string_view path) const {
    const fs::path whole{std::string(path)};
    const auto around = std::ranges::find_if(
        passed_over_, [&](const fs::path& root) { return is_within(whole, root); });
    return around != passed_over_.end()
               ? owning_toolkit(machine_, survey_of(machine_, *around).outlines(), path)
               : owning_toolkit(machine_, toolkits_, path);
}

Libraries Survey::libraries(LibraryKinds kinds) const {
    Libraries found;
    std::set<fs::path> files;
    for (const Place& place : places_) {
        for (const Library& library : libraries_at(machine_, kinds, place)) {
            const fs::path file = library.directory / library.soname();
            if (files.insert(real_path(file).value_or(file)).second) {
                found.push_back(library);
            }
        }
    }
    return found;
}

Survey survey_of(const Machine& machine, const fs::path& directory, Choosing choosing) {
    Survey survey(machine);
    const bool is_named = choosing == Choosing::named;
    survey.visit({.directory = directory,
                  .origin = "path",
                  .has_trusted_wheels = is_named,
                  .may_be_parent = is_named});
    return survey;
}

} // namespace cudaenv
