#pragma once

#include "compat/libraries.hpp"

namespace cudaenv {

/// One row of data/variables.tsv, which says what the columns mean.
struct VariableRule {
    enum class Action { set, set_default, correct, set_if_apart, search, flags };

    std::string name;
    std::string_view owner;
    Strings parts;
    Action action;

    bool is_toolkits() const { return owner == "toolkit"; }
    /// Whether this rule applies to the fallback: the link's toolkit, where nobody asked for one.
    bool is_for_fallback() const {
        return action == Action::search || name == "CUDA_HOME" || owner == "cudaenv";
    }
    bool names(std::string_view part) const { return is_one_of(part, parts); }
};

/// The rows for this system.
const std::vector<VariableRule>& variable_rules();

/// The name of every variable that a plan can touch.
const Strings& managed_variables();

bool holds_flags(std::string_view name);

/// Where an active venv keeps the PATH that `deactivate` puts back. It is changed along with PATH.
constexpr const char* saved_path_variable = "_OLD_VIRTUAL_PATH";

} // namespace cudaenv
