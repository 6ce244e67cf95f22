#include "cli/common.hpp"

#include "cli/options.hpp"
#include "resolve/nvcc_on_path.hpp"

namespace cudaenv {

std::string describe(Session& session, const Request& request) {
    if (session.catalog().is_for_nothing(request)) {
        return "No toolkit";
    }
    try {
        return describe(session.machine(), session.catalog().find(request));
    } catch (const Error&) {
        return fmt::format("CUDA {} (not on this machine)", request.text());
    }
}

std::vector<Request> requests_for_all(Session& session) {
    std::vector<Request> requests;
    for (const Toolkit& toolkit : session.catalog().toolkits()) {
        requests.push_back(session.catalog().request_for(toolkit));
    }
    if (requests.empty()) {
        throw Error("no CUDA toolkit was found", std::string(how_to_get_a_toolkit));
    }
    return requests;
}

Activation activate_or_fail(Session& session, const std::optional<Request>& wanted) {
    Activation activation = session.activate(wanted);
    report_each(Severity::warning, activation.stack.warnings);
    if (activation.stack.failure) {
        throw Error(*activation.stack.failure);
    }
    return activation;
}

Activation activate_typed(Session& session, const std::optional<std::string>& typed) {
    if (!typed) {
        return activate_or_fail(session);
    }
    const Request request = typed_request(session.machine(), *typed);
    // If nothing matches, this error names the argument. A later one would name CUDAENV_VERSION.
    session.catalog().find(request);
    return activate_or_fail(session, request);
}

Error nothing_selected(const Activation& activation) {
    const Selection& selection = activation.stack;
    if (selection.stepped_aside_for) {
        return {fmt::format("the default steps aside, because {} comes first on PATH",
                            *selection.stepped_aside_for),
                "deactivate that toolkit, or choose one for this shell: cudaenv shell VERSION"};
    }
    if (selection.chosen_by == ChosenBy::shell) {
        return {"no toolkit is selected: cudaenv is off in this shell",
                "run: cudaenv shell --unset"};
    }
    if (selection.request && selection.file) {
        return {fmt::format("no toolkit is selected: {} says {}", *selection.file,
                            selection.request->text()),
                "for one, run: cudaenv use VERSION"};
    }
    const auto nvcc = first_nvcc(activation.variables);
    return {nvcc ? fmt::format("no toolkit is selected, so your own {} is used", *nvcc)
                 : "no toolkit is selected",
            "choose one with: cudaenv use VERSION, or cudaenv default VERSION"};
}

} // namespace cudaenv
