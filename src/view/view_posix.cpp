#include "view/view.hpp"

#include "core/error.hpp"
#include "find/layouts/layout.hpp"
#include "platform/file_memory.hpp"
#include "platform/files_posix.hpp"

namespace cudaenv {
namespace {

fs::path fallback_directory(const Machine& machine) {
    return machine.temporary_directory / fmt::format("cudaenv-{}", machine.user);
}

fs::path site_views(const Machine& machine) {
    return machine.root / "var/lib/cudaenv/views";
}

template <typename Predicate>
Paths views_where(const Machine& machine, Predicate is_wanted) {
    Paths found;
    for (const fs::path& directory :
         {machine.data_directory.value_or(""), fallback_directory(machine)}) {
        for (const std::string& name :
             directory.empty() ? Strings{} : names_in(directory / "views")) {
            if (fs::path view = directory / "views" / name; is_wanted(view)) {
                found.push_back(std::move(view));
            }
        }
    }
    return found;
}

bool is_on_network(const Machine& machine, const fs::path& path) {
    constexpr std::array shared_kinds{"nfs", "lustre", "gpfs",   "beegfs", "ceph",          "cifs",
                                      "smb", "panfs",  "wekafs", "afs",    "fuse.glusterfs"};
    std::size_t longest = 0;
    bool is_shared = false;
    for (const std::string& line :
         split(read_head(machine.root / "proc/self/mounts", 4 << 20).value_or(""), '\n')) {
        if (const Strings fields = words_in(line);
            fields.size() > 2 && fields[1].size() >= longest &&
            is_within(path, replaced(fields[1], "\\040", " "))) {
            longest = fields[1].size();
            is_shared = starts_with_any(fields[2], shared_kinds);
        }
    }
    return is_shared;
}

/// The toolkit, or else a library's header, that a view leads to and that is not there.
std::optional<fs::path> missing_source(const fs::path& view) {
    auto source = view_source(view);
    for (const LibraryKind& kind : library_kinds()) {
        if (const auto header = link_target(view / "include" / kind.header);
            header && source && path_exists(*source)) {
            source = header;
        }
    }
    // A source that this user may not look at is not gone.
    return source && !path_exists(*source) && (errno == ENOENT || errno == ENOTDIR) ? source
                                                                                    : std::nullopt;
}

/// The libraries that the view shows in place of those that came with the toolkit.
Libraries substitutes_in(const Stack& stack) {
    Libraries substitutes = stack.libraries;
    std::erase_if(substitutes, [](const Library& each) { return each.is_bundled; });
    return substitutes;
}

/// Whether the view links to something outside the home directory. The nodes of a cluster share the
/// home, but can have different files at such a path.
bool may_differ_by_node(const Machine& machine, const Toolkit& toolkit, const Stack& stack) {
    const fs::path home = machine.home.value_or("");
    const auto is_outside = [&](const fs::path& path) {
        return !is_within(path, home) && !is_within(path, real_path(home).value_or(home));
    };
    return is_outside(toolkit.root) ||
           std::ranges::any_of(substitutes_in(stack), is_outside, &Library::directory);
}

/// Build directories remember a view's path, so this must give the same name in every release.
std::string name_for(const Toolkit& toolkit, const Stack& stack, bool is_by_node) {
    std::string name = "cuda-" + toolkit.version.text();
    std::string identity = toolkit.root.string() +
                           (is_by_node && toolkit.release ? '\0' + toolkit.release->text() : "");
    if (const auto& compiler = stack.compiler.substitute) {
        name += "-" + compiler->name();
        identity += '\0' + compiler->cxx.string() + join(compiler->flags, " ");
    }
    for (const Library& library : substitutes_in(stack)) {
        name += fmt::format("-{}-{}", library.kind->key, library.version.first(2).text());
        identity += '\0' + library.directory.string();
    }
    return name + "-" + stable_hash(identity).substr(6);
}

/// The name of the empty file that marks a view as up to date. It changes with the inputs' times.
std::string mark_for(const Paths& inputs) {
    std::string times;
    for (const fs::path& source : inputs) {
        times += fmt::format("{} ", file_status(source).value_or(FileStatus{}).modified_ns);
    }
    return fmt::format("{}-{}", view_stamp_name, stable_hash(times));
}

/// Updates a view without removing anything, because another node may be using what this one lacks.
void merge_into(const fs::path& view, const fs::path& staged) {
    for (const std::string& name : names_in(staged)) {
        const fs::path from = staged / name;
        const fs::path to = view / name;
        const auto is_real_folder = [](const fs::path& path) {
            return !is_link(path) && is_folder(path);
        };
        if (is_real_folder(from) && is_real_folder(to)) {
            merge_into(to, from);
        } else if (is_link(from) ? link_text(from) != link_text(to)
                                 : is_link(to) || is_folder(from) ||
                                       read_head(from, 64 << 10) != read_head(to, 64 << 10)) {
            replace_folder(to, from);
        }
    }
}

/// What it takes to find, check and make one view.
struct ViewOrder {
    std::string name;
    fs::path source;
    Paths inputs;
    /// The files without which the view counts as damaged.
    Strings essentials;
    /// Whether other nodes may be using it with other files behind the same paths.
    bool is_by_node;
    std::function<void(const fs::path& staged, const fs::path& view)> write;
};

bool is_current(const fs::path& view, const ViewOrder& order, const std::string& mark) {
    return path_exists(view / mark) &&
           std::ranges::all_of(order.essentials,
                               [&](const std::string& each) { return path_exists(view / each); });
}

fs::path make_view(const Machine& machine, const ViewOrder& order, const fs::path& views,
                   const std::string& mark) {
    fs::path view = views / order.name;
    make_folders(views);
    const FileLock lock(views / ".lock");
    if (!is_current(view, order, mark)) {
        machine.trace("making the view {}", view);
        const TemporaryFolder staging(views);
        const fs::path staged = staging.path() / "view";
        order.write(staged, view);
        write_new_file(staged / view_stamp_name,
                       fmt::format("{}{}", view_stamp_start, order.source));
        carry_own_files(view, staged);
        if (order.is_by_node && view_source(view) == order.source) {
            merge_into(view, staged);
        } else {
            replace_folder(view, staged);
        }
        replace_file(view / mark, "");
    }
    return view;
}

fs::path prepare_view(const Machine& machine, const ViewOrder& order) {
    const std::string mark = mark_for(order.inputs);
    const fs::path views = machine.data_directory.value_or("") / "views";
    if (views.string().find(list_separator) != std::string::npos) {
        throw Error(fmt::format("{} contains ':', which separates the entries of PATH", views),
                    "set XDG_DATA_HOME to a directory without one");
    }
    if (machine.data_directory && is_current(views / order.name, order, mark)) {
        return views / order.name;
    }
    // The site's view is preferred, since everyone can read it. But a user who already has this
    // view keeps it, because build directories remember its path.
    if (const fs::path shared = site_views(machine) / order.name;
        is_current(shared, order, mark) &&
        !(machine.data_directory && path_exists(views / order.name))) {
        return shared;
    }
    FileMemory::end();
    if (machine.data_directory && can_create_in(views)) {
        return make_view(machine, order, views, mark);
    }
    machine.trace("views cannot be kept in the data directory");
    make_private_folder(fallback_directory(machine));
    return make_view(machine, order, fallback_directory(machine) / "views", mark);
}

/// The result keeps references to the machine and the stack.
ViewOrder order_for(const Machine& machine, const Stack& stack) {
    Toolkit toolkit = stack.required_toolkit();
    complete_release(toolkit);
    Strings essentials =
        toolkit.nvcc ? Strings{"bin/nvcc", "include/cuda.h", "lib64"} : Strings{"lib64"};
    if (stack.compiler.substitute) {
        essentials.emplace_back("bin/nvcc.real");
    }
    for (const Library& library : stack.libraries) {
        essentials.push_back("lib64/" + library.soname());
        if (library.headers && path_exists(*library.headers / library.kind->header)) {
            essentials.push_back("include/" + library.kind->header);
        }
    }
    const bool is_by_node = may_differ_by_node(machine, toolkit, stack);
    const auto write = [&machine, &stack, toolkit](const fs::path& staged, const fs::path& view) {
        write_view_tree(machine, staged, view, toolkit, stack);
    };
    return {.name = name_for(toolkit, stack, is_by_node),
            .source = toolkit.root,
            .inputs = view_inputs(stack),
            .essentials = essentials,
            .is_by_node = is_by_node,
            .write = write};
}

} // namespace

Paths view_inputs(const Stack& stack) {
    Paths inputs = stack.required_toolkit().layout->inputs(stack.required_toolkit());
    std::ranges::transform(substitutes_in(stack), std::back_inserter(inputs), &Library::directory);
    if (const auto& compiler = stack.compiler.substitute; compiler && compiler->linker) {
        inputs.push_back(*compiler->linker);
    }
    return inputs;
}

fs::path prepare_home(const Machine& machine, const Stack& stack) {
    const Toolkit& toolkit = stack.required_toolkit();
    if (!toolkit.layout->needs_view && !stack.compiler.substitute &&
        substitutes_in(stack).empty()) {
        return toolkit.root;
    }
    return prepare_view(machine, order_for(machine, stack));
}

fs::path site_home(const Machine& machine, const Toolkit& toolkit) {
    const Stack stack(Selection::of(toolkit));
    return toolkit.layout->needs_view ? site_views(machine) / order_for(machine, stack).name
                                      : toolkit.root;
}

void prepare_site_home(const Machine& machine, const Toolkit& toolkit) {
    if (toolkit.layout->needs_view) {
        const Stack stack(Selection::of(toolkit));
        const ViewOrder order = order_for(machine, stack);
        share_new_files();
        make_view(machine, order, site_views(machine), mark_for(order.inputs));
    }
}

fs::path prepare_library_home(const Machine& machine, const Library& library) {
    const std::string name = fmt::format("{}-{}-{}", library.kind->key, library.version.text(),
                                         stable_hash(library.directory.string()).substr(6));
    const auto write = [&](const fs::path& staged, const fs::path&) {
        write_library_tree(machine, staged, library);
    };
    return prepare_view(machine, {.name = name,
                                  .source = library.directory,
                                  .inputs = {library.directory},
                                  .essentials = {"lib"},
                                  .is_by_node = true,
                                  .write = write});
}

Paths views_of(const Machine& machine, const fs::path& root) {
    return views_where(machine, [&](const fs::path& view) { return view_source(view) == root; });
}

Paths orphaned_views(const Machine& machine) {
    const auto is_orphaned = [&](const fs::path& view) {
        const auto source = missing_source(view);
        return source && (is_on_network(machine, *source) ||
                          !is_on_network(machine, real_path(view).value_or(view)));
    };
    Paths views = views_where(machine, is_orphaned);
    if (can_create_in(site_views(machine))) {
        std::ranges::copy_if(children(site_views(machine)), std::back_inserter(views), is_orphaned);
    }
    return views;
}

Paths views_with_library(const Machine& machine, const LibraryKind& kind,
                         const fs::path& directory) {
    return views_where(machine, [&](const fs::path& view) {
        return is_within(link_target(view / "include" / kind.header).value_or(""), directory);
    });
}

} // namespace cudaenv
