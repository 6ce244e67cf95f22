#include "cli/common.hpp"

namespace cudaenv {

namespace {

/// Puts one flag for each kind of library in front of the option `before`.
Command with_library_flags(Command command, std::string_view before, const Parameter& flag) {
    for (const LibraryKind& kind : library_kinds()) {
        command.options.insert(
            std::ranges::find(command.options, before, &Parameter::flag),
            {"--" + kind.key, flag.value, replaced(flag.help, "{}", kind.name), flag.completes});
    }
    return command;
}

} // namespace

Command install_command() {
    const Command command{
        "install",
        "Get a toolkit or a library, without root and without touching the driver",
        {"", "[VERSION]", "by default, the toolkit and libraries that the pin names",
         Completes::release},
        {{"--profile", "NAME",
          "minimal, or default, which adds the libraries for PyTorch extensions",
          Completes::profile},
         {"--with", "COMPONENT", "one more component, also later; can be repeated",
          Completes::component},

         {"--from", "SOURCE", "nvidia, conda-forge, pypi or a .run file", Completes::source},
         {"--mirror", "URL", "a copy of NVIDIA's server, or a directory from --download-only"},
         {"--download-only", "DIR",
          "install nothing, and make DIR a mirror for a machine with no network",
          Completes::directory},
         {"--sha256", "SUM", "the sum that a .run file or a library's file must have"},
         {"--prefix", "DIR", "install into this directory, for every user", Completes::directory},
         {"--timeout", "SECONDS", "how long a download may stall; by default, 60"},
         {"--force", "", "install even if it is here already"},
         {"--dry-run", "", "show the components, their size and the licence"}},
        {"cudaenv install", "cudaenv install 12.4 --profile minimal --with cublas",
         "cudaenv install 12.4 --cudnn 9 --from conda-forge"},
        run_install};
    return with_library_flags(command, "--from",
                              {"", "VERSION|FILE", "this {} for the toolkit, or an archive of it",
                               Completes::library_to_get});
}

Command uninstall_command() {
    const Command command{"uninstall",
                          "Remove a toolkit or a library that cudaenv installed",
                          {"", "[VERSION]",
                           "the toolkit's version, or gcc-N for a compiler that sync got",
                           Completes::installed},
                          {{"--prefix", "DIR", "from this directory", Completes::directory},
                           {"--force", "", "even if the default or /usr/local/cuda uses it"}},
                          {"cudaenv uninstall 12.4", "cudaenv uninstall --cudnn 8.9"},
                          run_uninstall};
    return with_library_flags(command, "--prefix",
                              {"", "VERSION",
                               "remove this {} instead; with a toolkit's version, only its build",
                               Completes::library});
}

} // namespace cudaenv
