#include "resolve/stack.hpp"

#include "compat/releases.hpp"
#include "compat/sources.hpp"
#include "find/version_files.hpp"
#include "project/python.hpp"
#include "resolve/shadowing.hpp"

#include <stdexcept>

namespace cudaenv {
namespace {

Problem missing_library(Catalog& catalog, const Project& project, const LibraryKind& kind,
                        const Version& wanted, const Version& cuda, const std::string& source) {
    Strings found;
    for (const Library& library : catalog.libraries({&kind, 1})) {
        const Version build = build_of(library).value_or(cuda);
        const std::string entry =
            library.version.text() + (cuda.starts_with(build) ? "" : " for CUDA " + build.text());
        if (!is_one_of(entry, found)) {
            found.push_back(entry);
        }
    }
    std::string remedy = how_to_get_library(kind, wanted, cuda, source);
    for (const PythonEnvironment& python : project.pythons) {
        for (const Library& each :
             libraries_in_wheels({&kind, 1}, site_packages(python.prefix).value_or(""))) {
            if (each.version.starts_with(wanted) && each.suits(cuda)) {
                remedy = "a wheel has it; run: cudaenv add " + shell_word(python.prefix.string());
            }
        }
    }
    return {fmt::format("{} asks for {}, and there is none for CUDA {} (found: {})", kind.key,
                        wanted.text(), library_build_for(cuda).text(),
                        found.empty() ? "none" : join(found, ", ")),
            remedy};
}

void choose_libraries(Stack& stack, const Project& project, Catalog& catalog,
                      const Toolkit& toolkit) {
    for (const auto& [kind, wanted] : stack.preferences.libraries) {
        if (auto library = catalog.find_library(*kind, wanted, toolkit)) {
            // It may need the libstdc++ beside it, which only a view made for the pin shows.
            library->is_bundled = library->is_bundled && !cxx_runtime_beside(*library);
            stack.libraries.push_back(*library);
            stack.evidence.push_back(library->directory);
        } else {
            stack.unmet.push_back(
                missing_library(catalog, project, *kind, wanted, toolkit.version, stack.source));
        }
    }
}

void take_compiler(Stack& stack, const CompilerChoice& choice) {
    stack.compiler = choice;
    if (choice.substitute) {
        stack.evidence.push_back(choice.substitute->cxx);
    }
    if (choice.unmet_pin) {
        stack.unmet.push_back(*choice.unmet_pin);
    } else if (choice.none_suits) {
        stack.advice.push_back(*choice.none_suits);
    }
    if (choice.refused_variable) {
        stack.advice.push_back(*choice.refused_variable);
    }
}

/// Whether others use a toolkit who should not depend on this home: it is in a site's store, or
/// they cannot enter the home.
bool is_shared(const Machine& machine, const Toolkit& toolkit) {
    const fs::path home = real_path(machine.home.value_or("")).value_or("");
    return !is_within(toolkit.root, home) &&
           (path_exists(toolkit.root / receipt_name) ||
            (file_status(home).value_or(FileStatus{}).mode & 01) == 0);
}

bool has_gcc_and_other_cuda(const fs::path& prefix, const Toolkit& toolkit) {
    return is_rooted(prefix) && is_conda_prefix(prefix) && prefix != toolkit.root &&
           is_folder(prefix / "libexec/gcc") &&
           path_exists(prefix / "lib" / cudart_soname(toolkit.version));
}

void avoid_shadowing(Stack& stack, const Machine& machine, const Project& project,
                     const Toolkit& toolkit, const Variables& original) {
    stack.depends_on_python = true;
    Paths directories = toolkit.layout->library_directories(toolkit);
    directories.push_back(toolkit.root / "extras/CUPTI/lib64");
    for (const PythonEnvironment& python : project.pythons) {
        if (!stack.shadowed && !python.is_hidden) {
            const Shadowing shadowing =
                find_shadowing(toolkit.version, directories, stack.libraries, python.prefix,
                               possible_sites(machine, original, python.prefix));
            append(stack.evidence, shadowing.evidence);
            stack.shadowed = shadowing.shadowed;
        }
    }
    if (!stack.shadowed) {
        return;
    }
    stack.is_on_library_path = false;
    stack.needs_run_path = stack.needs_run_path || toolkit.nvcc.has_value();
    Strings unseen;
    std::ranges::transform(stack.libraries, std::back_inserter(unseen), &Library::label);
    if (!unseen.empty()) {
        stack.unmet.push_back(
            {fmt::format("the loader does not see {}: the toolkit is off LD_LIBRARY_PATH, where it "
                         "would shadow {}",
                         join(unseen, " or "), *stack.shadowed),
             R"(to put it there all the same, add to the pin: library_path = "on")"});
    }
}

void complete_stack(Stack& stack, const Machine& machine, const Project& project, Catalog& catalog,
                    const Variables& original) {
    const Toolkit& toolkit = stack.required_toolkit();
    choose_libraries(stack, project, catalog, toolkit);
    if (const Components lacking = lacking_components(toolkit, stack.preferences.components);
        !lacking.empty()) {
        stack.unmet.push_back(
            {fmt::format("components asks for {}, which {} lacks", join(short_names(lacking), ", "),
                         describe(machine, toolkit)),
             how_to_add(machine, toolkit, lacking, stack.source)});
    }
    if (const auto problem = untargetable(stack.preferences.architectures, toolkit.version)) {
        stack.unmet.push_back(*problem);
    }
    // The keys host_compiler and library_path are about gcc and ld.so, which Windows lacks.
    if (!is_windows && !stack.is_fallback) {
        take_compiler(stack, choose_compiler(machine, catalog, toolkit, original,
                                             stack.preferences.host_compiler));
        const auto& compiler = stack.compiler.substitute;
        stack.has_shared_libraries =
            compiler && !shows_own_libraries(stack) && is_shared(machine, toolkit);
        stack.needs_run_path =
            has_gcc_and_other_cuda(value_of(original, "CONDA_PREFIX"), toolkit) ||
            (compiler &&
             has_gcc_and_other_cuda(compiler->cxx.parent_path().parent_path(), toolkit));
        const LibraryPath wanted = stack.preferences.library_path.value_or(LibraryPath::automatic);
        stack.is_on_library_path = wanted != LibraryPath::off;
        if (wanted == LibraryPath::automatic) {
            avoid_shadowing(stack, machine, project, toolkit, original);
        }
    }
    if (!toolkit.nvcc) {
        stack.advice.push_back({fmt::format("this CUDA {} has only the runtime, and cannot compile",
                                            toolkit.version.text()),
                                "for nvcc: " + how_to_get(toolkit.version, stack.source)});
    }
}

} // namespace

std::string how_to_get_library(const LibraryKind& kind, const Version& wanted, const Version& cuda,
                               const std::string& source) {
    const Strings having = sources_of_library(kind, wanted);
    if (is_windows && kind["system"] == "linux") {
        return fmt::format("{} exists only for Linux: use WSL, or take {} out of the pin",
                           kind.name, kind.key);
    }
    if (having.empty()) {
        return fmt::format("download {} {} for CUDA {} from NVIDIA, unpack it, and give its "
                           "directory to: cudaenv add",
                           kind.name, wanted.text(), cuda.at(0));
    }
    return fmt::format("run: cudaenv install {} --{} {}{}, or give the directory of an unpacked "
                       "one to: cudaenv add",
                       cuda.text(), kind.key, wanted.text(), from_flag(source, having));
}

const Toolkit& Stack::required_toolkit() const {
    if (!toolkit) {
        throw std::logic_error("no toolkit is selected");
    }
    return *toolkit;
}

bool shows_own_libraries(const Stack& stack) {
    return stack.required_toolkit().layout->needs_view ||
           !std::ranges::all_of(stack.libraries, &Library::is_bundled);
}

Stack resolve_stack(const Machine& machine, const Project& project, Catalog& catalog,
                    const Selection& selection, const Variables& original) {
    Stack stack(selection);
    if (stack.is_in_effect()) {
        complete_stack(stack, machine, project, catalog, original);
    } else if (!stack.failure && stack.chosen_by != ChosenBy::shell &&
               (stack.toolkit || !stack.request) && !project.choice.preferences.is_empty()) {
        stack.unmet.push_back(
            {fmt::format("the keys of {} have no effect, because cudaenv selects no toolkit here",
                         project.pins.front()),
             "give the pin a version: cudaenv use VERSION"});
    }
    append(stack.warnings, stack.unmet);
    return stack;
}

PinChange exact_pin(const Machine& machine, const Stack& stack) {
    const Toolkit& toolkit = stack.required_toolkit();
    // Several releases can share one nvcc, and then that is all that the files tell.
    const auto release = toolkit.release ? toolkit.release : toolkit.nvcc_build;
    if (!release) {
        throw Error(
            fmt::format("the files of {} do not tell its release", describe(machine, toolkit)),
            "leave out --exact");
    }
    if (stack.libraries.size() < stack.preferences.libraries.size()) {
        throw Error("a library of the pin is not here, so its release cannot be told",
                    "run: cudaenv sync --exact");
    }
    PinChange change{{Request::Kind::exact_version, release->first(3), {}}};
    for (const Library& library : stack.libraries) {
        change.libraries[library.kind] = library.version.first(3);
    }
    return change;
}

std::optional<Problem> library_path_note(const Stack& stack) {
    if (!stack.shadowed) {
        return std::nullopt;
    }
    return Problem{
        fmt::format("the toolkit is off LD_LIBRARY_PATH, where it would shadow {}, so programs "
                    "need a run path to its libraries",
                    *stack.shadowed),
        R"(nvcc and CMake give them one; if that Python does not matter here, add to the pin: library_path = "on")"};
}

std::vector<Problem> library_faults(const Stack& stack) {
    std::vector<Problem> faults;
    for (const Library& library : stack.libraries) {
        const Toolkit& toolkit = stack.required_toolkit();
        const LibraryKind& kind = *library.kind;
        const std::string subject = fmt::format("{} in {}", library.label(), library.directory);
        const std::string remedy = how_to_get_library(kind, stack.preferences.libraries.at(&kind),
                                                      toolkit.version, stack.source);
        if (const auto marked = cuda_marked_in(library);
            marked && !toolkit.version.starts_with(*marked)) {
            faults.push_back({fmt::format("{} is built for CUDA {}, and the toolkit is {}", subject,
                                          marked->text(), toolkit.version.text()),
                              "delete that copy; then " + remedy});
        } else if (!library.headers && toolkit.nvcc) {
            faults.push_back(
                {subject + " has no headers, so nothing can be compiled against it", remedy});
        }
    }
    return faults;
}

} // namespace cudaenv
