#include "cli/command.hpp"

namespace cudaenv {

Command sync_command() {
    return {"sync",
            "Get, pin and prove the CUDA that this project needs",
            {},
            {{"--dry-run", "", "show the plan and its sizes, and change nothing"},
             {"--check", "",
              "change nothing, and fail if the pin is missing, unmet or at odds with the project"},
             {"--exact", "", "write the exact releases into the pin"},
             {"--from", "SOURCE", "nvidia, conda-forge, pypi or a .run file", Completes::source},
             {"--mirror", "URL", "a copy of NVIDIA's server, or a directory from --download-only"},
             {"--download-only", "DIR",
              "install nothing, and make DIR a mirror for a machine with no network",
              Completes::directory},
             {"--timeout", "SECONDS", "how long a download may stall; by default, 60"},
             {"--force", "", "get a toolkit even where the project's own environment has one"}},
            {"cudaenv sync", "cudaenv sync --from conda-forge --dry-run", "cudaenv sync --check"},
            run_sync};
}

} // namespace cudaenv
