#include "emit/shell.hpp"

#include "core/unicode.hpp"

namespace cudaenv {
namespace {

/// Curly quotes end a string too, so whatever is not plain ASCII is given by its number.
std::string powershell_word(std::string_view text) {
    std::string word = "\"";
    for (const char16_t unit : to_utf16(text)) {
        if (unit < ' ' || unit > '~') {
            word += fmt::format("$([char]{})", static_cast<int>(unit));
            continue;
        }
        word += unit == '"' || unit == '$' || unit == '`' ? "`" : "";
        word += static_cast<char>(unit);
    }
    return word + '"';
}

} // namespace

const Dialect powershell_dialect{
    .word = powershell_word,
    .export_pattern = "$env:{} = {}\n",
    .unset_pattern = "$env:{} = $null\n",
    .private_pattern = "$global:{} = {}\n",
    .saved_path_pattern = "$env:{} = {}\n", // A venv's Activate.ps1 keeps it there.
    .list_pattern = "$global:{} = @({})\n",
    .separator = ", ",
    .block_pattern = ". {{\n{}}}\n",
    .print_pattern = "{}\n",
    .if_unchanged_pattern = "if (@({}) -contains $PID -and \"$($PWD.ProviderPath):$env:PATH\" -ceq "
                            "{}) {{\n{}}} else {{\n{}}}\n",
    .call_pattern = "& {}\n",
};

namespace {

std::string as_powershell(const Assignments& assignments) {
    for (const auto& [name, value] : assignments) {
        require_utf8(value.value_or(""));
    }
    return powershell_dialect.assign_all(assignments);
}

} // namespace

const Shell powershell{
    .name = "pwsh",
    .programs = "pwsh powershell",
    .format = {"pwsh", "PowerShell", as_powershell},
    .is_unix = false,
    .dialect = &powershell_dialect,
    .hook_file = "shell/hook.ps1",
    .completion_file = "completions/cudaenv.ps1",
    .startup_file = "$PROFILE",
    .init_line = "cudaenv init | Out-String | Invoke-Expression",
};

} // namespace cudaenv
