#include "plan/record.hpp"

#include <set>
#include <utility>

#include "core/version.hpp"
#include "plan/flags.hpp"

namespace cudaenv {
namespace {

ListRecord apply_to_list(const ListChange& change, const std::string& name, Variables& variables) {
    const Strings entries = entries_of(variables, name);
    const std::set<std::string> dropped(change.dropped.begin(), change.dropped.end());
    const auto is_dropped = [&](const std::string& entry) {
        return is_one_of(entry, change.front) || dropped.contains(entry);
    };
    // If only empty entries were left, the list would look empty and they would be lost. So they
    // are recorded as removed too.
    const bool keeps_any = std::ranges::any_of(
        entries, [&](const std::string& entry) { return !entry.empty() && !is_dropped(entry); });
    const auto goes = [&](const std::string& entry) { return !keeps_any || is_dropped(entry); };

    ListRecord record{variables.contains(name), change.front, {}, {}};
    Strings kept;
    for (std::size_t at = 0; at < entries.size(); ++at) {
        if (!goes(entries[at])) {
            kept.push_back(entries[at]);
            continue;
        }
        const std::size_t distance = entries.size() - at - 1;
        record.removed.push_back({entries[at], distance,
                                  kept.empty() ? std::nullopt : std::optional(kept.back()),
                                  distance == 0 ? std::nullopt : std::optional(entries[at + 1])});
    }
    std::ranges::reverse(record.removed);
    record.kept_hash = stable_hash(join_entries(kept));
    kept.insert(kept.begin(), change.front.begin(), change.front.end());
    assign(variables, name, kept.empty() ? std::nullopt : std::optional(join_entries(kept)));
    return record;
}

std::optional<std::size_t> nearest(const Strings& entries, const std::optional<std::string>& wanted,
                                   std::size_t around) {
    for (std::size_t step = 0; wanted && step <= entries.size(); ++step) {
        for (const std::size_t at : {around + step, around - step}) { // Below zero is too large.
            if (at < entries.size() && entries[at] == *wanted) {
                return at;
            }
        }
    }
    return std::nullopt;
}

void put_back(const ListRecord::Removal& removal, Strings& entries) {
    std::size_t at = entries.size() - std::min(removal.distance_from_end, entries.size());
    if (const auto next = nearest(entries, removal.next, at)) {
        at = *next;
    } else if (const auto previous = nearest(entries, removal.previous, at > 0 ? at - 1 : 0)) {
        at = *previous + 1;
    }
    entries.insert(entries.begin() + static_cast<std::ptrdiff_t>(at), removal.entry);
}

/// The place of the list that a plan produced, inside a list that the user has since extended.
struct Surroundings {
    std::ptrdiff_t prepended = 0;
    std::ptrdiff_t appended = 0;
};

/// Finds what the user has put before and after a plan's list. It is absent after any other edit.
/// It goes by the hash, because the user's new entries may repeat cudaenv's or any others.
std::optional<Surroundings> find_surroundings(const ListRecord& record, const Strings& entries) {
    constexpr std::ptrdiff_t most_appended = 16; // Each try hashes the list.
    const std::ptrdiff_t spare = std::ssize(entries) - std::ssize(record.added);
    for (std::ptrdiff_t appended = 0; appended <= std::min(spare, most_appended); ++appended) {
        // Without an entry of ours to mark the start, only the front is tried.
        for (auto prepended = record.added.empty() ? 0 : spare - appended; prepended >= 0;
             --prepended) {
            const auto start = entries.begin() + prepended;
            if (std::equal(record.added.begin(), record.added.end(), start) &&
                stable_hash(join_entries({start + std::ssize(record.added),
                                          entries.end() - appended})) == record.kept_hash) {
                return Surroundings{.prepended = prepended, .appended = appended};
            }
        }
    }
    return std::nullopt;
}

/// Takes out the first copy of each entry that the plan added, and says whether there was any.
bool take_out_added(const ListRecord& record, Strings& entries) {
    bool is_found = false;
    for (const std::string& added : record.added) {
        if (const auto first = std::ranges::find(entries, added); first != entries.end()) {
            entries.erase(first);
            is_found = true;
        }
    }
    return is_found;
}

void undo_list(const ListRecord& record, const std::string& name, Variables& variables) {
    Strings entries = entries_of(variables, name);
    // Removed entries find their places from the end, so what the user appended is set aside.
    Strings appended;
    if (const auto around = find_surroundings(record, entries)) {
        appended.assign(entries.end() - around->appended, entries.end());
        entries.resize(entries.size() - appended.size());
        const auto ours = entries.begin() + around->prepended;
        entries.erase(ours, ours + std::ssize(record.added));
    } else if (!record.added.empty() && !take_out_added(record, entries) &&
               stable_hash(join_entries(entries)) != record.kept_hash) {
        return; // The whole list was replaced, as by a login shell, and is now the user's own.
    }
    for (const ListRecord::Removal& removal : record.removed) {
        put_back(removal, entries);
    }
    append(entries, appended);
    const bool is_set = !entries.empty() || (record.was_set && variables.contains(name));
    assign(variables, name, is_set ? std::optional(join_entries(entries)) : std::nullopt);
}

/// Whether a variable has the flags that a plan gave it, perhaps with more of the user's.
bool is_extended(const std::string& name, const ScalarRecord& scalar, const Variables& variables) {
    return scalar.after && holds_flags(name) && contains(value_of(variables, name), *scalar.after);
}

/// Activating a venv copies PATH with our edits in it, and leaving it copies that back.
void follow_venv(Record& record, const Variables& variables) {
    const auto path = record.lists.find("PATH");
    if (variables.contains(saved_path_variable)) {
        if (path != record.lists.end()) {
            record.lists.emplace(saved_path_variable, path->second);
        }
    } else if (auto saved = record.lists.extract(saved_path_variable)) {
        // A child shell is still in the venv, but does not inherit the copy.
        if (!variables.contains("VIRTUAL_ENV")) {
            record.lists["PATH"] = std::move(saved.mapped());
        }
    }
}

} // namespace

Record apply(const Plan& plan, Variables& variables) {
    Record record;
    for (const auto& [name, value] : plan.scalars) {
        record.scalars[name] = {lookup(variables, name), value};
        assign(variables, name, value);
    }
    for (const auto& [name, change] : plan.lists) {
        record.lists[name] = apply_to_list(change, name, variables);
    }
    return record;
}

void undo(Record record, Variables& variables) {
    for (const auto& [name, scalar] : record.scalars) {
        if (lookup(variables, name) == scalar.after) {
            assign(variables, name, scalar.before);
        } else if (scalar.after && variables.contains(name) && holds_flags(name)) {
            variables[name] =
                without_corrections(variables[name], scalar.before.value_or(""), *scalar.after);
        }
    }
    follow_venv(record, variables);
    for (const auto& [name, list] : record.lists) {
        undo_list(list, name, variables);
    }
}

Record with_untouched_lists(Record record, const Variables& variables) {
    for (const char* name : {"PATH", "LD_LIBRARY_PATH"}) {
        record.lists.emplace(
            name,
            ListRecord{variables.contains(name), {}, {}, stable_hash(value_of(variables, name))});
    }
    return record;
}

void follow_past(Record& record, const std::vector<Record>& past, const Variables& variables,
                 bool is_restored) {
    std::set<std::string> settled{saved_path_variable};
    const auto follow_list = [&](const std::string& name, const ListRecord& earlier,
                                 bool is_current) {
        const Strings entries = entries_of(variables, name);
        const auto current = record.lists.find(name);
        const bool has_added = current != record.lists.end() && !current->second.added.empty();
        const bool shows_added = has_added && is_one_of(current->second.added.front(), entries);
        const auto around =
            settled.contains(name) ? std::nullopt : find_surroundings(earlier, entries);
        const bool is_exact = around && around->prepended == 0 && around->appended == 0;
        if (!(is_restored && is_exact) &&
            !(around && !earlier.added.empty() && !shows_added && (is_restored || has_added))) {
            return false;
        }
        settled.insert(name);
        if (is_current) {
            return false;
        }
        record.lists[name] = earlier;
        return true;
    };
    for (const Record& earlier : past) {
        const bool is_current = &earlier == past.data();
        const auto path = earlier.lists.find("PATH");
        is_restored =
            (path != earlier.lists.end() && follow_list("PATH", path->second, is_current)) ||
            is_restored;
        for (const auto& [name, list] : earlier.lists) {
            follow_list(name, list, is_current);
        }
        for (const auto& [name, scalar] : earlier.scalars) {
            const auto live = lookup(variables, name);
            const auto current = record.scalars.find(name);
            // `conda deactivate` puts back the flags that it saved, with our corrections in them.
            const bool is_back = (is_restored && live && live == scalar.after) ||
                                 is_extended(name, scalar, variables);
            if (is_back && (current == record.scalars.end() ||
                            (current->second.after != live &&
                             !is_extended(name, current->second, variables)))) {
                record.scalars[name] = scalar;
            }
        }
    }
}

void follow_direnv(Record& record, DirenvRecord& direnv, const Variables& variables) {
    const std::string diff = value_of(variables, direnv_variable);
    const std::string hash = diff.empty() ? "" : stable_hash(diff);
    if (std::exchange(direnv.diff_hash, hash) == hash) {
        return;
    }
    for (const auto& [name, saved] : direnv.lists) {
        const Strings entries = entries_of(variables, name);
        const auto shows = [&](const ListRecord& list) {
            return !list.added.empty() && is_one_of(list.added.front(), entries);
        };
        const auto current = record.lists.find(name);
        if (shows(saved) && (current == record.lists.end() || !shows(current->second))) {
            record.lists[name] = saved;
        }
    }
    direnv.lists = diff.empty() ? decltype(direnv.lists){} : record.lists;
}

void follow_modules(Record& record, Strings& known, const Variables& variables) {
    Strings families = library_keys();
    families.insert(families.end(), {"cuda", "nvhpc"});
    Strings loaded = entries_of(variables, "LOADEDMODULES");
    std::erase_if(loaded, [&](const std::string& module) {
        return !starts_with_any(lower(module), families) && !contains(lower(module), "/cuda");
    });
    // Nothing says which entries are a module's, except that their paths have its version.
    const auto is_from = [](const Strings& modules, const Strings& except,
                            const std::string& entry) {
        return std::ranges::any_of(modules, [&](const std::string& module) {
            const auto version = Version::parse_leading(module.substr(module.rfind('/') + 1));
            return version && !is_one_of(module, except) &&
                   contains(entry, version->first(2).text());
        });
    };
    for (auto& [name, list] : record.lists) {
        const Strings entries = entries_of(variables, name);
        std::erase_if(list.removed, [&](const ListRecord::Removal& each) {
            return is_from(known, loaded, each.entry);
        });
        std::erase_if(list.added, [&](const std::string& each) {
            return is_from(loaded, known, each) && std::ranges::count(entries, each) == 1;
        });
    }
    known = loaded;
}

} // namespace cudaenv
