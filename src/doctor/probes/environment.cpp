#include "doctor/probes/probes.hpp"

#include "project/project.hpp"

#include "find/layouts/layout.hpp"
#include "plan/flags.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "resolve/leaks.hpp"
#include "resolve/nvcc_on_path.hpp"

namespace cudaenv {
namespace {

void find_other_toolkits(EnvironmentFacts& facts, Session& session, const Toolkit& toolkit) {
    const Machine& machine = session.machine();
    for (const VariableRule& rule : variable_rules()) {
        const std::string& name = rule.name;
        const bool is_list = rule.action == VariableRule::Action::search;
        // Toolkits further back on PATH are never run, and a library may lie in any toolkit.
        if (!rule.is_toolkits() || (is_list && rule.names("bin"))) {
            continue;
        }
        const bool is_flags = rule.action == VariableRule::Action::flags;
        Strings entries;
        if (is_flags) {
            std::ranges::transform(paths_in_flags(value_of(facts.variables, name)),
                                   std::back_inserter(entries), &FlagPath::path);
        } else {
            entries = entries_of(facts.variables, name);
        }
        for (const std::string& entry : entries) {
            const fs::path path = is_absolute_text(entry)
                                      ? entry
                                      : entry.substr(std::min(entry.find('/'), entry.size()));
            auto owner =
                owning_toolkit(machine, session.catalog().standalone().outlines(), path.string());
            if (const auto held = is_list || is_flags     ? std::nullopt
                                  : path.stem() == "nvcc" ? toolkit_of_nvcc(machine, path)
                                                          : toolkit_in(machine, path)) {
                owner = held->root;
            }
            if (owner && path_exists(*owner) && real_root(*owner) != toolkit.root) {
                facts.other_toolkits.push_back({name, entry, is_list});
            }
        }
    }
}

/// Whether cudaenv has set CUDA_HOME to the stack's toolkit, and not to an earlier project's.
bool is_applied(const Session& session, const Stack& stack) {
    return session.state().record.scalars.contains("CUDA_HOME") && !session.has_missed(stack);
}

std::optional<fs::path> newer_nvcc_on_path(const Machine& machine, const Variables& variables,
                                           const Toolkit& first) {
    for (const std::string& directory : entries_of(variables, "PATH")) {
        auto nvcc = find_program("nvcc", {directory});
        if (const auto other = nvcc ? toolkit_of_nvcc(machine, *nvcc) : std::nullopt;
            other && other->version > first.version) {
            return nvcc;
        }
    }
    return std::nullopt;
}

/// The real nvcc, if `nvcc` is a link that cuts it off from its files. nvcc looks for those beside
/// the name that it was run by.
std::optional<fs::path> nvcc_behind_link(const fs::path& nvcc) {
    const fs::path real = real_path(nvcc).value_or(nvcc);
    const bool is_cut_off = path_exists(real.parent_path() / "nvcc.profile") &&
                            !path_exists(nvcc.parent_path() / "nvcc.profile") &&
                            read_head(real, 2) != "#!";
    return is_cut_off ? std::optional(real) : std::nullopt;
}

std::optional<std::pair<fs::path, Version>> find_stray_ptxas(const Variables& variables,
                                                             const std::optional<fs::path>& nvcc) {
    const auto ptxas = find_program("ptxas", entries_of(variables, "PATH"));
    if (!ptxas || (nvcc && ptxas->parent_path() == nvcc->parent_path())) {
        return std::nullopt;
    }
    const auto version = release_of_program(*ptxas, variables);
    return version ? std::optional(std::pair{*ptxas, *version}) : std::nullopt;
}

} // namespace

EnvironmentFacts probe_environment(Session& session, const Stack& stack,
                                   const std::optional<ToolkitFacts>& toolkit) {
    const Machine& machine = session.machine();
    EnvironmentFacts facts;
    facts.variables = session.live();
    facts.nvcc = first_nvcc(facts.variables);
    facts.linked_nvcc = facts.nvcc ? nvcc_behind_link(*facts.nvcc) : std::nullopt;
    facts.stray_ptxas = find_stray_ptxas(facts.variables, facts.nvcc);
    facts.uses_hook = session.state().startup.has_value();
    const fs::path cuda_home = value_of(facts.variables, "CUDA_HOME");
    if (const auto named = toolkit_in(machine, cuda_home)) {
        facts.cuda_home_toolkit = named;
        facts.cuda_home_has_lib64 =
            named->layout->is_system_package || is_folder(cuda_home / "lib64");
    }
    for (const std::string& entry : entries_of(facts.variables, "LD_LIBRARY_PATH")) {
        if (!is_folder(entry)) {
            facts.missing_library_directories.push_back(entry);
        } else if (is_conda_prefix(fs::path(entry) / "..") &&
                   !(names_in(entry, "libtinfo.so.").empty() &&
                     names_in(entry, "libcrypto.so.").empty())) {
            facts.conda_library_directories.push_back(entry);
        }
    }

    facts.unmet = stack.unmet;
    append(facts.unmet, library_faults(stack));
    facts.selection_failure = stack.failure;
    facts.wants_no_toolkit = stack.chosen_by && !stack.toolkit && !stack.failure;
    if (stack.toolkit && stack.is_in_effect() && !stack.is_fallback &&
        !(toolkit && stack.puts_in_effect(toolkit->toolkit)) && !is_applied(session, stack)) {
        facts.unapplied_choice =
            fmt::format("CUDA {} is {}", stack.toolkit->version.text(), stack.reason(machine));
    }
    facts.stale_caches = stale_build_caches(machine, session.project().root,
                                            toolkit ? std::optional(toolkit->home) : std::nullopt);
    if (toolkit && stack.puts_in_effect(toolkit->toolkit)) {
        facts.private_run_path = private_run_path(machine, stack, toolkit->home);
        facts.off_library_path = library_path_note(stack);
        facts.borrowed = borrowed_parts(machine, stack, toolkit->home, facts.variables);
        append(facts.borrowed,
               borrowing_build_caches(machine, session.project().root, toolkit->home));
        facts.python_leaks =
            python_leaks(machine, session.project(), stack, toolkit->home, facts.variables);
    }
    if (toolkit) {
        find_other_toolkits(facts, session, toolkit->toolkit);
        if (is_package_without_view(*toolkit)) {
            facts.hidden_nvcc = newer_nvcc_on_path(machine, facts.variables, toolkit->toolkit);
        }
    }
    return facts;
}

} // namespace cudaenv
