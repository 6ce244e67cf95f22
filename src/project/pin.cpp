#include "project/pin.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

constexpr const char* pin_name = ".cudaversion";
constexpr std::size_t pin_size_limit = 16 << 10;

Document read_to_edit(const fs::path& file) {
    try {
        return Document::read(file, pin_size_limit);
    } catch (const Error& error) {
        throw Error(error.what(), fmt::format("correct it by hand, or start afresh: rm {}",
                                              shell_word(file.string())));
    }
}

} // namespace

std::optional<fs::path> pin_in(const fs::path& directory) {
    for (const char* name : {pin_name, ".cuda-version"}) {
        if (link_status(directory / name)) {
            return directory / name;
        }
    }
    return std::nullopt;
}

Choice read_pin(const fs::path& file, std::vector<Problem>& warnings) {
    const Document document = Document::read(file, pin_size_limit);
    if (document.is_blank()) {
        throw Error(fmt::format("{} is empty", file), "in that directory run: cudaenv use VERSION");
    }
    Choice choice = read_choice(document, {}, warnings);
    // With a slip in that key, the default toolkit would apply in place of the project's.
    for (const auto& [key, value, line, items] : document.entries()) {
        if (!choice.cuda && (value || !items.empty()) && find_library_kind(key) == nullptr &&
            closest(lower(key), {"cuda", "cuda_version", "version"})) {
            throw Error(document.problem_at(
                line, fmt::format("the key '{}' is unknown, so no toolkit is named", key),
                R"(write it as: cuda = "VERSION")"));
        }
    }
    return choice;
}

fs::path write_pin(const fs::path& directory, const PinChange& change) {
    // A cloned link may lead to any file of the user's, which must be neither changed nor copied.
    if (is_link(directory / pin_name)) {
        throw Error(fmt::format("{} is a link", directory / pin_name),
                    "edit the file that it leads to, or first remove it: cudaenv use --unset");
    }
    Document document = read_to_edit(directory / pin_name);
    if (document.is_blank() && change.former && !is_link(*change.former)) {
        document = Document::parse(document.file(), read_to_edit(*change.former).text());
    }
    document.set_version(change.cuda.text());
    for (const auto& [kind, version] : change.libraries) {
        if (change.adds_libraries || document.find(kind->key) != nullptr) {
            document.set(kind->key, version.text());
        }
    }
    if (!change.components.empty()) {
        document.add("components", short_names(change.components));
    }
    replace_file(document.file(), document.text());
    return document.file();
}

std::optional<fs::path> remove_pin(const fs::path& directory) {
    const fs::path file = directory / pin_name;
    if (is_link(file)) {
        remove_tree(file);
        return file;
    }
    Document document = read_to_edit(file);
    const bool had_version = document.find(Document::version_key) != nullptr;
    document.erase(Document::version_key);
    if (document.is_blank() && path_exists(file)) {
        remove_tree(file);
    } else if (had_version) {
        replace_file(file, document.text());
    } else {
        return std::nullopt;
    }
    return file;
}

} // namespace cudaenv
