// Toolkits from NVIDIA's .run files, which are unpacked and never run.

#include "install/source.hpp"

#include "compat/table.hpp"
#include "find/version_files.hpp"
#include "platform/files_posix.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view run_files_table = "data/run_files.tsv";

fs::path target_in_toolkit() {
    return fs::path("targets") / std::string(cuda_target_name());
}

/// Says where an entry of a .run file goes, and notes its component in `offered`. From CUDA 11.0
/// on, each component is in builds/COMPONENT. Before that, all are in builds/cuda-toolkit. The
/// driver and the installer's program lie beside those, and are left out.
std::string place_from_run_file(const Order& order, Components& offered, Strings parts) {
    if (parts == Strings{"builds", "EULA.txt"}) {
        return parts[1];
    }
    if (parts.size() < 3 || parts[0] != "builds") {
        return "";
    }
    const std::string component = listed_component(parts[1]);
    const bool is_undivided = parts[1] == "cuda-toolkit" || parts[1] == "cublas";
    if (is_undivided) {
        offered = order.components;
    }
    if (is_undivided ? starts_with_any(
                           parts[2], std::array{"nsight", "libnsight", "samples", "doc", "compat"})
                     : !order.components.contains(component)) {
        return "";
    }
    offered.insert(component);
    parts.erase(parts.begin(), parts.begin() + (component.starts_with("nsight") ? 1 : 2));
    // In some components these are directories, and in others links.
    if (parts[0] == "include" || parts[0] == "lib64") {
        parts[0] = (target_in_toolkit() / (parts[0] == "lib64" ? "lib" : "include")).string();
        return parts.size() > 1 ? join(parts, "/") : "";
    }
    return parts.back() == "cuda-uninstaller" ? "" : join(parts, "/");
}

/// The rows for this processor. The newest comes first.
std::vector<Row> run_files() {
    std::vector<Row> rows =
        cuda_target_name() == "x86_64-linux" ? table_rows(run_files_table) : std::vector<Row>{};
    std::ranges::reverse(rows);
    return rows;
}

Recipe run_file_recipe(Part part, const Version& release, std::string origin, const Order& order) {
    part.sha256 = order.sha256.empty() ? part.sha256 : order.sha256;
    return {{nullptr, release, "run-file", order.components}, std::move(origin), {part}, order};
}

Recipe toolkit_from_local_file(const fs::path& file, const Order& order) {
    Part part = local_part(file, "");
    // NVIDIA's name for it is like cuda_11.3.1_465.19.01_linux.run, but it may be renamed.
    const auto named =
        part.name.starts_with("cuda_") ? Version::parse_leading(part.name.substr(5)) : std::nullopt;
    if (named && !named->starts_with(order.version)) {
        throw Error(
            fmt::format("{} is CUDA {}, not {}", part.name, named->text(), order.version.text()),
            "leave out the version");
    }
    for (const Row& row : table_rows(run_files_table)) {
        part.sha256 = row["path"].ends_with("/" + part.name) ? row["sha256"] : part.sha256;
    }
    return run_file_recipe(part, named.value_or(order.version), file.string(), order);
}

Recipe toolkit_from_run_file(const Supplies& supplies, const Order& order) {
    if (order.file) {
        return toolkit_from_local_file(*order.file, order);
    }
    for (const Row& row : run_files()) {
        if (const Version release = version_in(row["release"]);
            release.starts_with(order.version)) {
            const std::string& path = row["path"];
            if (const auto file = supplies.mirror.local_file(path); file && !path_exists(*file)) {
                throw NotFound(fmt::format("the mirror lacks {}", *file),
                               "copy it there, as with: cudaenv install --download-only DIR");
            }
            const Part part{fs::path(path).filename().string(), supplies.mirror.size_of(path), path,
                            row["sha256"]};
            return run_file_recipe(part, release, supplies.mirror.shown(), order);
        }
    }
    throw Error(fmt::format("cudaenv knows no download of CUDA {}", order.version.text()),
                order.version < Version{{10, 1}}
                    ? "install it by hand, then run: cudaenv add PATH"
                    : "choose from: cudaenv list --remote; for another update of an old series, "
                      "give --from FILE.run");
}

Receipt make_from_run_file(const Supplies& supplies, const Recipe& recipe,
                           const Observer& observer) {
    const Order& order = recipe.order;
    Components offered;
    const auto place = [&](const Part&, Strings entry) {
        return place_from_run_file(order, offered, std::move(entry));
    };
    unpack_parts(supplies, recipe, place, observer);

    const fs::path tree = supplies.store.staging();
    replace_link(tree / "include", target_in_toolkit() / "include");
    replace_link(tree / "lib64", target_in_toolkit() / "lib");
    const auto series = header_version(tree / "include");
    if (!series || !series->starts_with(order.version.first(2))) {
        const std::string& name = recipe.parts.front().name;
        throw Error(series ? fmt::format("{} holds CUDA {}, not {}", name, series->text(),
                                         order.version.text())
                           : fmt::format("{} holds no CUDA toolkit of 10.1 or later", name),
                    "give NVIDIA's \"runfile (local)\" for that version");
    }
    Receipt receipt = recipe.receipt;
    if (receipt.version.numbers.size() == 3 && receipt.version.starts_with(*series)) {
        declare_release(tree, receipt.version, {});
    } else {
        receipt.version = *series;
    }
    require_named(order, offered, receipt);
    return receipt;
}

std::vector<Offer> offers_in_run_files(const Supplies& supplies, std::vector<Problem>& /*notes*/) {
    Strings paths;
    for (const Row& row : run_files()) {
        paths.push_back(row["path"]);
    }
    const Strings present =
        supplies.mirror.is_nvidias() ? paths : supplies.mirror.present_among(paths);
    std::vector<Offer> offers;
    for (const Row& row : run_files()) {
        if (is_one_of(row["path"], present)) {
            offers.push_back({nullptr, version_in(row["release"]), "run-file"});
        }
    }
    return offers;
}

} // namespace

// Most of a .run file is the driver and tools that are left out, so it grows less.
const Source run_file_source{
    .name = "run-file",
    .toolkit = toolkit_from_run_file,
    .make = make_from_run_file,
    .offers = offers_in_run_files,
    .growth = 2,
    .is_on_mirror = true,
};

} // namespace cudaenv
