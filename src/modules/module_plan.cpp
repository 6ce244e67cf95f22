#include "modules/module_tree.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

/// The first of `choices` that no module of the family has yet.
std::string free_version(const std::vector<Module>& taken, const std::string& family,
                         const Strings& choices) {
    const auto free = std::ranges::find_if(choices, [&](const std::string& choice) {
        return std::ranges::none_of(taken, [&](const Module& each) {
            return each.family == family && each.version == choice;
        });
    });
    return free != choices.end() ? *free : choices.back();
}

/// The file that programs load, or where there is none the toolkit's root.
fs::path runtime_of(const Toolkit& toolkit) {
    const fs::path libraries = toolkit.layout->library_directories(toolkit).front();
    const Strings names = names_in(libraries, "libcudart.so.");
    return names.empty() ? toolkit.root : libraries / names.front();
}

Module toolkit_module(const Machine& machine, Session& session, const Toolkit& toolkit,
                      std::vector<Problem>& warnings) {
    // The module is for every user, so of this user's variables only PATH counts, to find
    // compilers.
    const Variables original{{"PATH", value_of(session.original(), "PATH")}};
    const Stack stack =
        resolve_stack(machine, {}, session.catalog(), Selection::of(toolkit), original);
    const Target target = target_for(stack, prepare_home(machine, stack));
    if (stack.compiler.none_suits) {
        warnings.push_back(*stack.compiler.none_suits);
    }
    Module module{"cuda",
                  "",
                  fmt::format("CUDA {} from {}", toolkit.release.value_or(toolkit.version).text(),
                              toolkit.root),
                  make_plan(target, {}, inspector_for(machine, session.catalog(), toolkit, target)),
                  {runtime_of(toolkit), target.home}};
    if (toolkit.nvcc) {
        module.compilers.push_back(*toolkit.nvcc);
    }
    if (stack.compiler.substitute) {
        module.compilers.push_back(stack.compiler.substitute->cxx);
    } else if (const auto gcc = toolkit.nvcc ? default_gcc(toolkit, original) : std::nullopt) {
        module.compilers.push_back(real_path(*gcc).value_or(""));
    }
    return module;
}

} // namespace

std::vector<Module> plan_modules(Session& session, const fs::path& directory,
                                 std::vector<Problem>& warnings) {
    Machine machine = session.machine();
    machine.data_directory = directory / ".cudaenv";
    std::vector<Toolkit> toolkits = session.catalog().toolkits();
    // The toolkits that a pin would choose come first, and so get the short names.
    std::ranges::stable_partition(toolkits, [&](const Toolkit& each) {
        return session.catalog().request_for(each).version == each.version;
    });

    std::vector<Module> modules;
    for (const Toolkit& toolkit : toolkits) {
        Module module = toolkit_module(machine, session, toolkit, warnings);
        const std::string release = toolkit.release.value_or(toolkit.version).text();
        module.version =
            free_version(modules, "cuda",
                         {toolkit.version.text(), release,
                          release + "-" + stable_hash(toolkit.root.string()).substr(10)});
        modules.push_back(std::move(module));
    }
    for (const Library& library : session.catalog().libraries()) {
        const fs::path home = prepare_library_home(machine, library);
        const std::string& family = library.kind->key;
        const std::string version =
            library.version.text() +
            (library.built_for ? fmt::format("-cuda{}", library.built_for->at(0)) : "");
        const std::string unique =
            version + "-" + stable_hash(library.directory.string()).substr(10);
        modules.push_back(
            {.family = family,
             .version = free_version(modules, family, {version, unique}),
             .description = fmt::format("{} from {}", library.label(), library.directory),
             .plan = make_library_plan({library.kind, home, home / "lib"}),
             .requirements = {home / "lib" / library.soname()}});
    }
    return modules;
}

} // namespace cudaenv
