#include "modules/module_tree.hpp"

#include "core/unicode.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view signature = "cudaenv modulefile 1, written on ";

std::string body_of(const std::string& text) {
    return text.substr(std::min(text.find('\n', text.find(signature)), text.size()));
}

/// Ends the header, so that a copy or an edit is no longer taken for cudaenv's.
std::string seal_for(const std::string& name, const std::string& text) {
    return ", " + stable_hash(name + body_of(text));
}

std::string sealed(const std::string& name, std::string text) {
    return text.insert(text.size() - body_of(text).size(), seal_for(name, text));
}

/// The host that wrote it. Nothing for a file that is not as cudaenv left it.
std::optional<std::string> author_of(const std::string& name, const std::string& text) {
    const std::size_t at = text.find(signature);
    const std::size_t end = text.find(seal_for(name, text));
    return at > 12 || end == std::string::npos
               ? std::nullopt
               : std::optional(text.substr(at + signature.size(), end - at - signature.size()));
}

/// The shortest name that is still free. Those that a pin would choose come first, and get theirs.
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
    // Nothing but PATH, for the compilers: the rest is this user's, and the module is for all.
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
    if (const auto gcc = toolkit.nvcc ? default_gcc(toolkit, original) : std::nullopt;
        stack.compiler.substitute || gcc) {
        module.compilers.push_back(stack.compiler.substitute
                                       ? stack.compiler.substitute->cxx
                                       : real_path(gcc.value_or("")).value_or(""));
    }
    return module;
}

} // namespace

std::vector<Module> plan_modules(Session& session, const fs::path& directory,
                                 std::vector<Problem>& warnings) {
    Machine machine = session.machine();
    machine.data_directory = directory / ".cudaenv";
    std::vector<Toolkit> toolkits = session.catalog().toolkits();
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

ModuleChanges write_modules(const Machine& machine, const fs::path& directory,
                            const std::vector<Module>& modules, OtherHosts other_hosts,
                            std::vector<Problem>& warnings) {
    const std::string host = printable(machine.host_name());
    const auto text_of = [&](const std::string& name) {
        return read_head(directory / name, 1 << 20).value_or("");
    };
    const auto is_ours = [&](const std::string& name) {
        const auto author = author_of(name, text_of(name));
        return author && (author == host || other_hosts == OtherHosts::take_over) &&
               !is_link(directory / name);
    };
    make_folders(directory / ".cudaenv");
    const FileLock lock(directory / ".cudaenv/lock");
    ModuleChanges changes;
    Strings wanted;
    for (const Module& module : modules) {
        const std::string name = module.family + "/" + module.version;
        const std::string header = std::string(signature) + host;
        const std::map<std::string, std::string> files{{name, as_tcl(module, header)},
                                                       {name + ".lua", as_lua(module, header)}};
        wanted.insert(wanted.end(), {name, name + ".lua"});
        const auto obstacle = std::ranges::find_if(files, [&](const auto& file) {
            return link_status(directory / file.first) && !is_ours(file.first) &&
                   body_of(text_of(file.first)) != body_of(file.second);
        });
        if (obstacle != files.end()) {
            const auto author = author_of(obstacle->first, text_of(obstacle->first));
            warnings.push_back(
                {fmt::format("{} stays as it is: {}", directory / obstacle->first,
                             author ? "it was written for " + *author +
                                          ", which differs from this host"
                                    : "cudaenv did not write it, or it has been edited"),
                 author ? "give each kind of node a directory of its own, or add --force"
                        : "remove it to get cudaenv's"});
            continue;
        }
        make_folders(directory / module.family);
        for (const auto& [file, text] : files) {
            if (body_of(text_of(file)) != body_of(text)) {
                replace_file(directory / file, sealed(file, text));
            }
        }
        changes.written.push_back(name);
    }
    Strings families = library_keys();
    families.emplace_back("cuda");
    for (const std::string& family : families) {
        for (const std::string& file : names_in(directory / family)) {
            if (const std::string name = family + "/" + file;
                !is_one_of(name, wanted) && is_ours(name)) {
                remove_tree(directory / name);
                changes.removed.push_back(name);
            }
        }
    }
    return changes;
}

} // namespace cudaenv
