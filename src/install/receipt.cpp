#include "install/receipt.hpp"

#include "platform/trees.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view receipt_format = "cudaenv install 1\n";

} // namespace

std::string product_name(const LibraryKind* library) {
    return library != nullptr ? library->name : "CUDA";
}

std::string product_label(const LibraryKind* library, const Version& version) {
    return Receipt{library, version, ""}.label();
}

Components components_without(const Components& all, const Components& excluded) {
    Components rest = all;
    std::erase_if(rest, [&](const std::string& each) { return excluded.contains(each); });
    return rest;
}

std::string Receipt::label() const {
    return fmt::format("{}{}{}", product(), version.numbers.empty() ? "" : " " + version.text(),
                       cuda ? fmt::format(" for CUDA {}", cuda->text()) : "");
}

Components Receipt::present_components() const {
    return components_without(components, absent);
}

std::uint64_t Installed::bytes() const {
    return size ? *size : disk_usage({root}).bytes;
}

std::optional<Receipt> parse_receipt(std::string_view text) {
    if (!text.starts_with(receipt_format)) {
        return std::nullopt;
    }
    Receipt receipt;
    bool is_known = false;
    for (std::string_view line : split(text, '\n')) {
        if (consume(line, "product ")) {
            receipt.library = find_library_kind(lower(line));
            receipt.is_gcc = line == "gcc";
            is_known = line == receipt.product();
        } else if (consume(line, "version ")) {
            receipt.version = Version::parse(line).value_or(Version{});
        } else if (consume(line, "source ")) {
            receipt.source = line;
        } else if (consume(line, "cuda ")) {
            receipt.cuda = Version::parse(line);
        } else if (consume(line, "size ")) {
            receipt.size = parse_size(line);
        } else if (consume(line, "component ")) {
            receipt.components.emplace(line);
        } else if (consume(line, "absent ")) {
            receipt.absent.emplace(line);
        }
    }
    return is_known ? std::optional(receipt) : std::nullopt;
}

std::string receipt_text(const Receipt& receipt) {
    std::string text = fmt::format("{}product {}\nversion {}\nsource {}\n", receipt_format,
                                   receipt.product(), receipt.version.text(), receipt.source);
    text += receipt.cuda ? fmt::format("cuda {}\n", receipt.cuda->text()) : "";
    for (const std::string& component : receipt.components) {
        text += fmt::format("component {}\n", component);
    }
    for (const std::string& component : receipt.absent) {
        text += fmt::format("absent {}\n", component);
    }
    return text + (receipt.size ? fmt::format("size {}\n", *receipt.size) : "");
}

} // namespace cudaenv
