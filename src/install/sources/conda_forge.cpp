// conda-forge, through the user's conda client, which knows their mirrors and proxies.

#include "install/source.hpp"

#include "compat/releases.hpp"
#include "find/layouts/layout.hpp"
#include "platform/files_posix.hpp"
#include "platform/host.hpp"
#include "platform/json_file.hpp"
#include "project/formats/package.hpp"
#include "project/python.hpp"
#include "view/view.hpp"

namespace cudaenv {
namespace {

constexpr std::chrono::minutes solver_limit(20);

/// The directory in an install that holds the environment. Release 0.1.0 had it at the top.
constexpr const char* environment_name = ".conda";

fs::path environment_in(const fs::path& root) {
    return is_folder(root / environment_name) ? root / environment_name : root;
}

/// The JSON in a client's output. Warnings can stand before and after it.
std::optional<JsonFile> json_among(const std::string& output) {
    const std::size_t start = ("\n" + output).find("\n{");
    return start == std::string::npos
               ? std::nullopt
               : JsonFile::parse(output.substr(start, output.rfind('}') + 1 - start));
}

std::string complaint_in(const Completion& answer) {
    const auto json = json_among(answer.output);
    std::string text =
        json ? join(json->texts("/solver_problems"), "; ") + json->text("/message") : "";
    const std::size_t start = lower(answer.output).find("error");
    text = text.empty() ? answer.output.substr(start == std::string::npos ? 0 : start) : text;
    return one_line(text);
}

fs::path conda_program(const Variables& variables) {
    // In a shell they are functions, and these variables are all that leads to the programs.
    const auto on_path = [&](const char* name) {
        return find_program(name, entries_of(variables, "PATH")).value_or("");
    };
    for (const fs::path& program :
         {on_path("micromamba"), fs::path(value_of(variables, "MAMBA_EXE")), on_path("mamba"),
          on_path("conda"), fs::path(value_of(variables, "CONDA_EXE"))}) {
        if (program.is_absolute() && is_program(program)) {
            return program;
        }
    }
    throw Error("conda-forge needs micromamba, mamba or conda, and none is on PATH",
                "install one of them");
}

Invocation conda_command(const Supplies& supplies, const std::string& action,
                         const Strings& arguments) {
    Strings words{conda_program(supplies.variables).string(), action, "--override-channels",
                  "--channel", "conda-forge"};
    if (action == "create") {
        words.insert(words.end(), {"--yes", "--prefix", supplies.store.staging().string()});
    }
    append(words, arguments);
    Variables variables = client_variables(supplies);
    variables["CONDA_REGISTER_ENVS"] = "false";
    return {words, variables, {}};
}

/// The series of CUDA, or the releases of a library. The newest comes first.
std::vector<Version> conda_versions(const Supplies& supplies, const LibraryKind* library) {
    constexpr std::string_view field = "\"version\": \"";
    const Completion answer =
        run_captured(conda_command(supplies, "search",
                                   {"--json", library != nullptr ? library->words("conda").front()
                                                                 : "cuda-nvcc-impl"}),
                     solver_limit);
    std::set<Version> found;
    // The three programs nest their answers differently.
    for (std::size_t at = 0; (at = answer.output.find(field, at)) != std::string::npos;) {
        at += field.size();
        if (const auto version = Version::parse_leading(answer.output.substr(at, 24))) {
            found.insert(version->first(library != nullptr ? 3 : 2));
        }
    }
    if (found.empty() && library == nullptr) { // Not every library is built for every processor.
        throw Error(fmt::format("{} cannot search conda-forge: {}",
                                conda_program(supplies.variables).filename(), complaint_in(answer)),
                    "check the network and its settings");
    }
    return {found.rbegin(), found.rend()};
}

/// The packages that the client would install.
std::vector<Part> solve(const Supplies& supplies, const Strings& specs) {
    Strings arguments{"--dry-run", "--json", "--quiet"};
    append(arguments, specs);
    const Completion answer =
        run_captured(conda_command(supplies, "create", arguments), solver_limit);
    const auto plan = answer.succeeded() ? json_among(answer.output) : std::nullopt;
    if (!plan || plan->keys("/actions/LINK").empty()) {
        // The client names the cause only without --json and --quiet.
        arguments.erase(arguments.begin() + 1, arguments.begin() + 3);
        throw Error(fmt::format("{} cannot get that from conda-forge: {}",
                                conda_program(supplies.variables).filename(),
                                complaint_in(run_captured(
                                    conda_command(supplies, "create", arguments), solver_limit))),
                    "try --profile minimal, or another version from: cudaenv list --remote --from "
                    "conda-forge");
    }
    std::vector<Part> packages;
    for (const std::string& index : plan->keys("/actions/LINK")) {
        const auto field = [&](const char* name) {
            return plan->text(fmt::format("/actions/LINK/{}/{}", index, name));
        };
        packages.push_back(
            {field("name"), plan->size(fmt::format("/actions/LINK/{}/size", index)),
             fmt::format("{}={}={}", field("name"), field("version"), field("build_string"))});
    }
    for (const std::string& index : plan->keys("/actions/FETCH")) { // conda has sizes only here.
        const auto package = std::ranges::find(
            packages, plan->text(fmt::format("/actions/FETCH/{}/name", index)), &Part::name);
        if (package != packages.end()) {
            package->size = plan->size(fmt::format("/actions/FETCH/{}/size", index));
        }
    }
    return packages;
}

std::string conda_origin(const Supplies& supplies) {
    return fmt::format("conda-forge, through {}", conda_program(supplies.variables));
}

Recipe toolkit_from_conda(const Supplies& supplies, const Order& order) {
    Version series = order.version.first(2);
    if (series < Version{{12}} && !series.numbers.empty()) {
        throw Error(fmt::format("conda-forge has no compiler for CUDA {}", series.text()), "");
    }
    if (series.numbers.size() < 2) {
        const std::vector<Version> all = conda_versions(supplies, nullptr);
        const auto newest = std::ranges::find_if(
            all, [&](const Version& each) { return each.starts_with(series); });
        series = newest != all.end() ? *newest : series;
    }
    // The specs are kept by package, so that an exact one replaces a loose one.
    std::map<std::string, std::string> wanted{{"cuda-version", "=" + series.text()}};
    Components offered = components_of_profile("minimal");
    for (const std::string& component : order.components) {
        // Each package gets the series, because cuda-version alone lets newer libraries in.
        for (const std::string& package : component_row(component).words("conda")) {
            offered.insert(component);
            wanted[package.substr(0, package.find('='))] =
                contains(package, "=") ? "=" + series.text() : "";
        }
    }
    const auto builds = order.version.numbers.size() == 3 && !order.base
                            ? builds_in_release(order.version)
                            : ReleaseBuilds{};
    for (const auto& [package, build] :
         {std::pair{"cuda-nvcc-impl", builds.nvcc}, {"cuda-cudart-dev", builds.cudart}}) {
        wanted[package] = build ? "==" + build->text() : wanted[package];
    }
    for (const std::string& record :
         order.base ? names_in(environment_in(order.base->root) / "conda-meta") : Strings{}) {
        if (Strings parts = split(record, '-');
            parts.size() > 2 && record.ends_with(".json")) { // NAME-VERSION-BUILD.json
            wanted[join({parts.begin(), parts.end() - 2}, "-")] = fmt::format(
                "={}={}", parts.end()[-2], parts.back().substr(0, parts.back().size() - 5));
        }
    }
    Strings specs;
    for (const auto& [package, version] : wanted) {
        specs.push_back(package + version);
    }
    const Receipt receipt{nullptr, series, "conda-forge", order.components};
    require_named(order, offered, receipt);
    return {.receipt = receipt,
            .origin = conda_origin(supplies),
            .parts = solve(supplies, specs),
            .order = order,
            .specs = specs};
}

Recipe library_from_conda(const Supplies& supplies, const LibraryOrder& order) {
    const LibraryKind& kind = *order.kind;
    const auto end = Version::parse(kind["conda_headers_end"]);
    if (kind.words("conda").empty() || (end && order.version >= *end)) {
        throw Error(fmt::format("conda-forge has no {} with its headers",
                                Receipt{&kind, order.version, ""}.label()),
                    kind["redist_key"].empty()
                        ? fmt::format("download it, and give --{} FILE", kind.key)
                        : "");
    }
    const auto& limit = order.too_new ? order.too_new : end;
    Strings wanted{"cuda-version=" + order.cuda.text()};
    for (const std::string& package : kind.words("conda")) {
        wanted.push_back(fmt::format(
            "{} {}{}", package, order.version.numbers.empty() ? "*" : order.version.text() + ".*",
            limit ? ",<" + limit->text() : ""));
    }
    std::vector<Part> packages = solve(supplies, wanted);
    // What it depends on is the toolkit's to provide, apart from a C++ runtime that may be newer.
    std::erase_if(packages, [&](const Part& package) {
        return !contains(package.name, kind.key) &&
               (package.name != "libstdcxx" || kind["conda_compiles"].empty());
    });
    std::ranges::stable_partition(packages,
                                  [](const Part& each) { return each.name != "libstdcxx"; });
    Strings specs{"--no-deps"};
    std::ranges::transform(packages, std::back_inserter(specs), &Part::path);
    const std::string& spec = packages.at(0).path; // NAME=VERSION=BUILD
    const Version release =
        Version::parse_leading(spec.substr(spec.find('=') + 1)).value_or(Version{}).first(3);
    const Receipt receipt{&kind, release, "conda-forge", {}, library_build_for(order.cuda)};
    return {
        .receipt = receipt, .origin = conda_origin(supplies), .parts = packages, .specs = specs};
}

/// micromamba lists every environment there, whatever it is told.
void forget_conda_environment(const Invocation& conda, const fs::path& prefix) {
    const auto file =
        real_path(fs::path(value_of(conda.variables, "HOME")) / ".conda/environments.txt");
    Strings lines = split(read_head(file.value_or(""), 16 << 20).value_or(""), '\n');
    if (file && std::erase_if(
                    lines, [&](const std::string& line) { return same_file(line, prefix); }) > 0) {
        replace_file(*file, join(lines, "\n"));
    }
}

/// An environment cannot serve as CUDA_HOME, so it moves down, and the classic layout is put on
/// top.
void move_environment_down(const fs::path& tree, const Version& release) {
    const Strings names = names_in(tree);
    const fs::path environment = real_path(tree).value_or(tree) / environment_name;
    make_folders(environment);
    for (const std::string& name : names) {
        replace_folder(environment / name, tree / name);
    }
    make_classic(environment.parent_path(), environment, release);
}

/// gcc finds its own files wherever it is, but its specs give each program a run path to them.
void relocate_gcc(const fs::path& tree, const fs::path& root) {
    for (const fs::path& triple : children(tree / "lib/gcc")) {
        for (const fs::path& version : children(triple)) {
            for (const char* name : {"specs", "conda.specs"}) {
                if (const auto specs = read_head(version / name, 1 << 20)) {
                    replace_file(version / name, replaced(*specs, tree.string(), root.string()));
                }
            }
        }
    }
}

Receipt make_with_conda(const Supplies& supplies, const Recipe& recipe,
                        const Observer& /*observer*/) {
    const fs::path tree = supplies.store.staging();
    Invocation command = conda_command(supplies, "create", recipe.specs);
    if (supplies.store.is_shared()) {
        command.arguments.emplace_back("--copy"); // Otherwise it links into this user's cache.
    }
    run_client(command);
    forget_conda_environment(command, tree);
    Receipt receipt = recipe.receipt;
    if (receipt.is_gcc) {
        relocate_gcc(tree, supplies.store.root_for(receipt));
    }
    if (!receipt.is_toolkit()) {
        return receipt;
    }
    const Order& order = recipe.order;
    const auto toolkit = layout_of(tree).read(tree);
    const bool is_exact = order.version.numbers.size() == 3 && !order.base;
    if (!toolkit || (is_exact && toolkit->release != order.version &&
                     toolkit->nvcc_build != builds_in_release(order.version).nvcc)) {
        throw Error(fmt::format("conda-forge gave no CUDA {}", order.version.text()),
                    "give only the first two numbers");
    }
    receipt.version =
        order.base || is_exact ? order.version : toolkit->release.value_or(toolkit->version);
    // Views and build directories lead into an install by release 0.1.0, so that keeps its shape.
    if (!is_conda_prefix(supplies.store.root_for(receipt))) {
        move_environment_down(tree, receipt.version);
    }
    return receipt;
}

std::vector<Offer> offers_on_conda_forge(const Supplies& supplies,
                                         std::vector<Problem>& /*notes*/) {
    std::vector<Offer> offers;
    const auto add = [&](const LibraryKind* library) {
        const auto end = Version::parse(library != nullptr ? (*library)["conda_headers_end"] : "");
        for (const Version& version : conda_versions(supplies, library)) {
            if (!end || version < end) {
                offers.push_back({library, version, "conda-forge"});
            }
        }
    };
    add(nullptr);
    for (const LibraryKind& kind : library_kinds()) {
        if (!kind.words("conda").empty()) {
            add(&kind);
        }
    }
    return offers;
}

} // namespace

Recipe gcc_from_conda(const Supplies& supplies, int major) {
    const std::string platform = Platform::of(false).conda_name();
    // From glibc 2.41 on, the headers clash with CUDA's, which may be why this is needed.
    const Strings specs{fmt::format("gxx_{}={}", platform, major),
                        fmt::format("sysroot_{}<2.41", platform)};
    // These two can throw, and g++ 12 would then destroy a nested initialiser beside them twice.
    const std::vector<Part> parts = solve(supplies, specs);
    const std::string origin = conda_origin(supplies);
    const Receipt receipt{.version = {{major}}, .source = "conda-forge", .is_gcc = true};
    return {.receipt = receipt, .origin = origin, .parts = parts, .specs = specs};
}

const Source conda_forge_source{
    .name = "conda-forge",
    .toolkit = toolkit_from_conda,
    .library = library_from_conda,
    .make = make_with_conda,
    .offers = offers_on_conda_forge,
};

} // namespace cudaenv
