#include "cli/advice.hpp"
#include "cli/common.hpp"
#include "cli/listing.hpp"
#include "cli/options.hpp"
#include "doctor/doctor.hpp"
#include "project/pin.hpp"

namespace cudaenv {
namespace {

int unset(Session& session) {
    const Machine& machine = session.machine();
    if (const auto file = remove_pin(machine.working_directory)) {
        say("Unpinned {}", machine.display(*file));
    } else {
        report(Severity::note, {"this directory has no .cudaversion with a version in it", ""});
    }
    session.reread();
    if (const auto& other = session.project().pin) {
        report(Severity::note, {fmt::format("{} applies here", machine.display(*other)), ""});
    }
    return exit_done;
}

Request installed_fit(Session& session) {
    const Facts facts = gather_facts(session, {});
    const Decision best = decide(facts);
    report_each(Severity::warning, facts.evidence.warnings);
    if (!best.version) {
        throw Error(best.reasons.front() + (best.clue ? ", " + best.why(facts.evidence) : ""),
                    "see: cudaenv recommend");
    }
    if (!best.installed) {
        throw Error(fmt::format("no installed toolkit fits, and the one to install is CUDA {}, {}",
                                best.version->text(), best.why(facts.evidence)),
                    how_to_get(*best.version, facts.source));
    }
    say("CUDA {}, {}", best.installed->text(), best.why(facts.evidence));
    report_disagreements(facts.evidence, *best.installed);
    return {Request::Kind::version, *best.installed, {}};
}

PinChange exact_pin_for(Session& session, const Request& request) {
    session.catalog().find(request); // If nothing matches, this error names the argument.
    const Stack stack = session.resolve(request);
    if (!stack.toolkit) {
        throw Error("there is no toolkit whose release could be written", "leave out --exact");
    }
    return exact_pin(session.machine(), stack);
}

std::map<const LibraryKind*, Version> typed_libraries(const Arguments& arguments) {
    std::map<const LibraryKind*, Version> libraries;
    for (const LibraryKind& kind : library_kinds()) {
        if (const auto typed = arguments.value("--" + kind.key)) {
            if (!arguments.operand || arguments.has("--exact")) {
                throw UsageError(
                    fmt::format("--{} goes with a version of CUDA, and not with --exact", kind.key),
                    "for example: cudaenv use 12.4 --cudnn 9");
            }
            try {
                libraries[&kind] = kind.parse_version(*typed);
            } catch (const Error& error) {
                throw UsageError(error.what(),
                                 fmt::format("give --{} its leading numbers", kind.key));
            }
        }
    }
    return libraries;
}

int run_use(Session& session, const Arguments& arguments) {
    const Machine& machine = session.machine();
    refuse_operand_with(arguments, "--unset");
    const auto libraries = typed_libraries(arguments);
    if (arguments.has("--exact") &&
        (arguments.has("--unset") || (!arguments.operand && !session.project().choice.cuda))) {
        throw UsageError("--exact needs a version, or a pin to make exact",
                         "for example: cudaenv use 12.4 --exact");
    }
    if (arguments.has("--with") && !arguments.operand) {
        throw UsageError("--with goes with a version of CUDA",
                         "for example: cudaenv use 12.4 --with npp");
    }
    if (arguments.has("--unset")) {
        return unset(session);
    }
    if (!arguments.operand && !arguments.has("--exact")) {
        print_toolkits(session);
        report(Severity::note, {"pin one with: cudaenv use VERSION", ""});
        return exit_done;
    }
    const Request request = !arguments.operand ? session.project().choice.cuda.value_or(Request{})
                            : lower(*arguments.operand) == "auto"
                                ? installed_fit(session)
                                : storable_request(session, arguments);
    PinChange change =
        arguments.has("--exact")
            ? exact_pin_for(session, request)
            : PinChange{.cuda = request, .libraries = libraries, .adds_libraries = true};
    for (const std::string& typed : words_in(arguments.value("--with").value_or(""), ", ")) {
        change.components.insert(typed_component(typed));
    }
    const fs::path file =
        write_pin(arguments.operand ? machine.working_directory : session.project().root, change);
    say("{}, pinned in {}", describe(session, change.cuda), machine.display(file));
    report_on_choice(session, ChosenBy::pin);
    return exit_done;
}

} // namespace

Command use_command() {
    const Command command{
        "use",
        "Pin a toolkit for this directory and those below it, in .cudaversion",
        {"", "[VERSION]",
         "a version, a name, or auto for the best installed one; without one, list the choices",
         Completes::toolkit},
        {{"--unset", "", "remove this directory's pin"},
         {"--exact", "", "pin the exact releases of the toolkit and its libraries, such as 12.4.1"},
         {"--with", "COMPONENTS", "also pin these components, with commas between them",
          Completes::component},
         {"--force", "", "write the pin even if no toolkit matches"}},
        {"cudaenv use 12.4", "cudaenv use cu118", "cudaenv use auto", "cudaenv use --unset"},
        run_use,
        {"local"}};
    return with_library_flags(command, {"", "VERSION", "also pin this {}", Completes::library});
}

} // namespace cudaenv
