#include "compat/gpus.hpp"

#include "compat/architectures.hpp"
#include "compat/table.hpp"

#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// The words of a model's name without brands. The driver's "Tesla T4" is "T4" in NVIDIA's list.
Strings model_words(std::string_view name) {
    std::string text = lower(name);
    std::ranges::replace_if(text, [](char each) { return each == '-' || each == '_'; }, ' ');
    Strings words = split(text, ' ');
    std::erase_if(words, [](const std::string& word) {
        return is_one_of(word,
                         std::array{"", "nvidia", "geforce", "tesla", "quadro", "generation"});
    });
    // The driver marks a Tesla's cooling or revision with a letter: K40m, V100S.
    if (text.starts_with("tesla") && !words.empty() &&
        words.front().find_last_of("cmst") == words.front().size() - 1) {
        words.front().pop_back();
    }
    return words;
}

} // namespace

std::string Gpu::label() const {
    if (name.empty() && capability) {
        return "a GPU of compute capability " + capability->text();
    }
    return fmt::format("{} ({})", name,
                       capability ? capability->text() : "compute capability unknown");
}

std::optional<Version> capability_of_model(std::string_view name) {
    // The driver adds to the name, as in "A100-SXM4-40GB", so the longest listed prefix wins.
    const Strings words = model_words(name);
    std::size_t longest = 1;
    std::set<Version> capabilities;
    for (const Row& row : table_rows("data/gpus.tsv")) {
        const Strings listed = model_words(row["name"]);
        if (listed.size() < longest || listed.size() > words.size() ||
            !std::equal(listed.begin(), listed.end(), words.begin())) {
            continue;
        }
        if (std::exchange(longest, listed.size()) < listed.size()) {
            capabilities.clear();
        }
        capabilities.insert(version_in(row["capability"]));
    }
    // These words make it another model, which may be another chip.
    const bool is_variant =
        longest < words.size() && is_one_of(words[longest], std::array{"ti", "ada", "blackwell"});
    return capabilities.size() == 1 && !is_variant ? std::optional(*capabilities.begin())
                                                   : std::nullopt;
}

std::optional<Version> capability_of_pci_id(std::string_view id) {
    for (const Row& row : table_rows("data/pci_ids.tsv")) {
        // Ids of one length sort as their text does.
        if (id.size() == row["first"].size() && row["first"] <= id && id <= row["last"]) {
            return version_in(row["capability"]);
        }
    }
    return std::nullopt;
}

bool lacks_forward_compatibility(const Gpu& gpu) {
    return contains(gpu.name, "GeForce");
}

Fit gpu_fit(const Version& capability, const std::vector<Version>& targets) {
    const auto nearest = architecture_for(capability, targets);
    if (!nearest || nearest->at(0) != capability.at(0)) {
        return Fit::none;
    }
    return nearest == capability ? Fit::full : Fit::limited;
}

Fit gpu_fit(const Version& capability, const Version& toolkit) {
    const auto support = support_for(capability);
    if (!support || (toolkit > known_series().back() && !support->last_toolkit)) {
        return Fit::unknown;
    }
    return gpu_fit(capability, architectures_of(toolkit));
}

} // namespace cudaenv
