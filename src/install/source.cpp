#include "install/source.hpp"

namespace cudaenv {

const Source& source_of(const Receipt& receipt) {
    for (const Source* source :
         {&conda_forge_source, &library_file_source, &pypi_source, &run_file_source}) {
        if (source->name == receipt.source) {
            return *source;
        }
    }
    return archives_source;
}

const Source& source_of(const Recipe& recipe) {
    return recipe.is_packed ? packs_source : source_of(recipe.receipt);
}

std::vector<const Source*> sources_named(const std::string& name) {
    if (name == archives_source.name) {
        return {&archives_source, &run_file_source};
    }
    for (const Source* source : {&conda_forge_source, &pypi_source}) {
        if (name == source->name) {
            return {source};
        }
    }
    throw UsageError(
        fmt::format("there is no source '{}'", name),
        "give nvidia, conda-forge or pypi; install also takes the path of a .run file");
}

Part local_part(const fs::path& file, const std::string& sha256) {
    const auto status = file_status(file);
    if (!status || status->kind != FileStatus::Kind::file) {
        throw Error(fmt::format("{} {}", file, status ? "is not a file" : "does not exist"),
                    status ? "for an unpacked one, run: cudaenv add PATH" : "check the path");
    }
    if (const auto page = web_page_instead(file.string(), read_head(file, 256).value_or(""))) {
        throw Error(page->what(), "the download needed a login: get it again with a browser");
    }
    return {file.filename().string(), status->size, file.string(), sha256};
}

void unpack_parts(const Supplies& supplies, const Recipe& recipe, const PartPlacement& placement,
                  const Observer& observer) {
    StagedTree tree(supplies.store.staging());
    gather_parts(recipe.parts, supplies.mirror, supplies.store.downloads(), placement, tree,
                 observer);
}

bool is_sha256(std::string_view text) {
    return text.size() == 64 &&
           text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

void require_named(const Order& order, const Components& offered, const Receipt& release) {
    for (const std::string& component : order.named) {
        if (!offered.contains(component)) {
            throw Error(fmt::format("{} has no {} in this source", release.label(), component),
                        "leave it out of --with, or of the pin's components");
        }
    }
}

Error mirror_lacks(const Mirror& mirror, const Receipt& release, const Strings& names) {
    const std::string download =
        "where there is a network, add --download-only DIR to this command";
    if (!release.is_toolkit()) {
        return {fmt::format("{} lacks the archive of {}", mirror.shown(), release.label()),
                download};
    }
    return {fmt::format("{} has {}, but not its {}", mirror.shown(), release.label(),
                        join(names, ", ")),
            "give the --profile and --with that it was downloaded with; or, " + download};
}

std::string how_to_give_file(const LibraryKind& kind) {
    return fmt::format("download it, and give --{} FILE", kind.key);
}

void declare_release(const fs::path& tree, const Version& release,
                     const std::optional<Version>& nvcc) {
    replace_file(
        tree / "version.json",
        fmt::format(R"({{"cuda": {{"name": "CUDA SDK", "version": "{}"}}{}}})"
                    "\n",
                    release.text(),
                    nvcc ? fmt::format(R"(, "cuda_nvcc": {{"version": "{}"}})", nvcc->text())
                         : ""));
}

} // namespace cudaenv
