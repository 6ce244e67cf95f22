#include "compat/libraries.hpp"
#include "compat/table.hpp"
#include "core/embedded.hpp"
#include "doctor/checks/checks.hpp"
#include "support/testing.hpp"

#include "compat/providers.hpp"
#include <regex>
#include <set>

using namespace cudaenv;

namespace {

using Columns = std::vector<std::pair<std::string, std::string>>;

const std::string number = "[0-9]+";
const std::string dotted = R"([0-9]+(\.[0-9]+)*)";
const std::string word = "[^ ]+";
const std::string prose = "[^ ](.*[^ ])?";
const std::string identifier = "[A-Za-z_][A-Za-z0-9_]*";

std::string maybe(const std::string& pattern) {
    return "(" + pattern + ")?";
}

std::string list_of(const std::string& pattern) {
    return fmt::format("({0})( ({0}))*", pattern);
}

/// Each table's columns, in order, with the pattern that their cells must match.
const std::map<std::string, Columns> schemas{
    {"architectures",
     {{"capability", dotted},
      {"first_toolkit", dotted},
      {"last_toolkit", maybe(dotted)},
      {"embedded", "yes|no"},
      {"last_driver_branch", maybe(number)}}},
    {"build_failures", {{"text", prose}, {"cause", prose}, {"remedy", prose}}},
    {"client_failures", {{"texts", "[^A-Z]+"}, {"cause", prose}, {"remedy", prose}}},
    {"components",
     {{"name", identifier},
      {"profile", "minimal|default|"},
      {"needs", maybe(list_of(identifier))},
      {"conda", maybe(list_of(word))},
      {"also", maybe(list_of(identifier))},
      {"header", maybe(word)},
      {"library", maybe(identifier)},
      {"since", maybe(dotted)},
      {"program", maybe(word)},
      {"aliases", maybe(list_of(identifier))},
      {"pypi", maybe(identifier + " " + number)},
      {"held_by", maybe(identifier + " " + dotted)},
      {"used_by", maybe(list_of(identifier))},
      {"system", "windows|"}}},
    {"driver_packages", {{"distribution", "[a-z]+ " + dotted}, {"branch", number}}},
    {"drivers",
     {{"series", dotted},
      {"full_linux", dotted},
      {"full_windows", dotted},
      {"floor_linux", dotted},
      {"floor_windows", dotted}}},
    {"errors",
     {{"code", number},
      {"name", identifier},
      {"cause", prose},
      {"remedy", prose},
      {"driver_name", maybe(identifier)},
      {"text", prose},
      {"checks", maybe(word)},
      {"code_before_10_1", maybe(number)}}},
    {"fabric_manager",
     {{"first_branch", number},
      {"version", "driver|separate"},
      {"apt", list_of(word)},
      {"dnf", list_of(word)}}},
    {"frameworks",
     {{"framework", identifier},
      {"first", dotted},
      {"last", dotted},
      {"cuda", dotted},
      {"accepts_from", dotted},
      {"accepts_to", dotted},
      {"cudnn", maybe(number)},
      {"oldest_gpu", maybe(dotted + "[?]?")},
      {"newest_gpu", maybe(dotted + "[?]?")}}},
    {"gcc_packages",
     {{"distribution", "[a-z]+ " + dotted}, {"oldest", number}, {"newest", number}}},
    {"gpus", {{"name", prose}, {"capability", dotted}}},
    {"libraries",
     {{"key", "[a-z]+"},
      {"name", identifier},
      {"library", identifier},
      {"header", word},
      {"version_headers", list_of(word)},
      {"version_macros", fmt::format("{0} {0} {0}", identifier)},
      {"version_function", identifier},
      {"header_files", list_of("[^ */]+[*]?")},
      {"library_files", list_of("[^ */]+[*]?")},
      {"cuda_mark", maybe(word)},
      {"cuda_mark_in", maybe(list_of(identifier))},
      {"wheel", identifier},
      {"wheel_directories", maybe(list_of(word))},
      {"system_folder", maybe(identifier)},
      {"conda", maybe(list_of(word))},
      {"conda_headers_end", maybe(dotted)},
      {"conda_compiles", "yes|"},
      {"pypi", maybe(word + " " + number)},
      {"redist_key", maybe(identifier)},
      {"redist_unnamed_cuda", maybe(list_of(number))},
      {"store_folder", maybe(word)},
      {"drops_gpus", maybe(dotted + " " + dotted)},
      {"current_major", number},
      {"last_for_cuda_10", maybe(number)},
      {"needs", maybe(list_of(identifier))},
      {"system", "linux|"},
      {"licence", "https://" + word}}},
    {"manifests", {{"product", "[a-z]+"}, {"releases", list_of(dotted + maybe("-cuda" + dotted))}}},
    {"ngc_images", {{"first", dotted}, {"last", dotted}, {"cuda", dotted}}},
    {"packages",
     {{"name", word},
      {"from", "pypi|conda|"},
      {"role", "framework|companion|toolkit|compiler|cpu-only"},
      {"framework", maybe(identifier)},
      {"offset", maybe(list_of(dotted + ":" + dotted))}}},
    {"pci_ids", {{"first", "0x[0-9a-f]{4}"}, {"last", "0x[0-9a-f]{4}"}, {"capability", dotted}}},
    {"project_files", {{"reader", word}, {"names", list_of("[^ A-Z]+")}, {"marks_root", "yes|"}}},
    {"pypi_builds",
     {{"package", word},
      {"first", dotted},
      {"last", dotted},
      {"cuda", maybe(dotted)},
      {"platforms", maybe(list_of("linux-x86_64|linux-aarch64|windows"))}}},
    {"packaged_files", {{"directory", "bin|include|lib"}, {"prefixes", list_of(word)}}},
    {"python_managers",
     {{"mark", identifier},
      {"variable", identifier},
      {"files", list_of(word)},
      {"global", maybe(word)},
      {"installs", word}}},
    {"releases", {{"release", dotted}, {"nvcc", maybe(dotted)}, {"cudart", maybe(dotted)}}},
    {"run_files", {{"release", dotted}, {"path", word}, {"sha256", "[0-9a-f]{64}"}}},
    {"sources",
     {{"name", word},
      {"first_cuda", dotted},
      {"first_on_windows", maybe(dotted)},
      {"libraries", identifier},
      {"help", prose}}},
    {"gcc_limits", {{"cuda", dotted}, {"gcc", number}}},
    {"symptoms",
     {{"kind", "noise|cause|general|ran|other|vague|hint"},
      {"patterns", "[^A-Z]+"},
      {"checks", maybe(word)},
      {"cause", maybe(prose)},
      {"remedy", maybe(prose)},
      {"numbers", maybe(word)}}},
    {"symptom_words", {{"name", identifier}, {"words", "[^A-Z{}*|]+"}}},
    {"providers",
     {{"name", identifier},
      {"label", prose},
      {"libraries", maybe(list_of(word))},
      {"sonames", maybe(list_of(dotted + ":" + maybe(dotted) + ":" + maybe(dotted)))},
      {"headers", maybe(list_of(word))},
      {"programs", maybe(list_of(word))},
      {"symbols", maybe(list_of(word))},
      {"own_checks", "yes|"},
      {"dll_needs", maybe(word + " " + number + " " + word)},
      {"parts_note", maybe(prose)}}},
    {"cuda_names", {{"names", list_of(word)}, {"first", maybe(dotted)}, {"last", maybe(dotted)}}},
    {"loading",
     {{"framework", identifier},
      {"first", maybe(dotted)},
      {"last", maybe(dotted)},
      {"steps", list_of("((open|wheel|pathfinder):)?[^ :]+")},
      {"wheels", "rescue|run-path|"},
      {"ptxas", maybe(list_of(word))},
      {"libdevice", maybe(list_of(word))}}},
    {"compiled_packages",
     {{"packages", list_of(identifier + "[*]?")},
      {"first", maybe(dotted)},
      {"last", maybe(dotted)},
      {"role", "framework|optional|opens"},
      {"libraries", maybe(list_of(word))}}},
    {"framework_installs",
     {{"framework", identifier}, {"first", maybe(dotted)}, {"arguments", prose}}},
    {"toolkit_libraries",
     {{"library", identifier},
      {"wheel", identifier},
      {"extra", identifier},
      {"numbered", "cuda|"}}},
    {"variables",
     {{"name", identifier},
      {"owner", "[a-z]+"},
      {"part",
       maybe(list_of(
           "home|shared-home|bin|include|lib|stubs|pkgconfig|file|nvcc|host-compiler|version|"
           "torch-architectures|cmake-architectures"))},
      {"action", "set|default|correct|set-if-apart|search|flags"},
      {"system", "linux|windows|"}}},
};

std::set<std::string> cells_of(const std::string& table, const std::string& column) {
    std::set<std::string> cells;
    for (const Row& row : table_rows("data/" + table + ".tsv")) {
        cells.insert(row[column]);
    }
    return cells;
}

} // namespace

TEST_CASE("data: every table has its columns, and every cell has its form") {
    for (const std::string& file : embedded_names("data/")) {
        CAPTURE(file);
        const Columns& columns = schemas.at(fs::path(file).stem().string());
        Strings lines = split(trim(embedded_file(file)), '\n');
        std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
        Strings names;
        for (const auto& [name, pattern] : columns) {
            names.push_back(name);
            const std::regex form(pattern);
            for (const Row& row : table_rows(file)) {
                CAPTURE(name, row[name]);
                CHECK(std::regex_match(row[name], form));
            }
        }
        CHECK(split(lines.front(), '\t') == names);
        for (const std::string& line : lines) {
            CHECK(split(line, '\t').size() <= names.size());
        }
    }
    CHECK(embedded_names("data/").size() == schemas.size());
    CHECK_THROWS(table_rows("data/gpus.tsv").front()["no such column"]);
}

TEST_CASE("data: what one table names exists in the other") {
    for (const char* table : {"components", "libraries"}) {
        for (const std::string& needs : cells_of(table, "needs")) {
            for (const std::string& need : words_in(needs)) {
                CHECK(cells_of("components", "name").contains(need));
            }
        }
    }
    std::set<std::string> ids;
    for (const auto group : check_groups) {
        std::ranges::transform(group(), std::inserter(ids, ids.end()), &Check::id);
    }
    for (const char* table : {"errors", "symptoms"}) {
        for (const Row& row : table_rows(fmt::format("data/{}.tsv", table))) {
            // The first may be an id that only explain gives.
            const Strings checks = split(row["checks"], ',');
            for (std::size_t index = 1; index < checks.size(); ++index) {
                CAPTURE(checks[index]);
                CHECK(ids.contains(checks[index]));
            }
        }
    }
    for (const Row& row : table_rows("data/providers.tsv")) {
        CAPTURE(row["name"]);
        CHECK(Provider{row}.is_component() == cells_of("components", "name").contains(row["name"]));
        if (Provider{row}.has_own_checks()) {
            for (const char* check : {".missing", ".incomplete", ".conflict"}) {
                CHECK(ids.contains(row["name"] + check));
            }
        }
    }
    CHECK(cells_of("loading", "framework") == cells_of("frameworks", "framework"));
    CHECK(cells_of("framework_installs", "framework") == cells_of("frameworks", "framework"));
}

TEST_CASE("data: each variable has one row, an owner, and parts that its action can use") {
    CHECK(cells_of("variables", "name").size() == table_rows("data/variables.tsv").size());
    for (const Row& row : table_rows("data/variables.tsv")) {
        CAPTURE(row["name"]);
        if (find_library_kind(row["owner"]) != nullptr) {
            CHECK(std::regex_match(row["part"], std::regex(list_of("home|include|lib|file"))));
            CHECK(row["action"] != "search");
            CHECK((row["action"] == "correct" || row["part"].starts_with("home")));
        } else {
            CHECK(is_one_of(row["owner"], Strings{"toolkit", "compiler", "cudaenv"}));
            CHECK(!contains(row["part"], "file"));
            CHECK((row["action"] == "search" || row["action"] == "flags" || !row["part"].empty()));
        }
    }
    // PyTorch's build would take it for a suffix of the library's name.
    CHECK_FALSE(cells_of("variables", "name").contains("NCCL_VERSION"));
}

TEST_CASE("data: each library's row agrees with itself and with the other tables") {
    CHECK(cells_of("libraries", "key").size() == library_kinds().size());
    for (const LibraryKind& kind : library_kinds()) {
        CAPTURE(kind.key);
        CHECK(kind.key == lower(kind.name)); // A receipt's product is looked up by that.
        CHECK(kind.has_header_file(kind.header));
        CHECK(kind.has_library_file(kind.soname(Version{{1}})));
        CHECK(kind["cuda_mark"].empty() == kind.words("cuda_mark_in").empty());
        CHECK(cells_of("manifests", "product").contains(kind.key) == !kind["redist_key"].empty());
        CHECK(cells_of("variables", "owner").contains(kind.key));
        // Release 0.1.0 knows only cuDNN, and would take any other at the top for a toolkit.
        CHECK(kind["store_folder"].empty() == (kind.key == "cudnn"));
        for (const std::string& package : kind.words("conda")) {
            CHECK((package.starts_with(kind.key) || package.starts_with("lib" + kind.key)));
        }
    }
}
