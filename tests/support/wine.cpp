#include "support/wine.hpp"

#include "platform/process.hpp"

namespace cudaenv::testing {

fs::path windows_build() {
    return CUDAENV_BUILD "/windows";
}

Wine::Wine() {
    variables.insert({{"WINEPREFIX", (base / "wine").string()},
                      {"WINEDEBUG", "-all"},
                      {"WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe="}});
    variables.erase("TMPDIR"); // Debian's Wine 10 crashes with it.
    // The prefix is copied as links, since its programs take 700 MB. Wine's services get a session
    // of their own, or they would be ended along with the first command.
    shell(fmt::format(
        R"(cp -Rs {0} "$WINEPREFIX"; cp --remove-destination {0}/*.reg {0}/.update-timestamp "$WINEPREFIX"
        cd "$WINEPREFIX"; rm -r dosdevices; cp -RP {0}/dosdevices .; rm -r drive_c/users; mkdir drive_c/users
        setsid wineserver -p; setsid -w setarch -R wine wineboot >/dev/null 2>&1 </dev/null)",
        test_tool("wine-prefix") / "prefix"));
    write(drive / "windows/cudaenv.exe", read(windows_build() / "cudaenv.exe"));
    platform = "windows-x86_64";
    served = drive / "mirror";
    store = drive / "store";
    make_folders(served);
    write(drive / "ProgramData/cudaenv/config.toml",
          "mirror = 'C:\\mirror'\nstore = 'C:\\store'\n");
    directory = drive / "projekt ü 深度";
    make_folders(directory);
}

Wine::~Wine() {
    run_captured({{"wineserver", "-k"}, variables, {}}, std::chrono::minutes(1));
    // Debian's Wine notes there which directory it made for its socket.
    if (const std::string name = small_file(base / "wine/wineserver"); name.starts_with("wine-")) {
        run_captured({{"rm", "-r", "/tmp/" + name}, variables, {}}, std::chrono::minutes(1));
    }
}

fs::path Wine::at(const std::string& path) const {
    return drive / replaced(path.substr(3), "\\", "/");
}

void Wine::stand_in(const fs::path& file) {
    write(file, read(windows_build() / "stand_in.exe"));
}

void Wine::add_toolkit(const fs::path& place, const std::string& version) {
    stand_in(place / "bin/nvcc.exe");
    write(place / "include/cuda.h", replaced(cuda_header(version), "\n", "\r\n"));
    write(place / "include/crt/host_config.h",
          "#if _MSC_VER < 1910 || _MSC_VER >= 1930\r\n\r\n#error -- unsupported Microsoft "
          "Visual Studio version!");
    write(place / (version == "13.0" ? "bin/x64/cudart64_13.dll" : "bin/cudart64_110.dll"), "");
    make_folders(place / "lib/x64");
}

void Wine::add_msvc(const std::string& name, int number) const {
    stand_in(drive / "Program Files (x86)/Microsoft Visual Studio/Installer/vswhere.exe");
    write(drive / "VS/VC/Tools/MSVC" / name / "bin/Hostx64/x64/cl.exe",
          fmt::format("cudaenv_host_compiler = \"MSVC \" \"{}\";\r\n", number));
}

Outcome Wine::wine(Strings words) const {
    // Without its preloader, Wine fails now and then when the heap lands on an address it needs.
    words.insert(words.begin(), {"setarch", "-R", "wine"});
    Outcome outcome = run(words);
    std::erase(outcome.out, '\r');
    return outcome;
}

Outcome Wine::exe(Strings words) const {
    words.insert(words.begin(), "cudaenv.exe");
    return wine(words);
}

std::string Wine::finding(const std::string& id) const {
    const auto answer = nlohmann::json::parse(exe({"doctor", "--json"}).out);
    for (const auto& each : answer.at("findings")) {
        if (each["id"] == id) {
            return fmt::format("{}: {}; {}", each["status"].get<std::string>(),
                               each["message"].get<std::string>(), each["fix"].dump());
        }
    }
    return "";
}

} // namespace cudaenv::testing
