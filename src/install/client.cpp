#include "install/source.hpp"

#include "platform/host.hpp"

namespace cudaenv {

void run_client(Invocation client) {
    const bool is_watched = is_terminal(Stream::error);
    if (!is_watched) {
        client.arguments.emplace_back("--quiet");
    }
    const Completion run =
        run_captured(client, std::chrono::hours(24),
                     is_watched ? Child::Output::shown : Child::Output::captured);
    if (!run.succeeded()) {
        const std::string_view said = trim(run.output);
        throw Error(fmt::format("{} failed with status {}{}{}", client.arguments.front(),
                                run.status, said.empty() ? "" : ": ",
                                one_line(said.substr(said.size() -
                                                     std::min<std::size_t>(said.size(), 400)))),
                    "correct that, and run the same command again");
    }
}

Variables client_variables(const Supplies& supplies) {
    Variables variables = supplies.variables;
    if (is_under_sudo()) {
        for (const char* name : {"MAMBA_ROOT_PREFIX", "CONDA_PKGS_DIRS", "PIP_CACHE_DIR",
                                 "UV_CACHE_DIR", "XDG_CACHE_HOME", "XDG_DATA_HOME"}) {
            variables.erase(name);
        }
        variables["HOME"] = (supplies.machine.root / "root").string();
    }
    return variables;
}

std::string one_line(std::string_view text) {
    return join(words_in(text.substr(0, 600), " \r\n"), " ");
}

} // namespace cudaenv
