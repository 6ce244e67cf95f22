#include "smoke/smoke.hpp"

#include "compat/architectures.hpp"
#include "smoke/trial.hpp"

#include <cstdlib>
#include <set>

namespace cudaenv {
namespace {

using Result = SmokeReport::Result;

bool identify_host_compiler(Trial& trial) {
    if (!trial.nvcc("host compiler", {"-E", "host_compiler.cu"}, "host.ii")) {
        return false;
    }
    // The file ends in: cudaenv_host_compiler = "gcc " "12" "." "2";
    const std::string source = read_head(trial.workshop.path() / "host.ii", 16 << 20).value_or("");
    const std::size_t start = std::min(source.rfind("cudaenv_host_compiler"), source.size());
    std::string name;
    for (const std::string& line : split(source.substr(start), '\n')) {
        const Strings pieces = line.starts_with('#') ? Strings{} : split(line, '"');
        for (std::size_t at = 1; at < pieces.size(); at += 2) {
            name += pieces[at];
        }
    }
    trial.pass("host compiler", name);
    return true;
}

std::vector<Device> devices_in(const Completion& probe) {
    std::vector<Device> devices;
    for (const std::string& line : reported(probe, "device")) {
        Strings fields = split(line, ' ');
        fields.resize(std::max<std::size_t>(fields.size(), 3));
        Device& device = devices.emplace_back();
        device.capability = Version::parse(fields[0]).value_or(Version{});
        device.memory_mib = parse_number(fields[1]).value_or(0);
        device.name = join({fields.begin() + 2, fields.end()}, " ");
    }
    return devices;
}

std::vector<Version> toolkit_architectures(const Trial& trial) {
    const Completion listing =
        trial.workshop.run({trial.target.nvcc.value_or("").string(), "--list-gpu-code"});
    const std::vector<Version> targets = parse_gpu_codes(listing.output);
    return targets.empty() ? architectures_of(trial.toolkit.version) : targets;
}

bool build_kernel(Trial& trial) {
    std::vector<Device>& devices = trial.report.devices;
    const auto targets = devices.empty() ? std::vector<Version>{} : toolkit_architectures(trial);
    std::set<int> numbers;
    for (Device& device : devices) {
        device.architecture = architecture_for(device.capability, targets);
        if (device.architecture) {
            numbers.insert(device.architecture->at(0) * 10 + device.architecture->at(1));
        }
    }
    Strings flags;
    Strings names;
    for (const int number : numbers) {
        // With PTX as well, which is all that a GPU of a later major version can use.
        flags.push_back(fmt::format("-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]", number));
        names.push_back(fmt::format("sm_{}", number));
    }
    if (!trial.compile("compile", "smoke", flags)) {
        return false;
    }
    trial.pass("compile",
               "for " + (names.empty() ? "nvcc's default architecture" : join(names, ", ")));
    if (!trial.link("link", "smoke")) {
        return false;
    }
    trial.pass("link", fmt::format("{} cudart{}", trial.toolchain.runtime(),
                                   trial.toolchain.link_flags.size() < 2 ? "" : ", by a run path"));
    return true;
}

bool check_runtime(Trial& trial, const Completion& probe) {
    const fs::path loaded = trial.reported_file(probe, "runtime-file");
    if (trial.toolchain.is_hybrid && loaded.empty()) { // The next stage says why.
        trial.leave_out("cudart", "it comes with the driver");
        return true;
    }
    if (trial.toolchain.is_hybrid) {
        trial.pass("cudart", fmt::format("the driver's, {}", loaded));
        return true;
    }
    const fs::path expected = library_file(trial.target.home, "cudart").value_or(trial.target.home);
    if (loaded.empty()) {
        return trial.fail_program("cudart", "the probe", probe);
    }
    if (!same_file(loaded, expected)) {
        return trial.fail(
            "cudart", loaded.string(),
            {fmt::format("the loader took another toolkit's runtime in place of {}", expected),
             std::string(how_to_unshadow)});
    }
    trial.pass("cudart", loaded.string());
    return true;
}

bool stop_without_gpu(Trial& trial, std::string_view stage, const Problem& problem) {
    trial.leave_out(stage, "none");
    trial.report.result = Result::compiled;
    trial.report.problem = problem;
    return false;
}

bool check_driver(Trial& trial, const Completion& probe) {
    const std::string file = first_reported(probe, "driver-file");
    const int version = parse_number(first_reported(probe, "driver-version")).value_or(0);
    // CUDA 12.0's runtime calls the stub an old driver.
    const bool is_stub = first_reported(probe, "driver-init") == "34";
    // A driver from before CUDA 13 has no runtime to load, which the loader calls unsupported.
    const bool lacks_runtime =
        trial.toolchain.is_hybrid && first_reported(probe, "error") == "801 unnamed";
    const auto error = trial.take_cuda_error(is_stub         ? "34 cudaErrorStubLibrary"
                                             : lacks_runtime ? "35 cudaErrorInsufficientDriver"
                                                             : first_reported(probe, "error"));
    if (error && file.empty() && version == 0) {
        return stop_without_gpu(trial, "driver",
                                {"there is no NVIDIA driver here (its library does not load)",
                                 "install the driver, or run this on a machine with a GPU"});
    }
    const std::string detail = version == 0 ? file
                                            : fmt::format("for CUDA {} and older{}{}",
                                                          Version::from_cuda_number(version).text(),
                                                          file.empty() ? "" : ", ", file);
    if (error && !contains(error->label, "cudaErrorNoDevice")) {
        return trial.fail("driver", fmt::format("{}: {}", detail, error->label), error->problem);
    }
    if (!error && !probe.succeeded()) {
        return trial.fail_program("driver", "the probe", probe);
    }
    trial.pass("driver", detail);
    if (trial.report.devices.empty()) {
        return stop_without_gpu(trial, "devices",
                                explain_cuda_error("cudaErrorNoDevice").value_or(Problem{}));
    }
    trial.pass("devices", std::to_string(trial.report.devices.size()));
    return true;
}

bool run_on_device(Trial& trial, std::size_t index) {
    Device& device = trial.report.devices[index];
    const std::string subject = fmt::format("GPU {}", index);
    if (!device.architecture) {
        return trial.fail("run", subject + " is too old",
                          {fmt::format("CUDA {} cannot build for compute capability {}",
                                       trial.toolkit.version.text(), device.capability.text()),
                           "choose an older toolkit from: cudaenv list"});
    }
    Strings arguments{"./smoke", std::to_string(index)};
    if (trial.options.bandwidth) {
        arguments.emplace_back("bandwidth");
    }
    const Completion program = trial.workshop.run(arguments);
    const Strings checked = split(first_reported(program, "checked"), ' ');
    if (!program.succeeded() || checked.size() != 2) {
        return trial.fail_program("run", "the kernel on " + subject, program);
    }
    if (const Strings rates = split(first_reported(program, "bandwidth"), ' '); rates.size() == 3) {
        const auto rate = [&](std::size_t at) { return std::strtod(rates[at].c_str(), nullptr); };
        device.bandwidth = {rate(0), rate(1), rate(2)};
    }
    if (checked[1] != "0") {
        return trial.fail(
            "verify", fmt::format("{}: {} of {} values are wrong", subject, checked[1], checked[0]),
            {"the kernel ran, but its results differ from the CPU's",
             "try another toolkit; if that fails too, look for ECC errors in nvidia-smi -q"});
    }
    return true;
}

void run_on_devices(Trial& trial) {
    std::vector<Device>& devices = trial.report.devices;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        devices[index].passed = run_on_device(trial, index);
    }
    if (!trial.has_failed("run")) {
        trial.pass("run",
                   devices.size() == 1 ? "on 1 GPU" : fmt::format("on {} GPUs", devices.size()));
    }
    if (std::ranges::all_of(devices, &Device::passed)) {
        trial.pass("verify", "every result matches the CPU's");
        trial.report.result = Result::passed;
    }
}

void conduct(Trial& trial) {
    if (!trial.target.nvcc) {
        trial.fail("compile", "no nvcc",
                   {"this toolkit has only the runtime, and cannot compile",
                    "choose one with a compiler from: cudaenv list"});
        return;
    }
    if (!identify_host_compiler(trial)) {
        return;
    }
    if (trial.options.compile_only) {
        trial.report.result = build_kernel(trial) ? Result::compiled : Result::failed;
        return;
    }
    // The GPUs have to be known first, since the kernel is built for them.
    if (!trial.compile("compile", "probe", {"-x", "c++"}) || !trial.link("link", "probe")) {
        return;
    }
    const Completion probe = trial.workshop.run({"./probe"});
    trial.report.devices = devices_in(probe);
    if (build_kernel(trial) && check_runtime(trial, probe) && check_driver(trial, probe)) {
        run_on_devices(trial);
    }
}

} // namespace

SmokeReport smoke(const Machine& machine, const Stack& stack, const Target& target,
                  const Variables& variables, const SmokeOptions& options) {
    Trial trial(machine, stack, target, variables, options);
    for (const char* stage :
         {"host compiler", "compile", "link", "cudart", "driver", "devices", "run", "verify"}) {
        trial.leave_out(stage, "");
    }
    conduct(trial);
    // The stack knows which compiler to get, where nvcc only says what it refuses.
    if (stack.compiler.none_suits && trial.has_failed("host compiler")) {
        trial.report.problem = stack.compiler.none_suits;
    }
    if (options.libraries) {
        try_libraries(trial);
    }
    return trial.report;
}

} // namespace cudaenv
