#include "cli/common.hpp"
#include "cli/options.hpp"
#include "emit/dialect.hpp"
#include "find/layouts/layout.hpp"
#include "link/system_link_posix.hpp"
#include "platform/files.hpp"
#include "view/view.hpp"

namespace cudaenv {
namespace {

std::string command_line(const Strings& words) {
    return std::string(trim(posix_dialect.call(words)));
}

int show_link(Session& session) {
    const Machine& machine = session.machine();
    const fs::path link = machine.system_link();
    if (!path_exists(link)) {
        throw Error(
            fmt::format("{} {}", link, is_link(link) ? "is a link to nothing" : "does not exist"),
            "point it at a toolkit with: cudaenv link VERSION");
    }
    const Toolkit toolkit = session.catalog().find({Request::Kind::system, {}, {}});
    if (!is_link(link)) {
        say("{} is a real directory, with CUDA {}", link, toolkit.version.text());
        return exit_done;
    }
    say("{} -> {}{}", link, describe(machine, toolkit),
        alternatives_group(machine) ? ", through alternatives" : "");
    if (const auto previous = previous_target(machine)) {
        say("Before that: {}", machine.display(*previous));
    }
    return exit_done;
}

Request wanted_target(const Machine& machine, const std::string& typed) {
    if (typed != "-") {
        return typed_request(machine, typed);
    }
    const auto previous = previous_target(machine);
    if (!previous) {
        throw Error("cudaenv has not switched the link yet, so there is no previous target",
                    "name one: cudaenv link VERSION");
    }
    if (!path_exists(*previous)) {
        throw Error(fmt::format("the previous target, {}, is gone", *previous),
                    "name another: cudaenv link VERSION");
    }
    return {Request::Kind::path, {}, previous->string()};
}

/// The files and directories that a toolkit's users depend on.
Paths places_of(const Toolkit& toolkit) {
    if (!toolkit.layout->needs_view) {
        return {toolkit.root};
    }
    const Contents contents = toolkit.layout->contents(toolkit);
    Paths places;
    for (const auto& [shown_as, source] : contents.links()) {
        places.push_back(source);
    }
    for (const Library& library : bundled_libraries(toolkit)) {
        places.push_back(library.directory / library.soname());
    }
    return places;
}

void print_dry_run(const Machine& machine, const LinkSwitch& change) {
    say("Would switch {} from {} to {}", machine.system_link(), change.from.value_or("nothing"),
        change.to);
    for (const Strings& command : change.alternatives) {
        say("Would run: {}", command_line(command));
    }
    if (change.loader_refresh) {
        say("Would run: {}", command_line(*change.loader_refresh));
    }
}

} // namespace

int run_link(Session& session, const Arguments& arguments) {
    if (!arguments.operand) {
        return show_link(session);
    }
    const Machine& machine = session.machine();
    const Request request = wanted_target(machine, *arguments.operand);
    const Toolkit toolkit = session.catalog().find(request);
    // A view that is named by its path is taken as it is.
    const auto named =
        request.kind == Request::Kind::path ? real_path(request.label) : std::nullopt;
    const bool names_view = named && view_source(*named);
    const fs::path home = names_view ? *named : site_home(machine, toolkit);
    const LinkSwitch change = plan_switch(machine, real_path(home).value_or(home));

    // This is the command to suggest. Under sudo it will see neither the user's PATH nor their
    // toolkits, so both paths are absolute.
    Strings again{this_program().value_or("cudaenv").string(), "link",
                  (names_view ? home : toolkit.root).string()};
    if (!change.is_permitted) {
        again.insert(again.begin(), "sudo");
    }
    if (const auto reason =
            unfit_for_everyone(machine, names_view ? Paths{home} : places_of(toolkit))) {
        again.emplace_back("--force");
        if (!arguments.has("--force")) {
            throw Error(fmt::format("the link is for every user, but {}", *reason),
                        "correct that, or accept it: " + command_line(again));
        }
    }
    if (arguments.has("--dry-run")) {
        print_dry_run(machine, change);
        if (!change.is_permitted) {
            report(Severity::note, {"that needs root", "run: " + command_line(again)});
        }
        return exit_done;
    }
    if (!change.is_permitted) {
        throw Error(fmt::format("you may not change {}", machine.system_link()),
                    "run: " + command_line(again));
    }
    if (!names_view) {
        prepare_site_home(machine, toolkit);
    }
    carry_out(machine, change);
    say("{} -> {}", machine.system_link(), describe(machine, toolkit));
    if (change.to != toolkit.root) {
        report(Severity::note,
               {fmt::format("the link reaches the toolkit through its view, so do not delete {}",
                            change.to),
                ""});
    }
    // CMake gives a program that is all CUDA no run path to the toolkit's own libraries.
    if (!change.loader_refresh && path_exists(machine.root / "etc/ld.so.conf")) {
        const fs::path libraries =
            classic_library_directory(change.to).value_or("lib64").filename();
        report(Severity::note,
               {"the loader does not search /usr/local/cuda, so without a pin a program may not "
                "find libcudart",
                fmt::format("as root, run: echo /usr/local/cuda/{} >/etc/ld.so.conf.d/cudaenv.conf "
                            "&& ldconfig",
                            libraries)});
    }
    return exit_done;
}

} // namespace cudaenv
