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
    bool has_unversioned_libcuda = false;
    /// Whether `libcuda` is another version than the rest of a sound driver, wherever it lies.
    bool is_libcuda_foreign = false;
    /// The module's own libcuda, where it lies beside the one that loads in its place.
    std::optional<fs::path> displaced_libcuda;
    /// The file in /etc/ld.so.conf.d that names the directory of a foreign libcuda.
    std::optional<fs::path> libcuda_listing;
};

/// The first word of digits and dots on the first line. Drivers put it in different columns.
std::optional<Version> first_version_in(std::string_view text);

/// Reads only /proc and /sys, which cannot hang as nvidia-smi can.
HardwareFacts probe_kernel(const Machine& machine);

/// Adds what nvidia-smi says, if it is on PATH or in one of `places`.
void probe_smi(HardwareFacts& hardware, const Variables& variables, const Paths& places);

/// What a toolkit must suit to run on this hardware.
Demands demands_of(const SystemFacts& system, const HardwareFacts& hardware);

/// The same from `probe_kernel` alone, for commands that must be instant.
Demands kernel_demands(const Machine& machine);

} // namespace cudaenv
