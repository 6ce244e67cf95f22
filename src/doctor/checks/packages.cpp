#include "doctor/checks/checks.hpp"

#include "compat/providers.hpp"

namespace cudaenv {
namespace {

std::string label_of(const PackageFault& fault) {
    return std::string(trim(fault.name + " " + fault.version));
}

/// The worst of the verdicts on all packages, with the names of the others that have one.
Verdict worst_package(const Facts& facts,
                      Verdict (*verdict_on)(const Facts&, const PackageFault&)) {
    Verdict worst;
    Strings others;
    std::string first;
    for (const PackageFault& fault : facts.python.faults) {
        if (const Verdict verdict = verdict_on(facts, fault); verdict.status > worst.status) {
            worst = verdict;
            others.push_back(std::exchange(first, fault.name));
        } else if (verdict.status != Status::ok) {
            others.push_back(fault.name);
        }
    }
    std::erase(others, "");
    worst.message += others.empty() ? "" : "; also affected: " + join(others, ", ");
    return worst;
}

std::string reinstall(const Facts& facts, const PackageFault& fault) {
    return fault.origin.empty()
               ? reinstall_command(facts, fault.name, !fault.demanded_torch.empty(), fault.version)
               : rebuild_command(facts, fault.origin);
}

Verdict other_cuda(const Facts& facts, const PackageFault& fault) {
    const auto torch = facts.python.cuda_of_torch();
    if (fault.missing.empty()) {
        return fault.differs_from_torch
                   ? Verdict{Status::warn,
                             fmt::format("{} is built for CUDA {}, and torch for {}",
                                         label_of(fault),
                                         fault.built_for.value_or(VersionRange{}).text(),
                                         torch.value_or(Version{}).text()),
                             reinstall(facts, fault)}
                   : Verdict{};
    }
    // Without a GPU, a package that also runs on the CPU is probably meant for that.
    if (facts.hardware.gpus.empty() && fault.is_partial && !fault.differs_from_torch) {
        return {};
    }
    const LibraryName first = LibraryName::parse(fault.missing.front()).value_or(LibraryName{});
    const auto cuda = fault.built_for ? fault.built_for : first.cuda;
    const VersionRange toolkits = first.cuda.value_or(VersionRange{});
    std::string libraries = toolkit_commands(facts, toolkits);
    // The commands that get a library get its toolkit too, so they replace those for the toolkit.
    for (const std::string& name : fault.missing) {
        const LibraryName library = LibraryName::parse(name).value_or(LibraryName{});
        if (const LibraryKind* kind = library_kind_of(library.provider)) {
            Version series = series_here(facts);
            if (!toolkits.contains(series)) {
                for (const Version& each : known_series()) { // The newest that suits wins.
                    if (toolkits.contains(each)) {
                        series = each;
                    }
                }
            }
            libraries = library_commands(facts, *kind, library.number.first(1), series);
        }
    }
    return {fault.is_partial ? Status::warn : Status::error,
            fmt::format("{} {}needs {}, which the loader does not find", label_of(fault),
                        cuda ? fmt::format("is built for CUDA {} and ", cuda->text()) : "",
                        join(fault.missing, ", ")),
            fault.differs_from_torch ? reinstall(facts, fault) : libraries};
}

Verdict other_torch(const Facts& facts, const PackageFault& fault) {
    const InstalledFramework* torch = facts.python.framework("torch");
    if (fault.lacked_by_torch.empty()) {
        return {};
    }
    if (torch == nullptr) { // A package's support for torch may be optional.
        return fault.is_partial
                   ? Verdict{}
                   : Verdict{Status::warn,
                             label_of(fault) + " is built for torch, which is not installed",
                             framework_command(facts, "torch")};
    }
    const Status status =
        fault.is_partial && fault.demanded_torch.empty() ? Status::warn : Status::error;
    if (torch->is_cpu_build && contains(fault.lacked_by_torch, "cuda")) {
        return {status,
                fmt::format("{} needs {}, and {} is a CPU build", label_of(fault),
                            fault.lacked_by_torch, torch->label()),
                framework_command(facts, "torch")};
    }
    return {
        status,
        fmt::format("{} is built for {}: it needs {}, which {} lacks", label_of(fault),
                    fault.demanded_torch.empty() || torch->version.starts_with(fault.demanded_torch)
                        ? "another build of torch"
                        : "torch " + fault.demanded_torch,
                    fault.lacked_by_torch.substr(0, 80), torch->label()),
        reinstall(facts, fault)};
}

Verdict without_cuda(const Facts& facts, const PackageFault& fault) {
    const bool is_for_cpu =
        facts.hardware.gpus.empty() ||
        (facts.python.framework("torch") != nullptr && !facts.python.cuda_of_torch());
    if (!fault.lacks_cuda || is_for_cpu) {
        return {};
    }
    const std::string flags = fault.demanded_torch.empty() && !facts.windows
                                  ? "FORCE_CUDA=1 CMAKE_ARGS=-DGGML_CUDA=on "
                                  : "";
    return {Status::warn, label_of(fault) + " was built without CUDA, and cannot use the GPU",
            flags + reinstall(facts, fault)};
}

Verdict overwritten(const Facts& facts) {
    const Demands demands = demands_of(facts);
    const int major = demands.frameworks.empty() || demands.frameworks.front().builds.empty()
                          ? 0
                          : demands.frameworks.front().builds.front().cuda.at(0);
    const auto is_wanted = [&](const std::string& package) {
        return contains(package, "-gpu") ||
               cuda_in_tag(package).value_or(Version{{-1}}).at(0) == major;
    };
    Strings messages;
    Strings wanted;
    for (const Overwriting& each : facts.python.overwritings) {
        messages.push_back(fmt::format("{} has overwritten the {} of {}", each.kept,
                                       each.file.filename(), each.lost));
        if (is_wanted(each.lost) && !is_wanted(each.kept)) {
            wanted.push_back(shell_word(each.lost));
        }
    }
    if (messages.empty()) {
        return {};
    }
    return {wanted.empty() ? Status::info : Status::error, join(messages, "; "),
            wanted.empty()
                ? ""
                : facts.python.pip_install + " --force-reinstall --no-deps " + join(wanted, " ")};
}

} // namespace

std::vector<Check> package_checks() {
    return {{"package.cuda", "no compiled package is built for another CUDA",
             [](const Facts& facts) { return worst_package(facts, other_cuda); }},
            {"package.torch", "no compiled package is built for another torch",
             [](const Facts& facts) { return worst_package(facts, other_torch); }},
            {"package.cpu-only", "no package for the GPU was built without CUDA",
             [](const Facts& facts) { return worst_package(facts, without_cuda); }},
            {"package.overwritten", "no two wheels have overwritten each other", overwritten}};
}

} // namespace cudaenv
