#include "plan/plan.hpp"
#include "plan/flags.hpp"

namespace cudaenv {
namespace {

using Action = VariableRule::Action;

std::optional<std::string> text_of(const std::optional<fs::path>& path) {
    return path ? std::optional(path_text(*path)) : std::nullopt;
}

/// The part that a variable's old value names, going by its last name: "lib" for /x/lib64. If the
/// rule does not allow that part, it is the rule's first.
std::string part_named_by(const VariableRule& rule, std::string value) {
    std::ranges::transform(value, value.begin(), folded);
    value.erase(value.find_last_not_of('/') + 1);
    std::string last = value.substr(value.rfind('/') + 1);
    if (last == "lib64" || last == "x64" || last.ends_with("-linux-gnu")) {
        last = "lib";
    } else if (contains(last, ".so") || last.ends_with(".a") || last.ends_with(".lib")) {
        last = "file";
    }
    return rule.names(last) ? last : rule.parts.front();
}

/// Gives nothing where the target lacks that part.
std::optional<std::string> part_of(const Target& target, std::string_view part) {
    if (part == "version") {
        return target.version;
    }
    const std::map<std::string_view, std::optional<fs::path>> parts{
        {"home", target.home},     {"shared-home", target.shared_home.value_or(target.home)},
        {"bin", target.bin},       {"include", target.home / "include"},
        {"lib", target.libraries}, {"stubs", target.libraries.value_or(target.home) / "stubs"},
        {"nvcc", target.nvcc},     {"host-compiler", target.host_compiler}};
    return text_of(parts.at(part));
}

/// The pinned library's counterpart of what `value` names in another copy.
std::string corrected_library_path(const LibraryTarget& library, const VariableRule& rule,
                                   const std::string& value, const Inspector& inspector) {
    const std::string part = part_named_by(rule, value);
    if (part != "file") {
        return path_text(part == "lib"       ? library.libraries
                         : part == "include" ? library.home / "include"
                                             : library.home);
    }
    // A static library stays one if the pinned copy has it. Wheels have none.
    const fs::path same = library.libraries / fs::path(value).filename();
    const bool is_shared = contains(same.filename().string(), ".so") || !inspector.exists(same);
    const std::string& name = library.kind->library;
    return path_text(
        is_shared ? library.libraries / (is_windows ? name + ".lib" : "lib" + name + ".so") : same);
}

/// `value` is a path, which may hold spaces, or a command line such as "ccache /x/bin/nvcc -O2".
std::optional<std::string> corrected_command(const Target& target, const std::string& value,
                                             const Inspector& inspector) {
    if (value.ends_with(".exe") && is_absolute_text(value)) {
        return inspector.compiler(value) == Relation::other_toolkit ? text_of(target.nvcc) : value;
    }
    constexpr std::string_view program = "/nvcc";
    std::size_t end = (value + ' ').find("/nvcc ");
    if (end == std::string::npos) {
        return value;
    }
    const std::size_t later_path = value.rfind(" /", end);
    const std::size_t start = later_path != std::string::npos ? later_path + 1 : 0;
    end += program.size();
    if (value[start] != '/' ||
        inspector.compiler(value.substr(start, end - start)) != Relation::other_toolkit) {
        return value;
    }
    if (!target.nvcc) {
        return std::nullopt;
    }
    return value.substr(0, start) + target.nvcc->string() + value.substr(end);
}

/// Some programs take a list of directories where others take one, so each entry is corrected.
std::optional<std::string> corrected_directories(const Target& target, const VariableRule& rule,
                                                 const Strings& entries,
                                                 const Inspector& inspector) {
    Strings corrected;
    for (const std::string& entry : entries) {
        const auto kept =
            inspector.leads_elsewhere(entry) ? part_of(target, part_named_by(rule, entry)) : entry;
        if (kept && !kept->empty() && !is_one_of(*kept, corrected)) {
            corrected.push_back(*kept);
        }
    }
    return corrected.empty() ? std::nullopt : std::optional(join_entries(corrected));
}

void plan_scalar(Plan& plan, const Target& target, const VariableRule& rule,
                 const Variables& original, const Inspector& inspector) {
    const std::string value = value_of(original, rule.name);
    const Strings entries = split(value, list_separator);
    if (find_library_kind(rule.owner) != nullptr) {
        const LibraryTarget* library = target.library(rule.owner);
        if (library != nullptr && (rule.action == Action::set || !value.empty())) {
            plan.scalars[rule.name] = corrected_library_path(*library, rule, value, inspector);
        }
    } else if (rule.action == Action::set) {
        // A variable is unset where the toolkit lacks its part. But the user's host compiler stays.
        if (const auto part = part_of(target, rule.parts.front()); part || rule.is_toolkits()) {
            plan.scalars[rule.name] = part;
        }
    } else if (rule.action == Action::set_default) {
        if (value.empty() && !target.architectures.empty()) {
            plan.scalars[rule.name] =
                (rule.names("torch-architectures") ? list_for_torch
                                                   : list_for_cmake)(target.architectures);
        }
    } else if (rule.action == Action::flags) {
        std::string corrected = corrected_flags(value, target, inspector);
        if (rule.names("lib") && target.needs_run_path && target.libraries) {
            corrected += " -Xlinker -rpath=" + shell_word(target.libraries->string());
        }
        if (corrected != value) {
            plan.scalars[rule.name] = std::move(corrected);
        }
    } else if (rule.names("nvcc")) {
        if (auto corrected = corrected_command(target, value, inspector); corrected != value) {
            plan.scalars[rule.name] = std::move(corrected);
        }
    } else if (std::ranges::any_of(entries, inspector.leads_elsewhere)) {
        plan.scalars[rule.name] = corrected_directories(target, rule, entries, inspector);
    }
}

void plan_list(Plan& plan, const Target& target, const VariableRule& rule,
               const Variables& original, const Inspector& inspector) {
    const bool is_loader_list = rule.names("lib");
    ListChange& change = plan.lists[rule.name];
    for (const auto& directory :
         {rule.names("bin") ? target.dlls : std::nullopt,
          rule.names("bin") ? target.bin : std::nullopt,
          is_loader_list && target.is_on_library_path ? target.libraries : std::nullopt,
          rule.names("pkgconfig") ? target.pkg_config : std::nullopt}) {
        if (directory) {
            change.front.push_back(path_text(*directory));
        }
    }
    for (const std::string& entry : entries_of(original, rule.name)) {
        const Relation relation =
            target.is_fallback ? Relation::unrelated : inspector.directory(entry);
        const bool is_kept_off = is_loader_list && !target.is_on_library_path;
        if (relation == Relation::other_toolkit ||
            (relation == Relation::same_toolkit && is_kept_off)) {
            change.dropped.push_back(entry);
        }
    }
}

/// No compiler or loader looks in extras/CUPTI by itself.
void add_cupti(Plan& plan, const Target& target, const fs::path& cupti) {
    plan.lists[header_list].front.push_back(path_text(cupti / "include"));
    plan.lists[linker_list].front.push_back(path_text(cupti / "lib64"));
    if (target.is_on_library_path) {
        plan.lists[loader_list].front.push_back(path_text(cupti / "lib64"));
    }
}

void add_library_apart(Plan& plan, const LibraryTarget& library) {
    for (const VariableRule& rule : variable_rules()) {
        if (rule.owner == library.kind->key && rule.action != Action::correct) {
            plan.scalars[rule.name] = path_text(library.home);
        }
    }
    plan.lists[header_list].front.push_back(path_text(library.home / "include"));
    plan.lists["CMAKE_PREFIX_PATH"].front.push_back(path_text(library.home));
    plan.lists[linker_list].front.push_back(path_text(library.libraries));
    Strings& loaded = plan.lists[loader_list].front;
    loaded.insert(loaded.begin(), path_text(library.apart.value_or(library.libraries)));
}

Plan without_idle_lists(Plan plan) {
    std::erase_if(plan.lists, [](const auto& list) {
        return list.second.front.empty() && list.second.dropped.empty();
    });
    return plan;
}

} // namespace

Plan make_plan(const Target& target, const Variables& original, const Inspector& inspector) {
    Plan plan;
    for (const VariableRule& rule : variable_rules()) {
        if (rule.action == Action::search) {
            plan_list(plan, target, rule, original, inspector);
        } else if (!target.is_fallback || rule.is_for_fallback()) {
            plan_scalar(plan, target, rule, original, inspector);
        }
    }
    if (target.cupti) {
        add_cupti(plan, target, *target.cupti);
    }
    for (const LibraryTarget& library : target.pinned) {
        if (library.apart) {
            add_library_apart(plan, library);
        }
    }
    plan.lists[saved_path_variable].front =
        original.contains(saved_path_variable) ? plan.lists["PATH"].front : Strings{};
    return without_idle_lists(plan);
}

Plan make_library_plan(const LibraryTarget& library) {
    Plan plan;
    add_library_apart(plan, library);
    return plan;
}

Plan make_clearing_plan(const Variables& original, const Inspector& inspector) {
    Plan plan;
    // The activated toolkit keeps its entries, also on the loader's path.
    const Target nothing{.is_on_library_path = true};
    for (const VariableRule& rule : variable_rules()) {
        if (rule.action == Action::search) {
            plan_list(plan, nothing, rule, original, inspector);
        } else if (rule.is_toolkits() && rule.action != Action::flags &&
                   (rule.names("nvcc")
                        ? !corrected_command(nothing, value_of(original, rule.name), inspector)
                        : std::ranges::any_of(entries_of(original, rule.name),
                                              inspector.leads_elsewhere))) {
            plan.scalars[rule.name] = std::nullopt;
        }
    }
    return without_idle_lists(plan);
}

} // namespace cudaenv
