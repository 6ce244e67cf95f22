#include "doctor/checks/checks.hpp"

#include "compat/compilers.hpp"
#include "resolve/compiler_choice.hpp"

namespace cudaenv {
namespace {

Verdict compiler_missing(const Facts& facts) {
    for (const CompilerFacts& compiler : facts.compilers) {
        if (!compiler.exists && compiler.source != "PATH") {
            return {
                Status::error,
                fmt::format("{} names {}, which does not exist", compiler.source, compiler.program),
                contains(compiler.source, " ") ? "correct or remove that"
                                               : set_command(facts, compiler.source, {})};
        }
        if (!compiler.exists || !compiler.has_cxx) {
            return {Status::error,
                    compiler.exists
                        ? compiler.program + " is here without its C++ compiler, which nvcc needs"
                        : "there is no gcc on PATH, and nvcc needs a C++ compiler",
                    for_distribution(facts, "sudo apt install g++", "sudo dnf install gcc-c++",
                                     "sudo pacman -S gcc")};
        }
    }
    return {};
}

Verdict compiler_too_new(const Facts& facts) {
    const ToolkitFacts* found = compiling_toolkit(facts);
    for (const CompilerFacts& compiler : facts.compilers) {
        if (found == nullptr || !compiler.exists) {
            continue;
        }
        if (!compiler.identity || !found->limits.gcc) {
            return {Status::unknown,
                    compiler.identity
                        ? "the toolkit's headers do not say which compilers it accepts"
                        : "the version of " + compiler.program + " cannot be told",
                    "cudaenv smoke"};
        }
        CompilerLimits working = found->limits;
        const int limit = newest_working_gcc(found->toolkit.version, *found->limits.gcc);
        working.gcc = limit;
        if (!working.allow(*compiler.identity)) {
            const bool is_refused = !found->limits.allow(*compiler.identity);
            return {
                is_refused ? Status::error : Status::warn,
                fmt::format(
                    "{} from {} is {}, and CUDA {} {} gcc up to {}{}", compiler.program,
                    compiler.source, compiler.identity->name(), found->toolkit.version.text(),
                    is_refused ? "takes" : "works only with", limit,
                    found->limits.clang ? fmt::format(" or clang up to {}", *found->limits.clang)
                                        : ""),
                compiler.source != "PATH" && compiler.source != "cudaenv"
                    ? fmt::format("change {} to an older compiler, or unset it", compiler.source)
                    : fmt::format(
                          "{}, which picks an older compiler; to get one, {}", pin_command(facts),
                          how_to_get_gcc(found->clashes_with_glibc ? "" : facts.system.distribution,
                                         limit))};
        }
    }
    return {};
}

Verdict compiler_glibc(const Facts& facts) {
    const ToolkitFacts* found = compiling_toolkit(facts);
    const auto needed =
        facts.system.glibc ? oldest_cuda_for_glibc(*facts.system.glibc) : std::nullopt;
    if (found == nullptr || !needed || !found->clashes_with_glibc ||
        std::ranges::all_of(facts.compilers, &CompilerFacts::brings_sysroot)) {
        return {};
    }
    const int gcc = found->limits.gcc.value_or(11);
    return {Status::error,
            fmt::format("glibc {} declares math functions that clash with those of CUDA before {}",
                        facts.system.glibc.value_or(Version{}).text(), needed->text()),
            fmt::format("conda create -n gcc-{0} -c conda-forge gxx_linux-64={0}, whose headers "
                        "are older; then {1}; or use CUDA {2} or later",
                        gcc, pin_command(facts), needed->text())};
}

} // namespace

std::vector<Check> compiler_checks() {
    return {{"compiler.missing", "nvcc lacks no host compiler", compiler_missing},
            {"compiler.too-new", "no host compiler is too new for the toolkit", compiler_too_new},
            {"compiler.glibc", "glibc does not clash with the toolkit", compiler_glibc}};
}

} // namespace cudaenv
