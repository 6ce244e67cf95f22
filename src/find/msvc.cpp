#include "find/msvc.hpp"

#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

int number_of_toolset(const std::string& name) {
    const auto version = Version::parse(name);
    return version && version->at(0) == 14 ? 1900 + version->at(1) : 0;
}

} // namespace

Paths visual_studios(const Variables& variables) {
    Strings places = entries_of(variables, "PATH");
    places.insert(places.begin(), value_of(variables, "ProgramFiles(x86)") +
                                      R"(\Microsoft Visual Studio\Installer)");
    const auto vswhere = find_program("vswhere", places);
    if (!vswhere) {
        return {};
    }
    const Completion answer = run_captured({{vswhere->string(), "-products", "*", "-requires",
                                             "Microsoft.VisualStudio.Component.VC.Tools.x86.x64",
                                             "-property", "installationPath", "-utf8"},
                                            variables,
                                            {}},
                                           std::chrono::seconds(20));
    Paths studios;
    for (const std::string& line : split(answer.output, '\n')) {
        if (is_absolute_text(trim(line))) {
            studios.emplace_back(std::string(trim(line)));
        }
    }
    return studios;
}

std::vector<Msvc> toolsets_in(const Paths& studios) {
    std::vector<Msvc> toolsets;
    for (const fs::path& studio : studios) {
        for (const std::string& name : names_in(studio / "VC/Tools/MSVC")) {
            const fs::path cl =
                path_text(studio / "VC/Tools/MSVC" / name / "bin/Hostx64/x64/cl.exe");
            if (number_of_toolset(name) != 0 && path_exists(cl)) {
                toolsets.push_back({number_of_toolset(name), cl});
            }
        }
    }
    std::ranges::stable_sort(toolsets, std::greater{}, &Msvc::number);
    return toolsets;
}

std::optional<Msvc> msvc_on_path(const Variables& variables) {
    const auto cl = find_program("cl", entries_of(variables, "PATH"));
    if (!cl) {
        return std::nullopt;
    }
    Msvc msvc{0, *cl};
    for (const fs::path& part : *cl) {
        msvc.number = std::max(msvc.number, number_of_toolset(part.string()));
    }
    return msvc;
}

MsvcLimits MsvcLimits::of(const Toolkit& toolkit) {
    // #if _MSC_VER < 1910 || _MSC_VER >= 1950, and in older headers with a plain ">".
    const std::string header =
        read_head(toolkit.headers / "crt/host_config.h", 64 << 10).value_or("");
    const std::size_t end = header.find("unsupported Microsoft Visual Studio");
    const std::size_t start = end != std::string::npos ? header.rfind("#if", end) : end;
    MsvcLimits limits;
    const Strings words =
        start != std::string::npos ? split(header.substr(start, end - start), ' ') : Strings{};
    for (std::size_t at = 1; at < words.size(); ++at) {
        const int number = Version::parse_leading(words[at]).value_or(Version{}).at(0);
        if (number > 0 && words[at - 1] == "<") {
            limits.oldest = number;
        } else if (number > 0 && words[at - 1].starts_with('>')) {
            limits.newest = words[at - 1] == ">=" ? number - 1 : number;
        }
    }
    return limits;
}

std::string cmake_option_for(const fs::path& root) {
    return is_folder(root / msbuild_folder) ? "-T " + shell_word("cuda=" + path_text(root))
                                            : "-G Ninja";
}

} // namespace cudaenv
