#include "machine/hardware.hpp"

#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

Gpu gpu_from_proc(const fs::path& information) {
    Gpu gpu;
    for (std::string_view line : split(small_file(information), '\n')) {
        if (consume(line, "Model:")) {
            gpu.name = trim(line);
        } else if (consume(line, "GPU UUID:") && !contains(line, "?")) {
            gpu.uuid = trim(line);
        }
    }
    gpu.capability = capability_of_model(gpu.name);
    return gpu;
}

void ask_smi(HardwareFacts& hardware, const fs::path& smi, const Variables& variables) {
    Completion answer;
    // Drivers before 510 do not know compute_cap, so the second try leaves it out.
    for (const std::string_view more : {",compute_cap", ""}) {
        const Strings command{smi.string(),
                              fmt::format("--query-gpu=name,uuid,driver_version{}", more),
                              "--format=csv,noheader"};
        answer = run_captured({command, variables, {}}, std::chrono::seconds(10));
        if (answer.succeeded() || answer.timed_out) {
            break;
        }
    }
    std::vector<Gpu> gpus;
    const Strings lines = answer.succeeded() ? split(answer.output, '\n') : Strings{};
    for (const std::string& line : lines) {
        Strings fields = split(line, ',');
        fields.resize(4);
        if (const auto driver = Version::parse(trim(fields[2]))) {
            auto capability = Version::parse(trim(fields[3]));
            const auto in_proc = std::ranges::find(hardware.gpus, fields[0], &Gpu::name);
            if (!capability && in_proc != hardware.gpus.end()) {
                capability = in_proc->capability;
            }
            gpus.push_back({fields[0], capability ? capability : capability_of_model(fields[0]),
                            std::string(trim(fields[1]))});
            hardware.driver = hardware.driver ? hardware.driver : driver;
        }
    }
    if (gpus.empty()) {
        const std::string_view said = trim(answer.output);
        hardware.smi_failure =
            answer.timed_out ? "it hung, and was ended after 10 seconds"
            : said.empty()
                ? fmt::format("it printed nothing, and ended with status {}", answer.status)
                : std::string(said.substr(0, std::min<std::size_t>(said.find('\n'), 200)));
    } else {
        hardware.gpus = gpus;
    }
}

} // namespace

std::optional<Version> first_version_in(std::string_view text) {
    for (const std::string& word : split(text.substr(0, text.find('\n')), ' ')) {
        if (auto version = Version::parse(word); version && version->numbers.size() > 1) {
            return version;
        }
    }
    return std::nullopt;
}

HardwareFacts probe_kernel(const Machine& machine) {
    HardwareFacts hardware;
    const fs::path proc = machine.root / "proc/driver/nvidia";
    hardware.driver = Version::parse(small_file(machine.root / "sys/module/nvidia/version"));
    if (!hardware.driver) {
        hardware.driver = first_version_in(small_file(proc / "version"));
    }
    for (const std::string& address : names_in(proc / "gpus")) {
        Gpu gpu = gpu_from_proc(proc / "gpus" / address / "information");
        if (!gpu.capability) {
            gpu.capability = capability_of_pci_id(
                small_file(machine.root / "sys/bus/pci/devices" / address / "device"));
        }
        hardware.gpus.push_back(gpu);
    }
    return hardware;
}

void probe_smi(HardwareFacts& hardware, const Variables& variables, const Paths& places) {
    Strings path = entries_of(variables, "PATH");
    std::ranges::transform(places, std::back_inserter(path), path_text);
    if (const auto smi = find_program("nvidia-smi", path)) {
        ask_smi(hardware, *smi, variables);
    }
}

bool is_compat_library(const std::optional<LoadedLibrary>& library) {
    return library && contains(library->real.parent_path().string(), "compat");
}

Demands demands_of(const SystemFacts& system, const HardwareFacts& hardware) {
    Demands demands;
    demands.system =
        system.is_wsl || system.is_windows ? OperatingSystem::windows : OperatingSystem::gnu_linux;
    demands.driver = hardware.driver;
    demands.gpus = hardware.gpus;
    // A forward-compatibility library stands in for the driver.
    if (const auto& libcuda = hardware.libcuda;
        libcuda && hardware.is_libcuda_foreign &&
        std::ranges::none_of(hardware.gpus, lacks_forward_compatibility)) {
        demands.driver = std::max(demands.driver, libcuda->version);
    }
    if (system.is_jetson) { // Jetson drivers are numbered in another way.
        demands.driver.reset();
    }
    return demands;
}

Demands kernel_demands(const Machine& machine) {
    SystemFacts system;
    system.is_jetson = is_jetson(machine);
    return demands_of(system, probe_kernel(machine));
}

} // namespace cudaenv
