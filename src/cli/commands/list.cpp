#include "cli/common.hpp"
#include "cli/json.hpp"
#include "cli/listing.hpp"
#include "cli/options.hpp"

namespace cudaenv {
namespace {

int run_list(Session& session, const Arguments& arguments) {
    if (arguments.has("--remote")) {
        return list_remote(session, arguments);
    }
    if (arguments.has("--from") || arguments.has("--mirror")) {
        throw UsageError("--from and --mirror go with --remote", "run: cudaenv list --remote");
    }
    if (arguments.has("--json")) {
        print(list_json(session));
    } else {
        print_toolkits(session);
    }
    return exit_done;
}

} // namespace

Command list_command() {
    return {"list",
            "Show the toolkits and libraries on this machine",
            {},
            {{"--remote", "", "show the versions that can be installed"},
             {"--from", "SOURCE", "with --remote: nvidia, conda-forge or pypi", Completes::source},
             {"--mirror", "URL", "with --remote: a copy of NVIDIA's server"},
             json_option()},
            {"cudaenv list", "cudaenv list --json", "cudaenv list --remote"},
            run_list,
            {"versions"}};
}

} // namespace cudaenv
