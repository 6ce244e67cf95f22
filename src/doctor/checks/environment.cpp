#include "compat/architectures.hpp"
#include "doctor/checks/checks.hpp"

namespace cudaenv {
namespace {

Verdict warning_of(const std::vector<Problem>& problems) {
    Strings causes;
    Strings remedies;
    for (const Problem& problem : problems) {
        causes.push_back(problem.cause);
        remedies.push_back(problem.remedy);
    }
    return causes.empty() ? Verdict{}
                          : Verdict{Status::warn, join(causes, "; "), join(remedies, "; ")};
}

Verdict unmet(const Facts& facts) {
    return warning_of(facts.environment.unmet);
}

Verdict selection(const Facts& facts) {
    const EnvironmentFacts& environment = facts.environment;
    if (environment.selection_failure) {
        return {Status::error, environment.selection_failure->cause,
                environment.selection_failure->remedy};
    }
    if (environment.unapplied_choice.empty()) {
        return {};
    }
    return {Status::warn, environment.unapplied_choice + ", but this environment does not have it",
            fmt::format("{}, or in a script: cudaenv exec -- COMMAND",
                        environment.uses_hook ? "the hook could not switch, so open a new terminal"
                                              : init_command_line(facts))};
}

Verdict cuda_home(const Facts& facts) {
    const std::string value = value_of(facts.environment.variables, "CUDA_HOME");
    if (value.empty() || facts.environment.cuda_home_toolkit) {
        return {};
    }
    return {
        Status::error,
        fmt::format("CUDA_HOME is '{}', {}", value,
                    value.find(list_separator) != std::string::npos
                        ? "a list, but builds take it for one directory"
                        : "which is not a toolkit's directory"),
        set_command(facts, "CUDA_HOME",
                    facts.toolkit ? std::optional(facts.toolkit->home.string()) : std::nullopt)};
}

Verdict mixed_toolkits(const Facts& facts) {
    Strings mentions;
    Status status = Status::warn;
    for (const auto& [variable, value, is_in_list] : facts.environment.other_toolkits) {
        mentions.push_back(fmt::format("{} has {}", variable, value));
        // A search list may be meant for an older program, but the others decide what builds use.
        status = is_in_list ? status : Status::error;
    }
    if (mentions.empty() || !facts.toolkit) {
        return {};
    }
    return {status,
            fmt::format("the toolkit is {}, but {}", facts.toolkit->home, join(mentions, ", and ")),
            pin_command(facts)};
}

Verdict nvcc_missing(const Facts& facts) {
    const auto with_compiler = std::ranges::find_if(
        facts.installed, [](const Toolkit& each) { return each.nvcc.has_value(); });
    if (facts.environment.nvcc || facts.environment.wants_no_toolkit ||
        with_compiler == facts.installed.end()) {
        return {};
    }
    // An nvcc in some other conda environment is not meant to be on this PATH.
    const bool is_meant = std::ranges::any_of(
        facts.installed, [](const Toolkit& each) { return each.nvcc && each.origin != "conda"; });
    return {is_meant ? Status::warn : Status::info,
            fmt::format("no nvcc is on PATH, though there is {}", with_compiler->nvcc.value_or("")),
            pin_command(facts)};
}

Verdict nvcc_shadowed(const Facts& facts) {
    const auto& hidden = facts.environment.hidden_nvcc;
    if (!hidden) {
        return {};
    }
    return {Status::warn,
            fmt::format("the distribution's older {} is ahead of {} on PATH",
                        facts.environment.nvcc.value_or(""), *hidden),
            prepend_command(facts, "PATH", hidden->parent_path())};
}

Verdict nvcc_link(const Facts& facts) {
    const auto& real = facts.environment.linked_nvcc;
    if (!real) {
        return {};
    }
    return {Status::error,
            fmt::format("{} is a link to {}, and through a link nvcc finds none of its own files",
                        facts.environment.nvcc.value_or(""), *real),
            prepend_command(facts, "PATH", real->parent_path())};
}

Verdict stray_ptxas(const Facts& facts) {
    const auto& stray = facts.environment.stray_ptxas;
    const auto newest = facts.toolkit ? std::optional(facts.toolkit->toolkit.version)
                                      : facts.python.cuda_of_torch();
    if (!stray || !newest || stray->second >= *newest) {
        return {};
    }
    const ToolkitFacts* found = compiling_toolkit(facts);
    return {
        Status::warn,
        fmt::format("the first ptxas on PATH is {}, of CUDA {}, which refuses the PTX of CUDA {}",
                    stray->first, stray->second.text(), newest->text()),
        found != nullptr ? prepend_command(facts, "PATH", found->home / "bin")
                         : recommended_commands(facts)};
}

Verdict conda_libraries(const Facts& facts) {
    const Strings& entries = facts.environment.conda_library_directories;
    if (entries.empty()) {
        return {};
    }
    return {Status::warn,
            fmt::format("LD_LIBRARY_PATH has all of {}, whose libraries then replace the system's "
                        "in bash, ssh and git",
                        entries.front()),
            remove_from_library_path(facts, entries) + "; a pin puts only CUDA's libraries there"};
}

Verdict architecture_list(const Facts& facts) {
    const std::string value = value_of(facts.environment.variables, "TORCH_CUDA_ARCH_LIST");
    if (value.empty()) {
        const bool can_build = facts.python.cuda_of_torch() && compiling_toolkit(facts) != nullptr;
        return can_build && facts.hardware.gpus.empty()
                   ? Verdict{Status::info,
                             "there is no GPU to ask and TORCH_CUDA_ARCH_LIST is unset, so the "
                             "build of a torch extension fails",
                             architectures_command(facts)}
                   : Verdict{};
    }
    std::vector<Architecture> meant;
    for (const std::string& entry : words_in(value, " ;,\"'[]")) {
        if (const auto architecture = Architecture::parse(entry)) {
            meant.push_back(*architecture);
        }
    }
    Strings entries = words_in(value, " ;");
    // torch splits at each single separator, and refuses what is empty.
    if (contains(";" + replaced(value, " ", ";") + ";", ";;")) {
        entries.emplace_back();
    }
    for (const std::string& entry : entries) {
        const auto architecture = Architecture::parse(entry);
        // torch also takes names such as Ampere and Kepler+Tesla.
        const bool is_name =
            std::ranges::any_of(std::array{"Kepler", "Maxwell", "Pascal", "Volta", "Turing",
                                           "Ampere", "Ada", "Hopper", "Blackwell"},
                                [&](const char* name) { return entry.starts_with(name); }) &&
            !contains(entry, ",");
        if (!is_name && (!architecture || list_for_torch({*architecture}) != entry)) {
            return {
                Status::error,
                fmt::format("TORCH_CUDA_ARCH_LIST has '{}', and torch takes only entries such as "
                            "8.6 and 9.0+PTX, with semicolons or spaces between them",
                            entry),
                set_command(facts, "TORCH_CUDA_ARCH_LIST",
                            meant.empty() ? std::nullopt : std::optional(list_for_torch(meant)))};
        }
    }
    return {};
}

Verdict library_path_entries(const Facts& facts) {
    Strings faulty;
    Strings faults;
    for (const std::string& entry : facts.environment.missing_library_directories) {
        const bool is_unexpanded =
            (contains(entry, "$") && !contains(entry, "ORIGIN") && !contains(entry, "$LIB")) ||
            entry.starts_with('~');
        // NVIDIA's own images list directories that are not there, so only CUDA's are reported.
        if (!is_one_of(entry, faulty) &&
            (entry.empty() || is_unexpanded || contains(entry, "/cuda-") ||
             contains(entry, "/cuda/lib"))) {
            faulty.push_back(entry);
            faults.push_back(entry.empty() ? "an empty entry, which means the current directory"
                                           : fmt::format("{}, which {}", entry,
                                                         is_unexpanded ? "was never expanded"
                                                                       : "does not exist"));
        }
    }
    if (facts.toolkit && !facts.toolkit->unfound_cudart.empty()) {
        faults.push_back(fmt::format("no directory with {}, and the loader's cache lacks it too",
                                     facts.toolkit->unfound_cudart));
        return {Status::warn, "LD_LIBRARY_PATH has " + join(faults, "; "), pin_command(facts)};
    }
    return faults.empty() ? Verdict{}
                          : Verdict{Status::warn, "LD_LIBRARY_PATH has " + join(faults, "; "),
                                    remove_from_library_path(facts, faulty)};
}

Verdict stubs(const Facts& facts) {
    Strings entries = entries_of(facts.environment.variables, "LD_LIBRARY_PATH");
    std::erase_if(entries, [](const std::string& entry) {
        return !entry.ends_with("/stubs") && !entry.ends_with("/stubs/");
    });
    const auto& libcuda = facts.hardware.libcuda;
    if (libcuda && libcuda->real.parent_path().filename() == "stubs") {
        return {
            Status::error,
            fmt::format("libcuda.so.1 loads as the link-time stub, {}, so programs get error 34",
                        libcuda->real),
            entries.empty()
                ? fmt::format("sudo rm {} && sudo ldconfig", shell_word(libcuda->path.string()))
                : remove_from_library_path(facts, entries)};
    }
    if (entries.empty()) {
        return {};
    }
    return {Status::warn,
            fmt::format("LD_LIBRARY_PATH has {}, whose libraries are for linking only",
                        entries.front()),
            remove_from_library_path(facts, entries)};
}

Verdict visible_devices(const Facts& facts) {
    const auto value = lookup(facts.environment.variables, "CUDA_VISIBLE_DEVICES");
    const std::vector<Gpu>& gpus = facts.hardware.gpus;
    if (!value || gpus.empty()) {
        return {};
    }
    // CUDA ignores the list from its first invalid entry on, so the first entry decides.
    const std::string first(trim(value->substr(0, value->find(','))));
    const auto index = parse_number(first);
    const bool may_be_uuid =
        first.starts_with("GPU-") && std::ranges::any_of(gpus, [&](const Gpu& gpu) {
            return gpu.uuid.empty() || gpu.uuid.starts_with(first);
        });
    if ((index && *index < std::ssize(gpus)) || may_be_uuid || first.starts_with("MIG-")) {
        return {};
    }
    const bool is_deliberate = first.empty() || first == "-1";
    return {is_deliberate ? Status::warn : Status::error,
            fmt::format("CUDA_VISIBLE_DEVICES is '{}', which selects no GPU: this machine has {}, "
                        "numbered from 0",
                        *value, gpus.size()),
            set_command(facts, "CUDA_VISIBLE_DEVICES", {})};
}

Verdict startup_files(const Facts& facts) {
    Strings lines;
    Strings places;
    for (const auto& [place, text] : facts.environment.startup_lines) {
        lines.push_back(fmt::format("{}: {}", place, text));
        places.push_back(place);
    }
    if (lines.empty()) {
        return {};
    }
    // NVIDIA's guide tells people to write such lines, so they are a fault only beside the hook.
    return {facts.environment.uses_hook ? Status::warn : Status::info,
            "CUDA is set by hand in " + join(lines, "; "),
            fmt::format("delete {}, and choose with: cudaenv default {}", join(places, ", "),
                        series_here(facts).text())};
}

Verdict system_link(const Facts& facts) {
    const auto& fault = facts.environment.link_fault;
    return fault ? Verdict{facts.environment.is_link_dangling ? Status::error : Status::warn,
                           fault->cause, fault->remedy}
                 : Verdict{};
}

Verdict note_of(const std::optional<Problem>& problem) {
    return problem ? Verdict{Status::info, problem->cause, problem->remedy} : Verdict{};
}

Verdict stale_cache(const Facts& facts) {
    return warning_of(facts.environment.stale_caches);
}

} // namespace

std::vector<Check> environment_checks() {
    return {
        {"env.selection", "any pin or default is in effect", selection, any_system},
        {"pin.unmet", "no library or compiler that the pin asks for is missing", unmet, any_system},
        {"pin.borrowed", "no build takes a part from another CUDA",
         [](const Facts& facts) { return warning_of(facts.environment.borrowed); }},
        {"pin.python", "neither CuPy nor Numba loads another CUDA",
         [](const Facts& facts) { return warning_of(facts.environment.python_leaks); }},
        {"env.cuda-home", "CUDA_HOME is unset or one toolkit", cuda_home, any_system},
        {"env.mixed-toolkits", "no variable names another toolkit", mixed_toolkits, any_system},
        {"env.nvcc-missing", "no installed nvcc is missing from PATH", nvcc_missing, any_system},
        {"env.nvcc-shadowed", "no distribution's nvcc hides a newer one", nvcc_shadowed},
        {"env.nvcc-link", "nvcc is not run through a link", nvcc_link},
        {"env.ptxas", "no older ptxas is first on PATH", stray_ptxas},
        {"env.conda-libraries", "no conda environment's whole lib is on LD_LIBRARY_PATH",
         conda_libraries},
        {"env.architectures", "torch can tell which architectures to build for", architecture_list,
         any_system},
        {"env.library-path", "LD_LIBRARY_PATH is sound", library_path_entries},
        {"env.stubs", "no stubs are on the loader's path", stubs},
        {"env.visible-devices", "CUDA_VISIBLE_DEVICES does not hide every GPU", visible_devices,
         any_system},
        {"env.startup-files", "no start-up file sets CUDA by hand", startup_files},
        {"link.broken", "/usr/local/cuda is sound, or not needed", system_link},
        {"build.run-path", "programs for a shared toolkit do not depend on your home",
         [](const Facts& facts) { return note_of(facts.environment.private_run_path); }},
        {"pin.library-path", "no wheel keeps the toolkit off LD_LIBRARY_PATH",
         [](const Facts& facts) { return note_of(facts.environment.off_library_path); }},
        {"build.stale-cache", "no CMake cache here is stale", stale_cache, any_system}};
}

} // namespace cudaenv
