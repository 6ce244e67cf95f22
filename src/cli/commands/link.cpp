#include "cli/common.hpp"

namespace cudaenv {

Command link_command() {
    return {
        "link",
        is_windows ? "Show or switch the toolkit of programs that start from the desktop"
                   : "Show or switch /usr/local/cuda",
        {"", "[VERSION]", "a version, a name, a path, or - for the previous target",
         Completes::toolkit},
        {{"--dry-run", "", "say what would be done, and leave the link alone"},
         {"--force", "", "link a toolkit even if other users cannot read it, or can change it"}},
        {"cudaenv link", "cudaenv link 12.4 --dry-run", "cudaenv link -"},
        run_link};
}

} // namespace cudaenv
