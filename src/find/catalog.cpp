#include "find/catalog.hpp"

#include "compat/sources.hpp"
#include "find/layouts/layout.hpp"
#include "platform/files.hpp"

namespace cudaenv {

std::string describe(const Machine& machine, const Toolkit& toolkit) {
    return fmt::format("CUDA {} ({})", toolkit.version.text(), machine.display(toolkit.root));
}

std::string how_to_get(const Version& series, const std::string& source) {
    if (const Strings having = sources_of_toolkit(series); !having.empty()) {
        return "cudaenv install " + series.text() + from_flag(source, having);
    }
    return fmt::format("install CUDA {} from {}", series.text(), toolkit_archive);
}

std::vector<Version> versions_with_compiler(const std::vector<Toolkit>& toolkits) {
    std::vector<Version> versions;
    for (const Toolkit& toolkit : toolkits) {
        if (toolkit.nvcc) {
            versions.push_back(toolkit.version);
        }
    }
    return versions;
}

Catalog::Catalog(const Machine& machine, const Project& project, Variables variables,
                 const Settings& settings)
    : machine_(machine), project_(project), variables_(std::move(variables)),
      registered_(settings.registered()), source_(settings.source()) {}

void Catalog::start_over(const Settings& settings) {
    registered_ = settings.registered();
    standalone_.reset();
    everything_.reset();
    conda_compilers_.clear();
    matched_roots_.clear();
}

const Survey& Catalog::standalone(const Version& series) {
    if (!standalone_ || !series.starts_with(standalone_->series())) {
        // A switch needs one series. Whatever needs a second is likely to need them all.
        standalone_.emplace(machine_, standalone_ ? Version{} : series.first(2));
        for (const Place& place : standalone_places(machine_, variables_, registered_)) {
            standalone_->visit(place);
        }
    }
    return *standalone_;
}

std::optional<fs::path> Catalog::owner_of(std::string_view path) {
    return (standalone_ ? *standalone_ : standalone()).owner_of(path);
}

const std::vector<HostCompiler>& Catalog::conda_compilers(const Variables& variables) {
    const auto [known, is_new] = conda_compilers_.try_emplace(conda_variables(variables));
    if (is_new) {
        known->second = find_conda_compilers(machine_, known->first);
    }
    return known->second;
}

const Survey& Catalog::everything() {
    if (!everything_) {
        everything_.emplace(standalone());
        machine_.trace("scanning Python environments");
        for (const Place& place : environment_places(machine_, variables_, project_)) {
            everything_->visit(place);
        }
    }
    return *everything_;
}

std::vector<Toolkit> Catalog::toolkits() {
    std::vector<Toolkit> sorted = everything().toolkits();
    std::ranges::stable_sort(sorted, [](const Toolkit& first, const Toolkit& second) {
        return std::tie(first.version, first.release) > std::tie(second.version, second.release);
    });
    return sorted;
}

Libraries Catalog::libraries(LibraryKinds kinds) {
    Libraries sorted = everything().libraries(kinds);
    std::ranges::stable_sort(sorted, [](const Library& first, const Library& second) {
        return first.kind != second.kind ? first.kind < second.kind
                                         : first.version > second.version;
    });
    return sorted;
}

const std::vector<BrokenToolkit>& Catalog::broken() {
    return everything().broken();
}

Paths Catalog::stores() const {
    const Strings listed = entries_of(variables_, "CUDAENV_PATH");
    Paths searched(listed.begin(), listed.end());
    std::ranges::transform(registered_, std::back_inserter(searched), &Registration::path);
    searched.insert(searched.end(), {machine_.root / "usr/local", machine_.root / "opt/cuda"});
    Paths stores = stores_of(machine_);
    for (const fs::path& each : searched) {
        if (is_rooted(each) && !is_one_of(each, stores) && is_folder(each / store_work_name)) {
            stores.push_back(each);
        }
    }
    return stores;
}

Paths Catalog::awaited_compilers() const {
    Paths paths;
    const auto await = [&](const fs::path& root) {
        if (root.parent_path() == machine_.system_link().parent_path()) {
            paths.insert(paths.end(), {root / nvcc_file, root / "include/cuda.h"});
        }
    };
    if (standalone_) {
        std::ranges::for_each(standalone_->broken(), await, &BrokenToolkit::path);
        for (const Toolkit& toolkit : standalone_->outlines()) {
            if (!toolkit.nvcc) {
                await(toolkit.root);
            }
        }
    }
    return paths;
}

bool Catalog::is_for_nothing(const Request& request) const {
    return request.is_for_nothing() &&
           std::ranges::count(registered_, request.label, &Registration::name) == 0;
}

std::optional<Toolkit> Catalog::match(const Request& request) {
    const Survey& survey = standalone(request.version);
    const auto& outlines = survey.outlines();
    const bool is_plain =
        skips_releases_ && request.version.numbers.size() < 3 &&
        std::ranges::count_if(
            outlines, [&](const Toolkit& each) { return request.matches(each); }) == 1;
    auto preferred = is_plain ? best_match(request, outlines)
                              : best_match(request, survey.toolkits(request.version));
    if (preferred && (preferred->nvcc || request.kind == Request::Kind::name)) {
        return preferred;
    }
    auto any = best_match(request, everything().toolkits(request.version));
    return preferred && any && !any->nvcc ? preferred : any;
}

Toolkit Catalog::find_at(const fs::path& directory) {
    Survey there(machine_);
    there.visit({.directory = directory, .origin = "path", .has_trusted_wheels = true});
    if (!there.broken().empty()) {
        const Problem& problem = there.broken().front().problem;
        throw Error(fmt::format("cannot use {}: {}", machine_.display(directory), problem.cause),
                    problem.remedy);
    }
    const auto toolkit = best_match({}, there.toolkits());
    if (!toolkit) {
        throw no_toolkit_in(machine_, directory);
    }
    const auto known = standalone(toolkit->version).toolkits(toolkit->version);
    const auto same = std::ranges::find(known, toolkit->root, &Toolkit::root);
    return same != known.end() ? *same : *toolkit;
}

Toolkit Catalog::find(const Request& request) {
    if (request.kind == Request::Kind::path) {
        return find_at(machine_.absolute(request.label));
    }
    if (request.kind == Request::Kind::system) {
        if (!path_exists(machine_.system_link())) {
            throw Error(fmt::format("'system' is the target of {}, and there is none",
                                    machine_.system_link()),
                        "choose a version from: cudaenv list");
        }
        return find_at(machine_.system_link());
    }
    if (auto toolkit = match(request)) {
        machine_.trace("'{}' is best matched by {}", request.text(), toolkit->root);
        return *toolkit;
    }
    throw no_match(request);
}

Toolkit Catalog::with_components(const Toolkit& best, const Request& request,
                                 const Components& components) {
    if (lacking_components(best, components).empty()) {
        return best;
    }
    std::vector<Toolkit> whole = everything().toolkits(best.version);
    std::erase_if(whole, [&](const Toolkit& each) {
        return !each.nvcc || !lacking_components(each, components).empty();
    });
    return best_match(request, whole).value_or(best);
}

std::optional<Library> Catalog::find_library(const LibraryKind& kind, const Version& wanted,
                                             const Toolkit& toolkit) {
    const auto rank = [](const Library& each) {
        return std::tuple(each.headers.has_value(),
                          each.built_for.value_or(Version{}).numbers.size(), each.version);
    };
    const auto best_of = [&](const Libraries& libraries) {
        std::optional<Library> best;
        for (const Library& each : libraries) {
            if (each.version.starts_with(wanted) && (!best || rank(each) > rank(*best)) &&
                toolkit.version.starts_with(build_of(each).value_or(Version{}))) {
                best = each;
            }
        }
        return best;
    };
    // A dry run of `install` asks about a toolkit that is not here, and so has no layout.
    auto bundled =
        toolkit.layout != nullptr ? best_of(bundled_libraries(toolkit, {&kind, 1})) : std::nullopt;
    if (bundled && bundled->headers) {
        return bundled;
    }
    auto best = best_of(standalone().libraries({&kind, 1}));
    best = best && best->headers ? best : best_of(everything().libraries({&kind, 1}));
    return bundled && best && same_file(bundled->directory, best->directory) ? bundled : best;
}

Request Catalog::request_for(const Toolkit& toolkit) {
    for (const Request& request :
         {Request{Request::Kind::version, toolkit.version, {}},
          Request{Request::Kind::version, toolkit.release.value_or(toolkit.version), {}},
          Request{Request::Kind::name, {}, toolkit.name}}) {
        if (request.text().empty()) {
            continue;
        }
        const auto [known, is_new] = matched_roots_.try_emplace({request.kind, request.text()});
        if (is_new) {
            known->second = match(request).value_or(Toolkit{}).root;
        }
        if (known->second == toolkit.root) {
            return request;
        }
    }
    return {Request::Kind::path, {}, toolkit.root.string()};
}

Error Catalog::no_match(const Request& request) {
    const std::string wanted = request.text();
    for (const BrokenToolkit& each : broken()) {
        const auto registration = std::ranges::find(registered_, each.path, &Registration::path);
        if (each.path.filename() == "cuda-" + wanted ||
            (registration != registered_.end() && registration->name == wanted)) {
            return {fmt::format("no toolkit matches '{}', and {} cannot be used: {}", wanted,
                                machine_.display(each.path), each.problem.cause),
                    each.problem.remedy};
        }
    }
    const std::string remedy =
        request.version.numbers.empty()
            ? std::string(how_to_get_a_toolkit)
            : fmt::format("to get it: {}; or register yours: cudaenv add PATH",
                          how_to_get(request.version, source_));
    if (toolkits().empty()) {
        return {fmt::format("no toolkit matches '{}': none was found on this machine", wanted),
                remedy};
    }
    Strings choices;
    for (const Toolkit& toolkit : toolkits()) {
        const bool wants_release = request.version.numbers.size() == 3;
        const Version& version =
            wants_release && toolkit.release ? *toolkit.release : toolkit.version;
        for (const std::string& choice : {version.text(), toolkit.name}) {
            if (!choice.empty() && !is_one_of(choice, choices)) {
                choices.push_back(choice);
            }
        }
    }
    const std::string cause =
        fmt::format("no toolkit matches '{}' (found: {})", wanted, join(choices, ", "));
    choices.insert(choices.end(), {"latest", "system"});
    const auto meant = closest(wanted, choices);
    return {cause, meant ? fmt::format("did you mean {}? If not, {}", *meant, remedy) : remedy};
}

} // namespace cudaenv
