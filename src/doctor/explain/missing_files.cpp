#include "doctor/explain/reasoning.hpp"

#include "compat/providers.hpp"
#include "doctor/probes/probes.hpp"
#include "find/components.hpp"
#include "find/layouts/layout.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

/// A directory of shared libraries.
struct LibraryDirectory {
    fs::path directory;
    /// The version of its toolkit. It is absent unless that is a toolkit with a compiler.
    std::optional<Version> cuda = {};
};

/// Every place on this machine that can have a provider's libraries. The toolkit in effect comes
/// first.
std::vector<LibraryDirectory> directories_to_search(const Inquiry& inquiry,
                                                    const Provider& provider) {
    std::vector<LibraryDirectory> searched;
    std::vector<Toolkit> toolkits = inquiry.facts.installed;
    if (inquiry.facts.toolkit) {
        toolkits.insert(toolkits.begin(), inquiry.facts.toolkit->toolkit);
    }
    for (const Toolkit& toolkit : toolkits) {
        Paths directories = toolkit.layout->library_directories(toolkit);
        for (const char* more : {"extras/CUPTI/lib64", "nvvm/lib64", "bin", "bin/x64"}) {
            directories.push_back(toolkit.root / more);
        }
        for (const fs::path& directory : directories) {
            searched.push_back(
                {directory, toolkit.nvcc ? std::optional(toolkit.version) : std::nullopt});
        }
    }
    if (const LibraryKind* kind = find_library_kind(provider.name)) {
        for (const Library& library : inquiry.session.catalog().libraries({kind, 1})) {
            searched.push_back({library.directory});
        }
    }
    for (const Library& library : inquiry.facts.python.libraries) {
        searched.push_back({library.directory});
    }
    for (const fs::path& site : inquiry.facts.python.sites) {
        for (const fs::path& wheel : children(site / "nvidia")) {
            searched.push_back({wheel / (is_windows ? "bin" : "lib")});
        }
    }
    return searched;
}

Explanation library_of_driver(const Inquiry& inquiry) {
    const std::string& name = inquiry.sign.thing;
    const auto numbered = name.ends_with(".so")
                              ? loadable_library(inquiry.session.machine(),
                                                 inquiry.facts.environment.variables, name + ".1")
                              : std::nullopt;
    if (numbered) {
        return {{"driver.wsl"},
                fmt::format("the program opens {0}, and the loader finds only the driver's {0}.1; "
                            "WSL keeps {0} in /usr/lib/wsl/lib",
                            name),
                fmt::format(
                    "mkdir -p ~/.local/lib/driver && ln -sf {} ~/.local/lib/driver/{} && export "
                    "LD_LIBRARY_PATH=~/.local/lib/driver${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                    shell_word(numbered->string()), shell_word(name))};
    }
    return {{"driver.missing", "driver.nouveau", "driver.wsl"},
            fmt::format("{} comes with the NVIDIA driver, and with no toolkit or wheel: the "
                        "driver's libraries are not installed or not where the loader looks, or a "
                        "container was started without them",
                        name),
            driver_command(inquiry.facts) + "; start containers with --gpus all"};
}

Explanation library_of_torch(const Inquiry& inquiry, const LibraryName& name) {
    const bool is_cuda_part = name.stem == "torch_cuda" || name.stem == "c10_cuda";
    const Facts& facts = inquiry.facts;
    return {{"package.torch", "framework.gpu"},
            is_cuda_part
                ? fmt::format("a compiled package needs {}, which only a CUDA build of torch has: "
                              "this torch is a CPU build, or was not imported first",
                              inquiry.sign.thing)
                : fmt::format("a compiled package needs {}, which this torch lacks: the package is "
                              "built for another torch, or torch was not imported first",
                              inquiry.sign.thing),
            is_cuda_part && !facts.python.cuda_of_torch() ? framework_command(facts, "torch")
                                                          : with_commands("{companion}", inquiry)};
}

/// How to get a library that this machine lacks in that version.
std::string how_to_get_missing(const Inquiry& inquiry, const LibraryName& name) {
    const Facts& facts = inquiry.facts;
    if (const LibraryKind* kind = find_library_kind(name.provider->name)) {
        return library_commands(facts, *kind, name.number.first(1), series_here(facts));
    }
    const VersionRange cuda = name.cuda.value_or(VersionRange{});
    if (const ToolkitFacts* found = compiling_toolkit(facts);
        found != nullptr && cuda.contains(found->toolkit.version)) {
        return components_command(facts, inquiry.session.machine(), {name.provider->name});
    }
    // Where no such toolkit can be had or run, these already advise another build of the program.
    const std::string commands = toolkit_commands(facts, cuda);
    return commands +
           (name.cuda && facts.toolkit && !contains(commands, "of that program")
                ? "; or install that program's build for CUDA " + series_here(facts).text()
                : "");
}

/// The file of a toolkit that a build asks for by a header's name or after -l.
std::optional<fs::path> build_file_in(const ToolkitFacts& facts, const Sign& sign) {
    const fs::path libraries = classic_library_directory(facts.home).value_or(facts.home / "lib");
    const Paths candidates =
        sign.shape == Sign::Shape::header
            ? Paths{facts.home / "include" / sign.thing, facts.home / "include/cccl" / sign.thing,
                    facts.home / "extras/CUPTI/include" / sign.thing,
                    facts.toolkit.headers / sign.thing}
            : Paths{libraries / ("lib" + sign.thing + ".so"),
                    libraries / ("lib" + sign.thing + ".a"),
                    libraries / "stubs" / ("lib" + sign.thing + ".so"),
                    facts.home / "lib/x64" / (sign.thing + ".lib")};
    const auto found = std::ranges::find_if(candidates, path_exists);
    return found == candidates.end() ? std::nullopt : std::optional(*found);
}

Strings checks_for_build_file(const Provider& provider, const Sign& sign) {
    if (provider.has_own_checks()) {
        const std::string incomplete = provider.name + ".incomplete";
        return contains(sign.thing, "_") ? Strings{incomplete}
                                         : Strings{provider.name + ".missing", incomplete};
    }
    if (!provider.is_component()) {
        return {provider.is_driver() ? "build.driver-library" : "library.missing"};
    }
    if (sign.shape != Sign::Shape::header) {
        return {"toolkit.layout", "env.cuda-home", "toolkit.runtime-only"};
    }
    return {provider.name == "cuda_cudart" ? "link.broken" : "toolkit.headers", "env.nvcc-link",
            "toolkit.runtime-only", "env.cuda-home"};
}

Strings checks_for_library(const Provider& provider, bool is_dll) {
    Strings checks{is_dll                      ? "windows.dll-path"
                   : provider.has_own_checks() ? provider.name + ".missing"
                   : provider.is_component()   ? "framework.libraries"
                                               : "library.missing",
                   "package.cuda", "framework.libraries"};
    if (provider.has_own_checks()) {
        checks.push_back(provider.name + ".incomplete");
    }
    return checks;
}

/// A clause that names the other DLL that this one needs, if data/providers.tsv lists one. Windows
/// reports a DLL as missing even when only its dependency is missing.
std::string note_on_dll(const LibraryName& name) {
    const Strings need = name.provider->words("dll_needs");
    return !need.empty() && name.stem.starts_with(need.at(0)) &&
                   name.number.first(1) == version_in(need.at(1))
               ? fmt::format(", or lacks the {} that it needs", need.at(2))
               : "";
}

} // namespace

Explanation explain_library(const Inquiry& inquiry) {
    const std::string& file = inquiry.sign.thing;
    const LibraryName name = LibraryName::parse(file).value_or(LibraryName{});
    const Provider& provider = *name.provider;
    if (provider.is_driver() || provider.is_torch()) {
        return provider.is_driver() ? library_of_driver(inquiry) : library_of_torch(inquiry, name);
    }
    const Facts& facts = inquiry.facts;
    const Machine& machine = inquiry.session.machine();
    const bool is_dll = lower(file).ends_with(".dll");
    const std::string version = name.cuda ? " of CUDA " + name.cuda->text()
                                : provider.is_component() || name.number.numbers.empty()
                                    ? ""
                                    : " " + name.number.first(1).text();
    Explanation result{
        checks_for_library(provider, is_dll),
        fmt::format("the program is built for {}{}, and {} is not installed or not {}{}",
                    provider.label, version, file, is_dll ? "on Path" : "where the loader looks",
                    is_dll ? note_on_dll(name) : ""),
        "", "", file};
    if (const auto loadable = loadable_library(machine, facts.environment.variables, file)) {
        result.here = fmt::format("it loads from {}, so the program ran with another environment, "
                                  "as under sudo, an editor or a service",
                                  machine.display(loadable->parent_path()));
        result.remedy = "start it from this shell, or put cudaenv exec -- in front of its command";
        return result;
    }
    std::string other;
    for (const LibraryDirectory& each : directories_to_search(inquiry, provider)) {
        if (path_exists(each.directory / file)) {
            const LibraryKind* kind = find_library_kind(provider.name);
            result.here = fmt::format("it is in {}, which the loader does not search",
                                      machine.display(each.directory));
            result.remedy =
                each.cuda && !(facts.toolkit && facts.toolkit->is_applied_by_cudaenv &&
                               facts.toolkit->toolkit.version == each.cuda)
                    ? use_command(facts, each.cuda->text())
                : kind != nullptr && !each.cuda && facts.toolkit && !name.number.numbers.empty() &&
                        !is_dll && !contains(each.directory.string(), "-packages/")
                    ? use_command(facts, fmt::format("{} --{} {}", series_here(facts).text(),
                                                     kind->key, name.number.at(0)))
                    : prepend_command(facts, is_dll ? "PATH" : "LD_LIBRARY_PATH", each.directory);
            return result;
        }
        const Strings names =
            names_in(each.directory, is_dll ? name.stem + "64_" : "lib" + name.stem + ".so.");
        if (other.empty() && !names.empty()) {
            other = machine.display(each.directory / names.front());
        }
    }
    result.here = other.empty() ? "it is absent" : "there is only another version, " + other;
    result.remedy = how_to_get_missing(inquiry, name);
    return result;
}

Explanation explain_build_file(const Inquiry& inquiry) {
    const Facts& facts = inquiry.facts;
    const Machine& machine = inquiry.session.machine();
    Sign sign = inquiry.sign;
    sign.thing = sign.thing == "cuda_driver" ? "cuda" : sign.thing;
    const bool is_header = sign.shape == Sign::Shape::header;
    const Provider& provider = *provider_of(is_header ? "headers" : "libraries", sign.thing);
    if (provider.is_torch() && is_header) {
        return {{"package.torch"},
                fmt::format("the build does not find torch's {}: the code is written for another "
                            "release of torch, or the build lacks torch's include directories",
                            sign.thing),
                "install the torch that the project names; then: " + rebuild_command(facts, ".")};
    }
    if (provider.is_torch()) {
        return library_of_torch(inquiry, {&provider, sign.thing, {}, {}});
    }
    Explanation result{checks_for_build_file(provider, sign),
                       provider.is_driver()
                           ? fmt::format("the linker does not find lib{}, which comes with the "
                                         "driver, and as a stub in the toolkit's lib64/stubs",
                                         sign.thing)
                           : fmt::format("the build does not find {}, of {}: that is not "
                                         "installed, or not where the build looks",
                                         is_header ? sign.thing : "the library " + sign.thing,
                                         provider.label),
                       ""};
    const auto versions = toolkits_with(sign.thing);
    const auto file = facts.toolkit ? build_file_in(*facts.toolkit, sign) : std::nullopt;
    const LibraryKind* kind = find_library_kind(provider.name);
    result.cause += versions ? fmt::format("; only CUDA {} has it", versions->text()) : "";
    result.cause += !provider["parts_note"].empty() && contains(sign.thing, "_")
                        ? "; " + provider["parts_note"]
                        : "";
    if (file && facts.toolkit) {
        const std::string text = file->string();
        const fs::path directory =
            is_header ? fs::path(text.substr(0, text.size() - sign.thing.size() - 1))
                      : file->parent_path();
        result.here = fmt::format("it is in {}", machine.display(directory));
        result.remedy = prepend_command(facts,
                                        facts.windows ? (is_header ? "INCLUDE" : "LIB")
                                        : is_header   ? "CPATH"
                                                      : "LIBRARY_PATH",
                                        directory);
        if (sign.shape == Sign::Shape::target) {
            result.remedy =
                pin_command(facts) +
                ", then configure afresh, with find_package(CUDAToolkit) and a recent CMake";
        }
    } else if (kind != nullptr) {
        result.here = facts.toolkit ? "the toolkit does not have it" : toolkit_here(facts);
        result.remedy = with_commands("{" + kind->key + "}", inquiry);
    } else if (!facts.toolkit || !facts.toolkit->toolkit.nvcc ||
               (versions && !versions->contains(facts.toolkit->toolkit.version))) {
        result.here = toolkit_here(facts);
        result.remedy = versions ? toolkit_commands(facts, *versions) : recommended_commands(facts);
    } else {
        result.here = fmt::format("{} lacks it", machine.display(facts.toolkit->toolkit.root));
        result.remedy = components_command(facts, machine,
                                           {provider.is_driver() ? "cuda_cudart" : provider.name});
    }
    return result;
}

Explanation explain_program(const Inquiry& inquiry) {
    const Sign& sign = inquiry.sign;
    const Facts& facts = inquiry.facts;
    const Provider& provider = *provider_of("programs", sign.thing);
    if (provider.is_driver()) {
        return {{"driver.missing"},
                sign.thing + " comes with the NVIDIA driver: that is not installed, or a container "
                             "was started without the GPU",
                driver_command(facts)};
    }
    if (!provider.is_component()) {
        return {{"library.missing"},
                fmt::format("{} comes with {}, and is not on PATH", sign.thing, provider.label),
                with_commands("{" + provider.name + "}", inquiry)};
    }
    if (sign.thing == "nvcc") {
        const std::size_t home = sign.object.rfind("bin");
        return {{"env.nvcc-missing", "toolkit.runtime-only", "env.cuda-home", "link.broken"},
                home != std::string::npos && home > 1
                    ? fmt::format("the build takes {} for the toolkit, usually from CUDA_HOME, and "
                                  "that has no nvcc",
                                  sign.object.substr(0, home - 1))
                    : "no nvcc is on PATH: there is no toolkit with a compiler, or its bin is not "
                      "on PATH, which sudo and editors reset",
                with_commands("{get}", inquiry)};
    }
    const bool is_lacking =
        facts.toolkit && !lacking_components(facts.toolkit->toolkit, {provider.name}).empty();
    return {{"env.nvcc-link", "toolkit.inconsistent", "toolkit.runtime-only"},
            fmt::format("{} is a part of the toolkit: the toolkit is incomplete or not on PATH, or "
                        "nvcc was run through a link or as a copy",
                        sign.thing),
            is_lacking ? components_command(facts, inquiry.session.machine(), {provider.name})
                       : with_commands("{get}", inquiry)};
}

} // namespace cudaenv
