#include "view/view.hpp"

#include "find/layouts/layout.hpp"
#include "machine/loader_posix.hpp"
#include "platform/files_posix.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

/// The nvcc.profile for a view that takes none from its toolkit. In it, "+=" prepends.
constexpr const char* classic_profile = R"profile(TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
)profile";

/// nvcc reads the profile beside the name that it was called by, so a view can have its own.
std::string profile_for(const Contents& contents) {
    const auto present = contents.links().find("bin/nvcc.profile");
    std::string profile =
        present == contents.links().end() ? classic_profile : read_file(present->second, 64 << 10);
    // conda's profile puts TOP under targets/, and CMake would take that directory for the toolkit.
    constexpr std::string_view conda_top = "$(_HERE_)/../$(_TARGET_DIR_)";
    if (const std::size_t at = profile.find(conda_top); at != std::string::npos) {
        profile.replace(at, conda_top.size(), "$(_HERE_)/..");
    }
    return profile;
}

void make_classic_folders(const fs::path& staged) {
    // nvcc looks only under targets/ once that exists, so headers and libraries really live there.
    const fs::path target = fs::path("targets") / std::string(cuda_target_name());
    make_folders(staged / target / "include");
    make_folders(staged / target / "lib");
    make_link(staged / "include", target / "include");
    make_link(staged / "lib", target / "lib");
    make_link(staged / "lib64", target / "lib");
}

void remove_files(Contents& contents, std::string_view prefix) {
    contents.remove_if([&](const std::string& name) { return name.starts_with(prefix); });
}

/// Adds a library to a view. conda-forge compiles some for a newer libstdc++ than the system has,
/// and only then is conda's libstdc++ added too. Programs built for the system's also run with it.
void show_library(Contents& contents, const Machine& machine, const Library& library) {
    add_library(contents, library);
    const auto runtime = cxx_runtime_beside(library);
    if (!runtime) {
        return;
    }
    const auto system = Loader(machine, {}).find("libstdc++.so.6");
    const Strings offered = system ? cxx_runtime_versions(system->real) : Strings{};
    for (const std::string& needed : cxx_runtime_versions(library.directory / library.soname())) {
        if (!is_one_of(needed, offered)) {
            contents.add("lib/libstdc++.so.6", *runtime);
            contents.add("lib/libstdc++.so", *runtime);
        }
    }
}

void write_wrapper(const fs::path& file, const fs::path& program, const Strings& flags = {},
                   std::string_view preamble = "") {
    std::string command = shell_word(program.string());
    for (const std::string& flag : flags) {
        command += " " + shell_word(flag);
    }
    make_folders(file.parent_path());
    write_new_file(file, fmt::format("#!/bin/sh\n{}exec {} \"$@\"\n", preamble, command),
                   FileMode::program);
}

/// Points a profile's TOP at the toolkit, for a view that only changes the compiler. CMake gives
/// programs a run path into TOP, and other users can read the toolkit but perhaps not the view.
std::string with_top_at(const std::string& profile, const fs::path& root) {
    const bool has_targets = is_folder(root / "targets" / std::string(cuda_target_name()));
    if (shell_word(root.string()) != root.string()) {
        return profile;
    }
    Strings lines =
        split(has_targets
                  ? profile
                  : replaced(replaced(profile, "/$(_TARGET_DIR_)", ""), "lib$(_TARGET_SIZE_)",
                             classic_library_directory(root).value_or("lib64").filename().string()),
              '\n');
    for (std::string& line : lines) {
        line = line.starts_with("TOP ") ? "TOP = " + root.string() : line;
    }
    // Files that the user copies into the view are still found.
    return join(lines, "\n") + "\nINCLUDES =+ $(_SPACE_) \"-I$(_HERE_)/../include\"\nLIBRARIES =+ "
                               "$(_SPACE_) \"-L$(_HERE_)/../lib64\"\n";
}

/// Writes the script that nvcc calls as gcc or g++. Where `host` has a separate linker, the script
/// sends it the calls that link. The compiler gets the rest, and searches the system's headers
/// last.
void write_host_wrapper(const fs::path& file, const fs::path& program, const HostCompiler& host) {
    if (!host.linker) {
        write_wrapper(file, program, host.flags);
        return;
    }
    write_wrapper(file, program,
                  {"-idirafter", "/usr/local/include", "-idirafter",
                   fmt::format("/usr/include/{}", multiarch_name()), "-idirafter", "/usr/include"},
                  fmt::format("case \" $* \" in\n*' -'[cESM]' '* | *' -MM '*) ;;\n*' -o '*) exec "
                              "{} \"$@\" ;;\nesac\n",
                              shell_word(host.linker->string())));
}

/// Writes nvcc's profile and, for a substitute host compiler, a script that puts that on nvcc's
/// PATH alone. This works for every version of nvcc, and a -ccbin still wins. Setting PATH in the
/// profile is not enough: nvcc asks gcc for its version before it reads the profile.
void write_compiler(const fs::path& staged, const fs::path& view, const Toolkit& toolkit,
                    Contents& contents, const std::optional<HostCompiler>& host,
                    bool has_shared_libraries) {
    std::string profile = has_shared_libraries ? with_top_at(profile_for(contents), toolkit.root)
                                               : profile_for(contents);
    remove_files(contents, "bin/nvcc.profile");
    if (host) {
        profile += "\nPATH += $(_HERE_)/../host-compiler:\n";
        remove_files(contents, "bin/nvcc");
        // nvcc prints its file's name up to the first dot, and CMake expects "nvcc" there.
        contents.add("bin/nvcc.real", toolkit.nvcc.value_or(""));
        write_wrapper(staged / "bin/nvcc", view / "bin/nvcc.real", {},
                      fmt::format("export PATH={}:\"$PATH\"\n",
                                  shell_word((view / "host-compiler").string())));
        write_host_wrapper(staged / "host-compiler/gcc", host->c, *host);
        write_host_wrapper(staged / "host-compiler/g++", host->cxx, *host);
    }
    make_folders(staged / "bin");
    write_new_file(staged / "bin/nvcc.profile", profile);
}

} // namespace

void write_view_tree(const Machine& machine, const fs::path& staged, const fs::path& view,
                     const Toolkit& toolkit, const Stack& stack) {
    Contents contents = toolkit.layout->contents(toolkit);
    for (const Library& library : bundled_libraries(toolkit)) {
        add_library(contents, library);
    }
    for (const Library& library : stack.libraries) {
        if (!library.is_bundled) {
            remove_library(contents, *library.kind);
            show_library(contents, machine, library);
        }
    }
    if (toolkit.nvcc) {
        write_compiler(staged, view, toolkit, contents, stack.compiler.substitute,
                       stack.has_shared_libraries);
    } else {
        remove_files(contents, "bin/nvcc");
    }
    make_classic_folders(staged);
    for (const auto& [shown_as, source] : contents.links()) {
        make_folders((staged / shown_as).parent_path());
        if (shown_as == "bin/ptxas") { // clang takes the toolkit from this file's real path.
            write_wrapper(staged / shown_as, source);
        } else {
            make_link(staged / shown_as, source);
        }
    }
    write_new_file(
        staged / "version.txt",
        fmt::format("CUDA Version {}\n", toolkit.release.value_or(toolkit.version).text()));
}

void write_classic_tree(const fs::path& tree, const Toolkit& toolkit) {
    Contents contents = toolkit.layout->contents(toolkit);
    make_classic_folders(tree);
    make_folders(tree / "bin");
    write_new_file(tree / "bin/nvcc.profile", profile_for(contents));
    remove_files(contents, "bin/nvcc.profile");
    for (const auto& [shown_as, source] : contents.links()) {
        make_folders((tree / shown_as).parent_path());
        const fs::path directory = real_path((tree / shown_as).parent_path()).value_or("");
        if (shown_as == "bin/ptxas") { // clang takes the toolkit from this file's real path.
            write_launcher(tree / shown_as, source.lexically_relative(directory));
        } else {
            make_link(tree / shown_as, source.lexically_relative(directory));
        }
    }
}

void write_launcher(const fs::path& file, const fs::path& relative) {
    write_new_file(
        file,
        fmt::format("#!/bin/sh\nexec \"$(dirname \"$(readlink -f \"$0\")\")\"/{} \"$@\"\n",
                    shell_word(relative.string())),
        FileMode::program);
}

void write_library_tree(const Machine& machine, const fs::path& staged, const Library& library) {
    Contents contents;
    show_library(contents, machine, library);
    make_folders(staged / "include");
    make_folders(staged / "lib");
    for (const auto& [shown_as, source] : contents.links()) {
        make_link(staged / shown_as, source);
    }
}

} // namespace cudaenv
