#include "doctor/explain/symptoms.hpp"

#include "compat/table.hpp"

#include <deque>
#include <fmt/format.h>
#include <map>
#include <unordered_map>

namespace cudaenv {
namespace {

bool is_word_character(char each) {
    return (each >= 'a' && each <= 'z') || is_digit(each);
}

/// A part that ends in "$" must end a word, and not just a piece of a file's name.
bool has_part(std::string_view line, std::string_view part) {
    if (!part.ends_with('$')) {
        return contains(line, part);
    }
    part.remove_suffix(1);
    for (std::size_t at = 0; (at = line.find(part, at)) != std::string_view::npos; ++at) {
        const std::size_t end = at + part.size();
        const std::string_view rest = line.substr(end, 2);
        const bool goes_on =
            rest.size() == 2 && contains("./\\-", rest.substr(0, 1)) && is_word_character(rest[1]);
        if (rest.empty() || (!is_word_character(rest[0]) && rest[0] != '_' && !goes_on)) {
            return true;
        }
    }
    return false;
}

/// "a {b,c}" stands for "a b" and "a c".
Strings spellings_of(const std::string& pattern) {
    Strings spellings{pattern};
    for (std::size_t next = 0; next < spellings.size();) {
        const std::string text = spellings[next];
        const std::size_t open = text.find('{');
        const std::size_t close = text.find('}');
        if (open >= close || close == std::string::npos) {
            ++next;
            continue;
        }
        spellings.erase(spellings.begin() + static_cast<std::ptrdiff_t>(next));
        for (const std::string& choice : split(text.substr(open + 1, close - open - 1), ',')) {
            spellings.push_back(text.substr(0, open) + choice + text.substr(close + 1));
        }
    }
    return spellings;
}

/// The number in "error 802", "error code: 802", "returned 802" or "(802 vs. 0)", on a line about
/// CUDA.
std::optional<int> error_number_in(std::string_view line) {
    // make numbers its own errors, and names the file that it was building.
    if (!contains(line, "cuda") || contains(line, "***") || contains(line, "cmake") ||
        contains(line, "nvcc")) {
        return std::nullopt;
    }
    for (const std::string_view word :
         {"error", "returned", "code=", "err:", "cudasuccess", "failure"}) {
        for (std::size_t at = 0; (at = line.find(word, at)) != std::string_view::npos; ++at) {
            std::string_view rest = line.substr(at + word.size(), 24);
            consume(rest, " code");
            rest.remove_prefix(std::min(rest.find_first_not_of(" :=(["), rest.size()));
            const std::size_t end = std::min(rest.find_first_not_of("0123456789"), rest.size());
            if (const auto number = end < 4 && !rest.substr(end).starts_with('.')
                                        ? parse_number(rest.substr(0, end))
                                        : std::nullopt) {
                return number;
            }
        }
    }
    return std::nullopt;
}

/// The patterns of both tables, by their first three bytes, so that a line costs little.
class PhraseBook {
public:
    PhraseBook() {
        constexpr std::array kinds{"noise", "cause", "error", "general",
                                   "ran",   "vague", "other", "hint"};
        const std::vector<Row> lists = table_rows("data/symptom_words.tsv");
        for (const Row& row : table_rows("data/symptoms.tsv")) {
            const auto kind =
                static_cast<Symptom::Kind>(std::ranges::find(kinds, row["kind"]) - kinds.begin());
            symptoms_.push_back(
                {kind, split(row["checks"], ','), {row["cause"], row["remedy"]}, row["numbers"]});
            std::string patterns = row["patterns"];
            for (const Row& words : lists) {
                patterns =
                    replaced(patterns, "<" + words["name"] + ">", "{" + words["words"] + "}");
            }
            for (const std::string& pattern : split(patterns, '|')) {
                add(pattern);
            }
        }
        for (const Row& row : table_rows("data/errors.tsv")) {
            add_error(row);
        }
    }

    const Symptom* find(std::string_view line) const {
        const auto number = error_number_in(line);
        std::optional<std::size_t> best;
        const auto rank = [&](std::size_t index) {
            return std::pair(symptoms_[index].kind, index);
        };
        for (std::size_t at = 0; at + 3 <= line.size(); ++at) {
            const bool starts_word =
                at == 0 || !is_word_character(line[at - 1]) || !is_word_character(line[at]);
            const auto bucket = starts_word ? patterns_.find(line.substr(at, 3)) : patterns_.end();
            if (bucket == patterns_.end()) {
                continue;
            }
            for (const auto& [start, others, index] : bucket->second) {
                if (line.substr(at).starts_with(
                        std::string_view(start).substr(0, start.find('$'))) &&
                    (!best || rank(index) < rank(*best)) && has_part(line, start) &&
                    std::ranges::all_of(others, [&](const Strings& spellings) {
                        return std::ranges::any_of(spellings, [&](const std::string& part) {
                            return has_part(line, part);
                        });
                    })) {
                    best = index;
                }
            }
        }
        // The words of an error are surer than its number, which changed in CUDA 10.1.
        const bool is_settled = best && symptoms_[*best].kind < Symptom::Kind::vague &&
                                symptoms_[*best].kind != Symptom::Kind::general;
        if (const auto found = numbers_.find(number.value_or(-1));
            found != numbers_.end() && !is_settled) {
            best = found->second;
        }
        return best ? &symptoms_[*best] : nullptr;
    }

private:
    struct Pattern {
        std::string start;
        /// The spellings of each later part.
        std::vector<Strings> others;
        std::size_t symptom;
    };

    void add(const std::string& pattern) {
        const Strings parts = split(pattern, '*');
        std::vector<Strings> others;
        std::transform(parts.begin() + 1, parts.end(), std::back_inserter(others), spellings_of);
        for (const std::string& start : spellings_of(parts.front())) {
            patterns_[starts_.emplace_back(start.substr(0, 3))].push_back(
                {start, others, symptoms_.size() - 1});
        }
    }

    void add_error(const Row& row) {
        symptoms_.push_back(
            {Symptom::Kind::error,
             split(row["checks"].empty() ? "cuda.error-" + row["code"] : row["checks"], ','),
             {fmt::format("error {} ({}): {}", row["code"], row["name"], row["cause"]),
              row["remedy"]}});
        // Anything can have an "unknown error", so a short text counts only beside the word CUDA.
        const std::string text = lower(row["text"].substr(0, row["text"].find('.')));
        for (const std::string& pattern : {lower(row["name"]), lower(row["driver_name"]),
                                           text + (text.size() < 24 ? "*cuda" : "")}) {
            if (!pattern.empty()) {
                add(pattern);
            }
        }
        for (const char* column : {"code", "code_before_10_1"}) {
            if (const auto number = parse_number(row[column])) {
                numbers_.emplace(*number, symptoms_.size() - 1);
            }
        }
    }

    std::vector<Symptom> symptoms_;
    /// Holds the keys of `patterns_`.
    std::deque<std::string> starts_;
    std::unordered_map<std::string_view, std::vector<Pattern>> patterns_;
    std::map<int, std::size_t> numbers_;
};

} // namespace

const Symptom* symptom_in(std::string_view line) {
    static const PhraseBook book;
    return book.find(line);
}

} // namespace cudaenv
