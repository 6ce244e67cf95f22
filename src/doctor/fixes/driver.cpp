#include "doctor/fixes/fixes.hpp"

#include "compat/architectures.hpp"
#include "compat/driver_packages.hpp"

namespace cudaenv {

DriverBranches branches_for_cards(const HardwareFacts& hardware) {
    std::vector<Version> capabilities = hardware.card_capabilities;
    for (const Gpu& gpu : hardware.gpus) {
        if (gpu.capability) {
            capabilities.push_back(*gpu.capability);
        }
    }
    DriverBranches branches;
    for (const Version& capability : capabilities) {
        const auto support = support_for(capability);
        if (!support) {
            continue;
        }
        if (const auto need = driver_need(support->first_toolkit, OperatingSystem::gnu_linux)) {
            branches.first = std::max(branches.first, need->full.at(0));
        }
        if (const auto last = support->last_driver_branch) {
            branches.last = std::min(branches.last.value_or(*last), *last);
        }
    }
    return branches;
}

std::string driver_command(const Facts& facts, const std::optional<Version>& needed) {
    const std::string wanted = needed ? fmt::format(" to {} or later", needed->text()) : "";
    if (facts.system.is_wsl || facts.windows) {
        return "update the NVIDIA driver in Windows" + wanted;
    }
    if (is_in_container(facts)) {
        return "on the host, update the NVIDIA driver" + wanted;
    }
    const DriverBranches branches = branches_for_cards(facts.hardware);
    const int first = std::max(branches.first, needed ? needed->at(0) : 0);
    const auto packaged = packaged_driver_branch(facts.system.distribution);
    const std::string repository =
        "add NVIDIA's repository (https://developer.nvidia.com/cuda-downloads), then: ";
    // nvidia-open serves Turing and later. Older cards need the last branch that supports them.
    const std::string last = branches.last ? std::to_string(*branches.last) : "";
    std::string apt = "sudo apt install nvidia-driver";
    if (facts.system.distribution.starts_with("ubuntu")) {
        apt = "sudo ubuntu-drivers install";
    } else if (packaged && (*packaged < first || *packaged > branches.last.value_or(*packaged))) {
        apt = repository + "sudo apt install " +
              (last.empty() ? "nvidia-open" : "cuda-drivers-" + last);
    }
    return for_distribution(
               facts, apt,
               repository +
                   (last.empty()
                        ? "sudo dnf install nvidia-open"
                        : fmt::format("sudo dnf module install nvidia-driver:{}-dkms", last)),
               last.empty() ? "sudo pacman -Syu nvidia-open"
                            : fmt::format("from the AUR: yay -S nvidia-{}xx-dkms", last)) +
           " && sudo reboot";
}

} // namespace cudaenv
