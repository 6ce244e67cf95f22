#include "project/installed_frameworks.hpp"

#include "core/request.hpp"
#include "platform/files.hpp"
#include "project/python.hpp"

namespace cudaenv {
namespace {

std::string head_of(const fs::path& file) {
    return read_head(file, 64 << 10).value_or("");
}

InstalledFramework framework_built_for(const char* name, const std::string& version,
                                       const std::optional<Version>& cuda) {
    InstalledFramework framework{{name, version, {}}};
    framework.is_cpu_build = !cuda;
    if (cuda) {
        framework.builds = {
            builds_of(name, Version::parse_leading(version).value_or(Version{}), cuda->first(2))
                .back()};
    }
    return framework;
}

/// The cuDNN that an installed build names replaces the one from data/frameworks.tsv.
void take_cudnn(InstalledFramework& framework, const std::string& version) {
    if (const auto cudnn = Version::parse_leading(version); cudnn && !framework.builds.empty()) {
        framework.builds.front().library_majors["cudnn"] = cudnn->at(0);
    }
}

/// The cuDNN version that a wheel asks for, or the lowest that it allows. Empty if it names none.
std::string required_cudnn(const fs::path& site, std::string_view package,
                           std::string_view version) {
    const std::string metadata =
        head_of(site / fmt::format("{}-{}.dist-info/METADATA", package, version));
    const std::size_t start = metadata.find("\nRequires-Dist: nvidia-cudnn-cu");
    if (start == std::string::npos) {
        return "";
    }
    const std::string line =
        metadata.substr(start, metadata.find_first_of(";\n", start + 1) - start);
    for (const char* sign : {"==", ">=", "~="}) {
        if (const std::size_t at = line.find(sign); at != std::string::npos) {
            return std::string(trim(line.substr(at + 2)));
        }
    }
    return "";
}

/// Notes the oldest and the newest of the GPUs that a build has code for. `targets` is not empty.
void take_gpu_range(FrameworkBuild& build, const std::vector<Version>& targets) {
    build.oldest_gpu = std::ranges::min(targets);
    build.newest_gpu = std::ranges::max(targets);
    build.is_oldest_sure = build.is_newest_sure = true;
}

/// Reads nvcc's flags, such as "-gencode;arch=compute_90,code=sm_90", from one of torch's headers.
void take_torch_targets(FrameworkBuild& build, const fs::path& site) {
    const std::string header = head_of(site / "torch/include/ATen/cuda/CUDAConfig.h");
    std::vector<Version> targets;
    std::vector<Version> ptx;
    for (const std::string& flag : words_in(header, " ;,\"\r\n")) {
        std::string_view code = flag;
        const bool is_ptx = consume(code, "code=compute_");
        const auto number =
            is_ptx || consume(code, "code=sm_") ? Version::parse_leading(code) : std::nullopt;
        if (number) {
            (is_ptx ? ptx : targets).push_back(Version::from_sm_number(number->at(0)));
        }
    }
    if (targets.empty()) {
        return;
    }
    take_gpu_range(build, targets);
    build.has_ptx = !ptx.empty();
    build.targets = targets;
    if (!ptx.empty()) {
        build.oldest_ptx = std::ranges::min(ptx);
    }
}

std::optional<InstalledFramework> read_torch(const fs::path& site) {
    const std::string source = head_of(site / "torch/version.py");
    if (source.empty() || !python_value(source, "hip").empty()) { // A ROCm build needs no CUDA.
        return std::nullopt;
    }
    const std::string version = python_value(source, "__version__");
    auto framework =
        framework_built_for("torch", version, Version::parse(python_value(source, "cuda")));
    if (!framework.builds.empty()) {
        take_torch_targets(framework.builds.front(), site);
        // For PyPI's wheel, the name of the .dist-info lacks the "+cu124" of torch's version.
        const std::string cudnn =
            required_cudnn(site, "torch", version.substr(0, version.find('+')));
        take_cudnn(framework, cudnn.empty() ? required_cudnn(site, "torch", version) : cudnn);
    }
    return framework;
}

std::optional<InstalledFramework> read_paddle(const fs::path& site) {
    const std::string source =
        head_of(site / "paddle/version/__init__.py") + head_of(site / "paddle/version.py");
    if (source.empty()) {
        return std::nullopt;
    }
    auto framework = framework_built_for(
        "paddlepaddle",
        package_version(site, "paddlepaddle_gpu").value_or(python_value(source, "full_version")),
        Version::parse(python_value(source, "cuda_version")));
    take_cudnn(framework, python_value(source, "cudnn_version"));
    return framework;
}

std::optional<InstalledFramework> read_tensorflow(const fs::path& site) {
    const std::string source = head_of(site / "tensorflow/python/platform/build_info.py");
    if (source.empty()) {
        return std::nullopt;
    }
    std::string version;
    for (const char* package : {"tensorflow_cpu", "tf_nightly", "tensorflow_gpu", "tensorflow"}) {
        version = package_version(site, package).value_or(version);
    }
    const auto value = [&](const std::string& key) {
        return python_value(source, key) + python_value(source, key + "_number");
    };
    auto framework =
        framework_built_for("tensorflow", version, Version::parse(value("cuda_version")));
    take_cudnn(framework, value("cudnn_version"));
    std::vector<Version> targets;
    for (std::string_view word : split(source, '\'')) {
        if (const auto number = consume(word, "sm_") || consume(word, "compute_")
                                    ? parse_number(word)
                                    : std::nullopt) {
            targets.push_back(Version::from_sm_number(*number));
        }
    }
    if (!targets.empty() && !framework.builds.empty()) {
        FrameworkBuild& build = framework.builds.front();
        take_gpu_range(build, targets);
        build.has_ptx = contains(source, "'compute_");
    }
    return framework;
}

std::optional<InstalledFramework> read_jax(const fs::path& site) {
    for (const std::string& record : names_in(site, "jax_cuda")) {
        const auto major = Version::parse_leading(record.substr(8));
        if (const auto version =
                major ? package_version(site, fmt::format("jax_cuda{}_plugin", major->text()))
                      : std::nullopt) {
            auto framework = framework_built_for("jax", *version, major);
            take_cudnn(
                framework,
                required_cudnn(site, record.substr(0, record.find('_', 4)) + "_plugin", *version));
            return framework;
        }
    }
    const auto version = package_version(site, "jaxlib");
    if (!version) {
        return std::nullopt;
    }
    const std::size_t tag = version->find("+cuda"); // 0.4.20+cuda12.cudnn89
    return framework_built_for(
        "jax", *version,
        tag != std::string::npos ? Version::parse_leading(version->substr(tag + 5)) : std::nullopt);
}

std::optional<InstalledFramework> read_onnxruntime(const fs::path& site) {
    const auto version = package_version(site, "onnxruntime_gpu");
    if (!version) {
        return std::nullopt;
    }
    const std::string source = head_of(site / "onnxruntime/capi/build_and_package_info.py");
    const auto cuda = Version::parse_leading(python_value(source, "cuda_version"));
    // The table lists the default build first. Each takes any toolkit of its major version.
    const auto builds =
        builds_of("onnxruntime", Version::parse_leading(*version).value_or(Version{}),
                  cuda ? std::optional(cuda->first(1)) : std::nullopt);
    InstalledFramework framework{
        {"onnxruntime", *version, builds.empty() ? builds : std::vector{builds.front()}}};
    take_cudnn(framework, required_cudnn(site, "onnxruntime_gpu", *version));
    return framework;
}

std::optional<InstalledFramework> read_cupy(const fs::path& site) {
    for (const std::string& record : names_in(site, "cupy_cuda")) {
        const std::string package = record.substr(0, record.find('-'));
        if (const auto version = package_version(site, package)) {
            return framework_built_for("cupy", *version, Request::parse(package.substr(5)).version);
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<InstalledFramework> read_frameworks(const fs::path& site) {
    std::vector<InstalledFramework> frameworks;
    for (const auto read :
         {read_torch, read_paddle, read_tensorflow, read_jax, read_onnxruntime, read_cupy}) {
        if (auto framework = read(site)) {
            frameworks.push_back(std::move(*framework));
        }
    }
    return frameworks;
}

} // namespace cudaenv
