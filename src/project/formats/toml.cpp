#include "project/formats/tree.hpp"

#include "core/error.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

namespace cudaenv {
namespace {

/// A line that lists one file of a locked package. Nine tenths of a lock are such lines.
bool is_file_with_sum(std::string_view line) {
    const bool is_whole = line.starts_with("wheels = [{")
                              ? line.ends_with("}]")
                              : (line.starts_with('{') || line.starts_with("sdist = {")) &&
                                    (line.ends_with("},") || line.ends_with('}'));
    return is_whole && contains(line, "sha256") &&
           (!contains(line, "/torch-") || has_too_many_dots(line));
}

/// Empties comments and, unless `with_files`, the lines that list a lock's files. That saves most
/// of the parser's time, and keeps the line numbers.
std::string toml_worth_parsing(std::string_view text, bool with_files) {
    std::string kept;
    std::size_t values = 0;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = trim(take_line(text));
        const bool may_end_string =
            line.starts_with('#') && (contains(line, R"(""")") || contains(line, "'''"));
        if (!line.empty() && (!line.starts_with('#') || may_end_string) &&
            (with_files || !is_file_with_sum(line))) {
            values += 1 + static_cast<std::size_t>(std::ranges::count_if(line, [](char each) {
                          return each == ',' || each == '[' || each == '{' || each == '.';
                      }));
            if (values > 4 * most_nodes || has_too_many_dots(line)) {
                throw Error(fmt::format("line {} has too many values", number), "");
            }
            kept += line;
        }
        kept += '\n';
    }
    return kept;
}

// NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth.
Node node_from(std::string_view key, const toml::node& value) {
    Node node{std::string(key), value.value<std::string>().value_or(""),
              std::max<std::size_t>(value.source().begin.line, 1)};
    if (const auto* table = value.as_table()) {
        for (const auto& [name, child] : *table) {
            node.children.push_back(node_from(name.str(), child));
        }
        std::ranges::stable_sort(node.children, {}, &Node::line);
    } else if (const auto* array = value.as_array()) {
        for (const toml::node& child : *array) {
            node.children.push_back(node_from("", child));
        }
    } else if (const auto* number = value.as_integer()) {
        node.text = std::to_string(number->get());
    } else if (const auto* flag = value.as_boolean()) {
        node.text = flag->get() ? "true" : "false";
    }
    return node;
}

} // namespace

bool has_too_many_dots(std::string_view line) {
    constexpr std::ptrdiff_t most_dots = 256;
    if (std::ranges::count(line, '.') <= most_dots) {
        return false;
    }
    if (contains(line, R"(""")") || contains(line, "'''")) {
        return true; // It may start inside a string.
    }
    std::ptrdiff_t dots = 0;
    char quote = 0;
    for (std::size_t at = 0; at < line.size() && (quote != 0 || line[at] != '#'); ++at) {
        if (quote == '"' && line[at] == '\\') {
            ++at;
        } else if (quote == 0 ? line[at] == '"' || line[at] == '\'' : line[at] == quote) {
            quote = quote == 0 ? line[at] : '\0';
        } else if (quote == 0 && line[at] == '.') {
            ++dots;
        }
    }
    return dots > most_dots;
}

Node toml_tree(std::string_view text, bool with_files) {
    try {
        return node_from("", toml::parse(toml_worth_parsing(text, with_files)));
    } catch (const toml::parse_error& error) {
        throw Error(fmt::format("line {} is not TOML", error.source().begin.line), "");
    }
}

} // namespace cudaenv
