#include "support/mirror_fixture.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

struct Stores : Mirrored {
    fs::path scratch = base / "scratch";
    fs::path site_settings = root / "etc/cudaenv/config.toml";
    fs::path own_settings = home / ".config/cudaenv/config.toml";

    Stores() {
        publish_fake_toolkit("12.4.1");
        publish_fake_toolkit("12.6.0");
        make_folders(scratch);
    }

    void name_site_store(const std::string& path) const {
        write(site_settings, fmt::format("{}store = '{}'\n", read(site_settings), path));
    }

    std::string entries_where(const std::string& test) const {
        return run({"sh", "-c", fmt::format("find {} ! -type l ! -name lock {}", scratch, test)})
            .out;
    }
};

} // namespace

TEST_CASE_METHOD(Stores, "stores: the setting moves new installs, and earlier ones stay usable") {
    REQUIRE(cudaenv({"install", "12.4"}).status == 0);
    write(own_settings, "store = '${SCRATCH}/$USER'\n");
    variables.insert({{"SCRATCH", scratch.string()}, {"USER", "me"}});
    directory = project("p", "12.6");
    Terminal terminal(*this, "bash");
    REQUIRE(cudaenv({"install"}).status == 0);
    terminal.run("true");
    CHECK(terminal.variables()["CUDA_HOME"] == scratch / "me/cuda-12.6.0");
    CHECK(exec_variables({"--cuda", "12.4"})["CUDA_HOME"] == store / "cuda-12.4.1");
    CHECK(cudaenv({"uninstall", "12.4"}).status == 0);
    CHECK(cudaenv({"uninstall", "12.6"}).status == 0);
    CHECK(json({"list"})["toolkits"].empty());
}

TEST_CASE_METHOD(Stores, "stores: a setting that names no directory stops install alone") {
    const auto [value, message] = GENERATE(table<std::string, std::string>({
        {"'$SCRATCH/cuda'", "$SCRATCH, which is not set"},
        {"'/a/${b'", "starts no variable"},
        {"'scratch'", "absolute path"},
        {"''", "absolute path"},
        {"true", "takes one value"},
        {"'/a:b'", "contains ':'"},
    }));
    write(own_settings, "store = " + value + "\n");
    const Outcome outcome = cudaenv({"install", "12.4"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has(message) && has("config.toml, line 1"));
    CHECK_FALSE(path_exists(store));
    install("11.8");
    CHECK(cudaenv({"exec", "--cuda", "11.8", "nvcc"}).out == "release 11.8\n");
}

TEST_CASE_METHOD(Stores,
                 "stores: the site's is for all, and who may not write there has their own") {
    name_site_store(scratch.string());
    shell("umask 077; cudaenv install 12.4");
    CHECK(entries_where("! -perm -o=r").empty());
    CHECK(entries_where("-perm -g=w").empty());
    set_mode(scratch, 0555);
    CHECK_THAT(cudaenv_unprivileged({"install", "12.4"}).out, has("already here"));
    CHECK(cudaenv_unprivileged({"install", "12.6"}).status == 0);
    CHECK(stored() == Strings{"cuda-12.6.0"});
    CHECK_THAT(cudaenv_unprivileged({"uninstall", "12.4"}).err, has("may not write"));
}

TEST_CASE_METHOD(Stores, "stores: a site's setting with a variable gives each user a private one") {
    name_site_store(scratch.string() + "/$USER");
    variables["USER"] = "me";
    shell("umask 077; cudaenv install 12.4");
    CHECK(path_exists(scratch / "me/cuda-12.4.1"));
    CHECK(entries_where("-path '*/me*' -perm -o=r").empty());
}

TEST_CASE_METHOD(Stores, "stores: a group-writable one stays so throughout, under any umask") {
    name_site_store(scratch.string());
    set_mode(scratch, 0775);
    fake_cudnn(component("cudnn") / "include", component("cudnn") / "lib", "9.1.0");
    publish("9.1.0", "cudnn", "cuda12");
    shell("umask 077; cudaenv install 12.4 --cudnn 9; cudaenv install 12.4 --with npp");
    CHECK(entries_where("! -perm -g=rw").empty());
    CHECK(entries_where("-path '*/scratch/*' -type d ! -perm -g=s").empty());
}

TEST_CASE_METHOD(Stores, "stores: a toolkit from before the setting gains components where it is") {
    REQUIRE(cudaenv({"install", "12.4", "--profile", "minimal"}).status == 0);
    const fs::path settings = home / ".config/cudaenv/config.toml";
    write(settings, fmt::format("store = '{}'\n", scratch));
    CHECK_THAT(cudaenv({"install", "12.4", "--with", "npp"}).out, has("Adding npp to"));
    CHECK(path_exists(store / "cuda-12.4.1/lib/libnpp.so"));
    CHECK(names_in(scratch, "cuda").empty());
    CHECK(server.offsets("cuda_nvcc").size() == 1);

    // Gigabytes must not go to the home because of a slip further down.
    append_to_file(settings, "[[toolkit]]\npath = 'relative'\n");
    CHECK_THAT(cudaenv({"install", "12.4", "--force", "--mirror", server.url()}).err,
               has("error") && has("absolute path"));
    CHECK(server.offsets("cuda_nvcc").size() == 1);
}
