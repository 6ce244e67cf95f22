#include "cli/common.hpp"

namespace cudaenv {

Command modulefiles_command() {
    return {
        "modulefiles",
        "Write a modulefile for each toolkit and library, in Lua and Tcl",
        {"", "DIR", "a directory for MODULEPATH", Completes::directory},
        {{"--force", "", "also replace or remove modulefiles that cudaenv wrote on other hosts"}},
        {"cudaenv modulefiles ~/modulefiles"},
        run_modulefiles};
}

} // namespace cudaenv
