#include "cli/common.hpp"
#include "platform/files.hpp"

#include <array>

namespace cudaenv {
namespace {

void check_name(const std::string& name) {
    bool is_free = false;
    try {
        const Request request = Request::parse(name);
        is_free = request.kind == Request::Kind::name && request.label == name &&
                  !is_one_of(lower(name), std::array{"off", "auto"});
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): it is refused just below
    }
    if (!is_free) {
        throw UsageError(
            fmt::format("'{}' cannot be a name: it would be read as a version, a path or a keyword",
                        name),
            "choose a word, such as: --name patched");
    }
}

int run_add(Session& session, const Arguments& arguments) {
    const Machine& machine = session.machine();
    Registration registration{machine.absolute(arguments.operand.value_or("")), ""};
    if (const auto name = arguments.value("--name")) {
        check_name(*name);
        registration.name = *name;
    }
    registration.path = real_root(registration.path);
    const Survey there = survey_of(machine, registration.path, Choosing::named);
    const Libraries libraries = there.libraries();
    const bool has_toolkit = !there.toolkits().empty();
    const bool is_unusable = !has_toolkit && (libraries.empty() || !there.broken().empty());
    // This throws, with the reason, unless the path is one toolkit. A name cannot serve several.
    if (is_unusable || (has_toolkit && arguments.has("--name"))) {
        session.catalog().find({Request::Kind::path, {}, registration.path.string()});
    }
    registration = store_registration(machine, registration);
    session.reread();
    for (const Toolkit& toolkit : there.toolkits()) {
        say("Added {}{}", describe(machine, toolkit),
            registration.name.empty() ? "" : " as " + registration.name);
        if (registration.name.empty() &&
            session.catalog().request_for(toolkit).kind == Request::Kind::path) {
            report(Severity::warning,
                   {"another toolkit of that version is preferred to it",
                    fmt::format("to choose this one, name it: cudaenv add {} --name NAME",
                                shell_word(registration.path.string()))});
        }
    }
    for (const Library& library : libraries) {
        say("Added {} ({})", library.label(), machine.display(library.directory));
    }
    return exit_done;
}

} // namespace

Command add_command() {
    return {"add",
            "Register a toolkit or a library that is in an unusual place",
            {"", "PATH",
             "the directory of a toolkit, a conda or Python environment, or an unpacked library",
             Completes::directory},
            {{"--name", "NAME", "a name that pins and commands can choose it by"}},
            {"cudaenv add /data/cuda-12.4", "cudaenv add ~/miniforge3/envs/cuda12 --name work"},
            run_add};
}

} // namespace cudaenv
