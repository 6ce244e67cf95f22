#pragma once

#if CATCH2_MAJOR >= 3
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "core/path.hpp"
#include "core/text.hpp"

namespace cudaenv::testing {

/// A matcher for text that contains `part`.
inline auto has(const std::string& part) {
#if CATCH2_MAJOR >= 3
    return Catch::Matchers::ContainsSubstring(part);
#else
    return Catch::Matchers::Contains(part);
#endif
}

/// The program under test: the one that was built, or the one that CUDAENV_TEST_BINARY names.
std::string tested_binary();

/// A directory that scripts/fetch-test-tools makes.
fs::path test_tool(const std::string& name);

/// Whether all `needs` are here. Each is a test tool's name, a directory's path or a program in
/// /usr/bin. A missing one is reported as a skip, which in CI is a failure.
bool have(const Strings& needs);

} // namespace cudaenv::testing

#define NEEDS(...)                                                                                 \
    if (!cudaenv::testing::have({__VA_ARGS__})) {                                                  \
        return;                                                                                    \
    }
