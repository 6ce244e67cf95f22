#include "resolve/compiler_choice.hpp"

#include "compat/compilers.hpp"
#include "machine/system.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

std::string get_from_conda(int major) {
    return fmt::format("conda create -n gcc-{0} -c conda-forge gxx_linux-64={0}", major);
}

/// Says which compilers work with a toolkit on this system.
class Suitability {
public:
    Suitability(const Machine& machine, const Toolkit& toolkit)
        : system_glibc(glibc_headers_of(machine, nullptr)),
          system_clashes(clashes_with_glibc(toolkit, system_glibc)), machine_(machine),
          toolkit_(toolkit) {}

    bool clashes(const HostCompiler& compiler) const {
        return system_clashes &&
               clashes_with_glibc(toolkit_, glibc_headers_of(machine_, &compiler));
    }

    Problem clash(const std::string& subject, int major) const {
        return {
            fmt::format(
                "CUDA {} cannot compile with {}, because it clashes with the headers of glibc {}",
                toolkit_.version.text(), subject, system_glibc.value_or(Version{}).text()),
            "conda's g++ has older headers; run: " + get_from_conda(major)};
    }

    std::optional<Version> system_glibc;
    bool system_clashes;

private:
    const Machine& machine_;
    const Toolkit& toolkit_;
};

std::string how_to_get(const Machine& machine, const std::string& name) {
    const int major = parse_number(name.substr(name.find('-') + 1)).value_or(0);
    if (name.starts_with("clang")) {
        return fmt::format("install it, so that clang++-{} is on PATH", major);
    }
    return packaged_gcc(OsRelease::read(machine).name(), major) == major
               ? how_to_get_gcc(OsRelease::read(machine).name(), major)
               : "run: " + get_from_conda(major);
}

bool variables_choose_compiler(const Variables& original) {
    const std::string flags =
        value_of(original, "NVCC_PREPEND_FLAGS") + " " + value_of(original, "NVCC_APPEND_FLAGS");
    return !value_of(original, "CUDAHOSTCXX").empty() ||
           !value_of(original, "NVCC_CCBIN").empty() || contains(flags, "-ccbin") ||
           contains(flags, "-compiler-bindir");
}

std::optional<HostCompiler> named_in(const Variables& original, const char* variable) {
    const std::string value = value_of(original, variable);
    if (value.empty()) {
        return std::nullopt;
    }
    const fs::path program = value.starts_with('/')
                                 ? fs::path(value)
                                 : find_program(value, entries_of(original, "PATH")).value_or("");
    return identify_compiler(is_folder(program) ? program / "g++" : program);
}

void choose_by_limits(CompilerChoice& choice, const Machine& machine, Catalog& catalog,
                      const Toolkit& toolkit, const Variables& original, CompilerLimits limits,
                      const Suitability& suitability) {
    if (!limits.gcc) {
        return;
    }
    const int limit = newest_working_gcc(toolkit.version, *limits.gcc);
    limits.gcc = limit;
    const auto suits = [&](const HostCompiler& each) {
        return limits.allow(each) && !suitability.clashes(each);
    };
    const auto gcc = default_gcc(toolkit, original);
    const auto usual = gcc ? identify_compiler(*gcc) : std::nullopt;
    machine.trace("gcc is {}; the toolkit takes up to {}", usual ? usual->name() : "unknown",
                  limit);
    // Most toolkits do not read NVCC_CCBIN, and none reads CUDAHOSTCXX, so the view passes them on.
    const auto ccbin = named_in(original, "NVCC_CCBIN");
    if (ccbin && suits(*ccbin)) {
        choice.substitute = usual && same_file(usual->cxx, ccbin->cxx) ? std::nullopt : ccbin;
        return;
    }
    // One whose version cannot be told gets the benefit of the doubt, if it has its g++.
    if (usual ? suits(*usual)
              : gcc && !suitability.system_clashes &&
                    find_program("g++", entries_of(original, "PATH"))) {
        return;
    }
    const auto named = named_in(original, "CUDAHOSTCXX");
    choice.substitute =
        named && suits(*named) ? named : find_compiler(machine, catalog, original, suits);
    if (choice.substitute || variables_choose_compiler(original)) {
        return;
    }
    choice.lacking_gcc = choice.unmet_pin ? choice.lacking_gcc : limit;
    if (suitability.system_clashes) {
        choice.none_suits = suitability.clash("any g++ of this system", limit);
    } else {
        choice.none_suits = Problem{
            fmt::format("CUDA {} needs g++ {} or older to compile, and {}", toolkit.version.text(),
                        limit,
                        usual ? fmt::format("this one is {}", usual->major) : "there is none"),
            how_to_get_gcc(OsRelease::read(machine).name(), limit)};
    }
}

} // namespace

CompilerChoice choose_compiler(const Machine& machine, Catalog& catalog, const Toolkit& toolkit,
                               const Variables& original,
                               const std::optional<std::string>& pinned) {
    CompilerChoice choice;
    if (!toolkit.nvcc) {
        return choice;
    }
    const CompilerLimits limits = CompilerLimits::of(toolkit);
    const Suitability suitability(machine, toolkit);
    if (pinned) {
        const auto is_named = [&](const HostCompiler& each) { return each.name() == pinned; };
        choice.substitute =
            find_compiler(machine, catalog, original, [&](const HostCompiler& each) {
                return is_named(each) && !suitability.clashes(each);
            });
        if (const auto major = parse_number(pinned->substr(4));
            !choice.substitute && major && major <= limits.gcc.value_or(*major)) {
            choice.lacking_gcc = major;
        }
        if (!choice.substitute && suitability.system_clashes) {
            choice.unmet_pin = suitability.clash(
                fmt::format("this system's {}, which host_compiler asks for", *pinned),
                pinned->starts_with("gcc-") ? parse_number(pinned->substr(4)).value_or(0)
                                            : limits.gcc.value_or(0));
        } else if (!choice.substitute) {
            choice.unmet_pin =
                Problem{fmt::format("host_compiler asks for {}, which is not installed", *pinned),
                        how_to_get(machine, *pinned)};
        } else if (limits.gcc && !limits.allow(*choice.substitute)) {
            choice.unmet_pin =
                Problem{fmt::format("host_compiler asks for {}, which CUDA {} refuses", *pinned,
                                    toolkit.version.text()),
                        "remove that key, and a supported compiler is chosen"};
        }
    }
    if (!choice.substitute) {
        choose_by_limits(choice, machine, catalog, toolkit, original, limits, suitability);
    }
    const auto ccbin = named_in(original, "NVCC_CCBIN");
    choice.also_for_cmake = !variables_choose_compiler(original) ||
                            (ccbin && choice.substitute && ccbin->cxx == choice.substitute->cxx &&
                             value_of(original, "CUDAHOSTCXX").empty());
    for (const char* variable : {"NVCC_CCBIN", "CUDAHOSTCXX"}) {
        if (const auto named = named_in(original, variable);
            named && limits.gcc && (!limits.allow(*named) || suitability.clashes(*named))) {
            choice.refused_variable = Problem{
                fmt::format("your {} is {}, which CUDA {} {}", variable, named->name(),
                            toolkit.version.text(),
                            limits.allow(*named) ? "cannot use with this glibc" : "refuses"),
                fmt::format("unset {}, and a supported compiler is chosen", variable)};
        }
    }
    return choice;
}

std::string how_to_get_gcc(const std::string& distribution, int limit) {
    const auto packaged = packaged_gcc(distribution, limit);
    return packaged ? fmt::format("run: sudo apt install g++-{}, or without root: {}", *packaged,
                                  get_from_conda(limit))
                    : "run: " + get_from_conda(limit);
}

} // namespace cudaenv
