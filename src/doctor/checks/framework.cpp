#include "doctor/checks/checks.hpp"

#include "compat/providers.hpp"
#include "compat/table.hpp"
#include "find/catalog.hpp"

namespace cudaenv {
namespace {

/// TensorFlow's only wheel is a CUDA build, and it is often meant for the CPU: on a machine with no
/// GPU, and where it came along with another framework.
Status status_for_lack(const Facts& facts, const InstalledFramework& framework) {
    if (framework.name != "tensorflow") {
        return Status::error;
    }
    return facts.hardware.gpus.empty()               ? Status::ok
           : demands_of(facts).frameworks.size() > 1 ? Status::info
                                                     : Status::error;
}

std::string get_and_pin(const Facts& facts, const FrameworkBuild& build) {
    return toolkit_commands(facts, build.accepted, build.cuda);
}

/// The toolkit in effect if it has a build's major version, or else one that goes with the build.
Version series_for(const Facts& facts, const FrameworkBuild& build) {
    std::vector<Version> installed = versions_with_compiler(facts.installed);
    if (facts.toolkit && facts.toolkit->toolkit.version.at(0) == build.cuda.at(0)) {
        return facts.toolkit->toolkit.version;
    }
    const auto found =
        std::ranges::find_if(installed, [&](const Version& each) { return build.accepts(each); });
    const auto best = decide(facts).to_pin;
    return found != installed.end() ? *found
           : best && build.accepts(*best)
               ? *best
               : Version{{build.cuda.at(0), std::max(build.cuda.at(1), build.accepted.from.at(1))}};
}

/// Reports the worst case of a framework that lacks cuDNN, or without `of_cudnn` any other library.
Verdict lacking_libraries(const Facts& facts, bool of_cudnn) {
    Verdict worst;
    for (const FrameworkLoading& loading : facts.python.loading) {
        const InstalledFramework& framework = loading.framework;
        Strings names = loading.missing;
        std::erase_if(names, [&](const std::string& name) {
            return name.starts_with("libcudnn") != of_cudnn;
        });
        const bool is_in_wheels = std::ranges::all_of(names, [&](const std::string& name) {
            return is_one_of(name, loading.only_in_wheels);
        });
        // Once torch is imported, the libraries of its wheels serve the others too.
        const Status status = !is_in_wheels ? status_for_lack(facts, framework)
                              : facts.python.cuda_of_torch()
                                  ? Status::info
                                  : std::min(Status::warn, status_for_lack(facts, framework));
        if (names.empty() || status <= worst.status) {
            continue;
        }
        const FrameworkBuild& build = framework.builds.front();
        const LibraryName first = LibraryName::parse(names.front()).value_or(LibraryName{});
        const LibraryKind* kind = library_kind_of(first.provider);
        const ToolkitFacts* found = compiling_toolkit(facts);
        const bool toolkit_suits = found != nullptr && build.accepts(found->toolkit.version);
        worst = {
            status,
            fmt::format("{} opens {}, {}", framework.label(), join(names, ", "),
                        is_in_wheels
                            ? "which only a wheel has, and this framework does not look in wheels"
                            : "and the loader finds none of its version"),
            framework.name == "torch" ? framework_command(facts, "torch")
            // A pin would not help: with these wheels it keeps its toolkit off LD_LIBRARY_PATH.
            : !loading.sufficient_wheel_directories.empty()
                ? prepend_command(facts, "LD_LIBRARY_PATH", loading.sufficient_wheel_directories)
            : kind != nullptr
                ? library_commands(facts, *kind, first.number.first(1), series_for(facts, build))
            : toolkit_suits && !loading.how_to_add.empty() ? loading.how_to_add
                                                           : get_and_pin(facts, build)};
    }
    return worst;
}

/// The commands that put one whole cuDNN in the place of a damaged one. They name another release,
/// since the damaged copy would count as the one that is asked for.
std::string replace_cudnn_commands(const Facts& facts) {
    const CudnnFacts cudnn = facts.cudnn.value_or(CudnnFacts{});
    const LibraryKind& kind = *find_library_kind("cudnn");
    Version other = cudnn.header_version
                        .value_or(cudnn.library_version.value_or(version_in(kind["current_major"])))
                        .first(1);
    for (const std::string& listed :
         table_rows("data/manifests.tsv", "cudnn\t").at(0).words("releases")) {
        const Version release = version_in(listed);
        const bool is_damaged = release == cudnn.header_version || release == cudnn.library_version;
        if (release.at(0) == other.at(0) && !is_damaged) {
            other = release;
        }
    }
    return library_commands(facts, kind, other, series_here(facts));
}

Verdict cudnn_incomplete(const Facts& facts) {
    if (!facts.cudnn || facts.cudnn->missing_files.empty()) {
        return {};
    }
    const Strings& files = facts.cudnn->missing_files;
    return {
        Status::error,
        fmt::format("{}/cudnn.h is there, but {}{} is missing or unreadable", facts.cudnn->headers,
                    files.front(),
                    files.size() > 1 ? fmt::format(", like {} more files,", files.size() - 1) : ""),
        replace_cudnn_commands(facts)};
}

Verdict cudnn_conflict(const Facts& facts) {
    if (!facts.cudnn) {
        return {};
    }
    const CudnnFacts& cudnn = *facts.cudnn;
    const std::string fix = replace_cudnn_commands(facts);
    if (cudnn.header_version && cudnn.library_version &&
        cudnn.header_version != cudnn.library_version) {
        return {Status::error,
                fmt::format("the headers in {} are of cuDNN {}, and the library is {}",
                            cudnn.headers, cudnn.header_version->text(),
                            cudnn.library_version->text()),
                fix};
    }
    if (!cudnn.foreign_parts.empty()) {
        return {Status::error,
                fmt::format("cuDNN is {}, but {}", cudnn.library_version.value_or(Version{}).text(),
                            cudnn.foreign_parts.front()),
                fix};
    }
    const Version cuda = facts.toolkit ? facts.toolkit->toolkit.version : Version{};
    if (facts.toolkit && cudnn.built_for_cuda && cudnn.built_for_cuda != cuda.at(0)) {
        return {Status::error,
                fmt::format("the cuDNN of {} is built for CUDA {}, and the toolkit is {}",
                            cudnn.headers, cudnn.built_for_cuda.value_or(0), cuda.text()),
                fix};
    }
    return {};
}

/// Whether DeepSpeed builds when torch and the toolkit have these two versions of CUDA. It accepts
/// two minor versions that are both on its list. The lists after 0.19.5 are not known.
std::optional<bool> deepspeed_accepts(const Version& deepspeed, const Version& one,
                                      const Version& other) {
    const Version& newer = std::max(one, other);
    if (one.at(0) != other.at(0)) {
        return false;
    }
    for (const auto& [cuda, since] : {std::pair{Version{{12, 9}}, Version{{0, 17, 2}}},
                                      {{{12, 8}}, {{0, 16, 4}}},
                                      {{{12, 6}}, {{0, 15, 3}}}}) {
        if (newer == cuda) {
            return deepspeed >= since;
        }
    }
    return newer.at(0) < 13                  ? std::optional(true)
           : deepspeed > Version{{0, 19, 5}} ? std::nullopt
                                             : std::optional(false);
}

Verdict cuda_mismatch(const Facts& facts) {
    // Builds of extensions look at CUDA_HOME before PATH.
    const auto& named = facts.environment.cuda_home_toolkit;
    const Toolkit* toolkit = named ? &*named : facts.toolkit ? &facts.toolkit->toolkit : nullptr;
    if (toolkit == nullptr || !toolkit->nvcc) {
        return {};
    }
    const Version& cuda = toolkit->version;
    for (const InstalledFramework& framework : facts.python.frameworks) {
        // The others compile nothing against the toolkit, and only need to find their libraries.
        if ((framework.name != "torch" && framework.name != "paddlepaddle") ||
            framework.builds.empty() || framework.builds.front().accepts(cuda)) {
            continue;
        }
        const FrameworkBuild& build = framework.builds.front();
        bool is_refused = build.cuda.at(0) != cuda.at(0);
        Strings effects{is_refused ? "extensions do not build" : "extensions build with a warning"};
        if (framework.name == "torch") {
            const auto accepts = deepspeed_accepts(
                facts.python.deepspeed.value_or(Version{{0, 19, 5}}), build.cuda, cuda);
            if (facts.python.deepspeed) {
                effects.emplace_back(!accepts   ? "DeepSpeed may refuse"
                                     : *accepts ? "DeepSpeed accepts it"
                                                : "DeepSpeed refuses");
            }
            if (facts.python.has_apex) {
                effects.emplace_back("apex refuses");
            }
            is_refused =
                is_refused || facts.python.has_apex || (facts.python.deepspeed && accepts == false);
        }
        // Someone who has not set up any toolkit is probably not compiling.
        is_refused = is_refused && (named || facts.environment.nvcc || facts.python.deepspeed);
        return {is_refused ? Status::error : Status::warn,
                fmt::format("the toolkit is {} and {} {} is built with {}, which matters only when "
                            "compiling: {}",
                            cuda.text(), framework.name, framework.version, build.cuda.text(),
                            join(effects, "; ")),
                get_and_pin(facts, build)};
    }
    return {};
}

/// Reports missing libraries, and a CuPy that would load another CUDA's. CuPy takes the newest CUDA
/// that the loader has, whichever it is built for.
Verdict libraries(const Facts& facts) {
    const Verdict lacking = lacking_libraries(facts, false);
    for (const FrameworkLoading& loading : facts.python.loading) {
        const FrameworkBuild& build = loading.framework.builds.front();
        for (const FrameworkLoading::File& file : loading.files) {
            const auto cuda = LibraryName::parse(file.name).value_or(LibraryName{}).cuda;
            if (lacking.status < Status::warn && loading.framework.name == "cupy" &&
                facts.environment.python_leaks.empty() && cuda &&
                !cuda->overlap_with(VersionRange::of(build.cuda.first(1)))) {
                return {
                    Status::warn,
                    fmt::format("{} will load {}, which is of CUDA {}", loading.framework.label(),
                                file.path, cuda->text()),
                    fmt::format(
                        "{} "
                        "'cuda-toolkit[cudart,nvrtc,cublas,cusparse,cusolver,cufft,curand]=={}.*'",
                        facts.python.pip_install, build.cuda.at(0))};
            }
        }
    }
    return lacking;
}

Verdict unresolved_symbols(const Facts& facts) {
    for (const FrameworkLoading& loading : facts.python.loading) {
        if (const auto& lack = loading.unresolved) {
            return {Status::error,
                    fmt::format("{} cannot load: {} needs {}, and gets {}{}, which lacks that",
                                loading.framework.label(), lack->needed_by.filename(), lack->symbol,
                                lack->lacking.path,
                                lack->lacking.version.empty() ? ""
                                                              : " (" + lack->lacking.version + ")"),
                    lack->entries.empty() ? framework_command(facts, loading.framework.name)
                                          : remove_from_library_path(facts, lack->entries)};
        }
    }
    return {};
}

Verdict shadowed(const Facts& facts) {
    const auto& shadowing = facts.python.shadowing;
    if (!shadowing) {
        return {};
    }
    return {facts.python.is_shadowed_by_older ? Status::error : Status::warn,
            fmt::format("{} on LD_LIBRARY_PATH overrides {} with {} version", shadowing->first,
                        shadowing->second,
                        facts.python.is_shadowed_by_older ? "an older" : "another"),
            remove_from_library_path(facts, {shadowing->first})};
}

Verdict gpu_code(const Facts& facts) {
    Verdict worst;
    for (const InstalledFramework& framework : facts.python.frameworks) {
        for (const Gpu& gpu : facts.hardware.gpus) {
            const std::string fix = framework_command(facts, framework.name);
            const Fit fit = gpu.capability && !framework.builds.empty()
                                ? framework.builds.front().gpu_fit(*gpu.capability)
                                : Fit::unknown;
            Verdict verdict;
            if (framework.is_cpu_build) {
                // Other packages pull in a CPU jaxlib or TensorFlow beside the real framework.
                const bool is_alone =
                    std::ranges::all_of(facts.python.frameworks, &InstalledFramework::is_cpu_build);
                verdict = {is_alone ? Status::warn : Status::info,
                           fmt::format("{} is a CPU build, and cannot use {}", framework.label(),
                                       gpu.name),
                           fix};
            } else if (fit == Fit::none) {
                verdict = {Status::error,
                           fmt::format("{} has no code for {}", framework.label(), gpu.label()),
                           fix};
            } else if (fit == Fit::limited) {
                verdict = {Status::info,
                           fmt::format("{} runs on {} through code for an older architecture",
                                       framework.label(), gpu.label()),
                           ""};
            } else if (fit == Fit::unknown) {
                verdict = {Status::unknown,
                           fmt::format("whether {} has code for {} is not known", framework.label(),
                                       gpu.label()),
                           ""};
            }
            worst = verdict.status > worst.status ? verdict : worst;
        }
    }
    return worst;
}

} // namespace

std::vector<Check> framework_checks() {
    return {{"cudnn.missing", "no framework lacks its cuDNN",
             [](const Facts& facts) { return lacking_libraries(facts, true); }},
            {"cudnn.incomplete", "no cuDNN is half copied", cudnn_incomplete},
            {"cudnn.conflict", "no cuDNN versions are mixed", cudnn_conflict},
            {"framework.cuda-mismatch", "no framework is built with another CUDA than the toolkit",
             cuda_mismatch, any_system},
            {"framework.libraries", "no framework lacks its CUDA libraries", libraries},
            {"framework.symbols", "no framework gets a library that is too old for it",
             unresolved_symbols},
            {"framework.shadowed", "nothing overrides a wheel's libraries", shadowed},
            {"framework.gpu", "no framework lacks code for a GPU", gpu_code, any_system}};
}

} // namespace cudaenv
