// What the real conda client, pip and uv are asked for, leave behind, and say when they fail.

#include "platform/trees.hpp"
#include "support/mirror_fixture.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

TEST_CASE_METHOD(Mirrored, "clients: a later component comes alone, and its program is on PATH") {
    NEEDS("cuda-13.0", "uv")
    reach_package_indexes();
    make_link(base / "bin/uv", test_tool("uv") / "bin/uv");
    const std::string source = GENERATE("conda-forge", "pypi");
    CAPTURE(source);
    const std::string version = source == "pypi" ? "13.0" : "12.4";
    directory = project("p", version);
    // conda would take this for the driver's CUDA, and refuse a newer one.
    variables["CONDA_OVERRIDE_CUDA"] = "11.2";
    REQUIRE(cudaenv({"install", "--from", source, "--profile", "minimal"}).status == 0);

    CHECK_THAT(cudaenv({"install", "--with", "compute-sanitizer", "--dry-run"}).out,
               has("Would add sanitizer_api to") && has("sanitizer") && !has("nvcc") &&
                   !has("nvvm"));
    REQUIRE(cudaenv({"install", "--with", "compute-sanitizer"}).status == 0);
    CHECK_THAT(cudaenv({"exec", "--", "compute-sanitizer", "--version"}).out,
               has("Compute Sanitizer"));
    CHECK_THAT(cudaenv({"exec", "--", "nvcc", "--version"}).out, has("release " + version));

    const std::uint64_t full = disk_usage({home}).bytes;
    CHECK(cudaenv({"uninstall", version}).status == 0);
    CHECK(cudaenv({"prune"}).status == 0);
    CHECK(full > 100'000'000);
    CHECK(disk_usage({home}).bytes < 10'000);
}

TEST_CASE_METHOD(Mirrored, "clients: one that cannot reach its server ends in a cause and a fix") {
    NEEDS("cuda-13.0", "uv")
    reach_package_indexes();
    std::erase_if(variables, [](const auto& each) {
        return contains(lower(each.first), "proxy") || contains(each.first, "_INDEX");
    });
    variables.erase("CONDA_PKGS_DIRS"); // It holds an index from before.
    const std::string closed = WebServer(served).url();
    write(
        home / ".condarc",
        fmt::format("channel_alias: {0}\nmirrored_channels:\n  conda-forge: [\"{0}\"]\n", closed));
    variables.insert({{"MAMBA_REMOTE_MAX_RETRIES", "0"},
                      {"UV_DEFAULT_INDEX", closed},
                      {"UV_HTTP_RETRIES", "0"},
                      {"PIP_INDEX_URL", closed},
                      {"PIP_RETRIES", "1"}});
    const std::string client = GENERATE("conda", "pip3", "uv");
    CAPTURE(client);
    if (client != "conda") {
        make_link(base / "bin" / client, test_tool("uv") / "bin" / client);
    }
    const Outcome outcome =
        cudaenv({"install", "13.0", "--from", client == "conda" ? "conda-forge" : "pypi"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has("cannot reach its server") && has("--download-only") &&
                                !has("staging") && !has(".cudaenv/"));
    CHECK(stored().empty());
}
