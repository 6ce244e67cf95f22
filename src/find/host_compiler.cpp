#include "find/host_compiler.hpp"

#include "compat/compilers.hpp"
#include "find/catalog.hpp"
#include "find/layouts/layout.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"
#include "platform/process.hpp"

#include <array>

namespace cudaenv {
namespace {

struct Family {
    const char* name;
    std::string_view c;
    std::string_view cxx;
};

// clang first, because "clang++" contains "g++".
constexpr std::array families{Family{"clang", "clang", "clang++"}, Family{"gcc", "gcc", "g++"}};

/// These run whatever gcc is next on PATH, which inside a view's nvcc would be our own wrapper.
bool is_launcher(const fs::path& real) {
    return is_one_of(real.filename().string(), std::array{"ccache", "sccache", "distcc", "icecc"});
}

/// Past links that alternatives or an upgrade may turn elsewhere, but not to a name that would
/// make clang++ a C compiler.
fs::path settled(const fs::path& program) {
    const fs::path real = real_path(program).value_or(program);
    if (contains(real.filename().string(), "++") == contains(program.filename().string(), "++")) {
        return real;
    }
    return same_file(real.parent_path() / "clang++", real) ? real.parent_path() / "clang++"
                                                           : program;
}

std::optional<int> major_in(std::string_view text) {
    const auto version = Version::parse_leading(text);
    return version ? std::optional(version->at(0)) : std::nullopt;
}

/// The number at the end of a name such as g++-12, x86_64-linux-gnu-gcc-12 or clang-17.
std::optional<int> major_in_name(const fs::path& program) {
    const std::string name = program.filename().string();
    return major_in(name.substr(name.rfind('-') + 1));
}

/// The highest VERSION in PREFIX/lib/gcc/TRIPLE/VERSION, or in PREFIX/lib/clang/VERSION. One that
/// has a program of its own, gcc-VERSION, belongs to that program.
std::optional<int> major_in_prefix(const fs::path& program, const Family& family) {
    const fs::path bin = program.parent_path();
    std::optional<int> highest;
    for (const char* lib : {"lib", "lib64"}) {
        const fs::path top = bin.parent_path() / lib / family.name;
        for (const std::string& triple : family.c == "gcc" ? names_in(top) : Strings{"."}) {
            for (const std::string& version : names_in(top / triple)) {
                const auto major = major_in(version);
                const auto named =
                    file_status(bin / fmt::format("{}-{}", program.filename(), major.value_or(0)));
                if (!named || named->size == file_status(program).value_or(*named).size) {
                    highest = std::max(highest, major);
                }
            }
        }
    }
    return highest;
}

/// The number after `condition` in the #if that guards an #error.
std::optional<int> limit_before(std::string_view header, std::string_view error,
                                std::string_view condition) {
    const std::size_t end = header.find(error);
    const std::size_t start = end != std::string_view::npos ? header.rfind("#if", end) : end;
    const std::size_t at = start != std::string_view::npos ? header.find(condition, start) : start;
    return at < end ? major_in(trim(header.substr(at + condition.size(), 8))) : std::nullopt;
}

/// C++ compilers in those directories whose names start with `prefix`.
void gather(Paths& programs, const Strings& directories, std::string_view prefix) {
    for (const std::string& directory : directories) {
        for (const std::string& name :
             directory.starts_with('/') ? names_in(directory, prefix) : Strings{}) {
            programs.push_back(fs::path(directory) / name);
        }
    }
}

Paths system_gccs(const Machine& machine, const Strings& path) {
    Strings directories = path;
    for (const std::string& toolset : names_in(machine.root / "opt/rh")) {
        directories.push_back((machine.root / "opt/rh" / toolset / "root/usr/bin").string());
    }
    Paths programs;
    gather(programs, directories, "g++");
    return programs;
}

std::optional<Version> glibc_under(const fs::path& root) {
    const auto minor = defined_number(
        replaced(read_head(root / "usr/include/features.h", 64 << 10).value_or(""), "\t", " "),
        "__GLIBC_MINOR__");
    return minor ? std::optional(Version{{2, *minor}}) : std::nullopt;
}

bool is_condas(const HostCompiler& compiler) {
    return contains(compiler.cxx.filename().string(), "-conda");
}

/// conda's gcc brings a C library of its own, so it finds none of the system's libraries, and CMake
/// cannot link its objects with the system's g++. From glibc 2.41 on, though, only those older
/// headers let a toolkit before 13.0 compile at all. There it keeps them, and the system links.
void join_to_system(HostCompiler& compiler, const Machine& machine, const Strings& path) {
    const auto glibc = glibc_under(machine.root);
    if (glibc && oldest_cuda_for_glibc(*glibc)) {
        for (const std::string& directory : path) {
            const auto system = identify_compiler(fs::path(directory) / "g++");
            if (system && !is_condas(*system) && system->major >= compiler.major) {
                compiler.linker = system->cxx;
                break;
            }
        }
    } else if (glibc) {
        const std::string multiarch(multiarch_name());
        compiler.flags = {"--sysroot=/", "-idirafter", "/usr/include/" + multiarch,
                          "-B/usr/lib/" + multiarch, "-Wl,-rpath-link,/usr/lib/" + multiarch};
    }
}

std::vector<HostCompiler> identify_all(const Machine& machine, const Paths& programs) {
    std::vector<HostCompiler> compilers;
    for (const fs::path& program : programs) {
        const auto compiler = identify_compiler(program);
        machine.trace("{}: {}", program, compiler ? compiler->name() : "version unknown");
        if (compiler) {
            compilers.push_back(*compiler);
        }
    }
    return compilers;
}

} // namespace

std::vector<HostCompiler> find_conda_compilers(const Machine& machine, const Variables& variables) {
    Paths programs;
    Paths prefixes;
    for (const fs::path& store : stores_of(machine)) {
        append(prefixes, children(store / store_compilers_name, "gcc-"));
    }
    append(prefixes, conda_environments(machine, variables));
    for (const fs::path& prefix : prefixes) {
        for (const std::string& triple : names_in(prefix / "libexec/gcc")) {
            programs.push_back(prefix / "bin" / (triple + "-g++"));
        }
    }
    return identify_all(machine, programs);
}

std::optional<HostCompiler> identify_compiler(const fs::path& program) {
    const auto real = real_path(program);
    const std::string name = program.filename().string();
    for (const Family& family : families) {
        const std::string_view driver = contains(name, family.cxx) ? family.cxx : family.c;
        const std::size_t at = name.rfind(driver);
        if (!real || at == std::string::npos || is_launcher(*real)) {
            continue;
        }
        const auto sibling = [&](std::string_view kind) {
            return program.parent_path() / std::string(name).replace(at, driver.size(), kind);
        };
        auto major = major_in_name(*real);
        major = major ? major : major_in_name(program);
        major = major ? major : major_in_prefix(*real, family);
        if (!major || !is_program(sibling(family.cxx))) {
            return std::nullopt;
        }
        // nvcc always says which language it means, so the C++ driver can stand in for the other.
        const fs::path c = sibling(is_program(sibling(family.c)) ? family.c : family.cxx);
        return HostCompiler{family.name, *major, settled(c), settled(sibling(family.cxx))};
    }
    return std::nullopt;
}

std::optional<Version> glibc_headers_of(const Machine& machine, const HostCompiler* compiler) {
    if (compiler == nullptr || !is_condas(*compiler)) {
        return glibc_under(machine.root);
    }
    const std::string name = compiler->cxx.filename().string();
    return glibc_under(compiler->cxx.parent_path().parent_path() / name.substr(0, name.rfind('-')) /
                       "sysroot");
}

bool clashes_with_glibc(const Toolkit& toolkit, const std::optional<Version>& glibc) {
    const auto needed = glibc ? oldest_cuda_for_glibc(*glibc) : std::nullopt;
    if (!needed || toolkit.version >= *needed) {
        return false;
    }
    // Distributions and people patch that header.
    const std::string header =
        read_head(toolkit.headers / "crt/math_functions.h", 1 << 20).value_or("");
    const std::string_view function = glibc < Version{{2, 42}} ? " cospi(" : " rsqrt(";
    for (std::size_t at = 0; (at = find_text(header, function, at)) != std::string::npos; ++at) {
        if (contains(std::string_view(header).substr(at, header.find('\n', at) - at), "noexcept")) {
            return false;
        }
    }
    return true;
}

std::optional<fs::path> default_gcc(const Toolkit& toolkit, const Variables& variables) {
    Strings directories = entries_of(variables, "PATH");
    if (toolkit.layout != nullptr &&
        !toolkit.layout->needs_view) { // People link an older gcc there, and nvcc takes it.
        directories.insert(directories.begin(), (toolkit.root / "bin").string());
    }
    for (const std::string& directory : directories) {
        auto gcc = find_program("gcc", {directory});
        if (gcc && !is_launcher(real_path(*gcc).value_or(""))) {
            return gcc;
        }
    }
    return std::nullopt;
}

CompilerLimits CompilerLimits::of(const Toolkit& toolkit) {
    if (toolkit.layout == nullptr) { // It is not installed yet, and may take any clang.
        return {newest_accepted_gcc(toolkit.version), std::numeric_limits<int>::max()};
    }
    const std::string header =
        peek_at(toolkit.headers / "crt/host_config.h", 32 << 10).value_or("");
    constexpr std::string_view clang_error = "unsupported clang version";
    const auto first_refused = limit_before(header, clang_error, "__clang_major__ >=");
    return {limit_before(header, "unsupported GNU version", "__GNUC__ >"),
            first_refused ? *first_refused - 1
                          : limit_before(header, clang_error, "__clang_major__ >")};
}

bool CompilerLimits::allow(const HostCompiler& compiler) const {
    const auto& limit = compiler.family == "gcc" ? gcc : clang;
    return limit && compiler.major <= *limit;
}

std::optional<HostCompiler>
find_compiler(const Machine& machine, Catalog& catalog, const Variables& variables,
              const std::function<bool(const HostCompiler&)>& is_wanted) {
    const Strings path = entries_of(variables, "PATH");
    const auto newest_of = [&](const std::vector<HostCompiler>& compilers) {
        std::optional<HostCompiler> best;
        for (const HostCompiler& compiler : compilers) {
            if ((!best || compiler.major > best->major) && is_wanted(compiler)) {
                best = compiler;
            }
        }
        if (best && is_condas(*best)) {
            join_to_system(*best, machine, path);
        }
        return best;
    };
    if (auto gcc = newest_of(identify_all(machine, system_gccs(machine, path)))) {
        return gcc;
    }
    Paths clangs;
    gather(clangs, path, "clang++");
    auto clang = newest_of(identify_all(machine, clangs));
    return clang ? clang : newest_of(catalog.conda_compilers(variables));
}

} // namespace cudaenv
