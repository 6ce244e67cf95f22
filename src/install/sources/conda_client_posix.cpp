#include "install/sources/conda_client_posix.hpp"

#include "platform/json_file.hpp"

namespace cudaenv {
namespace {

constexpr std::chrono::minutes solver_limit(20);

/// The JSON in a client's output. Warnings can stand before and after it.
std::optional<JsonFile> json_among(const std::string& output) {
    const std::size_t start = ("\n" + output).find("\n{");
    return start == std::string::npos
               ? std::nullopt
               : JsonFile::parse(output.substr(start, output.rfind('}') + 1 - start));
}

fs::path conda_program(const Variables& variables) {
    // mamba and conda are often shell functions, and then only these variables name the programs.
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

/// cudaenv's cache takes the downloads. The user's own caches follow it, and are only read.
std::string package_directories(const fs::path& cache, const fs::path& program,
                                const Variables& variables) {
    Strings directories{cache.string()};
    append(directories, words_in(value_of(variables, "CONDA_PKGS_DIRS"), ","));
    const fs::path home = value_of(variables, "HOME");
    for (const fs::path& root :
         {fs::path(value_of(variables, "MAMBA_ROOT_PREFIX")), program.parent_path().parent_path(),
          home / ".conda", home / ".mamba", home / "micromamba", home / ".local/share/mamba"}) {
        if (root.is_absolute() && is_folder(root / "pkgs")) {
            directories.push_back((root / "pkgs").string());
        }
    }
    return join(directories, ",");
}

/// Takes a prefix out of ~/.conda/environments.txt, where micromamba lists it whatever it is told.
void forget_conda_environment(const Invocation& conda, const fs::path& prefix) {
    const auto file =
        real_path(fs::path(value_of(conda.variables, "HOME")) / ".conda/environments.txt");
    Strings lines = split(read_head(file.value_or(""), 16 << 20).value_or(""), '\n');
    if (file && std::erase_if(
                    lines, [&](const std::string& line) { return same_file(line, prefix); }) > 0) {
        replace_file(*file, join(lines, "\n"));
    }
}

} // namespace

CondaClient::CondaClient(const Supplies& supplies)
    : supplies_(supplies), program_(conda_program(supplies.variables)) {}

std::string CondaClient::origin() const {
    return fmt::format("conda-forge, through {}", program_);
}

Invocation CondaClient::command(const std::string& action, const Strings& arguments) const {
    Strings words{program_.string(), action, "--override-channels", "--channel", "conda-forge"};
    if (action == "create") {
        words.insert(words.end(), {"--yes", "--prefix", supplies_.store.staging().string()});
    }
    append(words, arguments);
    Variables variables = client_variables(supplies_);
    variables["CONDA_REGISTER_ENVS"] = "false";
    // conda would refuse a toolkit that is newer than the driver, which can still compile.
    variables["CONDA_OVERRIDE_CUDA"] = "";
    // CONDA_PKGS_DIRS cannot hold a path with a comma.
    if (const auto cache = client_cache(supplies_); cache && !contains(cache->string(), ",")) {
        make_folders(*cache / "conda");
        variables["CONDA_PKGS_DIRS"] = package_directories(*cache / "conda", program_, variables);
    }
    return {words, variables, {}};
}

std::vector<Version> CondaClient::versions(const std::string& package, std::size_t length) const {
    constexpr std::string_view field = "\"version\": \"";
    const Completion answer = run_captured(command("search", {"--json", package}), solver_limit);
    std::set<Version> found;
    // The three programs nest their answers differently.
    for (std::size_t at = 0; (at = answer.output.find(field, at)) != std::string::npos;) {
        at += field.size();
        if (const auto version = Version::parse_leading(answer.output.substr(at, 24))) {
            found.insert(version->first(length));
        }
    }
    // Not every library is built for every processor, but the compiler is.
    if (found.empty() && package.starts_with("cuda-")) {
        const Invocation plain = command("search", {package});
        throw client_failure(plain, run_captured(plain, solver_limit).output,
                             {"cannot search conda-forge", "check the network and its settings"});
    }
    return {found.rbegin(), found.rend()};
}

std::vector<Part> CondaClient::solve(const Strings& specs) const {
    Strings arguments{"--dry-run", "--json", "--quiet"};
    append(arguments, specs);
    const Completion answer = run_captured(command("create", arguments), solver_limit);
    const auto plan = answer.succeeded() ? json_among(answer.output) : std::nullopt;
    if (!plan || plan->keys("/actions/LINK").empty()) {
        // The client names the cause only without --json and --quiet.
        arguments.erase(arguments.begin() + 1, arguments.begin() + 3);
        const Invocation plain = command("create", arguments);
        throw client_failure(plain, run_captured(plain, solver_limit).output,
                             {"cannot get that from conda-forge",
                              "try --profile minimal, or another version from: cudaenv list "
                              "--remote --from conda-forge"});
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

void CondaClient::create(const Strings& specs, const std::vector<Part>& packages,
                         const Observer& observer) const {
    Invocation client = command("create", specs);
    if (supplies_.store.is_shared()) {
        client.arguments.emplace_back("--copy"); // Otherwise it may link into this user's cache.
    }
    const fs::path cache = supplies_.store.cache() / "conda";
    run_client(client, observer, [&] {
        Progress progress;
        for (const Part& package : packages) {
            progress.total += package.size;
            const std::string start = replaced(package.path, "=", "-");
            for (const std::string& name : names_in(cache, start + ".")) {
                progress.downloaded += file_status(cache / name).value_or(FileStatus{}).size;
            }
            progress.unpacked += is_folder(cache / start) ? package.size : 0;
        }
        return progress;
    });
    forget_conda_environment(client, supplies_.store.staging());
    // The environment has the files now. The channel's index, in "cache", serves the next install.
    for (const std::string& name : names_in(cache)) {
        if (name != "cache") {
            remove_tree(cache / name);
        }
    }
}

} // namespace cudaenv
