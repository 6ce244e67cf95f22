#pragma once

#include "plan/plan.hpp"

namespace cudaenv {

struct ScalarRecord {
    std::optional<std::string> before;
    std::optional<std::string> after;

    bool operator==(const ScalarRecord&) const = default;
};

/// What a plan did to one list. Only the edits are kept, and no copy of the list: Linux refuses to
/// start programs once a variable passes 128 KiB, and copies of a cluster's lists would get there.
struct ListRecord {
    struct Removal {
        std::string entry;
        /// How many entries followed it. People mostly prepend, which leaves that as it is.
        std::size_t distance_from_end = 0;
        /// Its neighbours, which find its place again in a list that has been edited.
        std::optional<std::string> previous;
        std::optional<std::string> next;

        bool operator==(const Removal&) const = default;
    };

    bool was_set = false;
    Strings added;
    /// The entries that were taken out, from the end of the list to its start.
    std::vector<Removal> removed;
    /// The hash of the entries that were left alone.
    std::string kept_hash;

    bool operator==(const ListRecord&) const = default;
};

/// What applying a plan changed.
struct Record {
    std::map<std::string, ScalarRecord> scalars;
    std::map<std::string, ListRecord> lists;

    bool operator==(const Record&) const = default;
};

Record apply(const Plan& plan, Variables& variables);

/// Takes back a plan's changes. What the user has changed since is kept.
void undo(Record record, Variables& variables);

/// Adds a record without edits for PATH and LD_LIBRARY_PATH where a plan left them alone, so that
/// `follow_past` can recognise those too.
Record with_untouched_lists(Record record, const Variables& variables);

/// Corrects `record` where a list is again as an earlier plan left it, as after a function's `local
/// PATH` or after PATH=$saved. The user could also have typed that list, so the shell says in
/// `is_restored` whether it may have come back. `past` starts with the latest plan's record.
void follow_past(Record& record, const std::vector<Record>& past, const Variables& variables,
                 bool is_restored);

/// It changes whenever direnv loads or unloads a directory.
constexpr const char* direnv_variable = "DIRENV_DIFF";

/// cudaenv's edits to the lists, from the moment at which direnv saved those.
struct DirenvRecord {
    std::string diff_hash;
    std::map<std::string, ListRecord> lists;

    bool operator==(const DirenvRecord&) const = default;
};

/// Where direnv has put a saved list back, with another project's toolkit in it, makes `record`
/// describe that list.
void follow_direnv(Record& record, DirenvRecord& direnv, const Variables& variables);

/// Corrects `record` after `module load` or `module unload` under a pin. Unloading cannot remove an
/// entry that cudaenv has taken out, so that entry must not return. Loading the pinned toolkit adds
/// no second entry, so cudaenv's must stay. `known` has the modules of the last run, and is
/// updated.
void follow_modules(Record& record, Strings& known, const Variables& variables);

} // namespace cudaenv
