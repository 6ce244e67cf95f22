#include "doctor/explain/reasoning.hpp"

#include "compat/compilers.hpp"
#include "find/layouts/layout.hpp"
#include "platform/files.hpp"
#include "resolve/compiler_choice.hpp"

namespace cudaenv {
namespace {

constexpr std::array framework_names{"torch",        "jax",  "tensorflow",
                                     "paddlepaddle", "cupy", "onnxruntime"};

/// The framework that the message names, or else the first that is installed.
std::string framework_meant(const Inquiry& inquiry) {
    const std::string text = lower(inquiry.sign.text);
    for (const std::string_view name : framework_names) {
        if (contains(text, name.substr(0, 6))) {
            return std::string(name);
        }
    }
    const auto& installed = inquiry.facts.python.frameworks;
    return installed.empty() ? "torch" : installed.front().name;
}

std::optional<std::string> command_named(const std::string& name, const Inquiry& inquiry) {
    const Facts& facts = inquiry.facts;
    const bool has_nvcc = compiling_toolkit(facts) != nullptr;
    if (is_one_of(name, framework_names) || name == "framework") {
        return framework_command(facts, name == "framework" ? framework_meant(inquiry) : name);
    }
    if (const LibraryKind* kind = find_library_kind(name)) {
        return library_commands(facts, *kind, {}, series_here(facts));
    }
    if (name == "get" || (!has_nvcc && is_one_of(name, std::array{"pin", "xla", "stubs", "gcc"}))) {
        return has_nvcc && demands_of(facts).frameworks.empty() && facts.evidence.clues.empty()
                   ? pin_command(facts)
                   : recommended_commands(facts);
    }
    const fs::path home = facts.toolkit ? facts.toolkit->home : fs::path("the toolkit's directory");
    if (name == "pin") {
        return pin_command(facts);
    }
    if (name == "home") {
        return home.string();
    }
    if (name == "pip") {
        return facts.python.pip_install;
    }
    if (name == "driver") {
        return driver_command(facts);
    }
    if (name == "architectures" || name == "cudaarchs") {
        return architectures_command(facts,
                                     name == "cudaarchs" ? "CUDAARCHS" : "TORCH_CUDA_ARCH_LIST");
    }
    if (name == "xla") {
        return set_command(facts, "XLA_FLAGS", "--xla_gpu_cuda_data_dir=" + home.string());
    }
    if (name == "stubs") {
        return prepend_command(facts, "LIBRARY_PATH",
                               classic_library_directory(home).value_or(home) / "stubs");
    }
    if (name == "gcc") {
        return pin_command(facts) +
               " && cudaenv sync, which gets a g++ that suits it; or use a newer toolkit";
    }
    if (name == "companion") {
        const std::string package = package_in(inquiry.sign.text);
        // A module's name need not be its package's, and on PyPI that name may belong to a
        // stranger. So only known packages are named in a command.
        const bool is_tied_to_torch =
            is_one_of(package, std::array{"torchvision", "torchaudio", "xformers", "vllm"});
        return is_tied_to_torch || package == "flash-attn"
                   ? reinstall_command(facts, package, is_tied_to_torch)
                   : "take that package's build for this torch and "
                     "its CUDA, or in its source directory: " +
                         rebuild_command(facts, ".");
    }
    return std::nullopt;
}

} // namespace

std::string with_commands(std::string remedy, const Inquiry& inquiry) {
    for (std::size_t open = 0; (open = remedy.find('{', open)) != std::string::npos;) {
        const std::size_t length = remedy.find('}', open) - open + 1;
        const auto command = command_named(remedy.substr(open + 1, length - 2), inquiry);
        if (!command) {
            throw std::logic_error("no command is named in " + remedy);
        }
        remedy.replace(open, length, *command);
        open += command->size();
    }
    return remedy;
}

std::string package_in(std::string_view text) {
    std::string name;
    if (const std::size_t at = text.rfind("-packages");
        at != std::string_view::npos && at + 10 < text.size()) {
        name = text.substr(at + 10, text.find_first_of("/\\.: ", at + 10) - at - 10);
    }
    const std::string lowered = lower(text);
    for (const char* known : {"torchvision", "torchaudio", "xformers", "vllm", "mmcv", "flash_attn",
                              "detectron2", "pytorch3d"}) {
        if (contains(lowered, known) &&
            (name.empty() || name == "torch" || name.starts_with(known))) {
            name = known;
        }
    }
    const bool is_a_name =
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") ==
        std::string::npos;
    return is_a_name && name != "torch" && name != "nvidia" ? replaced(name, "_", "-") : "";
}

std::string toolkit_here(const Facts& facts) {
    return facts.toolkit
               ? fmt::format("the toolkit is CUDA {}", facts.toolkit->toolkit.version.text())
               : "no toolkit is in effect";
}

} // namespace cudaenv
