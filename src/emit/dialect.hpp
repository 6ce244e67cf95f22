#pragma once
#include "emit/formats.hpp"
#include "emit/hook_answer.hpp"
#include <fmt/format.h>

namespace cudaenv {

/// The parts of `_cudaenv_look`, the function that a hook runs at each prompt. Code that is spelled
/// out takes half the time of loops over lists.
struct Look {
    struct Fact {
        /// An operator of `test`, such as "! -e".
        std::string_view test;
        std::string path;
    };

    /// Tests of paths, all of which are true when the answer is made.
    std::vector<Fact> facts;
    /// Calls of the hook's functions, for what is more than a fact.
    std::string calls;
};

/// How one family of shells spells things. The patterns are for fmt, and give whole statements.
struct Dialect {
    /// Quotes any text as one word.
    std::string (*word)(std::string_view text);
    /// These take a variable's name and a word.
    std::string_view export_pattern;
    std::string_view unset_pattern;
    /// This sets a variable that programs do not see.
    std::string_view private_pattern;
    /// This sets a variable that is exported already. In sh, exporting it again inside
    /// `X=1 function` would make that temporary value last.
    std::string_view update_pattern = export_pattern;
    /// This sets the PATH that a venv has saved.
    std::string_view saved_path_pattern = private_pattern;
    /// This takes a name, and words with `separator` between them.
    std::string_view list_pattern;
    std::string_view separator = " ";
    /// This takes code, and makes a shell refuse it whole if it was cut short.
    std::string_view block_pattern;
    /// This takes the names of variables, and code that is to run only if they can all be set.
    std::string_view guard_pattern = "{1}";
    /// This takes a word, and writes it and a line break to standard output.
    std::string_view print_pattern = "printf '%s\\n' {}\n";
    /// This takes process ids, a word, and two pieces of code. The first piece runs in one of those
    /// processes while its "PWD:PATH" is that word, and otherwise the second runs.
    std::string_view if_unchanged_pattern = {};
    /// This takes the words of a command.
    std::string_view call_pattern = "{}\n";
    /// This takes the binary's path as a word, and the hook's source. It is for a shell that cannot
    /// take its first answer along with `init`, and whose hook therefore asks for that itself.
    std::string_view init_pattern = {};
    /// Prepares a message for `_cudaenv_say`, where that does not take plain text.
    std::string (*message)(const std::string& text) = nullptr;
    /// Code that says what to watch, where the hook cannot loop over lists.
    std::string (*watches)(const HookAnswer& answer) = nullptr;
    /// Defines `_cudaenv_look`. Where a fact fails, that starts its description with "!".
    std::string (*look)(const HookAnswer& answer, const Look& parts) = nullptr;

    std::string call(const Strings& words) const;
    std::string assign(std::string_view name, const std::optional<std::string>& value) const;
    std::string assign_all(const Assignments& assignments) const;
    std::string set_private(std::string_view name, std::string_view value) const;
    std::string block(std::string_view code) const;
    /// Code that writes `lines`, which end in a line break.
    std::string print(std::string_view lines) const;

    /// Code that applies an answer. It calls the functions in shell/hook.*.
    std::string render(const HookAnswer& answer) const;
};

/// The language of sh, bash and zsh. Only the last two have lists.
extern const Dialect posix_dialect;
extern const Dialect fish_dialect;
/// The language of PowerShell 5.1 and later. Its code is ASCII, which no code page can garble.
extern const Dialect powershell_dialect;

} // namespace cudaenv
