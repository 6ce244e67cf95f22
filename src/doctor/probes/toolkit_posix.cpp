#include "doctor/probes/probes_posix.hpp"

#include "compat/releases.hpp"
#include "find/layouts/layout.hpp"
#include "find/version_files.hpp"
#include "machine/loader_posix.hpp"
#include "platform/files.hpp"
#include "resolve/nvcc_on_path.hpp"

namespace cudaenv {
namespace {

fs::path library_directory(const ToolkitFacts& facts) {
    return is_package_without_view(facts)
               ? facts.toolkit.layout->library_directories(facts.toolkit).front()
               : classic_library_directory(facts.home).value_or(facts.home);
}

Strings renamed_libraries(const fs::path& directory) {
    Strings renamed;
    for (const std::string& name : names_in(directory, "libcu")) {
        const std::size_t suffix = name.rfind(".so.");
        if (suffix == std::string::npos ||
            !starts_with_any(name,
                             std::array{"libcudart.", "libcublas", "libcusolver", "libcusparse",
                                        "libcufft", "libcurand", "libcudnn"})) {
            continue;
        }
        const std::string real_name =
            read_soname(directory / name)
                .value_or(real_path(directory / name).value_or(name).filename().string());
        // A full name starts with its soname, except that cudart kept 11.0 through all of 11.
        const auto major_of = [](const std::string& each) {
            return each.substr(0, each.find('.', each.rfind(".so.") + 4));
        };
        const bool is_old_cudart =
            name.starts_with("libcudart.so.10.") || name.starts_with("libcudart.so.9.");
        if (major_of(name) != major_of(real_name) ||
            (is_old_cudart && !name.starts_with(real_name) && !real_name.starts_with(name))) {
            renamed.push_back(fmt::format("{} is really {}", directory / name, real_name));
        }
    }
    return renamed;
}

} // namespace

void probe_toolkit_libraries(ToolkitFacts& facts, Session& session, const Loader& loader,
                             const std::optional<Version>& glibc) {
    const Toolkit& toolkit = facts.toolkit;
    const fs::path libraries = library_directory(facts);
    const bool is_shared = toolkit.layout->is_system_package;
    facts.cudart = cudart_build_in(libraries, is_shared ? toolkit.version : Version{});
    facts.renamed_libraries = renamed_libraries(libraries);
    // The loader need not find cudart where cudaenv keeps it off LD_LIBRARY_PATH on purpose, or in
    // a conda or pip environment, whose programs have run paths.
    const std::string soname = cudart_soname(toolkit.version);
    if (!facts.is_applied_by_cudaenv && !toolkit.layout->needs_view && toolkit.nvcc &&
        first_nvcc(session.live()) && path_exists(libraries / soname) && !loader.find(soname)) {
        facts.unfound_cudart = soname;
    }
    facts.has_libdevice = is_shared || !names_in(facts.home / "nvvm/libdevice").empty();
    facts.limits = CompilerLimits::of(toolkit);
    facts.clashes_with_glibc = clashes_with_glibc(toolkit, glibc);
}

} // namespace cudaenv
