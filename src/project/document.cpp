#include "project/document.hpp"

#include "compat/libraries.hpp"
#include "core/unicode.hpp"
#include "platform/files.hpp"
#include "project/formats/tree.hpp"

#include <array>

#include <toml++/toml.h>

namespace cudaenv {
namespace {

constexpr std::array setting_keys{"cuda",   "default", "host_compiler", "library_path",
                                  "mirror", "source",  "components",    "architectures"};
constexpr std::size_t none = std::string_view::npos;

bool is_comment_or_blank(std::string_view line) {
    const std::string plain = with_plain_spaces(line);
    return trim(plain).empty() || trim(plain).front() == '#';
}

/// The value that starts at or after `from`, with its quotes and without its comment.
std::string_view value_in(std::string_view line, std::size_t from) {
    const std::string_view rest = trim(line.substr(from));
    if (rest.starts_with('"') || rest.starts_with('\'')) {
        for (std::size_t at = 1; at < rest.size(); ++at) {
            if (rest[at] == rest.front()) {
                const bool ends = is_comment_or_blank(rest.substr(at + 1));
                return ends ? rest.substr(0, at + 1) : rest;
            }
            at += rest.front() == '"' && rest[at] == '\\' ? 1 : 0;
        }
    }
    return trim(rest.substr(0, rest.find('#')));
}

void replace_value(std::string& line, std::size_t from, const std::string& written) {
    const std::string_view old = value_in(line, from);
    line.replace(static_cast<std::size_t>(old.data() - line.data()), old.size(), written);
}

/// `text`, which must be valid UTF-8, as a quoted TOML string.
std::string toml_string(std::string_view text) {
    std::string written = "\"";
    for (const char character : text) {
        if (character == '"' || character == '\\') {
            written += {'\\', character};
        } else if (static_cast<unsigned char>(character) < 0x20 || character == 0x7f) {
            written += fmt::format("\\u{:04x}", static_cast<int>(character));
        } else {
            written += character;
        }
    }
    return written + '"';
}

/// cudaenv's name for a key written as in a Dockerfile or a .env file: CUDA_VERSION is cuda.
std::string canonical_key(std::string_view written) {
    constexpr std::array toolkit_names{"",        "cudaenv", "cudatoolkit", "cuda_toolkit",
                                       "toolkit", "nvcc"};
    std::string name = replaced(lower(written), "-", "_");
    for (const std::string_view suffix : {"version", "_ver", "_"}) {
        if (name.ends_with(suffix)) {
            name.erase(name.rfind(suffix));
        }
    }
    if (name == "cuda" || is_one_of(name, toolkit_names)) {
        return "cuda";
    }
    return find_library_kind(name) != nullptr ? name : std::string(written);
}

/// Puts the values of cudaenv's keys in quotes, so that TOML can read a line as people write it.
/// Without them it would take 12.10 for 12.1, and refuse 12.4.1.
std::string as_toml(std::string line) {
    // Unusual spaces are replaced only outside the quotes, because a path may really hold one.
    const std::size_t open = std::min(line.find_first_of("\"'"), line.size());
    const std::size_t end = open < line.size() ? line.find_last_of("\"'") + 1 : open;
    line = with_plain_spaces(line.substr(0, open)) + line.substr(open, end - open) +
           with_plain_spaces(line.substr(end));
    if (line.starts_with("export ") && !trim(line.substr(7)).starts_with('=')) {
        line.erase(0, 7);
    }
    const std::size_t equals = line.find('=');
    if (equals != none) {
        std::string key(trim(std::string_view(line).substr(0, equals)));
        std::erase_if(key, [](char each) { return each == '"' || each == '\''; });
        key = canonical_key(key);
        const std::string_view value = value_in(line, equals + 1);
        if ((is_one_of(key, setting_keys) || find_library_kind(key) != nullptr) && !value.empty() &&
            value.find_first_of("\"'[{") != 0) {
            replace_value(line, equals + 1, toml_string(value));
        }
    }
    return valid_utf8(line);
}

std::string item_from(const toml::node& node) {
    if (node.is_number()) {
        return fmt::format("{:.{}f}", node.value_or(0.0), node.is_integer() ? 0 : 1);
    }
    return node.value_or<std::string>("?");
}

Document::Entry entry_from(const toml::key& key, const toml::node& node) {
    Document::Entry entry{std::string(key.str()), node.value_exact<std::string>(),
                          key.source().begin.line - 1};
    if (const auto number = node.value_exact<std::int64_t>()) {
        entry.value = std::to_string(*number);
    } else if (const auto* array = node.as_array()) {
        for (const toml::node& element : *array) {
            entry.items.push_back(item_from(element));
        }
    } else if (!entry.value) {
        entry.items.push_back(item_from(node));
    }
    return entry;
}

} // namespace

Document Document::read(const fs::path& file, std::size_t size_limit) {
    const auto status = link_status(file);
    if (!status && errno == EACCES && is_folder(file.parent_path())) {
        throw Error(fmt::format("cannot read {}: you may not enter its directory", file),
                    "have its owner run: chmod a+rx " + shell_word(file.parent_path().string()));
    }
    Document document;
    document.file_ = file;
    if (!status) {
        return document;
    }
    document.may_show_content_ = status->kind != FileStatus::Kind::link;
    document.load(read_file(file, size_limit));
    return document;
}

Document Document::parse(const fs::path& file, std::string_view bytes) {
    Document document;
    document.file_ = file;
    document.load(bytes);
    return document;
}

void Document::load(std::string_view bytes) {
    auto text = decode_text(bytes);
    if (!text) {
        throw Error(fmt::format("{} is not a text file", file_), "save it as UTF-8, or remove it");
    }
    has_crlf_ = contains(*text, "\r\n");
    if (!contains(*text, "\n")) {
        std::ranges::replace(*text, '\r', '\n');
    }
    lines_ = split(*text, '\n');
    if (text->ends_with('\n')) {
        lines_.pop_back();
    }
    for (std::string& line : lines_) {
        line.erase(line.find_last_not_of('\r') + 1);
    }
    index();
}

void Document::index() {
    entries_.clear();
    overruled_.clear();
    sections_.clear();
    first_table_.reset();
    for (std::size_t number = 0; number < lines_.size(); ++number) {
        if (is_comment_or_blank(lines_[number])) {
            continue;
        }
        if (!entries_.empty()) {
            throw Error(problem_at(number, "there is more after the version",
                                   R"(keep one line, or write each as: key = "value")"));
        }
        const std::string plain = with_plain_spaces(lines_[number]);
        std::string_view value = value_in(plain, 0);
        // "=12.4.1" and ">=12" are attempts at a version, not keys.
        is_toml_ =
            value.starts_with('[') || (contains(value, "=") && value.find_first_of("=<>~!") != 0);
        if (is_toml_) {
            index_toml();
            return;
        }
        // cmd.exe's `echo "12.4"` keeps the quotes.
        if (value.size() > 1 && value.find_first_of("\"'") == 0 && value.back() == value.front()) {
            value = value.substr(1, value.size() - 2);
        }
        entries_.push_back({std::string(version_key), std::string(value), number});
    }
}

void Document::index_toml() {
    std::string source;
    for (std::size_t number = 0; number < lines_.size(); ++number) {
        if (has_too_many_dots(lines_[number])) {
            throw Error(problem_at(number, "this has more than 256 dots", "shorten that line"));
        }
        source += as_toml(lines_[number]) + '\n';
    }
    toml::table table;
    try {
        table = toml::parse(source);
    } catch (const toml::parse_error& error) {
        throw Error(problem_at(std::max<std::size_t>(error.source().begin.line, 1) - 1,
                               fmt::format("this is not TOML ({})", error.description()),
                               R"(correct that line; each has the form: key = "value")"));
    }
    for (const auto& [key, node] : table) {
        const Entry entry = entry_from(key, node);
        if (trim(lines_.at(entry.line)).starts_with('[')) {
            first_table_ = std::min(first_table_.value_or(entry.line), entry.line);
        }
        if (!node.is_array_of_tables()) {
            entries_.push_back(entry);
            continue;
        }
        for (const toml::node& element : *node.as_array()) {
            sections_.push_back({entry.key, element.source().begin.line - 1, {}});
            for (const auto& [inner_key, inner_node] : *element.as_table()) {
                sections_.back().entries.push_back(entry_from(inner_key, inner_node));
            }
        }
    }
    take_appended_settings();
    // A key such as "version" stands for "cuda" only in a pin that has no "cuda" itself.
    const bool is_pin = file_.filename().string().starts_with(".cuda");
    for (Entry& entry : entries_) {
        if (const std::string name = canonical_key(entry.key);
            entry.value && find(name) == nullptr && (name != version_key || is_pin)) {
            entry.key = name;
        }
    }
}

void Document::take_appended_settings() {
    for (Section& section : sections_) {
        const auto is_setting = [&](const Entry& entry) {
            // A misspelt setting is moved too, so that it gets its warning.
            return section.name == "toolkit" && entry.line != section.line &&
                   (find_library_kind(entry.key) != nullptr ||
                    closest(entry.key, {setting_keys.begin(), setting_keys.end()}));
        };
        for (const Entry& entry : section.entries) {
            if (!is_setting(entry)) {
                continue;
            }
            if (const auto earlier = std::ranges::find(entries_, entry.key, &Entry::key);
                earlier != entries_.end()) {
                overruled_.push_back(std::exchange(*earlier, entry));
            } else {
                entries_.push_back(entry);
            }
        }
        std::erase_if(section.entries, is_setting);
    }
}

const Document::Entry* Document::find(std::string_view key) const {
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    return found == entries_.end() ? nullptr : &*found;
}

std::string Document::text() const {
    const std::string_view line_end = has_crlf_ ? "\r\n" : "\n";
    return lines_.empty() ? "" : join(lines_, line_end).append(line_end);
}

Problem Document::problem_at(std::size_t line, std::string_view cause, std::string remedy) const {
    if (!may_show_content_) {
        return {fmt::format("{} links to a file whose line {} is not valid here", file_, line + 1),
                "correct that file, or remove the link"};
    }
    return {fmt::format("{}, line {}: {}", file_, line + 1, cause), std::move(remedy)};
}

void Document::set_version(const std::string& version) {
    if (is_toml_ || version.find_first_of("#\"'[") != none || version.find('=', 1) != none) {
        set(version_key, version);
        return;
    }
    if (entries_.empty()) {
        lines_.push_back(version);
    } else {
        replace_value(lines_[entries_.front().line], 0, version);
    }
    index();
}

void Document::set(std::string_view key, const std::string& value) {
    set_written(key, toml_string(value));
}

void Document::set(std::string_view key, int value) {
    set_written(key, std::to_string(value));
}

void Document::add(std::string_view key, const Strings& items) {
    const Entry* entry = find(key);
    Strings written;
    std::ranges::transform(items, std::back_inserter(written), toml_string);
    if (entry != nullptr && entry->value) {
        written.push_back(toml_string(*entry->value));
    } else if (const std::size_t open = entry != nullptr ? lines_[entry->line].find('[') : none;
               open != none) {
        // The list may go on over more lines, which stay as they are.
        lines_[entry->line].insert(open + 1,
                                   join(written, ", ") + (entry->items.empty() ? "" : ", "));
        index();
        return;
    }
    set_written(key, "[" + join(written, ", ") + "]");
}

void Document::set_written(std::string_view key, const std::string& written) {
    expand_to_toml();
    if (const Entry* entry = find(key)) {
        std::string& line = lines_[entry->line];
        replace_value(line, line.find('=') + 1, written);
    } else {
        std::size_t at = first_table_.value_or(lines_.size());
        while (first_table_ && at > 0 && is_comment_or_blank(lines_[at - 1])) {
            --at;
        }
        lines_.insert(lines_.begin() + static_cast<std::ptrdiff_t>(at),
                      fmt::format("{} = {}", key, written));
    }
    index();
}

void Document::expand_to_toml() {
    if (!is_toml_ && !entries_.empty()) {
        const Entry& entry = entries_.front();
        replace_value(lines_[entry.line], 0,
                      fmt::format("{} = {}", entry.key, toml_string(entry.value.value_or(""))));
        index();
    }
}

void Document::erase(std::string_view key) {
    while (const Entry* entry = find(key)) {
        erase_lines({entry->line});
    }
}

void Document::append(const Section& section) {
    expand_to_toml();
    lines_.insert(lines_.end(), {"", fmt::format("[[{}]]", section.name)});
    for (const Entry& entry : section.entries) {
        lines_.push_back(fmt::format("{} = {}", entry.key, toml_string(entry.value.value_or(""))));
    }
    index();
}

void Document::erase(const Section& section) {
    if (!trim(lines_[section.line]).starts_with("[[")) {
        throw Error(problem_at(section.line, "cudaenv does not edit inline tables",
                               "remove that entry by hand"));
    }
    std::vector<std::size_t> numbers{section.line};
    if (section.line > 0 && lines_[section.line - 1].empty()) {
        numbers.push_back(section.line - 1);
    }
    for (const Entry& entry : section.entries) {
        numbers.push_back(entry.line);
    }
    // Once this header is gone, a setting appended under it would repeat a top-level key, which
    // TOML refuses.
    for (const Entry& entry : overruled_) {
        numbers.push_back(entry.line);
    }
    erase_lines(numbers);
}

void Document::erase_lines(std::vector<std::size_t> numbers) {
    std::ranges::sort(numbers, std::greater{});
    for (const std::size_t number : numbers) {
        std::string& line = lines_[number];
        const std::string_view value = value_in(line, is_toml_ ? line.find('=') + 1 : 0);
        line = std::string(trim(std::string_view(line).substr(
            static_cast<std::size_t>(value.data() - line.data()) + value.size())));
        if (line.empty()) { // Otherwise a comment is left, and stays.
            lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(number));
        }
    }
    index();
}

} // namespace cudaenv
