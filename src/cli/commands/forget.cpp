#include "cli/common.hpp"
#include "cli/options.hpp"
#include "cli/view_removal.hpp"
#include "platform/files.hpp"
#include "view/view.hpp"

namespace cudaenv {
namespace {

std::vector<Toolkit> toolkits_at(const Machine& machine, const fs::path& path) {
    return survey_of(machine, path, Choosing::named).toolkits();
}

bool is_meant(const Machine& machine, const Registration& registration, const Request& request) {
    if (request.kind == Request::Kind::name) {
        return registration.name == request.label;
    }
    if (request.kind == Request::Kind::path) {
        return registration.path == request.label || same_file(registration.path, request.label);
    }
    return best_match(request, toolkits_at(machine, registration.path)).has_value();
}

Registration find_registration(Session& session, const std::string& typed) {
    const Request request = typed_request(session.machine(), typed);
    const SettingsFile& settings = session.settings().user;
    if (settings.failure) {
        throw Error(*settings.failure);
    }
    std::vector<Registration> meant;
    Strings all;
    for (const Registration& registration : settings.registered) {
        all.push_back(
            shell_word(registration.name.empty() ? registration.path.string() : registration.name));
        if (is_meant(session.machine(), registration, request)) {
            meant.push_back(registration);
        }
    }
    if (meant.size() != 1) {
        throw Error(fmt::format("'{}' matches {} of the toolkits that you added", typed,
                                meant.empty() ? "none" : "more than one"),
                    all.empty() ? "there is nothing to forget" : "give one of: " + join(all, ", "));
    }
    return meant.front();
}

int run_forget(Session& session, const Arguments& arguments) {
    const Machine& machine = session.machine();
    const fs::path path = find_registration(session, arguments.operand.value_or("")).path;
    erase_registration(machine, path);
    say("Forgot {}; its files are untouched", machine.display(path));

    std::set<fs::path> roots{real_root(path)}; // Its views outlive a toolkit that was deleted.
    for (const Toolkit& toolkit : toolkits_at(machine, path)) {
        roots.insert(toolkit.root);
    }
    session.reread();
    for (const Toolkit& left : session.catalog().toolkits()) {
        if (roots.erase(left.root) > 0) {
            report(Severity::note,
                   {describe(machine, left) + " is still found without being added", ""});
        }
    }
    for (const fs::path& root : roots) {
        remove_views(machine, views_of(machine, root));
    }
    return exit_done;
}

} // namespace

Command forget_command() {
    return {"forget",
            "Unregister what add registered, and leave its files alone",
            {"", "NAME", "the name, path or version of an added toolkit", Completes::added},
            {},
            {"cudaenv forget work", "cudaenv forget /data/cuda-12.4"},
            run_forget};
}

} // namespace cudaenv
