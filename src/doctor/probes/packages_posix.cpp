#include "doctor/probes/loading_posix.hpp"

#include "compat/providers.hpp"
#include "platform/files.hpp"
#include "project/formats/package.hpp"

namespace cudaenv {
namespace {

/// The package's row of data/compiled_packages.tsv that has a role, or null.
const Row* row_with_role(const PackageRecord& package, std::string_view role) {
    static const std::vector<Row> rows = table_rows("data/compiled_packages.tsv");
    const Version version = Version::parse_leading(package.version).value_or(Version{});
    for (const Row& row : rows) {
        if (row["role"] == role && matches_any_entry(package.name, row.words("packages")) &&
            versions_in(row).contains(version)) {
            return &row;
        }
    }
    return nullptr;
}

/// Whether a file is one of several builds, of which the package loads the one that suits.
bool is_one_of_several_builds(const fs::path& file) {
    const std::string name =
        lower(file.parent_path().filename().string() + "/" + file.filename().string());
    return cuda_in_tag(name) || contains(name, "torch2") || contains(name, "rocm") ||
           contains(name, "xpu") || contains(name, "_hip");
}

std::string demanded_torch(const PackageRecord& package) {
    for (std::string_view line : split(read_head(package.metadata, 64 << 10).value_or(""), '\n')) {
        const auto need = consume(line, "Requires-Dist: ") && !contains(line, "extra")
                              ? python_package(line, Platform::of(false))
                              : std::nullopt;
        if (need && need->name == "torch" && need->versions.is_one_series()) {
            return need->versions.to.text();
        }
    }
    return "";
}

/// Loads each compiled file of one package, as an import would.
class PackageTrial {
public:
    PackageTrial(const PythonContext& context, const PythonFacts& python,
                 const std::optional<ProcessImage>& with_torch, const PackageRecord& package)
        : context_(context), python_(python), with_torch_(with_torch), package_(package),
          fault_{replaced(package.name, "_", "-"), package.version} {}

    std::optional<PackageFault> run() {
        for (const auto& [file, size] : package_.files) {
            if (const auto elf = is_for_other_torch(file) ? std::nullopt : ElfFile::read(file)) {
                try_file(file, *elf);
            }
        }
        // Where a package has builds for many machines, one that loads is enough.
        if (has_working_build_ ||
            (python_.framework("torch") != nullptr && !python_.cuda_of_torch())) {
            failed_builds_.clear();
        }
        if (failures_.empty() && !failed_builds_.empty()) {
            failures_.push_back(failed_builds_.back());
        }
        for (const PackageFault& failure : failures_) {
            // A library that only some files need may serve a feature that is never used.
            if (fault_.missing.empty() &&
                (working_files_ == 0 || !failure.lacked_by_torch.empty() || uses_torch_)) {
                fault_.missing = failure.missing;
            }
            if (fault_.lacked_by_torch.empty()) {
                fault_.lacked_by_torch = failure.lacked_by_torch;
            }
        }
        fault_.is_partial = working_files_ > 0;
        open_by_name();
        fault_.lacks_cuda =
            has_compiled_ && !uses_cuda_ && row_with_role(package_, "optional") != nullptr;
        const auto cuda = python_.cuda_of_torch();
        fault_.differs_from_torch =
            uses_torch_ && cuda && fault_.built_for &&
            !fault_.built_for->overlap_with(VersionRange::of(cuda->first(1)));
        if (fault_.missing.empty() && fault_.lacked_by_torch.empty() && !fault_.lacks_cuda &&
            !fault_.differs_from_torch) {
            return std::nullopt;
        }
        fault_.demanded_torch = demanded_torch(package_);
        fault_.origin = package_.origin;
        return fault_;
    }

private:
    /// A package with a file for each torch, such as addon_torch29.so, opens only the one that
    /// fits.
    bool is_for_other_torch(const fs::path& file) const {
        const InstalledFramework* torch = python_.framework("torch");
        const std::string name = replaced(file.filename().string(), ".", "");
        const std::size_t at = name.find("torch2");
        if (torch == nullptr || at == std::string::npos) {
            return false;
        }
        const Version version = Version::parse_leading(torch->version).value_or(Version{});
        const std::string tag =
            name.substr(at + 5, name.find_first_not_of("0123456789", at + 5) - at - 5);
        return tag.size() > 1 &&
               !tag.starts_with(fmt::format("{}{}", version.at(0), version.at(1)));
    }

    void try_file(const fs::path& file, const ElfFile& elf) {
        has_compiled_ = true;
        const bool is_build = is_one_of_several_builds(file);
        bool needs_torch = false;
        bool needs_cuda = false;
        for (const std::string& name : elf.needed()) {
            const auto library = LibraryName::parse(name);
            if (!library) {
                continue;
            }
            needs_torch = needs_torch || library->provider->is_torch();
            needs_cuda =
                needs_cuda || (!library->provider->is_torch() && !library->provider->is_driver());
            uses_cuda_ = uses_cuda_ || !library->provider->is_torch() || contains(name, "cuda");
            if (library->stem == "cudart" && !is_build) {
                fault_.built_for = library->cuda;
            }
        }
        if (!needs_torch && !needs_cuda) {
            return;
        }
        uses_torch_ = uses_torch_ || (needs_torch && !is_build);
        const PackageFault failure = load(file, elf, needs_torch);
        if (!failure.missing.empty() || !failure.lacked_by_torch.empty()) {
            (is_build ? failed_builds_ : failures_).push_back(failure);
        } else if (is_build) {
            has_working_build_ = true;
        } else {
            ++working_files_;
        }
    }

    PackageFault load(const fs::path& file, const ElfFile& elf, bool needs_torch) const {
        ProcessImage image = needs_torch ? with_torch_.value_or(context_.bare) : context_.bare;
        const std::size_t before = image.missing().size();
        // Many packages load their own libraries, and those of wheels, from Python first.
        image.rescue_from(context_.wheel_directories);
        for (const auto& [sibling, size] : package_.files) {
            if (sibling.filename().string().starts_with("lib")) {
                image.rescue_from({sibling.parent_path()});
            }
        }
        image.load(file);
        PackageFault failure;
        bool lacks_only_known = true;
        for (const ProcessImage::Lack& lack : std::span(image.missing()).subspan(before)) {
            const auto library = LibraryName::parse(lack.name);
            if (library && library->provider->is_torch()) {
                failure.lacked_by_torch = lack.name;
            } else if (library && !library->provider->is_driver()) {
                failure.missing.push_back(lack.name);
            }
            lacks_only_known = lacks_only_known && library;
        }
        // If torch's files cannot be read, what it lacks is unknown.
        if (python_.framework("torch") != nullptr && !with_torch_) {
            failure.lacked_by_torch.clear();
        } else if (needs_torch && lacks_only_known && failure.lacked_by_torch.empty()) {
            const Strings symbols = image.unresolved(elf, [](std::string_view symbol) {
                const Provider* provider = provider_of_symbol(symbol);
                return provider != nullptr && provider->is_torch();
            });
            failure.lacked_by_torch = symbols.empty() ? "" : symbols.front();
        }
        return failure;
    }

    /// Adds the missing libraries that the package opens with dlopen, which only the table tells.
    void open_by_name() {
        const Row* row = row_with_role(package_, "opens");
        if (row == nullptr) {
            return;
        }
        const ProcessImage& image = with_torch_ ? *with_torch_ : context_.bare;
        for (const std::string& name : row->words("libraries")) {
            if (!image.objects().contains(name) && !context_.loader.find(name)) {
                fault_.missing.push_back(name);
            }
            fault_.is_partial = true; // It runs on the CPU without them.
        }
    }

    const PythonContext& context_;
    const PythonFacts& python_;
    const std::optional<ProcessImage>& with_torch_;
    const PackageRecord& package_;
    PackageFault fault_;
    std::vector<PackageFault> failures_;
    std::vector<PackageFault> failed_builds_;
    std::size_t working_files_ = 0;
    bool has_working_build_ = false;
    bool has_compiled_ = false;
    bool uses_cuda_ = false;
    bool uses_torch_ = false;
};

} // namespace

std::vector<PackageFault> try_packages(const PythonContext& context, const PythonFacts& python,
                                       const std::optional<ProcessImage>& with_torch) {
    std::vector<PackageFault> faults;
    for (const PackageRecord& package : context.packages) {
        if (row_with_role(package, "framework") != nullptr) {
            continue;
        }
        if (const auto fault = PackageTrial(context, python, with_torch, package).run()) {
            faults.push_back(*fault);
        }
    }
    return faults;
}

std::vector<Overwriting> find_overwritings(const std::vector<PackageRecord>& packages) {
    std::vector<Overwriting> found;
    std::map<fs::path, const PackageRecord*> owners;
    for (const PackageRecord& package : packages) {
        if (row_with_role(package, "framework") == nullptr) {
            continue;
        }
        bool is_reported = false;
        for (const auto& [file, size] : package.files) {
            const auto [owner, is_new] = owners.emplace(file, &package);
            if (!is_new && owner->second != &package && !std::exchange(is_reported, true)) {
                const bool is_kept = file_status(file).value_or(FileStatus{}).size == size;
                found.push_back({(is_kept ? package : *owner->second).requirement(),
                                 (is_kept ? *owner->second : package).requirement(), file});
            }
        }
    }
    return found;
}

} // namespace cudaenv
