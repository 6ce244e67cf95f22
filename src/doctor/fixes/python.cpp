#include "doctor/fixes/fixes.hpp"

#include "compat/table.hpp"

namespace cudaenv {

std::string framework_command(const Facts& facts, const std::string& name,
                              const std::vector<Gpu>& gpus, bool must_differ) {
    Demands hardware = demands_of(facts.system, facts.hardware);
    hardware.gpus = gpus.empty() ? hardware.gpus : gpus;
    const InstalledFramework* installed = facts.python.framework(name);
    const VersionRange installed_release =
        VersionRange::of(Version::parse_leading(installed != nullptr ? installed->version : "")
                             .value_or(Version{})
                             .first(name == "jax" ? 3 : 2));
    const Row row = table_rows("data/framework_installs.tsv", name + "\t").at(0);
    const VersionRange any{version_in(row["first"]), {}};
    // The installed release is tried before any other, and the toolkit's CUDA before any other.
    const auto newest = [&](const Demands& demands) {
        const auto series =
            facts.toolkit ? std::optional(facts.toolkit->toolkit.version) : std::nullopt;
        for (const VersionRange& versions :
             {!installed_release.to.numbers.empty() && any.contains(installed_release.to)
                  ? installed_release
                  : any,
              any}) {
            for (const auto& cuda : {series, std::optional<Version>()}) {
                if (const auto build = newest_build_for(name, demands, cuda, versions)) {
                    return std::pair{build, versions.to};
                }
            }
        }
        return std::pair<std::optional<Framework>, Version>();
    };
    auto [build, version] = newest(hardware);
    std::string before;
    if (!build && hardware.driver) {
        hardware.driver.reset();
        std::tie(build, version) = newest(hardware);
        const auto need =
            build ? driver_need(build->builds.front().cuda, hardware.system) : std::nullopt;
        before =
            need ? fmt::format("update the driver to {} or later; then: ", need->full.text()) : "";
    }
    if (!build) {
        return fmt::format(
            "no published build of {} runs on this GPU, so build it from source or use the CPU",
            name);
    }
    const Version& cuda = build->builds.front().cuda;
    if (must_differ && installed != nullptr && !installed->builds.empty() &&
        installed->builds.front().cuda == cuda) {
        return "";
    }
    const bool keeps_release = !version.numbers.empty();
    version = keeps_release ? version : version_in(build->version);
    Version next = version;
    ++next.numbers.back();
    std::string companions;
    for (const std::string& each : facts.python.torch_companions) {
        companions += " " + each;
    }
    const std::string range =
        keeps_release ? fmt::format("=={}.*", version.text())
                      : (row["first"].empty() ? "" : ">=" + row["first"] + ",") + "<" + next.text();
    return before + facts.python.pip_install + " " +
           fmt::format(fmt::runtime(row["arguments"]), fmt::arg("version", version.text()),
                       fmt::arg("range", range), fmt::arg("companions", companions),
                       fmt::arg("major", cuda.at(0)),
                       fmt::arg("digits", replaced(cuda.text(), ".", "")));
}

std::string rebuild_command(const Facts& facts, const std::string& source) {
    return facts.python.pip_install +
           " --force-reinstall --no-deps --no-cache-dir --no-build-isolation " + source;
}

std::string reinstall_command(const Facts& facts, const std::string& package, bool is_tied_to_torch,
                              const std::string& version) {
    const InstalledFramework* torch = facts.python.framework("torch");
    const std::string& pip = facts.python.pip_install;
    const std::string name = shell_word(package);
    if (!is_tied_to_torch || torch == nullptr) {
        return rebuild_command(
            facts,
            fmt::format("--no-binary {} {}", name,
                        version.empty()
                            ? name
                            : shell_word(package + "==" + version.substr(0, version.find('+')))));
    }
    // With torch pinned, pip takes the release of the package that demands that torch.
    const std::size_t plus = torch->version.find('+');
    const bool is_on_its_index = plus != std::string::npos && package.starts_with("torch");
    return fmt::format("{} --upgrade --force-reinstall {} {}{}", pip,
                       shell_word("torch==" + torch->version.substr(0, plus)), name,
                       is_on_its_index ? " --extra-index-url " +
                                             shell_word("https://download.pytorch.org/whl/" +
                                                        torch->version.substr(plus + 1))
                                       : "");
}

} // namespace cudaenv
