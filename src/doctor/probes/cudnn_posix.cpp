#include "doctor/probes/probes_posix.hpp"

#include "find/layouts/layout.hpp"
#include "find/version_files.hpp"
#include "platform/files.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

/// The suffixes of cuDNN's sub-libraries, as in libcudnn_ops.so.9.
Strings parts_of(int major) {
    if (major == 8) {
        return {"_ops_infer", "_ops_train", "_cnn_infer", "_cnn_train", "_adv_infer", "_adv_train"};
    }
    return major == 9 ? Strings{"_graph", "_ops", "_cnn", "_adv"} : Strings{};
}

void examine_parts(CudnnFacts& facts, const fs::path& libraries, int major, const Loader& loader) {
    const auto version_of = [](const std::optional<Version>& full) {
        return full ? std::optional(full->first(3)) : full;
    };
    const std::string main = fmt::format("libcudnn.so.{}", major);
    facts.loaded = loader.find(main);
    const fs::path directory = path_exists(libraries / main) || !facts.loaded
                                   ? libraries
                                   : facts.loaded->path.parent_path();
    facts.library_version = version_of(library_version(directory / main));
    Strings parts = parts_of(major);
    parts.insert(parts.begin(), "");
    for (const std::string& part : parts) {
        const std::string name = fmt::format("libcudnn{}.so.{}", part, major);
        if (!read_head(directory / name, 1)) {
            facts.missing_files.push_back((directory / name).string());
            continue;
        }
        const auto loaded = loader.find(name);
        for (const fs::path& file : {directory / name, loaded ? loaded->path : directory / name}) {
            const auto version = version_of(library_version(file));
            const std::string text =
                fmt::format("{} is {}", file, version.value_or(Version{}).text());
            if (version && facts.library_version && version != facts.library_version &&
                !is_one_of(text, facts.foreign_parts)) {
                facts.foreign_parts.push_back(text);
            }
        }
    }
    if (const auto cuda = cuda_marked_in({find_library_kind("cudnn"), {{major}}, directory})) {
        facts.built_for_cuda = cuda->at(0);
    }
}

} // namespace

std::optional<CudnnFacts> probe_cudnn(const Machine& machine,
                                      const std::optional<ToolkitFacts>& toolkit,
                                      const Loader& loader) {
    CudnnFacts facts;
    const bool is_inside = toolkit && path_exists(toolkit->home / "include/cudnn.h");
    facts.headers = (is_inside ? toolkit->home : machine.root / "usr") / "include";
    if (!path_exists(facts.headers / "cudnn.h")) {
        return std::nullopt;
    }
    const fs::path multiarch = machine.root / "usr/lib" / std::string(multiarch_name());
    const fs::path libraries =
        !is_inside ? (is_folder(multiarch)
                          ? multiarch
                          : classic_library_directory(machine.root / "usr").value_or(multiarch))
        : view_source(toolkit->home)
            ? toolkit->home / "lib64"
            : toolkit->toolkit.layout->library_directories(toolkit->toolkit).front();
    for (std::string_view line :
         split(read_head(facts.headers / "cudnn.h", 16 << 10).value_or(""), '\n')) {
        if (consume(line, "#include \"") && line.starts_with("cudnn")) {
            const fs::path header = facts.headers / std::string(line.substr(0, line.find('"')));
            if (!read_head(header, 1)) {
                facts.missing_files.push_back(header.string());
            }
        }
    }
    facts.header_version = header_version(*find_library_kind("cudnn"), facts.headers);
    // The library that -lcudnn would take, which need not be of the headers' major version.
    const auto linked = library_version(libraries / "libcudnn.so");
    const Strings present = names_in(libraries, "libcudnn.so.");
    const auto any =
        present.empty() ? std::nullopt : Version::parse_leading(present.back().substr(12));
    const bool has_its_soname =
        facts.header_version &&
        path_exists(libraries / fmt::format("libcudnn.so.{}", facts.header_version->at(0)));
    if (const auto version = linked                   ? linked
                             : has_its_soname || !any ? facts.header_version
                                                      : any) {
        examine_parts(facts, libraries, version->at(0), loader);
    } else {
        facts.missing_files.push_back((libraries / "libcudnn.so").string());
    }
    return facts;
}

} // namespace cudaenv
