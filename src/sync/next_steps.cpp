#include "sync/next_steps.hpp"

#include "compat/architectures.hpp"
#include "find/msvc.hpp"
#include "machine/system.hpp"
#include "platform/process.hpp"
#include "sync/python_manager.hpp"

namespace cudaenv {
namespace {

/// A torch that takes the place of the project's own.
struct OtherTorch {
    Framework release;
    /// Whether the project's files allow its version.
    bool is_allowed = false;

    const Version& cuda() const { return release.builds.front().cuda; }
};

class StepWriter {
public:
    StepWriter(Session& session, const Goal& goal, const Version& series)
        : session_(session), goal_(goal), evidence_(goal.evidence), series_(series),
          framework_clue_(evidence_.about_framework()),
          is_torch_(framework_clue_ != nullptr &&
                    framework_clue_->framework.value_or(Framework{}).name == "torch"),
          extensions_(is_torch_ ? find_extensions() : Paths{}) {}

    Strings write() {
        const PythonManager manager = find_python_manager(
            evidence_, series_, extensions_,
            find_program("uv", entries_of(session_.original(), "PATH")).has_value());
        const auto torch = is_torch_ ? other_torch() : std::nullopt;
        const bool is_installed = framework_clue_ != nullptr && framework_clue_->line == 0;
        const bool is_torch_first =
            torch && torch->is_allowed && manager.keeps_torch && torch->cuda() == series_;
        if (torch && is_torch_first) {
            add_torch(*torch, manager);
        }
        if (!is_installed && !manager.install.empty()) {
            add_install(manager);
        }
        if (torch && !is_torch_first) {
            add_torch(*torch, manager);
        }
        // With another pin, the next sync prints the builds that suit that one.
        if (!torch || torch->cuda() == series_) {
            add_builds(manager, !torch && !is_installed && manager.may_lack_torch);
        }
        if (!steps_.empty() && evidence_.root != session_.machine().working_directory) {
            steps_.insert(steps_.begin(), "cd " + shell_word(evidence_.root.string()));
        }
        return steps_;
    }

private:
    /// The directories whose setup.py compiles CUDA for torch.
    Paths find_extensions() const {
        Paths directories{evidence_.root};
        for (const char* parent : {"extensions", "submodules", "third_party"}) {
            append(directories, children(evidence_.root / parent));
        }
        std::erase_if(directories, [](const fs::path& each) {
            return !contains(read_head(each / "setup.py", 1 << 20).value_or(""), "CUDAExtension");
        });
        return directories;
    }

    /// The clue for the torch that the project's files lead to.
    const Clue& project_torch() const {
        const Clue* reason = evidence_.reason_for(series_);
        if (evidence_.open_torch && framework_clue_->line != 0) {
            return *evidence_.open_torch;
        }
        const auto fitting = std::ranges::find_if(evidence_.clues, [&](const Clue& each) {
            return each.framework && each.rank == framework_clue_->rank &&
                   each.cuda.contains(series_);
        });
        return reason != nullptr && reason->framework ? *reason
               : fitting != evidence_.clues.end()     ? *fitting
                                                      : *framework_clue_;
    }

    /// Another torch, where the project's own does not suit this series or this machine.
    std::optional<OtherTorch> other_torch() const {
        Demands demands = goal_.hardware;
        const Clue& wanted = project_torch();
        demands.frameworks = {wanted.framework.value_or(Framework{})};
        const bool agrees = wanted.cuda.contains(series_) &&
                            !(wanted.rank == Clue::Rank::guess && wanted.needs_index);
        if (agrees && assess(demands, series_).obstacles.empty()) {
            return std::nullopt;
        }
        // These are tried in order. With a pin, keeping its CUDA matters more than keeping the
        // project's version of torch. Without a pin, it is the other way round.
        std::vector<std::pair<std::optional<Version>, VersionRange>> attempts{
            {series_, wanted.framework_versions},
            {series_, {}},
            {std::nullopt, wanted.framework_versions},
            {std::nullopt, {}}};
        if (goal_.decision) {
            std::swap(attempts[1], attempts[2]);
        }
        for (const auto& [series, versions] : attempts) {
            if (const auto torch = newest_build_for("torch", goal_.hardware, series, versions)) {
                const auto version = Version::parse(torch->version).value_or(Version{});
                return OtherTorch{
                    *torch,
                    wanted.framework_versions.overlap_with(VersionRange::of(version)).has_value()};
            }
        }
        return std::nullopt;
    }

    /// WSL shows its driver and GPUs only to nvidia-smi, which is not always asked.
    bool has_wsl_driver() const {
        return path_exists(session_.machine().root / "usr/lib/wsl/lib/libcuda.so.1");
    }

    void add_install(const PythonManager& manager) {
        // With no driver, conda's solver refuses a package that is built for CUDA.
        const bool needs_override = manager.is_conda && !is_windows && !goal_.hardware.driver &&
                                    !has_wsl_driver() && !is_jetson(session_.machine());
        steps_.push_back(
            (needs_override ? fmt::format("CONDA_OVERRIDE_CUDA={} ", series_.text()) : "") +
            manager.install);
        if (manager.is_conda && is_torch_) {
            steps_.emplace_back("# Activate that environment for the rest.");
        }
    }

    void add_torch(const OtherTorch& torch, const PythonManager& manager) {
        const bool needs_pin = torch.cuda() != series_;
        steps_.push_back(fmt::format(
            "# torch {} for CUDA {} suits {}.", torch.release.version, torch.cuda().text(),
            needs_pin ? "this machine, and needs another pin" : "this toolkit and this machine"));
        if (!manager.install.empty() && !(manager.keeps_torch && torch.is_allowed)) {
            steps_.emplace_back("# Name it in the project's files too, or the next install from "
                                "them puts theirs back.");
        }
        steps_.push_back(fmt::format(
            "{} install --force-reinstall 'torch=={}.*' --index-url {}{}", manager.pip,
            torch.release.version, torch_index(torch.cuda()),
            needs_pin
                ? fmt::format(" && cudaenv use {} --force && cudaenv sync", torch.cuda().text())
                : ""));
    }

    /// What pip is given to install the project's own torch.
    std::string project_torch_arguments() const {
        const Clue& wanted = project_torch();

        const auto newest = newest_build_for("torch", {}, series_, wanted.framework_versions);
        const VersionRange& versions = wanted.framework_versions;
        const std::string version = versions.is_one_series() ? versions.to.text()
                                    : newest                 ? newest->version
                                                             : "";
        return (version.empty() ? " torch" : fmt::format(" 'torch=={}.*'", version)) +
               (wanted.needs_index ? " --extra-index-url " + torch_index(series_) : "");
    }

    /// The common architectures that this series can target. It is empty where the build can ask a
    /// GPU, or the user has named some.
    std::vector<Architecture> architectures_to_name(const char* variable) const {
        const bool has_gpu = !goal_.hardware.gpus.empty() || has_wsl_driver();
        const bool is_chosen = !session_.project().choice.preferences.architectures.empty() ||
                               !value_of(session_.original(), variable).empty();
        return has_gpu || is_chosen ? std::vector<Architecture>{} : usual_architectures(series_);
    }

    std::string generator_option() const {
        if (!is_windows || !value_of(session_.original(), "CMAKE_GENERATOR").empty()) {
            return "";
        }
        const auto toolkit = session_.select().toolkit;
        return toolkit ? " " + cmake_option_for(toolkit->root) : "";
    }

    void add_builds(const PythonManager& manager, bool needs_torch) {
        const bool is_cmake = !is_torch_ && path_exists(evidence_.root / "CMakeLists.txt");
        const char* variable = is_cmake ? "CUDAARCHS" : "TORCH_CUDA_ARCH_LIST";
        const std::vector<Architecture> architectures =
            is_torch_ || is_cmake ? architectures_to_name(variable) : std::vector<Architecture>{};
        const std::string list = (is_cmake ? list_for_cmake : list_for_torch)(architectures);
        std::string prefix = session_.state().startup ? "" : "cudaenv exec -- ";
        if (!architectures.empty()) {
            steps_.emplace_back(
                R"(# There is no GPU to ask. To name yours once, add to the pin: architectures = ["8.0"])");
            if (is_windows) {
                steps_.push_back(fmt::format("$env:{} = '{}'", variable, list));
            } else if (is_torch_ && extensions_.empty()) {
                steps_.push_back(fmt::format("export {}={}", variable, shell_word(list)));
            } else {
                prefix = fmt::format("{}={} {}", variable, shell_word(list), prefix);
            }
        }
        if (is_cmake) {
            steps_.push_back(fmt::format(
                "{}cmake -S {} -B {}{}", prefix, project_word(evidence_, evidence_.root),
                project_word(evidence_, evidence_.root / "build"), generator_option()));
        } else if (is_torch_ && extensions_.empty()) {
            steps_.push_back(fmt::format(
                "# To build a package against this torch, give {} install --no-build-isolation.",
                manager.pip));
        } else if (is_torch_) {
            if (manager.is_conda && !is_windows) {
                // conda-forge's torch does not pass $CUDA_HOME/include to g++.
                steps_.emplace_back(
                    "# If g++ cannot find CUDA's headers, add $CUDA_HOME/include to CPATH.");
            }
            Strings words;
            std::ranges::transform(
                extensions_, std::back_inserter(words),
                [&](const fs::path& each) { return project_word(evidence_, each); });
            steps_.push_back(fmt::format(
                "{0} install setuptools wheel{3} && {1}{0} install --no-build-isolation {2}",
                manager.pip, prefix, join(words, " "),
                needs_torch ? project_torch_arguments() : ""));
        }
    }

    Session& session_;
    const Goal& goal_;
    const Evidence& evidence_;
    Version series_;
    /// The strongest clue that names a framework, or null.
    const Clue* framework_clue_;
    bool is_torch_;
    Paths extensions_;
    Strings steps_;
};

} // namespace

Strings next_steps(Session& session, const Goal& goal, const Version& series) {
    return StepWriter(session, goal, series).write();
}

} // namespace cudaenv
