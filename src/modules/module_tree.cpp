#include "modules/module_tree.hpp"

#include "core/unicode.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view signature = "cudaenv modulefile 1, written on ";

std::string body_of(const std::string& text) {
    return text.substr(std::min(text.find('\n', text.find(signature)), text.size()));
}

/// A hash of a file's name and body, which ends its header. A copied or edited file no longer
/// matches it, and so is not taken for cudaenv's.
std::string seal_for(const std::string& name, const std::string& text) {
    return ", " + stable_hash(name + body_of(text));
}

std::string sealed(const std::string& name, std::string text) {
    return text.insert(text.size() - body_of(text).size(), seal_for(name, text));
}

/// The host that wrote a modulefile. It is absent for a file that is not as cudaenv left it.
std::optional<std::string> author_of(const std::string& name, const std::string& text) {
    const std::size_t at = text.find(signature);
    const std::size_t end = text.find(seal_for(name, text));
    return at > 12 || end == std::string::npos
               ? std::nullopt
               : std::optional(text.substr(at + signature.size(), end - at - signature.size()));
}

} // namespace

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
                        : "remove it, and cudaenv will write a new one"});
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
