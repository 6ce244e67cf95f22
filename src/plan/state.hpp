#pragma once

#include "plan/record.hpp"
#include "resolve/nvcc_on_path.hpp"

namespace cudaenv {

constexpr const char* state_variable = "_CUDAENV_STATE";

/// What one run of cudaenv leaves in the environment for the next. See cudaenv-files(5).
struct State {
    Record record;
    /// Absent outside a hooked shell.
    std::optional<Startup> startup;
    /// Hashes of the warnings that were shown and still apply, so that they are not repeated.
    Strings shown;
    DirenvRecord direnv = {};
    /// The CUDA modules that were loaded.
    Strings modules = {};

    bool operator==(const State&) const = default;

    /// One line of printable ASCII.
    std::string encode() const;
    /// Nothing where the text is damaged.
    static std::optional<State> decode(std::string_view text);
};

/// The names of the variables that hold the state. A variable has a size limit, so a long state
/// goes on in _CUDAENV_STATE_2 and so forth. The first name is there even where it is unset.
Strings state_variables(const Variables& variables);
std::string stored_state(const Variables& variables);
/// Replaces the state in an environment. Empty text removes it.
void store_state(Variables& variables, std::string_view text);

/// The shell keeps the last few records in this variable, and shows it only to the hook's run.
constexpr const char* past_variable = "_CUDAENV_PAST";
/// The hook sets this for its run where PATH may have come back from a copy.
constexpr const char* restored_variable = "_CUDAENV_RESTORED";

std::vector<Record> decode_past(std::string_view text);
/// The text of `past`, with a newer record in front and without the oldest ones.
std::string extended_past(const Record& newest, std::string_view past);
/// Whether one of the records in `past` has set a variable that is not a list.
bool was_set_in(std::string_view past, std::string_view name);

} // namespace cudaenv
