#include "project/formats/tree.hpp"

#include "core/error.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Where a quoted value that starts `text` ends, and zero where none starts it.
std::size_t end_of_quoted(std::string_view text) {
    return text.find_first_of("\"'") == 0 ? std::min(text.find(text.front(), 1), text.size()) : 0;
}

std::string_view without_yaml_comment(std::string_view text) {
    const std::size_t from = end_of_quoted(text);
    return text.starts_with('#')
               ? ""
               : trim(text.substr(0, std::min(text.find(" #", from), text.find("\t#", from))));
}

std::string yaml_value(std::string_view text) {
    text = trim(text);
    return std::string(end_of_quoted(text) > 0 ? text.substr(1, end_of_quoted(text) - 1) : text);
}

class YamlReader {
public:
    explicit YamlReader(std::string_view text) : rest_(text) {}

    Node read() {
        while (!rest_.empty()) {
            const std::string_view line = next_line();
            const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
            const std::string_view text = without_yaml_comment(trim(line));
            if (text.empty() || text == "---" || text == "..." || text.starts_with('%')) {
                continue;
            }
            if (line[indent] == '\t') {
                refuse();
            }
            read_line(text, indent);
        }
        return std::move(root_);
    }

private:
    /// A node that later lines may add to.
    struct Open {
        Node* node;
        std::size_t indent;
    };

    [[noreturn]] void refuse() const {
        throw Error(fmt::format("line {} is not YAML that cudaenv can read", line_), "");
    }

    std::string_view next_line() {
        ++line_;
        return take_line(rest_);
    }

    Node& add_to(Node& parent, std::string key) {
        if (++nodes_ > most_nodes || open_.size() > 64) {
            refuse();
        }
        return parent.children.emplace_back(Node{std::move(key), "", line_});
    }

    /// Adds a node under the nearest one that is indented less. A list's "-" may also be indented
    /// just as far as its key.
    Node& open(std::string key, std::size_t indent) {
        while (!open_.empty() && (open_.back().indent > indent ||
                                  (open_.back().indent == indent &&
                                   (!key.empty() || open_.back().node->key.empty())))) {
            open_.pop_back();
        }
        Node& node = add_to(open_.empty() ? root_ : *open_.back().node, std::move(key));
        open_.push_back({&node, indent});
        return node;
    }

    void read_line(std::string_view text, std::size_t indent) {
        Node* node = nullptr;
        while (text == "-" || text.starts_with("- ")) {
            node = &open("", indent);
            const std::size_t width = std::min(text.find_first_not_of(' ', 1), text.size());
            text.remove_prefix(width);
            indent += width;
        }
        const std::size_t colon = std::min(text.find(": ", end_of_quoted(text)),
                                           text.ends_with(':') ? text.size() - 1 : text.size());
        if (colon > 0 && colon < text.size() && text.find_first_of("[{") != 0) {
            node = &open(yaml_value(text.substr(0, colon)), indent);
            text = trim(text.substr(colon + 1));
        } else if (node == nullptr && (open_.empty() || indent <= open_.front().indent)) {
            refuse();
        }
        if (text.starts_with('&')) { // An anchor, which nothing here follows.
            text = trim(text.substr(std::min(text.find(' '), text.size())));
        }
        if (text.find_first_of("[{") == 0) {
            read_flow(node != nullptr ? *node : *open_.back().node, text);
        } else if (node != nullptr && text.find_first_of("|>") == 0 && text.size() < 3) {
            skip_deeper_than(open_.back().indent);
        } else if (node != nullptr) {
            node->text = yaml_value(text);
        }
    }

    void skip_deeper_than(std::size_t indent) {
        for (std::string_view ahead = rest_; !ahead.empty(); next_line()) {
            if (take_line(ahead).find_first_not_of(' ') <= indent) {
                return;
            }
        }
    }

    /// Reads [a, b] and {a: [b]}, which may go on over several lines.
    void read_flow(Node& top, std::string_view text) {
        std::vector<Node*> parents;
        Node* awaiting = &top; // The node whose value comes next, after its key.
        do {
            while ((text = trim(text)).empty()) {
                if (rest_.empty()) {
                    refuse();
                }
                text = without_yaml_comment(trim(next_line()));
            }
            const std::size_t length =
                text.find_first_of("[]{},") == 0 ? 1 : flow_word_length(text);
            const std::string_view word = text.substr(0, length);
            text.remove_prefix(length);
            if (word == "]" || word == "}") {
                parents.pop_back();
            }
            if (word == "]" || word == "}" || word == ",") {
                awaiting = nullptr;
                continue;
            }
            Node& node = awaiting != nullptr ? *awaiting : add_to(*parents.back(), "");
            awaiting = nullptr;
            if (word == "[" || word == "{") {
                parents.push_back(&node);
            } else if (word.ends_with(':')) {
                node.key = yaml_value(word.substr(0, word.size() - 1));
                awaiting = &node;
            } else {
                node.text = yaml_value(word);
            }
            if (parents.size() > 64) {
                refuse();
            }
        } while (!parents.empty());
    }

    /// The length of a value, or of a key with its colon.
    static std::size_t flow_word_length(std::string_view text) {
        std::size_t at = end_of_quoted(text);
        while (at < text.size() && !contains("[]{},", text.substr(at, 1))) {
            if (text.substr(at++, 2) == ": ") {
                break;
            }
        }
        return at;
    }

    std::string_view rest_;
    std::size_t line_ = 0;
    std::size_t nodes_ = 0;
    Node root_{"", "", 1};
    std::vector<Open> open_;
};

} // namespace

Node yaml_tree(std::string_view text) {
    return YamlReader(text).read();
}

} // namespace cudaenv
