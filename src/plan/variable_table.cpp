#include "plan/variable_table.hpp"

#include "compat/table.hpp"
#include "core/native.hpp"

#include <map>

namespace cudaenv {

const std::vector<VariableRule>& variable_rules() {
    static const std::vector<VariableRule> rules = [] {
        const std::map<std::string_view, VariableRule::Action> actions{
            {"set", VariableRule::Action::set},
            {"default", VariableRule::Action::set_default},
            {"correct", VariableRule::Action::correct},
            {"set-if-apart", VariableRule::Action::set_if_apart},
            {"search", VariableRule::Action::search},
            {"flags", VariableRule::Action::flags}};
        std::vector<VariableRule> all;
        visit_rows("data/variables.tsv", [&](const Row& row) {
            if (row.cell("system") != (is_windows ? "linux" : "windows")) {
                all.push_back({row["name"], row.cell("owner"), row.words("part"),
                               actions.at(row.cell("action"))});
            }
        });
        return all;
    }();
    return rules;
}

const Strings& managed_variables() {
    static const Strings names = [] {
        Strings all;
        std::ranges::transform(variable_rules(), std::back_inserter(all), &VariableRule::name);
        return all;
    }();
    return names;
}

bool holds_flags(std::string_view name) {
    return std::ranges::any_of(variable_rules(), [&](const VariableRule& rule) {
        return rule.name == name && rule.action == VariableRule::Action::flags;
    });
}

} // namespace cudaenv
