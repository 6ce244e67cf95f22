#include "platform/host.hpp"
#include "support/mirror_fixture.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

/// A release on loopback, with the real binary for this processor and a stand-in for another.
struct Released : Mirrored {
    std::string archive =
        fmt::format("cudaenv-0.1.0-linux-{}.tar.gz", split(multiarch_name(), '-').front());
    fs::path prefix = home / "it's $(touch ran)";

    Released() {
        make_folders(served);
        write(base / "release/share/man/man1/cudaenv.1", "manual");
        write_script(base / "release/bin/cudaenv",
                     fmt::format("exec {} \"$@\"", shell_word(tested_binary())));
        shell(fmt::format(
            "cd {}; tar -czf {} -C .. release; echo other >cudaenv-0.1.0-linux-riscv64.tar.gz; "
            "sha256sum cudaenv-* >SHA256SUMS",
            served, archive));
    }

    Outcome install_release(Strings options = {}) const {
        options.insert(options.begin(), {CUDAENV_SOURCE "/scripts/install.sh", "--prefix",
                                         prefix.string(), server.url()});
        return run(options);
    }
};

/// The scripts of action.yml's steps.
Strings steps_of_action() {
    Strings steps;
    bool is_inside = false;
    for (const std::string& line : split(read(CUDAENV_SOURCE "/action.yml"), '\n')) {
        is_inside = is_inside && line.starts_with("        ");
        if (is_inside) {
            steps.back() += line + "\n";
        } else if (trim(line) == "run: |") {
            is_inside = true;
            steps.emplace_back();
        }
    }
    return steps;
}

} // namespace

TEST_CASE_METHOD(Released,
                 "release: the script installs, and edits a start-up file only when asked") {
    write(home / ".bashrc", "# mine");
    const Outcome outcome = install_release();
    CHECK_THAT(outcome.out, has("Installed cudaenv 0.") && has(" init)"));
    CHECK(read(prefix / "share/man/man1/cudaenv.1") == "manual");
    CHECK(names_in(prefix / "bin") == Strings{"cudaenv"});
    CHECK(read(home / ".bashrc") == "# mine");

    for (int time = 0; time < 2; ++time) {
        CHECK(install_release({"--add-to", (home / ".bashrc").string()}).status == 0);
    }
    CHECK(split(trim(read(home / ".bashrc")), '\n').size() == 2);
    CHECK(run({"bash", "-c", ". ./.bashrc; type -t cudaenv"}).out == "function\n");
    CHECK_FALSE(path_exists(home / "ran"));
    CHECK_THAT(install_release({"--add-to", ".tcshrc"}).err, has("bash and zsh"));
    CHECK(install_release({"--prefix"}).status == 2);
}

TEST_CASE_METHOD(Released, "release: a wrong sum or a cut download leaves the old binary") {
    write_script(prefix / "bin/cudaenv", "echo old");
    const auto [fault, cause] =
        GENERATE(table<std::string, std::string>({{"sum", "wrong SHA-256"},
                                                  {"cut", "cannot download"},
                                                  {"page", "lists no archive"},
                                                  {"script", ""}}));
    CAPTURE(fault);
    if (fault == "sum") {
        append_to_file(served / archive, "x");
    } else if (fault == "cut") {
        server.inject(archive, {WebServer::Fault::cut});
    } else if (fault == "page") {
        server.inject("SHA256SUMS", {WebServer::Fault::login_page});
    }
    const Outcome outcome =
        fault == "script"
            ? run({"sh", "-c", R"(head -n -6 "$0" | sh -s -- --prefix "$1" "$2")",
                   CUDAENV_SOURCE "/scripts/install.sh", prefix.string(), server.url()})
            : install_release();
    CHECK(outcome.status != 0);
    CHECK_THAT(outcome.err, has(cause));
    CHECK(run({(prefix / "bin/cudaenv").string()}).out == "old\n");
    CHECK(names_in(prefix / "bin") == Strings{"cudaenv"});
}

TEST_CASE_METHOD(Released,
                 "release: the action's steps sync, name a cache by the pin, and export") {
    publish_fake_toolkit("12.4.1");
    write_script(
        component("cuda_nvcc") / "bin/nvcc",
        R"([ "$1" != -o ] || { printf '#!/bin/sh\necho cudaenv runtime-file $CUDA_HOME/lib64/libcudart.so; echo cudaenv error 35 cudaErrorInsufficientDriver; exit 1\n' >"$2"; chmod +x "$2"; })");
    write(component("cuda_nvcc") / "lib/libcudart.so", "");
    write(component("cuda_nvcc") / "nvvm/bin/cicc", "");
    publish("12.4.1", "cuda_nvcc");
    const fs::path pin = project("clone", "12.4") / ".cudaversion";
    directory = project("clone/below", "");
    remove_tree(binary);
    const std::string path = variables["PATH"];
    for (const char* name : {"GITHUB_PATH", "GITHUB_ENV", "GITHUB_OUTPUT", "RUNNER_TEMP"}) {
        variables[name] = (base / name).string();
    }
    variables.insert({{"GITHUB_ACTION_PATH", CUDAENV_SOURCE},
                      {"RELEASE_URL", server.url()},
                      {"SYNC_ARGUMENTS", "--mirror " + server.url()}});
    // This stands in for the runner, and returns the steps' outputs.
    const auto job = [&] {
        write(base / "GITHUB_OUTPUT", "");
        for (const std::string& step : steps_of_action()) {
            const Outcome outcome = run({"bash", "-eo", "pipefail", "-c", step});
            REQUIRE(outcome.status == 0);
            variables["PATH"] = split(read(base / "GITHUB_PATH"), '\n').front() + ":" + path;
        }
        return split(read(base / "GITHUB_OUTPUT"), '\n');
    };

    const Strings outputs = job();
    CHECK(outputs.at(1) == fmt::format("path={}", store));
    CHECK(outputs.at(2) == "cuda-version=12.4");
    CHECK_THAT(read(base / "GITHUB_ENV"), has(fmt::format("CUDA_HOME={}/cuda-12.4", store)));
    CHECK_THAT(read(base / "GITHUB_PATH"), has("cuda-12.4.1/bin\n"));
    remove_tree(served / "cuda"); // With the cache, nothing is downloaded.
    CHECK(job() == outputs);
    write(pin, "12.4.1");
    CHECK(job().at(0) != outputs.at(0));
}

TEST_CASE_METHOD(Sandbox,
                 "quickstart: with no toolchain to be had, it stops and names what is missing") {
    for (const char* name :
         {"bash", "nproc", "dirname", "realpath", "sed", "sort", "head", "env", "make"}) {
        make_link(base / "bin" / name, fs::path("/usr/bin") / name);
    }
    write_script(base / "bin/g++", "echo 10");
    variables["PATH"] = (base / "bin").string();
    const Outcome outcome = run({CUDAENV_SOURCE "/scripts/quickstart"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has("g++ 12 or later (this is 10)") && has("CMake 3.18") &&
                                !has("  make") && has("micromamba") && has("prebuilt") &&
                                !has("not found"));
}

TEST_CASE_METHOD(Sandbox, "quickstart: one unknown package does not stop the others") {
    // These are doubles, since a test must not install packages.
    write_script(base / "bin/sudo", R"([ "$1" = -n ] || exec "$@")");
    write_script(base / "bin/apt-get", R"(echo "$*" >>~/called)");
    write_script(base / "bin/dpkg-query", "exit 1");
    write_script(
        base / "bin/apt-cache",
        R"(case $2 in *known*) echo '  Candidate: 1:2.0';; *gone*) echo '  Candidate: (none)';; esac)");
    const Outcome outcome =
        run({"bash", "-euo", "pipefail", "-c", ". \"$0\"; install_packages absent known:a:b gone",
             CUDAENV_SOURCE "/scripts/lib.sh"});
    CHECK(read(home / "called").ends_with("--no-install-recommends known\n"));
    CHECK_THAT(outcome.err, has("does not have: absent gone"));
}
