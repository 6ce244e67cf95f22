#include "find/version_files.hpp"

#include "platform/files.hpp"
#include "platform/json_file.hpp"

namespace cudaenv {

std::optional<Version> header_version(const fs::path& include_directory) {
    // The line is about 14 KB into a file of 1 MB.
    for (const std::size_t length : {16U << 10, 256U << 10}) {
        const auto head = peek_at(include_directory / "cuda.h", length);
        if (!head) {
            break;
        }
        const std::string_view lines = std::string_view(*head).substr(0, head->rfind('\n'));
        if (const auto number = defined_number(lines, "CUDA_VERSION")) {
            return Version::from_cuda_number(*number);
        }
    }
    return std::nullopt;
}

std::optional<Version> cudart_build_in(const fs::path& library_directory, const Version& series) {
    constexpr std::string_view prefix = "libcudart.so.";
    std::optional<Version> newest;
    for (const std::string& name : names_in(library_directory, prefix)) {
        const auto build = Version::parse(std::string_view(name).substr(prefix.size()));
        if (build && build->numbers.size() == 3 && build->starts_with(series) &&
            path_exists(library_directory / name)) {
            newest = std::max(newest, build);
        }
    }
    return newest;
}

std::optional<Version> library_version(const fs::path& library) {
    const std::string name = real_path(library).value_or("").filename().string();
    const std::size_t suffix = name.rfind(".so.");
    const auto version =
        suffix != std::string::npos ? Version::parse(name.substr(suffix + 4)) : std::nullopt;
    return version && version->numbers.size() >= 3 ? version : std::nullopt;
}

DeclaredVersions declared_versions(const fs::path& root) {
    if (const auto json = JsonFile::read(root / "version.json")) {
        return {Version::parse(json->text("/cuda/version")),
                Version::parse(json->text("/cuda_nvcc/version"))};
    }
    const std::string text = read_head(root / "version.txt", 256).value_or("");
    std::string_view rest = text;
    return {consume(rest, "CUDA Version ") ? Version::parse_leading(rest) : std::nullopt, {}};
}

void take_declared_versions(Toolkit& toolkit, const DeclaredVersions& declared) {
    const auto fits = [&](const std::optional<Version>& version) {
        return version && version->numbers.size() == 3 && version->starts_with(toolkit.version);
    };
    if (toolkit.nvcc && fits(declared.nvcc)) {
        toolkit.nvcc_build = declared.nvcc;
    }
    // Before 11.0 a release was named after its nvcc build.
    if (declared.toolkit && fits(declared.toolkit) &&
        (declared.toolkit->at(2) <= highest_update_number || toolkit.version.at(0) < 11)) {
        toolkit.release = declared.toolkit;
    }
}

} // namespace cudaenv
