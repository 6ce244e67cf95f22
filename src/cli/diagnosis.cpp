#include "cli/diagnosis.hpp"

#include "cli/console.hpp"
#include "doctor/checks/checks.hpp"
#include "doctor/fix_lines.hpp"
#include "doctor/probes/probes.hpp"

namespace cudaenv {
namespace {

std::string or_none(const Strings& values) {
    return values.empty() ? "none" : join(values, ", ");
}

std::string gpus_of(const HardwareFacts& hardware) {
    std::map<std::string, int> counts;
    for (const Gpu& gpu : hardware.gpus) {
        ++counts[gpu.label()];
    }
    Strings kinds;
    for (const auto& [label, count] : counts) {
        kinds.push_back(count > 1 ? fmt::format("{} x {}", count, label) : label);
    }
    return kinds.empty() && hardware.has_card ? "an NVIDIA card of unknown model" : or_none(kinds);
}

std::string driver_of(const Facts& facts) {
    if (!facts.hardware.driver) {
        return facts.system.is_jetson ? "Jetson's" : "none";
    }
    const Demands demands = demands_of(facts);
    const auto ceiling =
        demands.driver ? driver_ceiling(*demands.driver, demands.system) : std::nullopt;
    return facts.hardware.driver->text() +
           (ceiling ? fmt::format(", for CUDA up to {}{}", ceiling->text(),
                                  ceiling == known_series().back() ? " or later" : "")
                    : "");
}

/// The copy of a library that builds would find, and the one among the Python's wheels.
Strings copies_of(const Machine& machine, const Facts& facts, const LibraryKind& kind) {
    Strings copies;
    if (const auto& cudnn = facts.cudnn; cudnn && kind.key == "cudnn") {
        const auto version =
            cudnn->library_version ? cudnn->library_version : cudnn->header_version;
        copies.push_back(fmt::format("{} ({})", version ? version->text() : "unknown",
                                     machine.display(cudnn->headers.parent_path())));
    } else if (const Library* library = first_of(facts.libraries, kind)) {
        copies.push_back(fmt::format("{} ({})", library->version.text(),
                                     machine.display(library->directory.parent_path())));
    }
    if (const Library* wheel = first_of(facts.python.libraries, kind)) {
        copies.push_back(wheel->version.text() + " (wheel)");
    }
    return copies;
}

} // namespace

std::vector<Strings> stack_summary(const Machine& machine, const Facts& facts) {
    Strings compilers;
    for (const CompilerFacts& each : facts.compilers) {
        if (each.exists && compilers.empty()) {
            compilers.push_back(fmt::format("{} ({})",
                                            each.identity ? each.identity->name() : "unknown",
                                            machine.display(each.program)));
        }
    }
    Strings frameworks;
    for (const InstalledFramework& each : facts.python.frameworks) {
        frameworks.push_back(each.label() + (each.is_cpu_build ? " for the CPU" : ""));
    }
    if (facts.python.deepspeed) {
        frameworks.push_back("deepspeed " + facts.python.deepspeed->text());
    }
    if (facts.python.has_apex) {
        frameworks.emplace_back("apex");
    }
    const auto& toolkit = facts.toolkit;
    const auto& nvcc = facts.environment.nvcc;
    std::vector<Strings> rows{
        {"System",
         fmt::format("{}{}{}",
                     facts.system.distribution.empty() ? "unknown" : facts.system.distribution,
                     facts.system.is_wsl ? ", WSL" : "",
                     facts.system.host.empty() ? "" : " on " + facts.system.host)},
        {"GPUs", gpus_of(facts.hardware)},
        {"Driver", driver_of(facts)},
        {"Toolkit",
         toolkit ? fmt::format("CUDA {}{} ({}), {}",
                               toolkit->toolkit.release.value_or(toolkit->toolkit.version).text(),
                               toolkit->toolkit.nvcc ? "" : " runtime",
                               machine.display(toolkit->toolkit.root), toolkit->selected_by)
         : nvcc  ? fmt::format("unknown, behind {}", machine.display(*nvcc))
                 : "none"},
        {"Host compiler", toolkit && toolkit->toolkit.nvcc ? or_none(compilers) : "not needed"}};
    for (const LibraryKind& kind : library_kinds()) {
        if (const Strings copies = copies_of(machine, facts, kind);
            !copies.empty() || kind.key == "cudnn") {
            rows.push_back({kind.name, or_none(copies)});
        }
    }
    rows.push_back({"Frameworks",
                    or_none(frameworks) +
                        (facts.python.environment
                             ? fmt::format(" (in {})", machine.display(*facts.python.environment))
                             : "")});
    return rows;
}

std::string loading_report(const Machine& machine, const Facts& facts) {
    std::string text;
    for (const FrameworkLoading& loading : facts.python.loading) {
        std::vector<Strings> rows;
        for (const auto& [name, path, version] : loading.files) {
            const auto told = name == "ptxas"
                                  ? release_of_program(path, facts.environment.variables)
                                  : std::nullopt;
            rows.push_back({"  " + name,
                            told              ? told->text()
                            : version.empty() ? "-"
                                              : version,
                            machine.display(path)});
        }
        for (const std::string& name : loading.missing) {
            rows.push_back({"  " + name, "-", "not found"});
        }
        text += rows.empty()
                    ? ""
                    : printable(loading.framework.label()) + " will load:\n" + columns(rows) + "\n";
    }
    return text;
}

void print_finding(const Finding& finding) {
    const std::string status = fmt::format("{:<7}", finding.status_name());
    print(finding.status >= Status::warn
              ? painted(Stream::output,
                        finding.status == Status::error ? Colour::red : Colour::yellow, status)
              : status);
    say(" {}: {}", finding.id, finding.message);
    std::string_view label = "fix:";
    for (const std::string& line : lines_of_fix(finding.fix)) {
        say("        {:<4} {}", std::exchange(label, ""), line);
    }
}

} // namespace cudaenv
