#include "compat/providers.hpp"

#include <map>

namespace cudaenv {
namespace {

/// An entry of one of the table's lists, with the row that has it.
using Listed = std::vector<std::pair<std::string, const Provider*>>;

/// A log or a compiled file asks about thousands of names, so each list is split once.
const Listed& listed_under(std::string_view column) {
    static const std::vector<Provider> providers = [] {
        std::vector<Provider> all;
        for (const Row& row : table_rows("data/providers.tsv")) {
            all.push_back({row});
        }
        return all;
    }();
    static std::map<std::string, Listed, std::less<>> columns;
    auto found = columns.find(column);
    if (found == columns.end()) {
        found = columns.emplace(column, Listed{}).first;
        for (const Provider& provider : providers) {
            for (const std::string& entry : provider.words(column)) {
                found->second.emplace_back(entry, &provider);
            }
        }
    }
    return found->second;
}

/// The soname numbers that are not CUDA's own version, each with the toolkits that have it.
std::vector<std::pair<Version, VersionRange>> irregular_sonames(const Provider& provider) {
    std::vector<std::pair<Version, VersionRange>> sonames;
    for (const std::string& entry : provider.words("sonames")) {
        const Strings fields = split(entry, ':');
        sonames.push_back(
            {version_in(fields.at(0)), {version_in(fields.at(1)), version_in(fields.at(2))}});
    }
    return sonames;
}

std::optional<VersionRange> toolkits_of_number(const Provider& provider, const Version& number) {
    for (const auto& [listed, toolkits] : irregular_sonames(provider)) {
        if (listed == number.first(2)) {
            return toolkits;
        }
    }
    // A library's full name has its own version, which is not its toolkit's.
    const bool is_cuda = number.at(0) >= 5 && number.at(0) < 30 && number.numbers.size() < 3;
    return is_cuda ? std::optional(VersionRange::of(number)) : std::nullopt;
}

} // namespace

bool Provider::is_component() const {
    return !is_driver() && !is_torch() && find_library_kind(name) == nullptr;
}

const LibraryKind* library_kind_of(const Provider* provider) {
    return provider != nullptr ? find_library_kind(provider->name) : nullptr;
}

const Provider* provider_of(std::string_view column, std::string_view thing) {
    for (const auto& [entry, provider] : listed_under(column)) {
        if (matches_entry(thing, entry)) {
            return provider;
        }
    }
    return nullptr;
}

const Provider* provider_of_symbol(std::string_view symbol) {
    for (const auto& [entry, provider] : listed_under("symbols")) {
        const bool needs_capital = entry.ends_with('^');
        std::string_view rest = symbol;
        if (consume(rest,
                    std::string_view(entry).substr(0, entry.size() - (needs_capital ? 1 : 0))) &&
            (!needs_capital || (!rest.empty() && rest.front() >= 'A' && rest.front() <= 'Z'))) {
            return provider;
        }
    }
    return nullptr;
}

std::optional<LibraryName> LibraryName::parse(std::string_view file) {
    LibraryName name;
    if (const std::size_t suffix = file.find(".so");
        suffix != std::string_view::npos && file.starts_with("lib")) {
        name.stem = file.substr(3, file.find('.') - 3);
        // A wheel's private copy has a dash and eight hex digits added to its name.
        const std::size_t dash = name.stem.rfind('-');
        if (dash != std::string::npos && dash + 9 == name.stem.size() &&
            name.stem.find_first_not_of("0123456789abcdef", dash + 1) == std::string::npos) {
            name.stem.resize(dash);
        }
        name.number = Version::parse_leading(file.substr(std::min(suffix + 4, file.size())))
                          .value_or(Version{});
    } else if (lower(file).ends_with(".dll")) {
        const std::size_t end = std::min({file.find("64_"), file.find("_1"), file.size() - 4});
        name.stem = file.substr(0, end);
        const auto digits =
            Version::parse_leading(file.substr(std::min(file.find('_', end), file.size() - 1) + 1));
        name.number = digits && digits->at(0) >= 40 ? Version::from_sm_number(digits->at(0))
                                                    : digits.value_or(Version{});
    }
    name.provider = provider_of("libraries", name.stem);
    if (name.provider == nullptr) {
        return std::nullopt;
    }
    if (name.provider->is_component()) {
        name.cuda = toolkits_of_number(*name.provider, name.number);
    }
    return name;
}

std::string soname_in(const Version& cuda, const std::string& stem) {
    Version number = library_build_for(cuda);
    if (const Provider* provider = provider_of("libraries", stem)) {
        for (const auto& [listed, toolkits] : irregular_sonames(*provider)) {
            // Numbers such as 12.0 are those of Windows. A bare major version of CUDA stands for a
            // late release of it, so x.8 is tried.
            const bool is_for_windows = listed.at(0) >= 12 && listed.numbers.size() > 1;
            if (!is_for_windows &&
                toolkits.contains(cuda.numbers.size() > 1 ? cuda : Version{{cuda.at(0), 8}})) {
                number = listed;
            }
        }
    }
    return "lib" + stem + ".so." + number.text();
}

std::optional<VersionRange> toolkits_with(std::string_view name) {
    for (const Row& row : table_rows("data/cuda_names.tsv")) {
        if (matches_any_entry(name, row.words("names"))) {
            return versions_in(row);
        }
    }
    return std::nullopt;
}

} // namespace cudaenv
