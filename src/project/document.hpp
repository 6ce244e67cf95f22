#pragma once

#include "core/error.hpp"
#include "core/path.hpp"
#include "core/text.hpp"

namespace cudaenv {

/// A pin or a settings file: one version on a line, or TOML. Edits keep every other line as it is.
class Document {
public:
    struct Entry {
        std::string key;
        /// Absent for an array or a table.
        std::optional<std::string> value;
        std::size_t line = 0;
        /// The elements of an array. A value that is no text or integer, such as 8.6, is one item.
        /// An item that is neither text nor a number is "?".
        Strings items = {};
    };

    /// One `[[name]]` and the entries under it. TOML also puts there a setting that was appended to
    /// the file, but `Document` moves that to its top-level entries.
    struct Section {
        std::string name;
        std::size_t line = 0;
        std::vector<Entry> entries;
    };

    /// The key that the one-line form stands for.
    static constexpr std::string_view version_key = "cuda";

    /// A file that does not exist gives an empty document. Throws for one that is malformed.
    static Document read(const fs::path& file, std::size_t size_limit);
    static Document parse(const fs::path& file, std::string_view bytes);

    const fs::path& file() const { return file_; }
    const std::vector<Entry>& entries() const { return entries_; }
    const std::vector<Section>& sections() const { return sections_; }
    const Entry* find(std::string_view key) const;
    bool is_blank() const { return trim(text()).empty(); }

    /// In UTF-8, with the line ends that the file had.
    std::string text() const;

    /// A problem with one line. If the file is a link, the problem quotes nothing from it, because
    /// a link in a cloned project may lead to any of the user's files.
    Problem problem_at(std::size_t line, std::string_view cause, std::string remedy) const;

    /// Sets the version, in the one-line form if the document has no other.
    void set_version(const std::string& version);
    void set(std::string_view key, const std::string& value);
    void set(std::string_view key, int value);
    /// Adds to a list, which need not exist yet.
    void add(std::string_view key, const Strings& items);
    void erase(std::string_view key);
    void append(const Section& section);
    void erase(const Section& section);

private:
    void load(std::string_view bytes);
    void index();
    void index_toml();
    void take_appended_settings();
    void set_written(std::string_view key, const std::string& written);
    void expand_to_toml();
    void erase_lines(std::vector<std::size_t> numbers);

    fs::path file_;
    bool may_show_content_ = true;
    bool is_toml_ = false;
    bool has_crlf_ = false;
    Strings lines_;
    /// The first table header, which ends the top-level keys.
    std::optional<std::size_t> first_table_;
    std::vector<Entry> entries_;
    /// The top-level entries that were replaced by a setting appended to the file.
    std::vector<Entry> overruled_;
    std::vector<Section> sections_;
};

} // namespace cudaenv
