#include "platform/process.hpp"
#include "support/mirror_fixture.hpp"

#include <future>

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

using Fault = WebServer::Fault;

struct Faulty : Mirrored {
    Faulty() { publish_fake_toolkit("12.4.1"); }

    Outcome attempt() const { return cudaenv({"install", "12.4", "--timeout", "1"}); }

    void check_recovery() const {
        CHECK(attempt().status == 0);
        CHECK(stored() == Strings{"cuda-12.4.1"});
        CHECK(read(store / "cuda-12.4.1/nvvm/bin/cicc").size() == 300'000);
        CHECK(names_in(store / ".cudaenv/downloads").empty());
    }
};

} // namespace

TEST_CASE_METHOD(Faulty, "install faults: a passing one is overcome") {
    const auto [faults, offsets] = GENERATE(table<std::vector<Fault>, std::vector<bool>>({
        {{Fault::cut, Fault::cut}, {false, true, true}},
        {{Fault::stall}, {false, true}},
        {{Fault::cut, Fault::ignore_range}, {false, true, false}},
        {{Fault::server_error}, {false, false}},
    }));
    server.inject("cuda_nvcc", faults);
    check_recovery();
    std::vector<bool> resumed;
    for (const std::size_t offset : server.offsets("cuda_nvcc")) {
        resumed.push_back(offset > 0);
    }
    CHECK(resumed == offsets);
}

TEST_CASE_METHOD(Faulty, "install faults: a lasting one is named, and leaves no toolkit") {
    const auto [part, fault, times, message] =
        GENERATE(table<std::string, Fault, std::size_t, std::string>({
            {"cuda_nvcc", Fault::not_found, 1, "404"},
            {"cuda_nvcc", Fault::server_error, 4, "500"},
            {"cuda_nvcc", Fault::login_page, 1, "is a web page"},
            {"cuda_nvcc", Fault::endless, 1, "SHA-256"},
            {".json", Fault::login_page, 1, "is a web page"},
            {".json", Fault::not_found, 1, "404"},
        }));
    server.inject(part, std::vector(times, fault));
    const Outcome outcome = attempt();
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has(message));
    CHECK(server.offsets(part).size() == times);
    CHECK(stored().empty());
    check_recovery();
}

TEST_CASE_METHOD(Faulty, "install faults: a wrong hash is refused, and a password is not shown") {
    shell(fmt::format(
        "printf altered | dd of=$(echo {}/cuda/redist/cuda_nvcc/*) bs=1 seek=999 conv=notrunc",
        served));
    const Outcome outcome =
        cudaenv({"install", "12.4", "--mirror", replaced(server.url(), "//", "//me:secret@")});
    CHECK_THAT(outcome.err, has("SHA-256") && has("not unpacked"));
    CHECK_THAT(outcome.out + outcome.err, !has("secret"));
    CHECK(stored().empty());
}

TEST_CASE_METHOD(Faulty, "install faults: a full disk is foreseen, or else survived") {
    const fs::path file = served / "cuda/redist/redistrib_12.4.1.json";
    const std::string manifest = read(file);
    write(file, replaced(manifest, R"("size":")", R"("size":"9999999999)"));
    CHECK_THAT(attempt().err, has("is free"));
    write(file, manifest);

    // strace makes the kernel's answer that of a full disk, in the download and in the unpacking.
    NEEDS("strace")
    const std::string sum =
        sha256(served / "cuda/redist/cuda_nvcc/cuda_nvcc-12.4.1-archive.tar.xz");
    for (const std::string& path : {"downloads/" + sum, std::string("staging/nvvm/bin/cicc")}) {
        const Outcome outcome =
            run({"strace", "-fo/dev/null", "-P", (store / ".cudaenv" / path).string(),
                 "-einject=write:error=ENOSPC", "cudaenv", "install", "12.4"});
        CHECK_THAT(outcome.err, has("free some space"));
        CHECK(stored().empty());
    }
    check_recovery();
}

TEST_CASE_METHOD(Faulty,
                 "install faults: after Ctrl-C or kill -9 in a download, the next run resumes") {
    const std::string signal = GENERATE("INT", "KILL");
    server.inject("cuda_nvcc", {Fault::stall});
    const Outcome outcome =
        run({"sh", "-c",
             fmt::format("(until find {} -size +100k | grep -q downloads; do sleep 0.05; done; "
                         "kill -{} $$) & exec cudaenv install 12.4",
                         store, signal)});
    CHECK(outcome.status == (signal == "INT" ? 130 : 137));
    CHECK(stored() == (signal == "INT" ? Strings{} : Strings{"staging"}));
    CHECK(contains(outcome.err, "the same command resumes") == (signal == "INT"));
    CHECK(json({"list"})["toolkits"].empty());
    fake_cudnn(component("cudnn") / "include", component("cudnn") / "lib", "9.1.0");
    publish("9.1.0", "cudnn", "cuda11");
    install("11.8");
    REQUIRE(cudaenv({"install", "11.8", "--cudnn", "9"}).status ==
            0); // Another install spares the download.
    cudaenv({"uninstall", "--cudnn", "9"});
    check_recovery();
    CHECK(server.offsets("cuda_nvcc").back() > 0);
}

TEST_CASE_METHOD(
    Faulty, "install faults: kill -9 at any change to the disk leaves a whole toolkit or none") {
    NEEDS("strace")
    const bool is_addition = GENERATE(false, true);
    const bool can_exchange = !is_addition || GENERATE(true, false); // NFS cannot.
    const Strings command{"cudaenv", "install", "12.4", "--with", "npp"};
    int kills = 0;
    for (const char* call : {"mkdir", "rename", "symlink", "rmdir"}) {
        for (int nth = 1;; nth += 1 + nth / 4) {
            remove_tree(store);
            if (is_addition) {
                REQUIRE(attempt().status == 0);
            }
            Strings traced{"strace", "-o/dev/null",
                           fmt::format("-einject={}:signal=KILL:when={}", call, nth)};
            if (!can_exchange) {
                traced.emplace_back("-einject=renameat2:error=EINVAL");
            }
            traced.insert(traced.end(), command.begin(), command.end());
            if (run(traced).status == 0) {
                break;
            }
            ++kills;
            const auto listed = json({"list"});
            CHECK(listed["broken"].empty());
            CHECK(listed["toolkits"].size() ==
                  (path_exists(store / "cuda-12.4.1/lib64/libcublas.so") ? 1 : 0));
            CHECK(run(command).status == 0);
            CHECK(path_exists(store / "cuda-12.4/lib/libnpp.so"));
            check_recovery();
        }
    }
    CHECK(kills > 10);
}

TEST_CASE_METHOD(Faulty, "install faults: of two at once, one waits and then has nothing to do") {
    server.inject("cuda_nvcc", {Fault::stall});
    const Outcome both =
        run({"sh", "-c",
             "cudaenv install 12.4 --timeout 1 & cudaenv install 12.4 --timeout 1 && wait $!"});
    CHECK(both.status == 0);
    CHECK_THAT(both.out, has("Installed") && has("already here"));
    CHECK_THAT(both.err, has("waiting for another"));
    check_recovery();
}

TEST_CASE_METHOD(Faulty, "install faults: an archive that leaves the tree or explodes is refused") {
    const std::string making = GENERATE(
        "touch top/x; tar -Pcf a --transform 's,x,../../../x,' top",
        "touch top/x; tar -Pcf a --transform \"s,top/x,$HOME/x,\" top",
        "ln -s $HOME top/out; tar -cf a top",
        "ln -s ../../.. top/out; touch x; tar -cf a top/out x --transform 's,^x,top/out/x,'",
        "mkdir top/d; ln -s .. top/d/up; ln -s d/up/.. top/out; tar -cf a top/d top/out",
        "touch top/x; ln top/x top/y; tar -Pcf a top/x top/y --transform 's,top/x,../../x,RS'",
        "mkfifo top/pipe; tar -cf a top", "truncate -s 1G top/zeros; tar -Scf a top");
    shell("mkdir -p work/top; cd work; " + making);
    publish_file("12.4.1", "libcublas", home / "work/a");
    CHECK_THAT(attempt().err, has("it is refused"));
    CHECK(stored().empty());
    CHECK_FALSE(path_exists(home / "x"));
}
