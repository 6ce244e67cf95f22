#include "doctor/probes/probes_posix.hpp"

#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

/// Reads "gcc (GCC) 8.5.0 20210514 (Red Hat 8.5.0-4)", "Debian clang version 14.0.6".
std::optional<HostCompiler> identity_in(const std::string& banner) {
    const bool is_clang = contains(banner, "clang version ");
    const std::string_view marker = is_clang ? "clang version " : ") ";
    const std::size_t at = banner.find(marker);
    const auto version = at != std::string::npos
                             ? Version::parse_leading(banner.substr(at + marker.size()))
                             : std::nullopt;
    if (!version || (!is_clang && !contains(banner, "cc") && !contains(banner, "++"))) {
        return std::nullopt;
    }
    return HostCompiler{is_clang ? "clang" : "gcc", version->at(0), {}, {}};
}

CompilerFacts examine(const std::string& source, const std::string& named,
                      const Variables& variables) {
    const Strings path = entries_of(variables, "PATH");
    const fs::path program = is_folder(named)       ? fs::path(named) / "gcc"
                             : contains(named, "/") ? fs::path(named)
                                                    : find_program(named, path).value_or("");
    CompilerFacts facts{
        source, program.empty() ? named : program.string(), is_program(program), true, {}};
    if (!facts.exists) {
        return facts;
    }
    const std::string banner = output_of({facts.program, "--version"}, variables).value_or("");
    facts.identity = identity_in(banner.substr(0, banner.find('\n')));
    facts.brings_sysroot = contains(banner, "conda");
    if (program.filename() == "gcc" && (!facts.identity || facts.identity->family == "gcc")) {
        // gcc answers with the bare name where it has no such part.
        const std::string part(
            trim(output_of({facts.program, "-print-prog-name=cc1plus"}, variables).value_or("")));
        facts.has_cxx = part != "cc1plus" &&
                        (is_program(program.parent_path() / "g++") || find_program("g++", path));
    }
    return facts;
}

std::string ccbin_in(std::string flags) {
    std::ranges::replace(flags, '=', ' ');
    Strings words = split(flags, ' ');
    std::erase(words, "");
    const auto flag = std::ranges::find_if(words, [](const std::string& word) {
        return word == "-ccbin" || word == "--compiler-bindir";
    });
    return words.end() - flag > 1 ? *(flag + 1) : "";
}

} // namespace

std::vector<CompilerFacts> probe_compilers(const ToolkitFacts& toolkit,
                                           const Variables& variables) {
    const Version& cuda = toolkit.toolkit.version;
    const std::string flag = ccbin_in(value_of(variables, "NVCC_APPEND_FLAGS") + " " +
                                      value_of(variables, "NVCC_PREPEND_FLAGS"));
    const std::string ccbin = value_of(variables, "NVCC_CCBIN");
    // Debian's package and a view each have a script named gcc that picks the host compiler.
    const bool is_packaged = is_package_without_view(toolkit);
    const fs::path scripts =
        is_packaged ? toolkit.toolkit.root / "bin" : toolkit.home / "host-compiler";

    std::vector<CompilerFacts> compilers;
    if (!flag.empty() && cuda >= Version{{11, 5}}) {
        compilers.push_back(examine("-ccbin in nvcc's flags", flag, variables));
    } else if (!ccbin.empty() && cuda > Version{{12, 4}}) {
        compilers.push_back(examine("NVCC_CCBIN", ccbin, variables));
    } else if (is_program(scripts / "gcc")) {
        compilers.push_back(
            examine(is_packaged ? "the package" : "cudaenv", scripts.string(), variables));
    } else {
        compilers.push_back(examine(
            "PATH", default_gcc(toolkit.toolkit, variables).value_or("gcc").string(), variables));
    }
    if (const std::string named = value_of(variables, "CUDAHOSTCXX"); !named.empty()) {
        compilers.push_back(examine("CUDAHOSTCXX", named, variables));
    }
    return compilers;
}

} // namespace cudaenv
