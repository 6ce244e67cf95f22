#include "cli/listing.hpp"

#include "cli/console.hpp"
#include "install/store.hpp"
#include "machine/hardware.hpp"

namespace cudaenv {
namespace {

/// Prints a table for each kind, without the copies in `shown`.
void print_libraries(Session& session, const Libraries& shown) {
    const Libraries libraries = session.catalog().libraries();
    for (const LibraryKind& kind : library_kinds()) {
        std::vector<Strings> rows{{"  " + kind.name, "FOR CUDA", "ORIGIN", "LIBRARIES"}};
        for (const Library& library : libraries) {
            const auto is_it = [&](const Library& each) {
                return each.kind == &kind && each.directory == library.directory;
            };
            if (library.kind == &kind && std::ranges::none_of(shown, is_it)) {
                rows.push_back({"  " + library.version.text(),
                                library.built_for ? library.built_for->text() : "unknown",
                                library.origin, session.machine().display(library.directory)});
            }
        }
        if (rows.size() > 1) {
            print("\n" + columns(rows));
        }
    }
}

/// Prints what cudaenv installed, with a toolkit's components on the lines below it.
void print_installs(Session& session) {
    const std::vector<Installed> installs = installs_in(session.catalog().stores());
    std::vector<Strings> rows{{"  INSTALLED", "SIZE", "FROM", "ROOT"}};
    for (const Installed& each : installs) {
        rows.push_back({"  " + each.label(), size_text(each.bytes()), each.source,
                        session.machine().display(each.root)});
    }
    const Strings lines = split(columns(rows), '\n');
    std::string text = installs.empty() ? "" : "\n" + lines.front() + "\n";
    for (std::size_t at = 0; at < installs.size(); ++at) {
        text += lines.at(at + 1) + "\n";
        std::string line;
        for (const std::string& name : short_names(installs[at].present_components())) {
            if (line.size() + name.size() > 75) {
                text += "   " + std::exchange(line, "") + "\n";
            }
            line += " " + printable(name);
        }
        text += line.empty() ? "" : "   " + line + "\n";
    }
    print(text);
}

} // namespace

void print_toolkits(Session& session) {
    const Machine& machine = session.machine();
    const Selection selection = session.select();
    std::vector<Strings> rows{{"  VERSION", "COMPILER", "CUDNN", "ORIGIN", "ROOT"}};
    Libraries shown;
    const Demands hardware = kernel_demands(machine);
    for (const Toolkit& toolkit : session.catalog().toolkits()) {
        const Libraries cudnn = bundled_libraries(toolkit, {find_library_kind("cudnn"), 1});
        append(shown, cudnn);
        rows.push_back(
            {(selection.puts_in_effect(toolkit) ? "* " : "  ") +
                 toolkit.release.value_or(toolkit.version).text(),
             toolkit.nvcc ? "nvcc" : "none", cudnn.empty() ? "none" : cudnn.front().version.text(),
             toolkit.name.empty() ? toolkit.origin : toolkit.origin + " as " + toolkit.name,
             machine.display(toolkit.root)});
        if (const auto obstacle = obstacle_to_running(hardware, toolkit.version)) {
            rows.back().push_back("cannot run: " + *obstacle);
        }
    }
    if (rows.size() > 1) {
        print(columns(rows));
    } else {
        report(Severity::note, {"no CUDA toolkit was found", std::string(how_to_get_a_toolkit)});
    }
    print_libraries(session, shown);
    print_installs(session);
    for (const BrokenToolkit& broken : session.catalog().broken()) {
        report(Severity::warning, {fmt::format("{} cannot be used: {}",
                                               machine.display(broken.path), broken.problem.cause),
                                   broken.problem.remedy});
    }
    for (const SettingsFile* settings : {&session.settings().user, &session.settings().site}) {
        if (settings->failure) {
            report(Severity::warning, *settings->failure);
        }
    }
}

} // namespace cudaenv
