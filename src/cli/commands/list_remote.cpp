
#include "cli/common.hpp"
#include "cli/install_options.hpp"
#include "cli/json.hpp"
#include "install/sources/packs.hpp"

namespace cudaenv {
namespace {

/// The toolkits and libraries that a mirror has as packs. `source` is null for those of any source.
std::vector<Offer> packed_offers(const Mirror& mirror, const Source* source) {
    std::vector<Offer> offers;
    for (const Pack& pack : packs_on(mirror)) {
        const Offer offer{pack.receipt.library, pack.receipt.version, pack.receipt.source};
        if (!pack.receipt.is_gcc && !is_one_of(offer, offers) &&
            (source == nullptr || offer.source == source->name)) {
            offers.push_back(offer);
        }
    }
    return offers;
}

void print_offers(const std::vector<Offer>& offers) {
    std::vector<Strings> rows{{"PRODUCT", "SOURCE", "VERSIONS"}};
    // Each series of CUDA gets a line, and so do five minor versions of a library together.
    for (std::size_t at = 0; at < offers.size(); ++at) {
        const Offer& each = offers[at];
        const auto line_of = [](const Offer& one) {
            return std::tuple(one.library, one.source, one.version.at(0),
                              one.version.at(1) / (one.library == nullptr ? 1 : 5));
        };
        if (at == 0 || line_of(offers[at - 1]) != line_of(each)) {
            rows.push_back({product_name(each.library), each.source, ""});
        }
        rows.back().back() += each.version.text() + " ";
    }
    print(columns(rows));
}

} // namespace

int list_remote(Session& session, const Arguments& arguments) {
    const Supplies supplies = supplies_for(session, arguments, {});
    std::vector<Offer> offers;
    std::vector<Problem> notes;
    const std::vector<const Source*> sources =
        sources_named(arguments.value("--from").value_or(supplies.source));
    const bool is_on_mirror = sources.front()->is_on_mirror;
    const std::vector<Offer> packed =
        is_on_mirror || arguments.has("--mirror")
            ? packed_offers(supplies.mirror, arguments.has("--from") ? sources.front() : nullptr)
            : std::vector<Offer>{};
    // A machine that has a mirror of packs may have no way to conda-forge or PyPI.
    if (is_on_mirror || packed.empty()) {
        for (const Source* source : sources) {
            append(offers, source->offers(supplies, notes));
        }
    }
    append(offers, packed);
    if (offers.empty()) {
        notes.push_back(
            {fmt::format("{} has nothing for this system", supplies.mirror.shown()), ""});
    }
    std::ranges::stable_partition(offers,
                                  [](const Offer& each) { return each.library == nullptr; });
    report_each(Severity::note, notes);

    if (arguments.has("--json")) {
        print(remote_json(offers));
        return exit_done;
    }
    print_offers(offers);
    return exit_done;
}

} // namespace cudaenv
