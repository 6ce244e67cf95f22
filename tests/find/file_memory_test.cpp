#include "platform/file_memory.hpp"
#include "support/sandbox.hpp"

#include <random>
#include <thread>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

/// What one of five questions of platform/files.hpp says about a path.
std::string answer_to(int question, const fs::path& path) {
    const auto text = [](const std::optional<FileStatus>& status) {
        return status ? std::to_string(status->inode) : "none";
    };
    switch (question) {
    case 0:
        return text(file_status(path));
    case 1:
        return text(link_status(path));
    case 2:
        return real_path(path).value_or("none").string();
    case 3:
        return join(names_in(path), " ");
    default:
        return is_program(path) ? "program" : "no program";
    }
}

/// The calls of one `exec` that name something under `top`.
std::size_t calls_under(const Sandbox& box, const fs::path& top) {
    const fs::path log = box.base / "calls";
    REQUIRE(box.run({"strace", "-f", "-qq", "-e", "trace=%file", "-o", log.string(),
                     box.binary.string(), "exec", "--", "/bin/true"})
                .status == 0);
    return std::ranges::count_if(split(read(log), '\n'), [&](const std::string& line) {
        return contains(line, "\"" + top.string());
    });
}

} // namespace

TEST_CASE_METHOD(Sandbox, "memory: its answers are the file system's, in any order of asking") {
    const fs::path top = base / "tree";
    write(top / "a/b/file", "text");
    write_script(top / "a/program", "");
    make_link(top / "near", "a/b");
    make_link(top / "a/far", top / "a/program");
    make_link(top / "a/b/up", "..");
    make_link(top / "a/nowhere", "missing");
    make_link(top / "loop", "loop");
    const Strings names{"a",    "b",  "file", "program", "near", "far", "up", "nowhere",
                        "loop", "..", ".",    "missing", "",     "A",   "a",  "b"};
    std::mt19937 random(17); // The same paths every time
    for (int round = 0; round < 200; ++round) {
        std::vector<std::tuple<int, fs::path, std::string>> asked;
        for (int count = 0; count < 60; ++count) {
            std::string path = top.string();
            for (auto depth = random() % 5; depth > 0; --depth) {
                path += "/" + names[random() % names.size()];
            }
            if (is_within(real_path(path).value_or(top), top)) { // Others change what is above.
                const int question = static_cast<int>(random() % 5);
                asked.emplace_back(question, path, answer_to(question, path));
            }
        }
        const FileMemory memory(machine(), variables);
        for (const auto& [question, path, expected] : asked) {
            CAPTURE(round, question, path);
            REQUIRE(answer_to(question, path) == expected);
        }
    }
}

TEST_CASE_METHOD(Sandbox,
                 "hook: a long PATH costs one call for each entry, and no change is missed") {
    NEEDS("strace")
    constexpr std::size_t entries = 40;
    install("12.4");
    const fs::path tools = base / "tools";
    for (std::size_t number = 0; number < entries; ++number) {
        make_folders(tools / std::to_string(number) / "bin");
        variables["PATH"] = fmt::format("{}/{}/bin:{}", tools, number, variables["PATH"]);
    }
    variables["PATH"] = (tools / "later/bin:").string() + variables["PATH"];
    project("top", "12.4");
    directory = project("top/middle/inner", "");
    const fs::path notes = home / ".cache/cudaenv/absences";
    std::this_thread::sleep_for(std::chrono::seconds(2)); // Newer directories are not noted.

    CHECK(calls_under(*this, tools) > 2 * entries);
    const std::string kind = run({"stat", "-f", "-c", "%T", base.string()}).out;
    if (!contains(kind, "overlay")) { // There the times of directories cannot be relied on.
        REQUIRE(path_exists(notes));
        CHECK(calls_under(*this, tools) <= entries + 2);
    }

    SECTION("a toolkit arrives in an entry, whose time is then set back") {
        const std::string entry = GENERATE("7", "later");
        fake_toolkit(tools / entry, "11.8");
        run({"touch", "-d", "1 hour ago", (tools / entry / "bin").string()});
        CHECK_THAT(exec_variables()["PATH"], !has((tools / entry).string()));
        CHECK(exec_variables({"--cuda", "11.8"})["CUDA_HOME"] == (tools / entry).string());
    }
    SECTION("a nearer pin arrives") {
        install("11.3");
        project("top/middle", "11.3");
        CHECK(exec_variables()["CUDAENV_ACTIVE"] == "11.3");
    }
    SECTION("the notes are damaged") {
        const std::string whole = path_exists(notes) ? read(notes) : "";
        for (const std::string& text : {whole.substr(0, whole.size() / 2), std::string("\t\t\n")}) {
            write(notes, text);
            CHECK(exec_variables()["CUDAENV_ACTIVE"] == "12.4");
        }
        CHECK_THAT(cudaenv({"prune"}).out, has("absences"));
        CHECK(!path_exists(notes));
    }
}

TEST_CASE_METHOD(Sandbox, "hook: of a toolkit of another series, only the header is read") {
    NEEDS("strace")
    install("12.4");
    const fs::path other = install("11.8");
    directory = project("project", "12.4");
    CHECK(calls_under(*this, other) == 2);

    // It is still known for a toolkit, and a name that is wrong hides none.
    variables["LD_LIBRARY_PATH"] = (other / "unusual/lib").string();
    CHECK_THAT(exec_variables()["LD_LIBRARY_PATH"], !has(other.string()));
    const fs::path misnamed = fake_toolkit(root / "usr/local/cuda-10.0", "12.6");
    CHECK(exec_variables({"--cuda", "12.6"})["CUDA_HOME"] == misnamed.string());
}

TEST_CASE_METHOD(Sandbox,
                 "hook: conda's environments are searched for a g++ once for all toolkits") {
    NEEDS("strace")
    make_folders(home / "miniforge3/envs/plain/conda-meta");
    for (const char* version : {"11.3", "11.4", "11.5"}) {
        write(install(version) / "include/crt/host_config.h",
              "#if __GNUC__ > 3\n#error -- unsupported GNU version!\n");
    }
    const fs::path log = base / "calls";
    run({"strace", "-qq", "-e", "trace=%file", "-o", log.string(), binary.string(), "exec", "--all",
         "--", "/bin/true"});
    CHECK(std::ranges::count_if(split(read(log), '\n'), [](const std::string& line) {
              return contains(line, "plain/libexec/gcc");
          }) == 1);
}
