#include "platform/process.hpp"
#include "support/layout_fixtures.hpp"

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

struct Linked : Sandbox {
    fs::path link = root / "usr/local/cuda";
    fs::path old = install("11.3");
    fs::path recent = install("12.4");

    fs::path target() const { return real_path(link).value_or(""); }

    /// The real program, on this sandbox's directories.
    Outcome alternatives(const Strings& action) const {
        Strings command{"update-alternatives",
                        "--altdir",
                        (root / "etc/alternatives").string(),
                        "--admindir",
                        (root / "var/lib/dpkg/alternatives").string(),
                        "--log",
                        (root / "var/log/alternatives.log").string()};
        command.insert(command.end(), action.begin(), action.end());
        return run(command);
    }

    /// As NVIDIA's packages do.
    void hand_link_to_alternatives() const {
        for (const char* each : {"etc/alternatives", "var/lib/dpkg/alternatives", "var/log"}) {
            make_folders(root / each);
        }
        REQUIRE(alternatives({"--install", link.string(), "cuda", old.string(), "113"}).status ==
                0);
    }
};

} // namespace

TEST_CASE_METHOD(Linked, "link: it is made, shown, switched and taken back") {
    CHECK(cudaenv({"link"}).status == 1);
    CHECK(cudaenv({"link", "-"}).status == 1);
    CHECK(cudaenv({"link", "11.3"}).status == 0);
    CHECK_THAT(cudaenv({"link", "12.4", "--dry-run"}).out, has("Would switch"));
    CHECK(target() == old);
    cudaenv({"link", recent.string()});
    cudaenv({"link", "12.4"});
    CHECK(target() == recent);
    CHECK(cudaenv({"link"}).out ==
          fmt::format("{} -> CUDA 12.4 ({})\nBefore that: {}\n", link, recent, old));
    cudaenv({"link", "-"});
    CHECK(target() == old);
    cudaenv({"link", "-"});
    CHECK(target() == recent);
}

TEST_CASE_METHOD(Linked, "link: a view that it leads to outlives forget") {
    cudaenv({"add", fake_conda_toolkit(base / "conda", "12.0.76").string()});
    CHECK_THAT(cudaenv({"link", "12.0", "--force"}).err, has("through its view"));
    CHECK(cudaenv({"forget", "12.0"}).status == 0);
    CHECK(path_exists(link / "bin/nvcc"));
}

TEST_CASE_METHOD(Linked, "link: a real directory is never replaced") {
    fake_toolkit(link, "10.2");
    CHECK_THAT(cudaenv({"link", "12.4", "--force"}).err, has("real directory"));
    CHECK(run({(link / "bin/nvcc").string()}).out == "release 10.2\n");
}

TEST_CASE_METHOD(Linked,
                 "link: without the rights nothing changes, and the sudo command is printed") {
    make_link(link, old);
    make_folders(root / "var/lib");
    set_mode(root / GENERATE("usr/local", "var/lib"), 0555);
    const Outcome outcome = cudaenv_unprivileged({"link", "12"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has(fmt::format("sudo {} link {}\n", binary, recent)));
    CHECK(target() == old);
    CHECK_FALSE(path_exists(root / "var/lib/cudaenv"));
}

TEST_CASE_METHOD(Linked, "link: a target that others cannot read, or can write, needs --force") {
    const fs::path toolkit = fake_toolkit(home / "cuda-10.2", "10.2");
    write(base / "outside/libcublas.so", "");
    make_link(toolkit / "lib64/libcublas.so", base / "outside/libcublas.so");
    CHECK(cudaenv({"link", "10.2", "--dry-run"}).status == 0);

    const auto [path, mode, reason] = GENERATE(table<std::string, unsigned, std::string>(
        {{"root/home/me", 0700, "cannot read"},
         {"root/home/me/cuda-10.2/include/cuda.h", 0600, "cannot read"},
         {"root/home/me/cuda-10.2/bin/nvcc", 0757, "can write"},
         {"outside", 0777, "can write"}}));
    set_mode(base / path, mode);
    CHECK_THAT(cudaenv({"link", "10.2"}).err,
               has(reason) && has((base / path).string()) && has("--force"));
    CHECK_FALSE(link_status(link));
    CHECK(cudaenv({"link", "10.2", "--force"}).status == 0);
    CHECK(target() == toolkit);
}

TEST_CASE_METHOD(Linked,
                 "link: it goes through the real alternatives, and outlasts a package upgrade") {
    NEEDS("update-alternatives", "dpkg")
    hand_link_to_alternatives();
    CHECK_THAT(cudaenv({"link", "12.4", "--dry-run"}).out, has("--install") && has("--set"));
    CHECK(target() == old);

    CHECK(cudaenv({"link", "12.4"}).status == 0);
    CHECK(link_target(link) == root / "etc/alternatives/cuda");
    CHECK_THAT(alternatives({"--query", "cuda"}).out,
               has("Status: manual") && has("Value: " + recent.string()));
    alternatives({"--install", link.string(), "cuda", install("13.0").string(), "130"});
    CHECK(target() == recent);

    CHECK(cudaenv({"link", "-"}).status == 0);
    CHECK(target() == old);
    CHECK_THAT(alternatives({"--query", "cuda"}).out, has(old.string() + "\nPriority: 113"));
}

TEST_CASE_METHOD(Linked, "link: the real ldconfig refreshes a cache that goes through the link") {
    NEEDS("g++")
    const fs::path cache = root / "etc/ld.so.cache";
    REQUIRE(run({"g++", "-shared", "-x", "c++", "/dev/null", "-Wl,-soname,libcudart.so.12", "-o",
                 (recent / "lib64/libcudart.so.12").string()})
                .status == 0);
    // ldconfig takes the sandbox for "/", where the link's absolute target must lead somewhere too.
    make_folders((root / root).parent_path());
    make_link(root / root, "/");
    write(root / "etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n");
    write(root / "etc/ld.so.conf.d/cuda-11.conf", "/usr/local/cuda-11.3/lib64\n");
    CHECK_THAT(cudaenv({"link", "11.3"}).err,
               has("echo /usr/local/cuda/lib64 >/etc/ld.so.conf.d/"));
    CHECK_FALSE(path_exists(cache));

    write(root / "etc/ld.so.conf.d/000_cuda.conf", "/usr/local/cuda/lib64\n");
    CHECK(cudaenv({"link", "12.4"}).err.empty());
    CHECK_THAT(read(cache), has("/usr/local/cuda/lib64/libcudart.so.12"));
}

TEST_CASE_METHOD(Linked,
                 "link: a reader always finds a toolkit during 1,000 switches, some killed") {
    const bool through_alternatives = GENERATE(false, true);
    if (through_alternatives) {
        NEEDS("update-alternatives", "dpkg")
        hand_link_to_alternatives();
    }
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    REQUIRE(cudaenv({"link", "11.3"}).status == 0);
    const auto duration = Clock::now() - start;

    std::atomic<int> misses = 0;
    std::atomic<int> polls = 0;
    std::jthread reader([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); ++polls) {
            misses += path_exists(link / "bin/nvcc") ? 0 : 1;
        }
    });
    std::mt19937 random(1); // The same moments every time
    int killed = 0;
    for (int round = 0; round < 1000; ++round) {
        const Invocation invocation{
            {binary.string(), "link", round % 2 == 0 ? "12.4" : "11.3"}, variables, {}};
        const pid_t child = ::fork();
        if (child == 0) {
            ::close(STDOUT_FILENO);
            ::close(STDERR_FILENO);
            ::_exit(replace_process(invocation).status);
        }
        if (round % 3 == 0) {
            std::this_thread::sleep_for(duration * (random() % 100) / 100);
            ::kill(child, SIGKILL);
        }
        int status = 0;
        ::waitpid(child, &status, 0);
        killed += WIFSIGNALED(status) ? 1 : 0;
        REQUIRE((round % 3 == 0 || target() == (round % 2 == 0 ? recent : old)));
    }
    reader = {};
    CHECK(misses == 0);
    CHECK(polls > 1000);
    CHECK(killed > 0);
    CHECK(cudaenv({"link", "12.4"}).status == 0);
    CHECK(names_in(link.parent_path()) == Strings{"cuda", "cuda-11.3", "cuda-12.4"});
}

TEST_CASE_METHOD(Linked,
                 "link: a site's toolkit that needs a view gets one that all can read and use") {
    const fs::path conda = fake_conda_toolkit(root / "opt/conda", "12.0.76");
    set_mode(home, 0700);
    CHECK(cudaenv({"link", "12.0", "--dry-run"}).status == 0);
    CHECK_FALSE(path_exists(root / "var"));
    set_mode(link.parent_path(), 0555);
    CHECK_THAT(cudaenv_unprivileged({"link", "12.0"}).err, has("link " + conda.string() + "\n"));
    set_mode(link.parent_path(), 0755);

    CHECK(run({"sh", "-c", "umask 077; cudaenv link 12.0"}).status == 0);
    CHECK(is_within(target(), root / "var/lib/cudaenv/views"));
    CHECK(run({"find", (root / "var/lib/cudaenv/views").string(), "!", "-perm", "-o+r", "!",
               "-name", ".lock"})
              .out.empty());
    CHECK(exec_variables({"--cuda", "12.0"})["CUDA_HOME"] == target());
    CHECK(names_in(home).empty());
}
