
#include "cli/common.hpp"
#include "cli/json.hpp"
#include "cli/sources_posix.hpp"

namespace cudaenv {

int list_remote(Session& session, const Arguments& arguments) {
    const Supplies supplies = supplies_for(session, arguments, {});
    std::vector<Offer> offers;
    std::vector<Problem> notes;
    for (const Source* source :
         sources_named(arguments.value("--from").value_or(supplies.source))) {
        append(offers, source->offers(supplies, notes));
    }
    std::ranges::stable_partition(offers,
                                  [](const Offer& each) { return each.library == nullptr; });
    for (const Problem& note : notes) {
        report(Severity::note, note);
    }

    if (arguments.has("--json")) {
        print(remote_json(offers));
        return exit_done;
    }
    std::vector<Strings> rows{{"PRODUCT", "SOURCE", "VERSIONS"}};
    // Each series of CUDA gets a line, and so does each five of a library.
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
    return exit_done;
}

} // namespace cudaenv
