#include "emit/shell.hpp"

#include "platform/files.hpp"

#include <chrono>

namespace cudaenv {
namespace {

/// A quoted word would not be taken for an alias. Backquotes cannot carry a line break, and tcsh
/// knows $'\n' from 6.23 on.
std::string tcsh_word(std::string_view text) {
    return replaced(replaced(posix_word(text), "!", R"('\!')"), "\n", R"('$'\n'')");
}

std::string as_tcsh(const Assignments& assignments) {
    std::string code; // Backquotes join the lines, so each statement has its own end.
    for (const auto& [name, value] : assignments) {
        refuse_any_of("\n", name, value.value_or(""), "a line break");
        code += value ? fmt::format("setenv {} {};\n", name, tcsh_word(*value))
                      : fmt::format("unsetenv {};\n", name);
    }
    return code;
}

/// The files and directories whose contents matter, with every place where a nearer pin could
/// appear.
Strings watched_files(const HookAnswer& answer) {
    Strings files;
    for (fs::path place = answer.directory; !place.empty(); place = directory_above(place)) {
        append(files, {(place / ".cudaversion").string(), (place / ".cuda-version").string()});
        if (path_exists(files.back()) || path_exists(files.end()[-2])) {
            break;
        }
    }
    for (const Strings* more : {&answer.files, &answer.clues, &answer.view_inputs}) {
        append(files, *more);
    }
    for (const std::string& link : {answer.link, answer.runtime}) {
        if (!link.empty()) {
            files.push_back(fs::path(link).parent_path().string());
        }
    }
    return files;
}

/// tcsh cannot read a file without a process, so it goes by times. Those have whole seconds, and
/// while a file is that new, it could change unseen. The hook then asks at each prompt.
std::string tcsh_watches(const HookAnswer& answer) {
    const auto now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
    Strings unchanged;
    for (const std::string& file : watched_files(answer)) {
        const auto status = file_status(file);
        const std::int64_t modified = status ? status->modified_ns / 1'000'000'000 : -1;
        unchanged.push_back(std::abs(now - modified) < 2
                                ? "0"
                                : fmt::format("-M {} == {}", tcsh_word(file), modified));
    }
    for (const std::string& path : answer.paths) {
        unchanged.push_back(fmt::format("-e {} == {:d}", tcsh_word(path), path_exists(path)));
    }
    std::string look;
    for (const std::string& name : answer.variables) { // Naming one that is unset is an error.
        look +=
            fmt::format("if ( $?{0} ) eval 'set _CUDAENV_NOW = $_CUDAENV_NOW:q/{0}${0}:q'; ", name);
    }
    look += fmt::format("if ( ( {} ) == 0 ) set _CUDAENV_NOW = :stale", join(unchanged, " && "));
    return fmt::format("set _CUDAENV_LOOK = {};\n", tcsh_word(look));
}

const Dialect tcsh_dialect{
    .word = tcsh_word,
    .export_pattern = "setenv {} {};\n",
    .unset_pattern = "unsetenv {};\n",
    .private_pattern = "set {} = {};\n",
    .list_pattern = "",
    .block_pattern = "{}",
    .call_pattern = "{};\n",
    .init_pattern = "set _CUDAENV_BINARY = {};\n{}",
    // The hook's _cudaenv_say reads escapes, so that a message needs no line break.
    .message =
        [](const std::string& text) { return replaced(replaced(text, "\\", "\\\\"), "\n", "\\n"); },
    .watches = tcsh_watches,
};

} // namespace

const Shell tcsh_shell{
    .name = "tcsh",
    .programs = "tcsh csh",
    .format = {"tcsh", "tcsh and csh", as_tcsh},
    .dialect = &tcsh_dialect,
    .hook_file = "shell/hook.tcsh",
    .completion_file = "completions/cudaenv.tcsh",
    .startup_file = "~/.tcshrc",
    .init_line = R"(eval "`cudaenv init`")",
    .has_function = false,
};

} // namespace cudaenv
