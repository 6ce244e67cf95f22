#include "doctor/explain/reasoning.hpp"

#include "compat/architectures.hpp"
#include "compat/providers.hpp"

namespace cudaenv {
namespace {

/// Explains a build that needs one of `toolkits`. If the toolkit in effect is one of them, the
/// build must have used another.
Explanation for_toolkits(const Inquiry& inquiry, Strings checks, const std::string& cause,
                         const VersionRange& toolkits) {
    const Facts& facts = inquiry.facts;
    append(checks, {"env.nvcc-shadowed", "env.mixed-toolkits", "build.stale-cache"});
    if (const ToolkitFacts* found = compiling_toolkit(facts);
        found != nullptr && toolkits.contains(found->toolkit.version)) {
        return {checks, cause,
                use_command(facts, series_here(facts).text()) + ", then build afresh",
                toolkit_here(facts) + ", which would do, so the build took another"};
    }
    return {checks, cause, toolkit_commands(facts, toolkits), toolkit_here(facts)};
}

/// PTX 7.0 came with CUDA 11.0. The second numbers go together up to 12.5, and 12.6 kept the PTX
/// of 12.5.
Version cuda_of_ptx(const Version& ptx) {
    const int minor = ptx.at(1) + (ptx.at(0) == 8 && ptx.at(1) >= 7 ? 1 : 0);
    return ptx.at(0) >= 7          ? Version{{ptx.at(0) + 4, minor}}
           : ptx < Version{{6, 3}} ? Version{{9, ptx.at(0) < 6 ? 0 : minor}}
                                   : Version{{10, minor - 3}};
}

} // namespace

Explanation explain_symbol(const Inquiry& inquiry) {
    const Sign& sign = inquiry.sign;
    const std::string object = sign.object.substr(sign.object.find_last_of("/\\") + 1);
    const auto needer = LibraryName::parse(object);
    const Provider* provider = provider_of_symbol(sign.thing);
    provider = provider != nullptr ? provider : provider_of_symbol(sign.thing + "::");
    const Strings mixed{"framework.shadowed", "framework.symbols", "package.overwritten",
                        "toolkit.inconsistent", "env.mixed-toolkits"};
    if (sign.shape == Sign::Shape::library_version) {
        return {{"toolkit.inconsistent", "framework.shadowed", "env.mixed-toolkits"},
                fmt::format("{} is not the version that the program is built for, or is another "
                            "version under that name",
                            sign.object),
                toolkit_commands(inquiry.facts,
                                 needer.value_or(LibraryName{}).cuda.value_or(VersionRange{}))};
    }
    if (provider != nullptr && provider->is_torch()) {
        const std::string package = package_in(sign.object);
        return {{"package.torch"},
                fmt::format("{} is built for another version or build of torch than the one that "
                            "loaded, or with another CUDA than that one",
                            package.empty() ? object.empty() ? "the extension" : object : package),
                with_commands("{companion}", inquiry),
                "",
                // A module's name may not be its package's: apex has amp_C. So where doctor found
                // just one broken package, that one counts under any name.
                std::ranges::count(inquiry.facts.python.faults, package, &PackageFault::name) > 0 ||
                        inquiry.facts.python.faults.size() != 1
                    ? package
                    : ""};
    }
    if (needer && needer->provider->has_own_checks() &&
        (provider == nullptr || provider == needer->provider)) {
        const Provider& library = *needer->provider;
        return {
            {library.name + ".conflict", "framework.shadowed", "framework.symbols"},
            fmt::format("parts of two {} versions are mixed: {} does not go with the rest",
                        library.label, sign.object),
            with_commands("{pin}, which leaves one " + library.label +
                              " on LD_LIBRARY_PATH, or none where a framework's wheels bring it",
                          inquiry)};
    }
    if (provider == nullptr) {
        return {mixed,
                fmt::format("{} needs a symbol that the libraries which loaded with it lack: they "
                            "are of different versions",
                            object),
                with_commands("{pin}", inquiry)};
    }
    const auto toolkits = toolkits_with(sign.thing);
    const std::string since = toolkits ? fmt::format(", which CUDA {} has", toolkits->text()) : "";
    const bool is_from_linker = contains(lower(sign.text), "undefined reference") ||
                                contains(sign.text, "LNK") || contains(sign.text, "引用");
    if (provider->is_driver() && (toolkits || !is_from_linker)) {
        return {{"driver.too-old", "env.stubs", "driver.ptx"},
                fmt::format("the program calls {}{}, and the driver is too old to have it",
                            sign.thing, since),
                driver_command(inquiry.facts)};
    }
    if (provider->is_driver()) {
        return {{"build.driver-library"},
                fmt::format("{} is in libcuda, which the link lacks: it comes with the driver, and "
                            "as a stub in the toolkit",
                            sign.thing),
                with_commands("{stubs}, and link with -lcuda", inquiry)};
    }
    if (object.empty() && !toolkits) {
        return {{"env.mixed-toolkits", "toolkit.inconsistent"},
                fmt::format("{} is in {}, and the link lacks that library (-l{}) or takes a "
                            "version that differs from the headers",
                            sign.thing, provider->label,
                            split(provider->words("libraries").front(), '*').front()),
                with_commands("{pin}", inquiry) + ", then build afresh"};
    }
    const bool is_in_wheels =
        needer && (contains(sign.object, "-packages") || needer->provider->is_torch());
    return {toolkits && !is_in_wheels ? Strings{"toolkit.inconsistent", "package.cuda",
                                                "env.mixed-toolkits", "framework.shadowed"}
                                      : mixed,
            fmt::format("{} needs {}{}, and got {} of another version than it is built for{}",
                        object.empty() ? "the code" : object, sign.thing, since, provider->label,
                        is_in_wheels ? ": an older one on LD_LIBRARY_PATH overrides the wheel's, "
                                       "or another wheel has overwritten it"
                                     : ""),
            is_in_wheels ? with_commands("{pin}, which keeps toolkits off LD_LIBRARY_PATH where "
                                         "they would hide a wheel's libraries; or: {framework}",
                                         inquiry)
                         : with_commands("{get}, then build afresh", inquiry)};
}

Explanation explain_name(const Inquiry& inquiry) {
    const std::string& name = inquiry.sign.thing;
    const Provider* provider =
        inquiry.sign.shape == Sign::Shape::option ? nullptr : provider_of_symbol(name);
    if (const auto toolkits = toolkits_with(name)) {
        return for_toolkits(
            inquiry, {"toolkit.version"},
            fmt::format(
                "the build uses {}, which only CUDA {} has, so the toolkit that ran is too {}",
                name, toolkits->text(), toolkits->to.numbers.empty() ? "old" : "new"),
            *toolkits);
    }
    if (provider == nullptr) {
        return {{"toolkit.version", "env.nvcc-shadowed"},
                fmt::format("the nvcc that ran does not know '{}': it is too old for that, or the "
                            "option is the host compiler's",
                            name),
                with_commands("{get}; pass a host compiler's option after -Xcompiler", inquiry),
                toolkit_here(inquiry.facts)};
    }
    const bool is_library = find_library_kind(provider->name) != nullptr;
    return {{is_library ? "library.version" : "toolkit.version", "env.mixed-toolkits"},
            fmt::format("the code uses {}, and the headers of {} that the build found lack it: "
                        "they are of another version than the code is written for",
                        name, is_library ? provider->label : "CUDA"),
            is_library ? fmt::format("pin the version that the project names, as in: {}",
                                     with_commands("{" + provider->name + "}", inquiry))
                       : "let the project's files choose: cudaenv sync",
            is_library ? "" : toolkit_here(inquiry.facts)};
}

Explanation explain_architecture(const Inquiry& inquiry) {
    const Facts& facts = inquiry.facts;
    const std::string& name = inquiry.sign.thing;
    const auto architecture = Architecture::parse(name);
    const auto support = architecture ? support_for(architecture->capability) : std::nullopt;
    if (!architecture || !support) {
        const bool is_ancient = architecture && architecture->capability < Version{{2}};
        return {{is_ancient ? "gpu.too-old" : "gpu.too-new"},
                fmt::format("the nvcc that ran {} {}", is_ancient ? "has dropped" : "does not know",
                            name),
                "take it out of the build's list, as with: " +
                    architectures_command(facts, "CUDAARCHS")};
    }
    const Version first =
        std::max(support->first_toolkit, architecture->suffix == "f"   ? Version{{12, 9}}
                                         : architecture->suffix == "a" ? Version{{12, 0}}
                                                                       : Version{});
    const VersionRange toolkits{first, support->last_toolkit.value_or(Version{})};
    const auto here = facts.toolkit ? std::optional(facts.toolkit->toolkit.version) : std::nullopt;
    // Hardly anyone has a toolkit older than CUDA 8. So an architecture from before that was
    // dropped, unless the toolkit here is known to be older than it.
    const bool is_dropped = support->last_toolkit && (here ? *here > *support->last_toolkit ||
                                                                 (*here >= first && first.at(0) < 8)
                                                           : first.at(0) < 8);
    const bool is_too_old = !support->last_toolkit || (here && *here < first);
    Explanation result = for_toolkits(
        inquiry, {is_dropped || (!is_too_old && first.at(0) < 9) ? "gpu.too-old" : "gpu.too-new"},
        fmt::format("only CUDA {} can build for {}, and the nvcc that ran {}", toolkits.text(),
                    name,
                    is_dropped   ? "has dropped it"
                    : is_too_old ? "is too old"
                                 : "is older or newer"),
        toolkits);
    const bool has_that_gpu =
        std::ranges::count(facts.hardware.gpus, architecture->capability, &Gpu::capability) > 0;
    const std::string leave_out = fmt::format(
        "take {} out of the build's list, as with: {}", name,
        architectures_command(facts,
                              facts.python.cuda_of_torch() ? "TORCH_CUDA_ARCH_LIST" : "CUDAARCHS"));
    if (!has_that_gpu) {
        result.remedy = is_dropped ? leave_out : result.remedy + "; or " + leave_out;
    }
    return result;
}

Explanation explain_ptx(const Inquiry& inquiry) {
    const std::string& text = inquiry.sign.text;
    const Version wanted =
        cuda_of_ptx(Version::parse_leading(inquiry.sign.thing).value_or(Version{}));
    const std::size_t at = text.find("version is '");
    const auto known =
        at == std::string::npos ? std::nullopt : Version::parse_leading(text.substr(at + 12));
    const std::string limit =
        known ? "reads only that of CUDA " + cuda_of_ptx(*known).text() : "is older";
    if (contains(text, "application ptx input")) { // That is the driver's own compiler.
        return {{"driver.ptx", "env.ptxas"},
                fmt::format("the PTX is from CUDA {}, and the driver {}", wanted.text(), limit),
                (known ? toolkit_commands(inquiry.facts, {{}, cuda_of_ptx(*known)}) +
                             "; or update the driver: "
                       : "") +
                    driver_command(inquiry.facts)};
    }
    return {
        {"env.ptxas", "env.mixed-toolkits", "env.nvcc-shadowed", "toolkit.inconsistent"},
        fmt::format("the PTX is from CUDA {}, and the ptxas that ran {}: it is another toolkit's",
                    wanted.text(), limit),
        toolkit_commands(inquiry.facts, {wanted, {}}, wanted)};
}

} // namespace cudaenv
