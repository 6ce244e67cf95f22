#include "plan/state.hpp"

#include <array>
#include <charconv>

namespace cudaenv {
namespace {

constexpr std::string_view format = "1";
constexpr std::string_view absent = "%";

using Field = std::optional<std::string>;
using Fields = std::vector<Field>;

constexpr auto needs_escape = [] {
    constexpr std::string_view special = R"(%,;'"\$`)";
    std::array<bool, 256> table{};
    for (int byte = 0; byte < std::ssize(table); ++byte) {
        table.at(byte) = byte <= ' ' || byte > '~' ||
                         special.find(static_cast<char>(byte)) != std::string_view::npos;
    }
    return table;
}();

std::string escape(const Field& field) {
    if (!field) {
        return std::string(absent);
    }
    std::string text;
    for (const char character : *field) {
        const auto byte = static_cast<unsigned char>(character);
        if (needs_escape[byte]) {
            text += fmt::format("%{:02x}", byte);
        } else {
            text += character;
        }
    }
    return text;
}

std::optional<Fields> parse_fields(std::string_view row) {
    Fields fields;
    for (std::string& field : split(row, ',')) {
        std::string_view rest = field;
        if (rest.find('%') == std::string_view::npos && rest.find('\0') == std::string_view::npos) {
            fields.emplace_back(std::move(field));
            continue;
        }
        if (rest == absent) {
            fields.emplace_back();
            continue;
        }
        std::string text;
        while (!rest.empty()) {
            auto byte = static_cast<unsigned char>(rest.front());
            const std::size_t length = byte == '%' ? 3 : 1;
            if (byte == 0 ||
                (byte == '%' && (rest.size() < length ||
                                 std::from_chars(&rest[1], rest.data() + length, byte, 16).ptr !=
                                     rest.data() + length ||
                                 byte == 0))) {
                return std::nullopt;
            }
            text += static_cast<char>(byte);
            rest.remove_prefix(length);
        }
        fields.emplace_back(std::move(text));
    }
    return fields;
}

std::string piece_name(std::size_t index) {
    return index == 0 ? state_variable : fmt::format("{}_{}", state_variable, index + 1);
}

/// The first field says what kind of row it is. Returns false for one that makes no sense.
bool take_row(State& state, const Fields& fields) {
    const auto is = [&](std::string_view kind, std::size_t size) {
        return fields.size() == size && fields[0] == kind;
    };
    const auto text = [&](std::size_t index) { return fields[index].value_or(""); };
    const bool is_managed = fields.size() > 1 && is_one_of(text(1), managed_variables());

    auto& lists = state.direnv.diff_hash.empty() ? state.record.lists : state.direnv.lists;
    if (is("direnv", 2)) { // The lists that follow are direnv's.
        state.direnv.diff_hash = text(1);
    } else if (is("var", 4) && is_managed) {
        state.record.scalars[text(1)] = {fields[2], fields[3]};
    } else if (is("list", 5) && is_managed) {
        lists[text(1)] = {fields[2] == "set", split(text(3), list_separator), {}, text(4)};
    } else if (is("cut", 6) && lists.contains(text(1)) && parse_number(text(3))) {
        lists[text(1)].removed.push_back(
            {text(2), static_cast<std::size_t>(parse_number(text(3)).value_or(0)), fields[4],
             fields[5]});
    } else if (is("init", 5)) {
        state.startup = Startup{split(text(1), list_separator), split(text(2), list_separator),
                                text(3), text(4)};
    } else if (is("module", 2)) {
        state.modules.push_back(text(1));
    } else if (is("shown", 2)) {
        state.shown.push_back(text(1));
    } else {
        return false;
    }
    return true;
}

} // namespace

std::string State::encode() const {
    std::string text(format);
    const auto row = [&](const Fields& fields) {
        for (const Field& field : fields) {
            text += (&field == fields.data() ? ';' : ',') + escape(field);
        }
    };
    for (const auto& [name, scalar] : record.scalars) {
        row({"var", name, scalar.before, scalar.after});
    }
    const auto list_rows = [&](const std::map<std::string, ListRecord>& lists) {
        for (const auto& [name, list] : lists) {
            row({"list", name, list.was_set ? "set" : "unset",
                 list.added.empty() ? Field() : join_entries(list.added), list.kept_hash});
            for (const ListRecord::Removal& removal : list.removed) {
                row({"cut", name, removal.entry, std::to_string(removal.distance_from_end),
                     removal.previous, removal.next});
            }
        }
    };
    list_rows(record.lists);
    if (startup) {
        row({"init", join_entries(startup->nvcc_directories), join_entries(startup->inherited),
             startup->last_entry, startup->activated});
    }
    for (const std::string& hash : shown) {
        row({"shown", hash});
    }
    for (const std::string& module : modules) {
        row({"module", module});
    }
    if (!direnv.diff_hash.empty()) {
        row({"direnv", direnv.diff_hash});
        list_rows(direnv.lists);
    }
    return text + ";end";
}

std::optional<State> State::decode(std::string_view text) {
    const Strings rows = split(text, ';');
    if (rows.size() < 2 || rows.front() != format || rows.back() != "end") {
        return std::nullopt;
    }
    State state;
    for (std::size_t at = 1; at + 1 < rows.size(); ++at) {
        const auto fields = parse_fields(rows[at]);
        if (!fields || !take_row(state, *fields)) {
            return std::nullopt;
        }
    }
    return state;
}

Strings state_variables(const Variables& variables) {
    Strings names{state_variable};
    for (std::string name; variables.contains(name = piece_name(names.size()));) {
        names.push_back(name);
    }
    return names;
}

std::string stored_state(const Variables& variables) {
    std::string text;
    for (const std::string& name : state_variables(variables)) {
        text += text.ends_with(";end") ? "" : value_of(variables, name);
    }
    return text;
}

void store_state(Variables& variables, std::string_view text) {
    constexpr std::size_t piece_size = is_windows ? 30'000 : 100'000;
    for (const std::string& name : state_variables(variables)) {
        variables.erase(name);
    }
    for (std::size_t index = 0; index * piece_size < text.size(); ++index) {
        variables[piece_name(index)] = text.substr(index * piece_size, piece_size);
    }
}

std::vector<Record> decode_past(std::string_view text) {
    std::vector<Record> past;
    for (const std::string& piece : split(text, ' ')) {
        past.push_back(State::decode(piece).value_or(State{}).record);
    }
    return past;
}

std::string extended_past(const Record& newest, std::string_view past) {
    constexpr std::size_t most_records = 6;
    constexpr std::size_t largest_record = 7'000;
    const std::string text = State{newest, {}, {}}.encode();
    Strings pieces{text.size() <= largest_record ? text : State{}.encode()};
    for (std::string& piece : split(past, ' ')) {
        if (pieces.size() < most_records && piece.size() <= largest_record &&
            !is_one_of(piece, pieces)) {
            pieces.push_back(std::move(piece));
        }
    }
    return join(pieces, " ");
}

bool was_set_in(std::string_view past, std::string_view name) {
    return contains(past, ";var," + std::string(name) + ",");
}

} // namespace cudaenv
