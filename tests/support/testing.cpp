#include "support/testing.hpp"

#include "platform/files.hpp"
#include "platform/host.hpp"

namespace cudaenv::testing {

std::string tested_binary() {
    return lookup(process_variables(), "CUDAENV_TEST_BINARY").value_or(CUDAENV_BINARY);
}

fs::path test_tool(const std::string& name) {
    const fs::path tools =
        lookup(process_variables(), "CUDAENV_TEST_TOOLS").value_or(CUDAENV_BUILD "/test-tools");
    return real_path(tools).value_or(tools) / name;
}

bool have(const Strings& needs) {
    for (const std::string& need : needs) {
        if (is_folder(need.starts_with('/') ? fs::path(need) : test_tool(need)) ||
            is_program(fs::path("/usr/bin") / need)) {
            continue;
        }
        if (!value_of(process_variables(), "CI").empty()) {
            FAIL(need << " is missing, and CI allows no test to skip");
        }
        WARN("Skipped: this needs " << need << ", which scripts/test installs where it can");
        return false;
    }
    return true;
}

} // namespace cudaenv::testing
