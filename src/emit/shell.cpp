#include "emit/shell.hpp"

#include "core/error.hpp"

namespace cudaenv {

const Shell* shell_named(std::string_view name) {
    const auto found = std::ranges::find_if(all_shells, [&](const Shell* shell) {
        return shell->name == name || is_one_of(name, split(shell->programs, ' '));
    });
    return found != all_shells.end() ? *found : nullptr;
}

const Shell& find_shell(std::string_view name) {
    std::string_view plain = name.substr(name.rfind('/') + 1);
    consume(plain, "-");
    if (const Shell* shell = shell_named(plain); shell != nullptr && shell->dialect != nullptr) {
        return *shell;
    }
    throw UsageError(
        fmt::format("there is no integration for the shell '{}'", name),
        "name bash, zsh, fish, tcsh, pwsh or nu; any other can use cudaenv env or cudaenv exec");
}

const Shell& calling_shell(const std::vector<Ancestor>& above, const Variables& variables) {
    Strings programs;
    std::ranges::transform(above, std::back_inserter(programs), &Ancestor::program);
    programs.push_back(fs::path(value_of(variables, "SHELL")).filename().string());
    for (const std::string& program : programs) {
        for (const Shell* shell : all_shells) {
            // A version or ".exe" may follow, but two letters start too many other names.
            const auto is_it = [&](const std::string& name) {
                return name.size() > 2 ? lower(program).starts_with(name) : program == name;
            };
            if (std::ranges::any_of(split(shell->programs, ' '), is_it)) {
                return *shell;
            }
        }
    }
    return sh_shell;
}

const Shell& hooked_shell_for(const Shell& caller) {
    return find_shell(caller.dialect != nullptr ? caller.name : caller.nearest_hook);
}

void require_native_shell(std::string_view name) {
    if (const Shell* shell = shell_named(name); shell != nullptr && shell->is_unix && is_windows) {
        throw UsageError(fmt::format("{} cannot take a Windows Path", name),
                         "name pwsh or cmd, or there use: cudaenv exec -- COMMAND");
    }
}

} // namespace cudaenv
