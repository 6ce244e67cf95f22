#include "emit/formats.hpp"

#include "core/error.hpp"
#include "core/unicode.hpp"
#include "emit/shell.hpp"
#include "platform/json_file.hpp"

namespace cudaenv {
namespace {

std::string as_dotenv(const Assignments& assignments) {
    std::string text; // Readers differ on every escape, and Docker's also on quotes.
    for (const auto& [name, value] : assignments) {
        const std::string plain = value.value_or("");
        refuse_any_of("'\r\n", name, plain, "an apostrophe or a line break");
        text += fmt::format("{}={}\n", name, plain.empty() ? "" : posix_word(plain));
    }
    return text;
}

} // namespace

void refuse_any_of(std::string_view characters, const std::string& name, const std::string& value,
                   std::string_view what) {
    if (value.find_first_of(characters) != std::string::npos) {
        throw Error(fmt::format("{} has {} in it, which this format cannot hold", name, what),
                    "use: cudaenv exec -- COMMAND");
    }
}

void require_utf8(const std::string& value) {
    if (valid_utf8(value) != value) {
        throw Error(fmt::format("{} is not UTF-8, so this format cannot hold it", value),
                    "rename that directory, or use: cudaenv exec -- COMMAND");
    }
}

std::string as_json(const Assignments& assignments, const std::string& list_variable) {
    Strings members;
    for (const auto& [name, value] : assignments) {
        require_utf8(value.value_or(""));
        std::string text = value ? json_string(*value) : "null";
        if (value && name == list_variable) {
            Strings entries;
            std::ranges::transform(split(*value, list_separator), std::back_inserter(entries),
                                   json_string);
            text = "[" + join(entries, ", ") + "]";
        }
        members.push_back(fmt::format("  {}: {}", json_string(name), text));
    }
    return fmt::format("{{\n{}\n}}\n", join(members, ",\n"));
}

std::vector<Format> all_formats() {
    std::vector<Format> formats;
    for (const Shell* shell : all_shells) {
        if (shell->format.name == shell->name) {
            formats.push_back(shell->format);
        }
    }
    formats.push_back({.name = "json",
                       .help = "one object",
                       .render = [](const Assignments& all) { return as_json(all); },
                       .has_state = false});
    formats.push_back(
        {.name = "dotenv", .help = "a .env file", .render = as_dotenv, .has_state = false});
    formats.push_back({.name = "github",
                       .help = "the later steps of a GitHub Actions job",
                       .render = as_github_variables,
                       .has_state = false});
    return formats;
}

Format find_format(std::string_view name) {
    if (const Shell* shell = shell_named(name)) {
        return shell->format;
    }
    Strings names;
    for (const Format& format : all_formats()) {
        if (format.name == name) {
            return format;
        }
        names.emplace_back(format.name);
    }
    throw UsageError(fmt::format("there is no format '{}'", name),
                     "choose from: " + join(names, ", "));
}

std::string as_github_variables(const Assignments& assignments) {
    std::string text;
    for (const auto& [name, value] : assignments) {
        const std::string plain = value.value_or("");
        text += plain.find_first_of("\r\n") == std::string::npos
                    ? fmt::format("{}={}\n", name, plain)
                    : fmt::format("{0}<<end_{1}\n{2}\nend_{1}\n", name, stable_hash(plain), plain);
    }
    return text;
}

} // namespace cudaenv
