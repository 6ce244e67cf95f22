#include "install/sources/packs.hpp"

#include "install/arrange.hpp"
#include "install/pack_writer.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

/// In a pack, this stands for the directory that it will be installed in.
constexpr const char* root_placeholder = "/cudaenv-packed-root";

std::string path_on_mirror(const std::string& name) {
    return fmt::format("cudaenv/{}/{}", cuda_target_name(), name);
}

/// An index has a receipt for each pack, then "archive NAME SHA256 SIZE" and an empty line.
Strings records_in(const std::string& index) {
    return words_in(replaced(replaced(index, "\r", ""), "\n\n", "\f"), "\f");
}

std::vector<Pack> packs_in(const std::string& index) {
    std::vector<Pack> packs;
    for (const std::string& record : records_in(index)) {
        const auto receipt = parse_receipt(record);
        const Strings fields = words_in(record.substr(record.rfind('\n') + 1));
        const auto is_listed = [](const std::string& name) {
            return listed_component(name) == name && !name.empty();
        };
        if (receipt && !receipt->version.numbers.empty() && fields.size() == 4 &&
            fields[0] == "archive" && !has_separator(fields[1]) && is_sha256(fields[2])) {
            Pack& pack = packs.emplace_back();
            pack.receipt = *receipt;
            std::erase_if(pack.receipt.components, std::not_fn(is_listed));
            pack.archive = {fields[1], parse_size(fields[3]).value_or(0), path_on_mirror(fields[1]),
                            fields[2]};
        }
    }
    std::ranges::stable_sort(packs, std::greater{},
                             [](const Pack& each) { return each.receipt.version; });
    return packs;
}

std::string index_in(const fs::path& directory) {
    return read_head(directory / path_on_mirror("index"), 8 << 20).value_or("");
}

Receipt make_from_pack(const Supplies& supplies, const Recipe& recipe, const Observer& observer) {
    unpack_parts(
        supplies, recipe, [](const Part&, const Strings& entry) { return join(entry, "/"); },
        observer);
    const fs::path tree = supplies.store.staging();
    relocate(tree, root_placeholder, tree);
    return recipe.receipt;
}

} // namespace

std::vector<Pack> packs_on(const Mirror& mirror) {
    return packs_in(mirror.is_nvidias() ? ""
                                        : mirror.try_to_read(path_on_mirror("index")).value_or(""));
}

bool is_release_of(const Pack& pack, const Receipt& wanted) {
    const Receipt& has = pack.receipt;
    return has.product() == wanted.product() && has.version.starts_with(wanted.version) &&
           (wanted.source.empty() || has.source == wanted.source) &&
           (!has.cuda || !wanted.cuda || has.cuda == wanted.cuda);
}

Components lacking_in(const Pack& pack, const Receipt& wanted) {
    return components_without(wanted.components, pack.receipt.components);
}

Recipe recipe_for(const Pack& pack, const Mirror& mirror, const Order& order) {
    return {.receipt = pack.receipt,
            .origin = fmt::format("{}, which has it from {}", mirror.shown(), pack.receipt.source),
            .parts = {pack.archive},
            .order = order,
            .is_packed = true};
}

std::optional<Receipt> intact_pack_in(const fs::path& directory, const Receipt& wanted) {
    // The version of the user's own file is not known until that is unpacked.
    for (const Pack& pack : packs_in(wanted.version.numbers.empty() ? "" : index_in(directory))) {
        const fs::path file = directory / pack.archive.path;
        if (is_release_of(pack, wanted) && lacking_in(pack, wanted).empty() && path_exists(file) &&
            sha256_of(file, {}) == pack.archive.sha256) {
            return pack.receipt;
        }
    }
    return std::nullopt;
}

void pack_staged_tree(const Store& store, const Receipt& receipt) {
    relocate(store.staging(), store.staging(), root_placeholder);
    const std::string name = fmt::format("{}-{}.cpio.gz", store.root_for(receipt).filename(),
                                         stable_hash(receipt_text(receipt)).substr(8));
    const fs::path file = store.directory() / path_on_mirror(name);
    const fs::path unfinished = store.downloads() / name;
    make_folders(store.downloads());
    make_folders(file.parent_path());
    remove_tree(unfinished);
    write_pack(store.staging(), unfinished);
    std::string index =
        fmt::format("{}archive {} {} {}\n\n", receipt_text(receipt), name,
                    sha256_of(unfinished, {}), file_status(unfinished).value_or(FileStatus{}).size);
    for (const std::string& record : records_in(index_in(store.directory()))) {
        index += contains(record, fmt::format("archive {} ", name)) ? "" : record + "\n\n";
    }
    if (!try_to_move(unfinished, file)) {
        throw file_error("write", file);
    }
    replace_file(store.directory() / path_on_mirror("index"), index);
}

const Source packs_source{.name = "packs", .make = make_from_pack};

} // namespace cudaenv
