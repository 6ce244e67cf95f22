// Each release's command lines are run again, with the new binary, on what that release stored.
// A failure here is a broken promise: mend the program, and leave the recording as it is.

#include "compat/table.hpp"
#include "promises/recording.hpp"

#include <array>
#include <set>

#include <nlohmann/json.hpp>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

/// The keys whose values may change: prose, measurements, and verdicts that may be corrected.
constexpr std::array unpromised_values{"/message", "/fix",   "/cause",      "/remedy",
                                       "/detail",  "/log",   "/reasons",    "/commands",
                                       "/stack/",  "/host/", "/cannot_run", "/findings/status"};

/// Gathers what a script can rely on in `json`: each key, its value's type, and most values. The
/// elements of an array share one path, so that more can be added and their order can change.
void gather_promises(const nlohmann::json& json, const std::string& path,
                     std::set<std::string>& promises) {
    promises.insert(path);
    if (json.is_null()) {
        return;
    }
    promises.insert(fmt::format("{} is {}", path, json.type_name()));
    if (json.is_structured()) {
        for (const auto& member : json.items()) {
            gather_promises(member.value(), json.is_object() ? path + "/" + member.key() : path,
                            promises);
        }
    } else if (std::ranges::none_of(unpromised_values,
                                    [&](const char* key) { return contains(path + "/", key); })) {
        promises.insert(fmt::format("{} = {}", path, json.dump()));
    }
}

/// The promises in the recorded JSON that the new JSON does not keep.
Strings broken_json_promises(const std::string& recorded, const std::string& now) {
    std::set<std::string> made;
    std::set<std::string> kept;
    gather_promises(nlohmann::json::parse(recorded), "", made);
    gather_promises(nlohmann::json::parse(now), "", kept);
    Strings broken;
    std::ranges::set_difference(made, kept, std::back_inserter(broken));
    return broken;
}

/// The recorded lines that the new output lacks, counting repeats.
Strings lost_lines(const std::string& recorded, const std::string& now) {
    Strings lost = split(recorded, '\n');
    for (const std::string& line : split(now, '\n')) {
        if (const auto found = std::ranges::find(lost, line); found != lost.end()) {
            lost.erase(found);
        }
    }
    return lost;
}

/// Release 0.1.0 listed what a mirror lacks too, which was wrong. With those files there, its
/// answer is the right one.
void stock_mirror(const fs::path& mirror) {
    for (const Row& row : table_rows("data/run_files.tsv")) {
        write(mirror / row["path"], "stand-in");
    }
    const fs::path toolkits = mirror / "cuda/redist";
    write(toolkits / "redistrib_99.0.0.json", read(toolkits / "redistrib_12.6.3.json"));
    write(toolkits / "cuda_nvcc.tar.xz", "stand-in");
    write(mirror / "cudnn/redist/cudnn.tar.xz", "stand-in");
}

/// An entry's subject is an exit status and a command line. Its kind says how the output is
/// compared: as "json", as "lines", or for "status" not at all.
void replay_transcript(const std::string& topic) {
    REQUIRE_FALSE(recorded_releases().empty());
    for (const std::string& release : recorded_releases()) {
        INFO("recorded by " << release);
        const Recording machine(release);
        for (const RecordedEntry& entry : machine.entries_in("transcripts/" + topic + ".txt")) {
            if (entry.kind == "json" && contains(entry.subject, "--remote")) {
                stock_mirror(machine.root / "mirror");
            }
            const std::size_t space = entry.subject.find(' ');
            const Outcome now = machine.run({"/bin/sh", "-c", entry.subject.substr(space + 1)});
            INFO(entry.subject << "\n" << now.err);
            CHECK(std::to_string(now.status) == entry.subject.substr(0, space));
            if (entry.kind != "status") {
                const Strings missing = entry.kind == "json"
                                            ? broken_json_promises(entry.text, now.out)
                                            : lost_lines(entry.text, now.out);
                INFO("the new output lacks:\n" << join(missing, "\n"));
                CHECK(missing.empty());
            }
        }
    }
}

} // namespace

TEST_CASE("promises: commands, aliases, flags and exit codes stay") {
    replay_transcript("commands");
}

TEST_CASE("promises: JSON keys and check ids stay") {
    replay_transcript("json");
}

TEST_CASE("promises: the same variables are read, set, corrected and cleaned") {
    replay_transcript("variables");
}

TEST_CASE("promises: old pins and settings select the same toolkits") {
    replay_transcript("settings");
}

TEST_CASE("promises: an old view is served, and is made again at the same path") {
    replay_transcript("views");
}

TEST_CASE("promises: old installs are known by their receipts") {
    replay_transcript("installs");
}

TEST_CASE("promises: old modulefiles are known by their seals, and keep their views") {
    replay_transcript("modulefiles");
}

TEST_CASE("promises: the link goes back to the target that an old release noted") {
    replay_transcript("link");
}
