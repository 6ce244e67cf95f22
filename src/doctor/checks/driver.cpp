#include "doctor/checks/checks.hpp"

#include "compat/driver_packages.hpp"

namespace cudaenv {
namespace {

/// The command that takes a library's directory off LD_LIBRARY_PATH, if it is on it.
std::optional<std::string> drop_from_library_path(const Facts& facts,
                                                  const LoadedLibrary& library) {
    Strings entries = entries_of(facts.environment.variables, "LD_LIBRARY_PATH");
    const auto leads_to_it = [&](const std::string& entry) {
        return (fs::path(entry) / library.path.filename()).lexically_normal() ==
               library.path.lexically_normal();
    };
    if (std::erase_if(entries, leads_to_it) == 0) {
        return std::nullopt;
    }
    return set_command(facts, "LD_LIBRARY_PATH",
                       entries.empty() ? std::nullopt : std::optional(join(entries, ":")));
}

Verdict smi(const Facts& facts) {
    const std::string& failure = facts.hardware.smi_failure;
    if (failure.empty()) {
        return {};
    }
    const std::string log = "sudo dmesg | grep -i -e nvrm -e xid";
    return {Status::unknown, "nvidia-smi gave no answer: " + failure,
            facts.windows || facts.system.is_wsl ? "look at the card in Device Manager"
            : is_in_container(facts)
                ? "start the container again; if that fails, on the host: " + log
                : log};
}

Verdict missing(const Facts& facts) {
    const HardwareFacts& hardware = facts.hardware;
    if (facts.system.is_jetson || hardware.has_nouveau ||
        (hardware.libcuda && (hardware.driver || facts.system.is_wsl))) {
        return {};
    }
    const bool is_gpu_image = facts.environment.variables.contains("NVIDIA_VISIBLE_DEVICES");
    if (is_in_container(facts) && (hardware.driver || hardware.has_card || is_gpu_image)) {
        // Images are also built and run on machines that have no GPU to give.
        return {hardware.driver || hardware.has_card ? Status::error : Status::info,
                "this container was started without a GPU",
                is_pod(facts.environment.variables)
                    ? "add nvidia.com/gpu: 1 to the resources.limits of this pod's container"
                    : "docker run --gpus all, or: apptainer run --nv"};
    }
    if (hardware.driver) {
        return {
            Status::error,
            fmt::format("the module of driver {} is loaded, but the loader finds no libcuda.so.1",
                        hardware.driver->text()),
            driver_command(facts)};
    }
    if (hardware.has_card) {
        return {Status::error, "there is an NVIDIA card, but its kernel module is not loaded",
                "sudo modprobe nvidia; if that fails: " + driver_command(facts)};
    }
    return {Status::info, "there is no NVIDIA GPU here, so code can be compiled but not run", ""};
}

Verdict nouveau(const Facts& facts) {
    if (!facts.hardware.has_nouveau) {
        return {};
    }
    return {
        Status::error, "nouveau holds the card, so NVIDIA's driver cannot load",
        fmt::format(
            "echo blacklist nouveau | sudo tee /etc/modprobe.d/nouveau.conf && {} && sudo reboot",
            for_distribution(facts, "sudo update-initramfs -u", "sudo dracut --force",
                             "sudo mkinitcpio -P"))};
}

/// The fix for a framework that needs driver `needed`, or for the toolkit if `framework` is empty.
/// It offers an older CUDA and a newer driver, and leaves out whichever cannot work here.
std::string older_cuda_or_newer_driver(const Facts& facts, const std::string& framework,
                                       const Version& needed) {
    const bool is_toolkit = framework.empty();
    const std::string older =
        is_toolkit ? recommended_commands(facts) : framework_command(facts, framework, {}, true);
    if (needed.at(0) > branches_for_cards(facts.hardware).last.value_or(needed.at(0))) {
        return older;
    }
    const std::string newer = driver_command(facts, needed);
    // Where the framework demands this very toolkit, only the driver can change.
    if (const auto best = decide(facts).version;
        is_toolkit &&
        (!best ||
         driver_need(*best, demands_of(facts).system).value_or(DriverNeed{}).full == needed)) {
        return newer;
    }
    return older.empty() ? newer : fmt::format("{}; or update the driver: {}", older, newer);
}

/// Reports the toolkit, or else the first framework, whose fit with the driver is `wanted`.
Verdict fit_with_driver(const Facts& facts, Fit wanted) {
    const Demands demands = demands_of(facts);
    if (!demands.driver) {
        return {};
    }
    std::vector<std::pair<std::string, Version>> users;
    if (facts.toolkit) {
        users.emplace_back("CUDA " + facts.toolkit->toolkit.version.text(),
                           facts.toolkit->toolkit.version);
    }
    for (const Framework& framework : demands.frameworks) {
        for (const FrameworkBuild& build : framework.builds) {
            users.emplace_back(framework.label(), build.accepted.from);
        }
    }
    Verdict otherwise;
    for (const auto& user : users) {
        const auto& [label, cuda] = user;
        const auto need = driver_need(cuda, demands.system);
        const bool is_toolkit = facts.toolkit && &user == users.data();
        if (!need) {
            otherwise = {Status::unknown, label + " is newer than cudaenv's table of drivers",
                         facts.toolkit ? "cudaenv smoke"
                                       : fmt::format("check that nvidia-smi shows CUDA {} or later",
                                                     cuda.first(1).text())};
        } else if (driver_fit(*demands.driver, cuda, demands.system) == wanted) {
            const std::string fix = older_cuda_or_newer_driver(
                facts, is_toolkit ? "" : label.substr(0, label.find(' ')),
                wanted == Fit::none ? need->floor : need->full);
            if (wanted == Fit::none) {
                return {Status::error,
                        fmt::format("{} needs driver {} or later, and this is {}", label,
                                    need->floor.text(), demands.driver->text()),
                        fix};
            }
            // A framework ships machine code, so it seldom needs its PTX.
            return {is_toolkit ? Status::warn : Status::info,
                    fmt::format("with driver {}, below {}, the machine code of {} runs but its PTX "
                                "gives error 222",
                                demands.driver->text(), need->full.text(), label),
                    fix};
        }
    }
    return otherwise;
}

Verdict mismatch(const Facts& facts) {
    const HardwareFacts& hardware = facts.hardware;
    // A container gets its driver's libraries from the host, so others came with the image.
    const std::string fix =
        is_in_container(facts)
            ? "build the image without NVIDIA's driver packages; if it has none, reboot the host"
            : "sudo reboot";
    for (const auto& library :
         {hardware.is_libcuda_foreign ? std::nullopt : hardware.libcuda, hardware.libnvml}) {
        // Under WSL and on Jetson the suffix is not the driver's version.
        if (library && library->version && hardware.driver && library->version != hardware.driver &&
            !is_compat_library(library) && !facts.system.is_wsl && !facts.system.is_jetson) {
            const auto dropped = drop_from_library_path(facts, *library);
            return {Status::error,
                    fmt::format("the loaded module is {}, but the library is {}",
                                hardware.driver->text(), library->real),
                    dropped ? fmt::format("{}; if that fails: {}", *dropped, fix) : fix};
        }
    }
    return contains(hardware.smi_failure, "version mismatch")
               ? Verdict{Status::error, "nvidia-smi says: " + hardware.smi_failure, fix}
               : Verdict{};
}

/// How to make the driver's own libcuda load in place of `library`.
std::string restore_libcuda(const Facts& facts, const LoadedLibrary& library) {
    const HardwareFacts& hardware = facts.hardware;
    const std::string sudo = is_in_container(facts) ? "" : "sudo ";
    const std::string in_image = "add to the Dockerfile: RUN rm -rf /usr/local/cuda*/compat";
    const std::string lasting_fix =
        is_in_container(facts) ? "; to make that last, " + in_image : "";
    if (hardware.displaced_libcuda) {
        // A mounted file cannot be removed. Any other must be, or ldconfig links to it again.
        const std::string link =
            fmt::format("{}ln -sf {} {}", sudo, shell_word(hardware.displaced_libcuda->string()),
                        shell_word(library.path.string()));
        return is_in_container(facts)
                   ? link + lasting_fix
                   : fmt::format("sudo rm {} && {}", shell_word(library.real.string()), link);
    }
    if (const auto dropped = drop_from_library_path(facts, library)) {
        return *dropped + lasting_fix;
    }
    if (hardware.libcuda_listing && is_compat_library(library)) {
        return fmt::format("{0}sed -i '/compat/d' {1} && {0}ldconfig{2}", sudo,
                           shell_word(hardware.libcuda_listing->string()), lasting_fix);
    }
    return fmt::format("{0}rm {1} && {0}ldconfig{2}", sudo, shell_word(library.real.string()),
                       lasting_fix);
}

Verdict compat(const Facts& facts) {
    const HardwareFacts& hardware = facts.hardware;
    const auto& library = hardware.libcuda;
    // Under WSL and on Jetson the suffix of the driver's own library is not its version.
    if (!library || !hardware.is_libcuda_foreign || !hardware.driver || facts.system.is_jetson ||
        (facts.system.is_wsl && !is_compat_library(library))) {
        return {};
    }
    if (library->version < hardware.driver) {
        return {Status::error,
                fmt::format("{} loads in place of the newer driver {}, which gives error 803",
                            library->real, hardware.driver->text()),
                restore_libcuda(facts, *library)};
    }
    const auto refusing = std::ranges::find_if(hardware.gpus, lacks_forward_compatibility);
    if (refusing == hardware.gpus.end()) {
        return {};
    }
    return {Status::error,
            fmt::format("{} loads, but {} has no forward compatibility, which gives error 804",
                        library->real, refusing->name),
            restore_libcuda(facts, *library)};
}

Verdict uvm(const Facts& facts) {
    const auto& found = facts.hardware.uvm;
    // WSL and Jetson have other kernel drivers. driver.missing reports a lack of libcuda.
    if (!found || !facts.hardware.libcuda || facts.system.is_wsl || facts.system.is_jetson) {
        return {};
    }
    if (is_in_container(facts)) { // Nothing in a container may load a module.
        if (found->is_loaded && !found->lacks_device) {
            return {};
        }
        return {
            Status::error,
            found->is_loaded
                ? "this container has no /dev/nvidia-uvm, so CUDA cannot start"
                : "the host has not loaded the module nvidia_uvm, so CUDA cannot start",
            fmt::format(
                "on the host: sudo nvidia-modprobe -u -c 0; then start the container again{}",
                found->is_loaded ? ", with --device /dev/nvidia-uvm if you list its devices" : "")};
    }
    if (found->is_loaded || found->is_helper_setuid) {
        return {};
    }
    return {found->is_root ? Status::warn : Status::error,
            fmt::format("the module nvidia_uvm is not loaded, and nvidia-modprobe is {}, so CUDA "
                        "cannot start for any user but root",
                        found->has_helper ? "not setuid" : "not installed"),
            found->has_helper ? "sudo nvidia-modprobe -u -c 0"
                              : for_distribution(facts, "sudo apt install nvidia-modprobe",
                                                 "sudo dnf install nvidia-modprobe",
                                                 "sudo pacman -S nvidia-utils")};
}

std::string install_fabric_manager(const Facts& facts, const FabricManagerPackages& packages) {
    const auto command = [](std::string text, const Strings& names) {
        for (const std::string& name : names) {
            text += " " + shell_word(name);
        }
        return text;
    };
    return for_distribution(facts, command("sudo apt install", packages.apt),
                            command("sudo dnf install", packages.dnf),
                            "from the AUR: yay -S nvidia-fabricmanager");
}

Verdict fabric_manager(const Facts& facts) {
    const HardwareFacts& hardware = facts.hardware;
    if (!hardware.has_nvswitch || !hardware.driver) {
        return {};
    }
    const FabricManagerPackages packages = fabric_manager_for(*hardware.driver);
    const Version installed = hardware.fabric_manager.value_or(*hardware.driver);
    // Newer Fabric Managers have versions of their own. Where the driver needs such a one, only a
    // version above 100, which is a driver's number, shows that it is out of date.
    const bool differs =
        installed != hardware.driver && (packages.has_driver_version || installed > Version{{100}});
    const std::string versions = fmt::format("Fabric Manager is {} and the driver is {}",
                                             installed.text(), hardware.driver->text());
    std::string fix =
        "sudo systemctl enable nvidia-fabricmanager && sudo systemctl restart nvidia-fabricmanager";
    if (differs || !hardware.fabric_manager) {
        fix = install_fabric_manager(facts, packages) + " && " + fix;
    }
    if (hardware.is_fabric_manager_running) {
        return differs ? Verdict{Status::warn, versions, fix} : Verdict{};
    }
    if (is_in_container(facts)) {
        return {Status::unknown,
                "there is an NVSwitch, and a container cannot see whether Fabric Manager runs",
                "on the host: systemctl status nvidia-fabricmanager"};
    }
    if (hardware.are_processes_hidden) {
        return differs
                   ? Verdict{Status::warn, versions, fix}
                   : Verdict{Status::unknown,
                             "there is an NVSwitch, and /proc hides whether Fabric Manager runs",
                             "systemctl status nvidia-fabricmanager"};
    }
    return {Status::error,
            "there is an NVSwitch but Fabric Manager is not running, which gives error 802" +
                (differs ? "; " + versions : ""),
            fix};
}

Verdict wsl(const Facts& facts) {
    const auto& library = facts.hardware.libcuda;
    if (!facts.system.is_wsl || !library) {
        return {};
    }
    const std::string wsl_first =
        prepend_command(facts, "LD_LIBRARY_PATH", facts.system.wsl_libraries);
    if (!contains(library->path.string(), "/wsl/") && library->version > Version{{100}}) {
        return {
            Status::error,
            fmt::format("the Linux driver's {} hides the one that Windows provides", library->real),
            drop_from_library_path(facts, *library)
                ? wsl_first
                : for_distribution(facts, "sudo apt purge 'libnvidia-compute-*' 'nvidia-driver*'",
                                   "sudo dnf remove 'nvidia-driver*'",
                                   "sudo pacman -R nvidia-utils")};
    }
    if (facts.hardware.has_unversioned_libcuda || !contains(library->path.string(), "/wsl/lib/")) {
        return {};
    }
    return {Status::warn,
            "the loader finds libcuda.so.1 but not libcuda.so, which some programs open",
            wsl_first};
}

Verdict ceiling(const Facts& facts) {
    const Demands demands = demands_of(facts);
    const auto highest =
        demands.driver ? driver_ceiling(*demands.driver, demands.system) : std::nullopt;
    if (!highest || !facts.toolkit || facts.toolkit->toolkit.version == *highest) {
        return {};
    }
    return {Status::info,
            fmt::format("the \"CUDA Version\" in nvidia-smi is the newest that the driver "
                        "supports, and switching toolkits does not change it; the toolkit is {}",
                        facts.toolkit->toolkit.version.text()),
            ""};
}

} // namespace

std::vector<Check> driver_checks() {
    return {{"driver.smi", "nvidia-smi answers, or is not installed", smi, any_system},
            {"driver.missing", "no driver is missing", missing},
            {"driver.nouveau", "nouveau holds no card", nouveau},
            {"driver.too-old", "nothing needs a newer driver",
             [](const Facts& facts) { return fit_with_driver(facts, Fit::none); }, any_system},
            {"driver.ptx", "no PTX is too new for the driver",
             [](const Facts& facts) { return fit_with_driver(facts, Fit::limited); }, any_system},
            {"driver.mismatch", "the driver's module and libraries do not differ", mismatch},
            {"driver.compat", "no unsuitable compat library loads", compat},
            {"driver.uvm", "the module nvidia_uvm is not missing", uvm},
            {"driver.fabric-manager", "Fabric Manager runs, or is not needed", fabric_manager},
            {"driver.wsl", "nothing hides a WSL driver", wsl},
            {"driver.ceiling", "nvidia-smi shows no other CUDA version than the toolkit's", ceiling,
             any_system}};
}

} // namespace cudaenv
