#pragma once

#include "compat/recommend.hpp"
#include "machine/system.hpp"

namespace cudaenv {

/// A shared library as the loader would find it.
struct LoadedLibrary {
    fs::path path;
    /// The file behind any links.
    fs::path real;
    /// The version in the real file's name.
    std::optional<Version> version;
};

/// Whether a libcuda lies in the directory of a forward-compatibility package.
bool is_compat_library(const std::optional<LoadedLibrary>& library);

/// The module nvidia_uvm, without which no CUDA program starts.
struct UvmFacts {
    bool is_loaded = false;
    /// Whether the driver's other devices are in /dev, and this module's is not.
    bool lacks_device = false;
    /// Whether nvidia-modprobe is installed. libcuda runs it to load the module.
    bool has_helper = false;
    bool is_helper_setuid = false;
    /// Whether the user is root, for whom libcuda needs no helper.
    bool is_root = false;
};

/// The driver and the GPUs.
struct HardwareFacts {
    /// The version of the loaded kernel module, or under WSL of the Windows driver.
    std::optional<Version> driver;
    std::vector<Gpu> gpus;
    /// Whether the PCI bus has an NVIDIA GPU, with or without a driver.
    bool has_card = false;
    /// The compute capabilities of the cards on the PCI bus, which are known without a driver.
    std::vector<Version> card_capabilities;
    bool has_nouveau = false;
    bool has_nvswitch = false;
    bool is_fabric_manager_running = false;
    /// Whether /proc hides the processes of other users.
    bool are_processes_hidden = false;
    std::optional<Version> fabric_manager;
    /// Absent unless the kernel's list of modules can be read, and has nvidia in it.
    std::optional<UvmFacts> uvm;
    /// Why nvidia-smi gave no answer, where it is installed.
    std::string smi_failure;
    std::optional<LoadedLibrary> libcuda;
    std::optional<LoadedLibrary> libnvml;
    /// Whether the loader finds libcuda.so too, and not only libcuda.so.1.
    bool has_unversioned_libcuda = false;
    /// Whether `libcuda` stands in for the driver's, as that of a forward-compatibility package
    /// does. It is false where the versions differ only because an upgrade awaits a reboot.
    bool is_libcuda_foreign = false;
    /// The libcuda of the kernel module's version, if it lies beside another that loads instead.
    std::optional<fs::path> displaced_libcuda;
    /// The file in /etc/ld.so.conf.d that names the directory of a foreign libcuda.
    std::optional<fs::path> libcuda_listing;
};

/// The first version on the first line of `text`. Drivers differ in where they print theirs.
std::optional<Version> first_version_in(std::string_view text);

/// Reads only /proc and /sys, which cannot hang as nvidia-smi can.
HardwareFacts probe_kernel(const Machine& machine);

/// Adds what nvidia-smi says, if it is on PATH or in one of `places`.
void probe_smi(HardwareFacts& hardware, const Variables& variables, const Paths& places);

/// What a toolkit must suit to run on this hardware.
Demands demands_of(const SystemFacts& system, const HardwareFacts& hardware);

/// `demands_of` from `probe_kernel` alone, for commands that must not wait for nvidia-smi.
Demands kernel_demands(const Machine& machine);

} // namespace cudaenv
