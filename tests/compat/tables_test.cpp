#include "compat/architectures.hpp"
#include "compat/releases.hpp"
#include "compat/sources.hpp"
#include "support/testing.hpp"

using namespace cudaenv;

namespace {

Version version(const std::string& text) {
    return Version::parse(text).value_or(Version{});
}

} // namespace

TEST_CASE("compat: a GPU gets its own architecture, or the nearest lower one that runs on it") {
    const auto [toolkit, gpu, expected] = GENERATE(table<std::string, std::string, std::string>({
        {"11.0", "8.6", "8.0"},
        {"11.7", "8.9", "8.6"},
        {"11.4", "8.7", "8.7"},
        {"10.0", "9.0", "7.5"},
        {"12.8", "10.3", "10.0"},
        {"10.2", "3.0", "3.0"},
        {"11.0", "3.0", ""},
        {"13.0", "7.0", ""},
    }));
    CAPTURE(toolkit, gpu);
    CHECK(architecture_for(version(gpu), architectures_of(version(toolkit)))
              .value_or(Version{})
              .text() == expected);
}

TEST_CASE("compat: the release is told only where the builds allow one") {
    const auto [series, nvcc, cudart, expected] =
        GENERATE(table<std::string, std::string, std::string, std::string>({
            {"12.4", "12.4.131", "", "12.4.1"},
            {"12.4", "", "12.4.99", "12.4.0"},
            {"12.3", "", "12.3.101", ""},
            {"13.0", "13.0.88", "13.0.96", ""},
            {"11.8", "", "", ""},
            {"13.5", "13.5.99", "", ""},
            {"14.0", "14.0.1", "", ""},
        }));
    CAPTURE(series, nvcc, cudart);
    Toolkit toolkit;
    toolkit.version = version(series);
    toolkit.nvcc_build = Version::parse(nvcc);
    infer_release(toolkit, Version::parse(cudart));
    CHECK(toolkit.release.value_or(Version{}).text() == expected);
}

TEST_CASE("tables: a Jetson has archives of its own before CUDA 13") {
    CHECK(manifest_platform("sbsa-linux", true, {{12, 6}}) == "linux-aarch64");
    CHECK(manifest_platform("sbsa-linux", true, {{13, 0}}) == "linux-sbsa");
    CHECK(manifest_platform("sbsa-linux", false, {{12, 6}}) == "linux-sbsa");
    CHECK(manifest_platform("x86_64-linux", true, {{12, 6}}) == "linux-x86_64");
}
