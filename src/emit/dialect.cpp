#include "emit/dialect.hpp"

#include "plan/state.hpp"
#include "plan/variable_table.hpp"

namespace cudaenv {
namespace {

std::string words_in(const Dialect& dialect, Strings texts, std::string_view separator) {
    std::ranges::transform(texts, texts.begin(), dialect.word);
    return join(texts, separator);
}

std::string list_in(const Dialect& dialect, std::string_view name, const Strings& values) {
    return fmt::format(fmt::runtime(dialect.list_pattern), name,
                       words_in(dialect, values, dialect.separator));
}

/// The lists that seldom change, and `more` of that kind. It is empty if the hook has them.
std::string steady_lists(const Dialect& dialect, const HookAnswer& answer, std::string_view more) {
    const std::string hash = stable_hash(
        fmt::format("{}\n{}\n{}", join(answer.variables, " "), more, join(answer.markers, " ")));
    if (hash == answer.known) {
        return "";
    }
    return list_in(dialect, "_CUDAENV_VARIABLES", answer.variables) + std::string(more) +
           list_in(dialect, "_CUDAENV_MARKERS", answer.markers) +
           dialect.set_private(known_variable, hash);
}

std::string watch_function(const Dialect& dialect, const HookAnswer& answer) {
    Look look;
    for (const std::string& path : answer.paths) {
        look.facts.push_back({is_one_of(path, answer.absent) ? "! -e" : "-e", path});
    }
    const auto watch_contents = [&](const Strings& files, const char* reader) {
        for (const std::string& file : files) {
            if (is_one_of(file, answer.absent)) {
                look.facts.push_back({"! -s", file});
            } else {
                look.calls += dialect.call({reader, file});
            }
        }
    };
    watch_contents(answer.files, "_cudaenv_read");
    watch_contents(answer.clues, "_cudaenv_read_clue");
    if (!answer.view.empty()) {
        Strings words{"_cudaenv_look_at_view", answer.view};
        append(words, answer.view_inputs);
        look.calls += dialect.call(words);
    }
    if (!answer.link.empty()) {
        look.calls += dialect.call({"_cudaenv_look_at_link", answer.link, answer.link_target});
    }
    return steady_lists(dialect, answer, "") + dialect.look(answer, look);
}

/// Sets the variables that a hook goes through at each prompt.
std::string watch_lists(const Dialect& dialect, const HookAnswer& answer) {
    const auto set_list = [&](std::string_view name, const Strings& values) {
        return list_in(dialect, name, values);
    };
    std::string code = steady_lists(dialect, answer, set_list("_CUDAENV_FILES", answer.files));
    code += set_list("_CUDAENV_CLUES", answer.clues);
    code += set_list("_CUDAENV_PATHS", answer.paths);

    code += dialect.set_private("_CUDAENV_VIEW", answer.view);
    code += set_list("_CUDAENV_VIEW_INPUTS", answer.view_inputs);
    code += dialect.set_private("_CUDAENV_LINK", answer.link);
    code += dialect.set_private("_CUDAENV_LINK_TARGET", answer.link_target);
    code += dialect.set_private("_CUDAENV_RUNTIME", answer.runtime);
    code += dialect.set_private("_CUDAENV_RUNTIME_FILE", answer.runtime_file);
    return code;
}

} // namespace

std::string Dialect::call(const Strings& words) const {
    return fmt::format(fmt::runtime(call_pattern), words_in(*this, words, " "));
}

std::string Dialect::assign(std::string_view name, const std::optional<std::string>& value) const {
    return fmt::format(fmt::runtime(value ? export_pattern : unset_pattern), name,
                       word(value.value_or("")));
}

std::string Dialect::set_private(std::string_view name, std::string_view value) const {
    return fmt::format(fmt::runtime(private_pattern), name, word(value));
}

std::string Dialect::block(std::string_view code) const {
    return fmt::format(fmt::runtime(block_pattern), code);
}

std::string Dialect::print(std::string_view lines) const {
    return fmt::format(fmt::runtime(print_pattern), word(lines.substr(0, lines.size() - 1)));
}

std::string Dialect::assign_all(const Assignments& assignments) const {
    std::string code;
    for (const auto& [name, value] : assignments) {
        code += assign(name, value);
    }
    return code;
}

std::string Dialect::render(const HookAnswer& answer) const {
    std::string code;
    Strings names;
    for (const auto& [name, value, is_exported] : answer.changes) {
        names.push_back(name);
        if (name == saved_path_variable) {
            code += fmt::format(fmt::runtime(saved_path_pattern), name, word(value.value_or("")));
        } else if (!value) {
            code += call({"_cudaenv_unset", name});
        } else if (is_exported) {
            code += fmt::format(fmt::runtime(update_pattern), name, word(*value));
        } else {
            code += call({"_cudaenv_keep", name}) + assign(name, value);
        }
    }
    code += set_private("_CUDAENV_FAILED", "") +
            set_private("_CUDAENV_RETRY", answer.retries_at_cd ? "1" : "");
    code += answer.is_guarded ? set_private(past_variable, answer.past) : "";
    if (!answer.message.empty()) {
        code +=
            call({"_cudaenv_say", message != nullptr ? message(answer.message) : answer.message});
    }
    if (answer.is_guarded && !names.empty()) {
        code = fmt::format(fmt::runtime(guard_pattern), join(names, " "), code);
    }
    code += watches != nullptr                       ? watches(answer)
            : answer.defines_look && look != nullptr ? watch_function(*this, answer)
                                                     : watch_lists(*this, answer);
    return block(code);
}

} // namespace cudaenv
