#include "support/sandbox.hpp"

#include "core/version.hpp"
#include "platform/host.hpp"
#include "platform/process.hpp"

#include <fstream>

#include <nlohmann/json.hpp>
#include <sys/stat.h>

namespace cudaenv::testing {
namespace {

/// The system's part of PATH. If /usr/bin has an nvcc, it is a directory of links to all else.
std::string system_programs(const fs::path& base) {
    if (!path_exists("/usr/bin/nvcc")) {
        return "/usr/bin:/bin";
    }
    make_folders(base / "usr-bin");
    for (const std::string& name : names_in("/usr/bin")) {
        if (name != "nvcc") {
            make_link(base / "usr-bin" / name, fs::path("/usr/bin") / name);
        }
    }
    return (base / "usr-bin").string();
}

/// The tests' toolkits need g++ 12 or older, and glibc before 2.41. On a newer system this gives a
/// directory for PATH with a double of such a compiler: the real g++-12, with glibc's new math
/// functions hidden.
std::string older_compilers(const fs::path& base) {
    if (!path_exists("/usr/bin/g++-12") || same_file("/usr/bin/g++", "/usr/bin/g++-12")) {
        return "";
    }
    const fs::path bin = base / "older/bin";
    const fs::path headers = base / "older/include";
    write(headers / "bits/libc-header-start.h", "#include_next <bits/libc-header-start.h>\n"
                                                "#undef __GLIBC_USE_IEC_60559_FUNCS_EXT_C23\n"
                                                "#define __GLIBC_USE_IEC_60559_FUNCS_EXT_C23 0\n");
    for (const auto& [name, other_name] : {std::pair{"gcc", "cc"}, {"g++", "c++"}}) {
        const std::string program = fmt::format("{}-12", name);
        write_script(bin / program, fmt::format(R"(exec /usr/bin/{} -isystem {} "$@")", program,
                                                shell_word(headers.string())));
        make_link(bin / name, program);
        make_link(bin / other_name, program);
    }
    return bin.string() + ":";
}

} // namespace

Sandbox::Sandbox()
    : folder_(Machine::from(process_variables()).temporary_directory),
      base(real_path(folder_.path()).value_or("")), root(base / "root"), home(root / "home/me"),
      binary(base / "bin/cudaenv"), directory(home) {
    for (const fs::path& each : {home, root / "usr/local", base / "tmp", base / "bin"}) {
        make_folders(each);
    }
    make_link(binary, tested_binary());
    system_path = older_compilers(base) + system_programs(base);
    variables = {{"CUDAENV_SYSROOT", root.string()},
                 {"CUDAENV_TIMEOUT", "50"}, // A loaded machine must not look like a hung mount.
                 {"HOME", home.string()},
                 {"LANG", "C.UTF-8"},
                 {"PATH", (base / "bin").string() + ":" + system_path},
                 {"TERM", "dumb"},
                 {"TMPDIR", (base / "tmp").string()}};
}

Sandbox::~Sandbox() {
    run_captured({{"/bin/chmod", "-R", "u+rwX", base.string()}, {}, {}}, std::chrono::minutes(1));
}

fs::path Sandbox::fake_toolkit(const fs::path& directory, const std::string& version) {
    const Version number = Version::parse(version).value_or(Version{});
    write_script(directory / "bin/nvcc", "echo release " + number.first(2).text());
    write(directory / "include/cuda.h",
          fmt::format("#define CUDA_VERSION {}\n", number.at(0) * 1000 + number.at(1) * 10));
    write(directory / "lib64/libcudart.so", "");
    if (number.numbers.size() == 3) {
        write(directory / "version.json",
              fmt::format(R"({{"cuda" : {{"version" : "{}"}}}})", version));
    }
    return directory;
}

fs::path Sandbox::install(const std::string& version) const {
    return fake_toolkit(root / "usr/local" / ("cuda-" + version), version);
}

void Sandbox::offer(const Strings& tools) {
    Strings entries = entries_of(variables, "CUDAENV_PATH");
    for (const std::string& tool : tools) {
        entries.push_back(test_tool(tool).string());
    }
    variables["CUDAENV_PATH"] = join_entries(entries);
}

fs::path Sandbox::project(const std::string& name, const std::string& pin) const {
    make_folders(home / name);
    if (!pin.empty()) {
        write(home / name / ".cudaversion", pin + "\n");
    }
    return home / name;
}

Outcome Sandbox::run(const Strings& command) const {
    const TemporaryFolder streams(base);
    const fs::path errors = streams.path() / "stderr";
    Strings wrapped{"/bin/sh", "-c", R"(exec "$@" 2>"$0")", errors.string()};
    wrapped.insert(wrapped.end(), command.begin(), command.end());
    const Completion completion =
        run_captured({wrapped, variables, directory}, std::chrono::minutes(9));
    REQUIRE_FALSE(completion.timed_out);
    Outcome outcome{completion.status, completion.output, read(errors)};
    UNSCOPED_INFO(join(command, " ") << "\n" << outcome.out.substr(0, 4000) << outcome.err);
    return outcome;
}

Outcome Sandbox::cudaenv(Strings arguments) const {
    arguments.insert(arguments.begin(), binary.string());
    return run(arguments);
}

Outcome Sandbox::cudaenv_unprivileged(Strings arguments) const {
    arguments.insert(arguments.begin(), binary.string());
    if (user_id() == 0) {
        arguments.insert(
            arguments.begin(),
            {"setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"});
    }
    return run(arguments);
}

nlohmann::json Sandbox::json(const Strings& arguments) const {
    Strings words = arguments;
    words.emplace_back("--json");
    return nlohmann::json::parse(cudaenv(words).out);
}

Variables Sandbox::exec_variables(Strings options) const {
    options.insert(options.begin(), "exec");
    options.insert(options.end(), {"--", "/usr/bin/env", "-0"});
    const Outcome outcome = cudaenv(options);
    REQUIRE(outcome.status == 0);
    return parse_variables(outcome.out);
}

Machine Sandbox::machine() const {
    Machine machine = Machine::from(variables);
    machine.working_directory = directory;
    return machine;
}

void write(const fs::path& file, std::string_view content) {
    make_folders(file.parent_path());
    std::ofstream(file.string(), std::ios::binary) << content;
}

void write_script(const fs::path& file, const std::string& body) {
    write(file, "#!/bin/sh\n" + body + "\n");
    set_mode(file, 0755);
}

std::string read(const fs::path& file) {
    return read_head(file, 64 << 20).value_or("");
}

void set_mode(const fs::path& path, unsigned mode) {
    REQUIRE(::chmod(path.c_str(), mode) == 0);
}

Variables parse_variables(const std::string& listing) {
    Variables variables;
    for (const std::string& assignment : split(listing, '\0')) {
        if (const std::size_t equals = assignment.find('='); equals != std::string::npos) {
            variables[assignment.substr(0, equals)] = assignment.substr(equals + 1);
        }
    }
    return variables;
}

std::string utf16(const std::string& ascii, bool big_endian) {
    std::string bytes = big_endian ? "\xfe\xff" : "\xff\xfe";
    for (const char character : ascii) {
        bytes += big_endian ? std::string{'\0', character} : std::string{character, '\0'};
    }
    return bytes;
}

} // namespace cudaenv::testing
