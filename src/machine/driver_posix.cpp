#include "machine/driver_posix.hpp"

#include "platform/files_posix.hpp"
#include "platform/process.hpp"

#include <sys/stat.h>

namespace cudaenv {
namespace {

void read_pci_bus(HardwareFacts& hardware, const Machine& machine) {
    const fs::path bus = machine.root / "sys/bus/pci/devices";
    for (const std::string& address : names_in(bus)) {
        if (small_file(bus / address / "vendor") != "0x10de") {
            continue;
        }
        const std::string driver =
            link_target(bus / address / "driver").value_or("").filename().string();
        // Class 0x03 is a GPU. One on vfio-pci belongs to a virtual machine.
        if (small_file(bus / address / "class").starts_with("0x03") && driver != "vfio-pci") {
            hardware.has_card = true;
            if (const auto capability =
                    capability_of_pci_id(small_file(bus / address / "device"))) {
                hardware.card_capabilities.push_back(*capability);
            }
            hardware.has_nouveau = hardware.has_nouveau || driver == "nouveau";
        }
    }
}

bool is_fabric_manager_running(const Machine& machine) {
    return std::ranges::any_of(names_in(machine.root / "proc"),
                               [&](const std::string& process) {
                                   return parse_number(process) &&
                                          small_file(machine.root / "proc" / process / "comm")
                                              .starts_with("nv-fabricmanage");
                               }) ||
           path_exists(
               machine.root / "proc" /
               (small_file(machine.root / "var/run/nvidia-fabricmanager/nv-fabricmanager.pid") +
                "/comm"));
}

Strings lines_of_file(const fs::path& file) {
    return split(read_head(file, 1 << 20).value_or(""), '\n');
}

bool are_processes_hidden(const Machine& machine) {
    // Root and one group are exempt from hidepid. Being able to read process 1 shows that.
    return small_file(machine.root / "proc/1/comm").empty() &&
           std::ranges::any_of(
               lines_of_file(machine.root / "proc/mounts"), [](const std::string& mount) {
                   return contains(mount, " /proc proc ") && contains(mount, "hidepid=");
               });
}

std::optional<UvmFacts> probe_uvm(const Machine& machine) {
    const Strings modules = lines_of_file(machine.root / "proc/modules");
    const auto is_listed = [&](std::string_view start) {
        return std::ranges::any_of(
            modules, [&](const std::string& line) { return line.starts_with(start); });
    };
    if (!is_listed("nvidia ")) {
        return std::nullopt;
    }
    // libcuda has this path built in, and does not search PATH.
    const auto helper = file_status(machine.root / "usr/bin/nvidia-modprobe");
    return UvmFacts{.is_loaded = is_listed("nvidia_uvm "),
                    .lacks_device = path_exists(machine.root / "dev/nvidiactl") &&
                                    !path_exists(machine.root / "dev/nvidia-uvm"),
                    .has_helper = helper.has_value(),
                    .is_helper_setuid = helper && (helper->mode & S_ISUID) != 0,
                    .is_root = machine.user == 0};
}

/// Finds out why libcuda's version is not the kernel module's: either another libcuda stands in for
/// the driver's, or an upgrade awaits a reboot.
void examine_libcuda(HardwareFacts& hardware, const Machine& machine, const Variables& variables) {
    const auto& libcuda = hardware.libcuda;
    if (!libcuda || !libcuda->version || !hardware.driver || libcuda->version == hardware.driver) {
        return;
    }
    const fs::path of_driver =
        libcuda->real.parent_path() / ("libcuda.so." + hardware.driver->text());
    if (path_exists(of_driver)) {
        hardware.displaced_libcuda = of_driver;
    }
    // An upgrade replaces NVML too, and a compat package has none. NVIDIA's container runtime
    // mounts the image's compat library beside the host's libcuda.
    const auto nvml = hardware.libnvml ? hardware.libnvml->version : std::nullopt;
    const bool is_mounted =
        hardware.displaced_libcuda && (is_container(machine) || is_pod(variables));
    hardware.is_libcuda_foreign =
        is_compat_library(libcuda) || (nvml ? nvml == hardware.driver : is_mounted);

    const fs::path listings = machine.root / "etc/ld.so.conf.d";
    for (const std::string& name : names_in(listings)) {
        for (const std::string& line : lines_of_file(listings / name)) {
            if (line.starts_with('/') && same_file(machine.root / std::string(trim(line.substr(1))),
                                                   libcuda->path.parent_path())) {
                hardware.libcuda_listing = listings / name;
            }
        }
    }
}

} // namespace

void probe_driver(HardwareFacts& hardware, const Machine& machine, const Variables& variables,
                  const Loader& loader) {
    read_pci_bus(hardware, machine);
    hardware.libcuda = loader.find("libcuda.so.1");
    hardware.libnvml = loader.find("libnvidia-ml.so.1");
    hardware.has_unversioned_libcuda = loader.find("libcuda.so").has_value();
    probe_smi(hardware, variables, {machine.root / "usr/lib/wsl/lib"});
    examine_libcuda(hardware, machine, variables);
    hardware.uvm = probe_uvm(machine);
    hardware.has_nvswitch = !names_in(machine.root / "proc/driver/nvidia-nvswitch/devices").empty();
    // From NVLink 5 on, the switches are managed through InfiniBand adapters marked SW_MNG.
    for (const std::string& adapter : names_in(machine.root / "sys/class/infiniband")) {
        hardware.has_nvswitch =
            hardware.has_nvswitch ||
            contains(small_file(machine.root / "sys/class/infiniband" / adapter / "device/vpd"),
                     "SW_MNG");
    }
    if (hardware.has_nvswitch) {
        hardware.is_fabric_manager_running = is_fabric_manager_running(machine);
        hardware.are_processes_hidden = are_processes_hidden(machine);
        hardware.fabric_manager =
            first_version_in(output_of({"nv-fabricmanager", "--version"}, variables).value_or(""));
    }
}

} // namespace cudaenv
