#include "doctor/probes/loading_posix.hpp"

#include "compat/providers.hpp"
#include "find/layouts/layout.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "project/python.hpp"
#include "resolve/pathfinder_posix.hpp"

namespace cudaenv {
namespace {

/// The first file that fits a path with at most one "*".
std::optional<fs::path> first_match(fs::path directory, const std::string& pattern) {
    for (const std::string& part : split(pattern, '/')) {
        const std::size_t star = part.find('*');
        const Strings names =
            star == std::string::npos ? Strings{} : names_in(directory, part.substr(0, star));
        const auto match = std::ranges::find_if(
            names, [&](const std::string& name) { return name.ends_with(part.substr(star + 1)); });
        directory /= match == names.end() ? part : *match;
    }
    return path_exists(directory) ? std::optional(directory) : std::nullopt;
}

bool is_cuda_library(const std::string& name) {
    const auto library = LibraryName::parse(name);
    return library && !library->provider->is_driver() && !library->provider->is_torch();
}

/// Follows the steps of one row of data/loading.tsv.
class FrameworkLoader {
public:
    FrameworkLoader(const PythonContext& context, const InstalledFramework& framework,
                    ProcessImage& image)
        : context_(context), image_(image), result_{framework} {}

    FrameworkLoading follow(const Row& row) {
        const InstalledFramework& framework = result_.framework;
        const Strings steps = row.words("steps");
        result_.is_exact = std::ranges::any_of(steps, [&](const std::string& step) {
            return step.starts_with("pathfinder:") ||
                   ElfFile::read(first_match(framework.site, step).value_or("")).has_value();
        });
        result_.looks_in_wheels = !row["wheels"].empty() || contains(row["steps"], "pathfinder:");
        // Where its run paths cannot be read, they are taken to lead to the wheels or to conda's
        // files.
        if (row["wheels"] == "rescue" || (row["wheels"] == "run-path" && !result_.is_exact)) {
            image_.rescue_from(context_.wheel_directories);
        }
        if (!names_in(context_.environment / "conda-meta", framework.name).empty()) {
            image_.rescue_from({context_.environment / "lib"});
        }
        for (const std::string& step : steps) {
            take(step);
        }
        open_parts_of_cudnn();
        if (!framework.builds.empty()) {
            describe();
            find_tools(row);
        }
        return result_;
    }

private:
    /// The name under which this build of the framework asks for a library. It is empty where that
    /// is unknown.
    std::string soname_for(const std::string& stem) const {
        const FrameworkBuild& build = result_.framework.builds.front();
        if (const LibraryKind* kind = library_kind_of(provider_of("libraries", stem))) {
            const auto major = build.major_of(kind->key);
            return major ? fmt::format("lib{}.so.{}", stem, *major) : "";
        }
        return stem.ends_with(".so") ? stem : soname_in(build.cuda, stem);
    }

    void take(std::string_view step) {
        const bool has_cuda = !result_.framework.builds.empty();
        if (!contains(step, ":")) {
            if (const auto file = first_match(result_.framework.site, std::string(step))) {
                caller_ = *file;
                image_.load(caller_);
            }
        } else if (has_cuda && consume(step, "open:")) {
            open(std::string(step));
        } else if (has_cuda && consume(step, "wheel:")) {
            const Provider* provider = provider_of("libraries", step);
            const bool is_component = provider != nullptr && provider->is_component();
            const std::string name =
                is_component ? soname_for(std::string(step)) : fmt::format("lib{}.so", step);
            // The name of NVRTC's builtins also has CUDA's second number.
            const auto exact = is_component ? context_.in_wheels(name) : std::nullopt;
            if (const auto file = exact ? exact : context_.in_wheels(name + ".")) {
                image_.load(*file);
            }
        } else if (has_cuda && consume(step, "pathfinder:")) {
            ask_pathfinder(std::string(step));
        }
    }

    void open(const std::string& stem) {
        const std::string name = soname_for(stem);
        const std::string start = fmt::format("lib{}.so.", stem);
        // If the framework's own files have asked for this library, their soname wins over the
        // table's.
        const auto loaded = image_.objects().lower_bound(start);
        const bool is_settled =
            (loaded != image_.objects().end() && loaded->first.starts_with(start)) ||
            std::ranges::any_of(image_.missing(),
                                [&](const auto& each) { return each.name.starts_with(start); });
        if (name.empty() || is_settled) {
            return;
        }
        image_.open(name, caller_);
        // A name without a number can lead to any version.
        const auto found = image_.objects().find(name);
        if (name.ends_with(".so") && found != image_.objects().end()) {
            const std::string wanted = soname_for(name.substr(3, name.size() - 6));
            const auto soname = read_soname(found->second->file);
            if (soname && !wanted.empty() && *soname != wanted) {
                result_.missing.push_back(name);
            }
        }
    }

    void ask_pathfinder(const std::string& stem) {
        // cublasLt is in the wheel of cublas.
        const std::string owner =
            replaced(provider_of("libraries", stem)->words("libraries").front(), "*", "");
        const Row library = table_rows("data/toolkit_libraries.tsv", owner + "\t").at(0);
        const fs::path home = value_of(context_.variables, "CUDA_HOME");
        const fs::path in_home = classic_library_directory(home).value_or(home) / soname_for(stem);
        if (const auto file = pathfinders_choice(stem, library["wheel"], context_.sites,
                                                 context_.variables, context_.loader)
                                  .first) {
            image_.load(*file);
        } else if (!home.empty() && path_exists(in_home)) {
            image_.load(in_home);
        } else if (stem == "nvrtc") { // The other libraries are opened only when used.
            result_.missing.push_back(soname_for(stem));
        }
    }

    /// cuDNN opens its parts by name, and LD_LIBRARY_PATH can then give those of another copy.
    void open_parts_of_cudnn() {
        const auto main = image_.objects().lower_bound("libcudnn.so.");
        if (main != image_.objects().end() && main->first.starts_with("libcudnn.so.")) {
            const fs::path file = main->second->file;
            const std::string suffix = main->first.substr(main->first.find('.'));
            // cuDNN opens the graph and ops parts first. Otherwise the run paths of the parts that
            // need them could find other copies.
            Strings parts = names_in(file.parent_path(), "libcudnn_graph");
            append(parts, names_in(file.parent_path(), "libcudnn_ops"));
            append(parts, names_in(file.parent_path(), "libcudnn_"));
            for (const std::string& name : parts) {
                if (name.ends_with(suffix)) {
                    image_.open(name, file);
                }
            }
        }
    }

    FrameworkLoading::File described(const std::string& name, const fs::path& file) const {
        const fs::path real = real_path(file).value_or(file);
        for (const PackageRecord& package : context_.packages) {
            for (const auto& [listed, size] : package.files) {
                if (listed.filename() == file.filename() && same_file(listed, real) &&
                    (size == 0 || size == file_status(real).value_or(FileStatus{}).size)) {
                    return {name, real, package.name.starts_with("nvidia_") ? package.version : ""};
                }
            }
        }
        const auto version = version_in_file_name(real);
        return {name, real, version ? version->text() : ""};
    }

    void describe() {
        for (const auto& [name, object] : image_.objects()) {
            if (is_cuda_library(name)) {
                FrameworkLoading::File file = described(name, object->file);
                if (std::ranges::count(result_.files, file.path, &FrameworkLoading::File::path) ==
                    0) {
                    result_.files.push_back(std::move(file));
                }
            }
        }
        for (const ProcessImage::Lack& lack : image_.missing()) {
            if (is_cuda_library(lack.name)) {
                result_.missing.push_back(lack.name);
            }
        }
        for (const std::string& name : result_.missing) {
            if (context_.in_wheels(name)) {
                result_.only_in_wheels.push_back(name);
            }
        }
        if (result_.missing == result_.only_in_wheels && context_.in_wheels("libcublas.so.")) {
            std::ranges::copy_if(context_.wheel_directories,
                                 std::back_inserter(result_.sufficient_wheel_directories),
                                 is_folder);
        }
        if (result_.missing.empty()) {
            find_unresolved();
        }
    }

    void find_unresolved() {
        std::map<const Provider*, FrameworkLoading::File> loaded;
        for (const FrameworkLoading::File& file : result_.files) {
            // Of a library with several files, the one outside the wheels is the likely culprit.
            const Provider* provider =
                LibraryName::parse(file.name).value_or(LibraryName{}).provider;
            if (!loaded.contains(provider) || !contains(file.path.string(), "-packages/")) {
                loaded[provider] = file;
            }
        }
        for (const auto& [name, object] : image_.objects()) {
            const auto& elf = object->elf;
            if (!elf || !LibraryName::parse(name)) {
                continue;
            }
            const Strings symbols = image_.unresolved(*elf, [&](std::string_view symbol) {
                return loaded.contains(provider_of_symbol(symbol));
            });
            if (!symbols.empty()) {
                const FrameworkLoading::File& lacking = loaded[provider_of_symbol(symbols.front())];
                Strings entries = entries_of(context_.variables, "LD_LIBRARY_PATH");
                std::erase_if(entries, [&](const std::string& entry) {
                    return !same_file(fs::path(entry) / lacking.name, lacking.path);
                });
                result_.unresolved = {symbols.front(), object->file, lacking, entries};
                return;
            }
        }
    }

    /// The paths that an entry of the table's ptxas or libdevice stands for.
    Paths places_of(const std::string& entry) const {
        const std::size_t slash = std::min(entry.find('/'), entry.size());
        Paths places;
        if (entry.starts_with('$')) {
            Strings values =
                entry.starts_with("$PATH")
                    ? entries_of(context_.variables, "PATH")
                    : Strings{value_of(context_.variables, entry.substr(1, slash - 1))};
            if (entry.starts_with("$XLA_DATA")) {
                for (std::string_view flag : words_in(value_of(context_.variables, "XLA_FLAGS"))) {
                    if (consume(flag, "--xla_gpu_cuda_data_dir=")) {
                        values = words_in(flag, "\"'");
                    }
                }
            }
            std::erase(values, "");
            std::ranges::transform(
                values, std::back_inserter(places),
                [&](const std::string& value) { return value + entry.substr(slash); });
        } else {
            for (const fs::path& top : slash == 0 ? Paths{context_.machine.root} : context_.sites) {
                places.push_back(top / fs::path(entry).relative_path());
            }
        }
        return places;
    }

    std::optional<fs::path> first_place(const Strings& entries, const std::string& inside) const {
        for (const std::string& entry : entries) {
            for (const fs::path& place : places_of(entry)) {
                if (const auto found = first_match(place, inside)) {
                    return found;
                }
            }
        }
        return std::nullopt;
    }

    void find_tools(const Row& row) {
        if (const auto ptxas = first_place(row.words("ptxas"), "")) {
            result_.files.push_back({"ptxas", *ptxas, ""});
        }
        const auto libdevice = first_place(row.words("libdevice"), "nvvm/libdevice/libdevice*.bc");
        if (libdevice) {
            result_.files.push_back({"libdevice", *libdevice, ""});
        }
        result_.lacks_libdevice = !libdevice && !row["libdevice"].empty();
    }

    const PythonContext& context_;
    ProcessImage& image_;
    FrameworkLoading result_;
    /// The last of the framework's own files to be loaded.
    fs::path caller_;
};

} // namespace

PythonContext::PythonContext(const Machine& host, const Variables& exported,
                             const Loader& system_loader, const PythonFacts& python)
    : machine(host), variables(exported), loader(system_loader),
      environment(python.environment.value_or("")), sites(python.sites),
      packages(compiled_packages(sites)), bare(loader, environment / "bin/python3", variables) {
    for (const fs::path& site : sites) {
        for (const fs::path& component : children(site / "nvidia")) {
            wheel_directories.push_back(component / "lib");
        }
    }
    for (const PackageRecord& package : packages) {
        for (const auto& [file, size] : package.files) {
            if (is_cuda_library(file.filename().string()) &&
                !is_one_of(file.parent_path(), wheel_directories)) {
                wheel_directories.push_back(file.parent_path());
            }
        }
    }
}

std::optional<fs::path> PythonContext::in_wheels(const std::string& soname) const {
    for (const fs::path& directory : wheel_directories) {
        const Strings names = names_in(directory, soname);
        if (!names.empty() && (soname.ends_with('.') || names.front() == soname)) {
            return directory / names.front();
        }
    }
    return std::nullopt;
}

FrameworkLoading load_framework(const PythonContext& context, const InstalledFramework& framework,
                                ProcessImage& image) {
    const Version version = Version::parse_leading(framework.version).value_or(Version{});
    for (const Row& row : table_rows("data/loading.tsv", framework.name + "\t")) {
        if (versions_in(row).contains(version)) {
            return FrameworkLoader(context, framework, image).follow(row);
        }
    }
    return {framework};
}

} // namespace cudaenv
