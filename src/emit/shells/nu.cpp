#include "emit/shell.hpp"

#include "core/unicode.hpp"

namespace cudaenv {
namespace {

std::string nu_word(std::string_view text) {
    std::string word = "\"";
    for (const char each : valid_utf8(text)) {
        word += each == '"' || each == '\\' ? std::string{'\\', each}
                : static_cast<unsigned char>(each) < ' '
                    ? fmt::format("\\u{{{:x}}}", static_cast<int>(each))
                    : std::string(1, each);
    }
    return word + '"';
}

/// Nushell cannot evaluate code, so each statement is a list that shell/hook.nu carries out.
const Dialect nu_dialect{
    .word = nu_word,
    .export_pattern = "[export {} {}]\n",
    .unset_pattern = "[_cudaenv_unset {}]\n",
    .private_pattern = "[private {} {}]\n",
    .list_pattern = "[private {} [{}]]\n",
    .block_pattern = "[\n{}]\n",
    .print_pattern = "[print {}]\n",
    .call_pattern = "[{}]\n",
    .init_pattern = "const _CUDAENV_BINARY = {}\n{}",
};

} // namespace

// For `cudaenv env` it loads JSON. It holds PATH as a list.
const Shell nu_shell{
    .name = "nu",
    .programs = "nu nu.exe",
    .format = {"nu", "Nushell", [](const Assignments& all) { return as_json(all, "PATH"); }},
    .is_unix = false,
    .dialect = &nu_dialect,
    .hook_file = "shell/hook.nu",
    .completion_file = "completions/cudaenv.nu",
    .startup_file = "config.nu",
    .init_line = "mkdir $nu.user-autoload-dirs.0; ^cudaenv init | save -f "
                 "($nu.user-autoload-dirs.0 | path join cudaenv.nu)",
};

} // namespace cudaenv
