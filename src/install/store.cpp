#include "install/store.hpp"

#include "core/error.hpp"
#include "core/file_operations.hpp"
#include "find/places.hpp"
#include "find/version_files.hpp"
#include "platform/trees.hpp"

#include <chrono>

namespace cudaenv {
namespace {

std::optional<Receipt> read_receipt(const fs::path& root) {
    return is_link(root) ? std::nullopt
                         : parse_receipt(read_head(root / receipt_name, 64 << 10).value_or(""));
}

/// Whether a path is a link such as cuda-12.4 that leads to cuda-12.4.1 beside it.
bool is_series_link(const fs::path& path) {
    const std::string target = link_text(path).value_or("").string();
    return target.starts_with(path.filename().string() + ".") && !has_separator(target) &&
           (read_receipt(path.parent_path() / target) || !path_exists(path));
}

} // namespace

fs::path Store::folder_for(const LibraryKind* library) const {
    return library == nullptr || (*library)["store_folder"].empty()
               ? directory_
               : directory_ / (*library)["store_folder"];
}

std::vector<Installed> Store::installed(const LibraryKind* library) const {
    std::vector<Installed> found;
    for (const std::string& name : names_in(folder_for(library), lower(product_name(library)))) {
        if (const auto each = installed_at(folder_for(library) / name);
            each && each->library == library) {
            found.push_back(*each);
        }
    }
    std::ranges::stable_sort(found, std::greater{}, &Receipt::version);
    return found;
}

std::vector<Installed> Store::everything() const {
    std::vector<Installed> all = installed(nullptr);
    for (const LibraryKind& kind : library_kinds()) {
        append(all, installed(&kind));
    }
    for (const fs::path& root : children(directory_ / store_compilers_name, "gcc-")) {
        if (const auto compiler = installed_at(root)) {
            all.push_back(*compiler);
        }
    }
    return all;
}

std::optional<Installed> Store::installed_at(const fs::path& root) const {
    const auto receipt = read_receipt(root);
    return receipt ? std::optional(Installed{*receipt, root}) : std::nullopt;
}

fs::path Store::root_for(const Receipt& receipt) const {
    // The suffix is that of NVIDIA's archives. `find` reads a library's CUDA from it.
    fs::path root =
        (receipt.is_gcc ? directory_ / store_compilers_name : folder_for(receipt.library)) /
        fmt::format("{}-{}{}", lower(receipt.product()), receipt.version.text(),
                    receipt.cuda ? fmt::format("_cuda{}", receipt.cuda->text()) : "");
    if (link_status(root) && !read_receipt(root) && !is_series_link(root)) {
        throw Error(fmt::format("{} is in the way, and cudaenv did not install it", root),
                    "move it away, or choose another --prefix");
    }
    return root;
}

fs::path Store::downloads() const {
    return directory_ / store_work_name / "downloads";
}

fs::path Store::cache() const {
    return directory_ / store_work_name / client_cache_name;
}

fs::path Store::staging() const {
    return directory_ / store_work_name / "staging";
}

Paths Store::trash() const {
    std::set<fs::path> folders{directory_, directory_ / store_work_name,
                               directory_ / store_compilers_name};
    for (const LibraryKind& kind : library_kinds()) {
        folders.insert(folder_for(&kind));
    }
    Paths all;
    for (const fs::path& folder : folders) {
        append(all, trash_in(folder));
    }
    return all;
}

bool Store::has_been_used() const {
    return path_exists(directory_ / store_work_name / "lock") ||
           path_exists(store_generation_file(directory_));
}

bool Store::has_unfinished_work() const {
    // A replacement that was killed leaves the old directory under its name with a dot in front.
    bool has_remains = !names_in(directory_, ".cuda-").empty();
    for (const LibraryKind& kind : library_kinds()) {
        has_remains = has_remains || !names_in(folder_for(&kind), "." + kind.key + "-").empty();
    }
    return has_remains || path_exists(staging()) || !wrong_series_links().empty();
}

void Store::lock(const std::function<void()>& on_wait) {
    if (!can_create_in(directory_)) {
        throw Error(fmt::format("you may not write to {}", directory_),
                    "have its owner do this; for your own installs, choose another directory with "
                    "--prefix or the store setting");
    }
    if (std::ranges::any_of(std::array{downloads(), staging(), cache()}, path_exists) &&
        !has_been_used()) {
        throw Error(fmt::format("{} is in the way, and cudaenv did not make it",
                                directory_ / store_work_name),
                    "move it away, or choose another directory");
    }
    open_store(directory_, readers_);
    make_store_folder(directory_ / store_work_name, readers_);
    if (!lock_) {
        lock_.emplace(directory_ / store_work_name / "lock", on_wait);
    }
    discard_staging();
    finish_replacements_in(directory_);
    finish_replacements_in(directory_ / store_compilers_name);
    mend_series_links();
    for (const LibraryKind& kind : library_kinds()) {
        finish_replacements_in(folder_for(&kind));
    }
    for (const fs::path& remains : trash()) {
        FileErrorCode still_in_use;
        fs::remove_all(remains, still_in_use);
    }
    for (const fs::path& download : children(downloads())) {
        if (is_older_than(download, std::chrono::days(30))) {
            remove_tree(download);
        }
    }
}

void Store::discard_staging() {
    discard_tree(staging());
}

Installed Store::commit(Receipt receipt) {
    const fs::path root = root_for(receipt);
    receipt.size = disk_usage({staging()}).bytes;
    replace_file(staging() / receipt_name, receipt_text(receipt));
    share_tree(staging(), directory_, readers_);
    if (root.parent_path() != directory_) {
        make_store_folder(root.parent_path(), readers_);
    }
    replace_folder(root, staging());
    mend_series_links();
    announce_change();
    return {receipt, root};
}

void Store::remove(const Installed& installed) {
    make_folders(staging().parent_path());
    // It is moved away first, so that nobody sees a half-deleted install.
    replace_folder(staging(), installed.root);
    mend_series_links();
    announce_change();
    discard_staging();
}

void Store::vacate() {
    remove_tree(cache());
    remove_tree(downloads());
    lock_.reset();
    const fs::path work = directory_ / store_work_name;
    remove_tree(names_in(work) == Strings{"lock"} ? work : work / "lock");
}

std::map<fs::path, fs::path> Store::wrong_series_links() const {
    std::map<fs::path, fs::path> wanted;
    if (is_windows) { // A link needs a privilege there.
        return wanted;
    }
    for (const Installed& each : installed(nullptr)) {
        wanted.emplace(directory_ / ("cuda-" + each.version.first(2).text()), each.root.filename());
    }
    for (const fs::path& path : children(directory_, "cuda-")) {
        wanted.emplace(path, fs::path());
    }
    std::erase_if(wanted, [](const auto& link) {
        return link_status(link.first) &&
               (!is_series_link(link.first) || link_text(link.first) == link.second);
    });
    return wanted;
}

void Store::mend_series_links() {
    for (const auto& [link, target] : wrong_series_links()) {
        if (target.empty()) {
            remove_tree(link);
        } else {
            replace_link(link, target);
        }
    }
}

void Store::announce_change() {
    const fs::path file = store_generation_file(directory_);
    try {
        replace_file(file,
                     std::to_string(std::chrono::system_clock::now().time_since_epoch().count()));
    } catch (const Error&) { // The disk may be full. The hooks also notice a missing file.
        remove_tree(file);
    }
}

std::vector<Installed> installs_in(const Paths& stores) {
    std::vector<Installed> all;
    for (const fs::path& directory : stores) {
        append(all, Store(directory).everything());
    }
    return all;
}

} // namespace cudaenv
