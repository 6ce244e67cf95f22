#include "activation/session.hpp"

#include "resolve/nvcc_on_path.hpp"

namespace cudaenv {
namespace {

State state_in(const Variables& live, bool& is_damaged) {
    const std::string text = stored_state(live);
    const auto decoded = State::decode(text);
    is_damaged = !text.empty() && !decoded;
    State state = decoded.value_or(State{});
    follow_past(state.record, decode_past(value_of(live, past_variable)), live,
                live.contains(restored_variable));
    follow_direnv(state.record, state.direnv, live);
    follow_modules(state.record, state.modules, live);
    return state;
}

/// Linux starts no program once a variable passes 128 KiB, or all of them together 2 MiB.
void require_room(const Record& record, const Variables& variables) {
    std::size_t removed = 0;
    for (const auto& [name, list] : record.lists) {
        for (const ListRecord::Removal& removal : list.removed) {
            removed += removal.entry.size();
        }
        if (name.size() + value_of(variables, name).size() + 2 > 128 << 10 || removed > 256 << 10) {
            throw Error(
                fmt::format("{} is so long that no program would start after a switch", name),
                "shorten it, and see to whatever keeps adding to it");
        }
    }
}

Variables without_changes(Variables variables, const Record& record) {
    store_state(variables, "");
    variables.erase(past_variable);
    variables.erase(restored_variable);
    undo(record, variables);
    return variables;
}

} // namespace

Session::Session(Machine machine, Variables live)
    : machine_(std::move(machine)), live_(std::move(live)),
      state_(state_in(live_, is_state_damaged_)), original_(without_changes(live_, state_.record)),
      settings_(Settings::read(machine_, original_)), project_(Project::read(machine_, original_)),
      catalog_(machine_, project_, original_, settings_) {
    machine_.named_stores = settings_.stores();
}

void Session::reread() {
    settings_ = Settings::read(machine_, original_);
    machine_.named_stores = settings_.stores();
    project_ = Project::read(machine_, original_);
    catalog_.start_over(settings_);
    if (supposed_pin_) {
        std::tie(project_.pin, project_.choice) = *supposed_pin_;
    }
}

void Session::suppose_pin(const fs::path& file, const Choice& choice) {
    supposed_pin_ = {file, choice};
    project_.pin = file;
    project_.choice = choice;
    original_.erase("CUDAENV_VERSION");
}

void Session::start_shell(const std::optional<Variables>& initial) {
    state_.startup = observe_startup(original_, initial, state_.startup);
    state_.shown.clear();
}

Variables Session::original_with(const std::optional<Request>& wanted) const {
    Variables variables = original_;
    if (wanted) {
        variables["CUDAENV_VERSION"] = wanted->text();
    }
    return variables;
}

Selection Session::select(const std::optional<Request>& wanted) {
    return cudaenv::select(machine_, project_, settings_, catalog_, original_with(wanted),
                           state_.startup);
}

Stack Session::resolve(const std::optional<Request>& wanted) {
    Variables variables = original_;
    variables.emplace("PATH", default_path);
    return resolve_stack(machine_, project_, catalog_, select(wanted), variables);
}

Record Session::clear_way_for(const fs::path& nvcc, Variables& variables) {
    const Survey there = survey_of(machine_, nvcc.parent_path().parent_path());
    if (there.outlines().empty()) { // A wrapper, behind which could be any toolkit.
        return {};
    }
    const Toolkit& toolkit = there.outlines().front();
    const Target in_front{
        .home = nvcc.parent_path().parent_path(), .bin = nvcc.parent_path(), .nvcc = nvcc};
    return cudaenv::apply(
        make_clearing_plan(variables, inspector_for(machine_, catalog_, toolkit, in_front)),
        variables);
}

Activation Session::activate(const std::optional<Request>& wanted) {
    Activation activation{resolve(wanted), {}, {}, original_with(wanted)};
    Stack& stack = activation.stack;
    try {
        if (stack.is_in_effect()) {
            // With no PATH, programs are looked for in these places. Ours must not be the only one.
            activation.variables.emplace("PATH", default_path);
            const Target target = target_for(stack, prepare_home(machine_, stack));
            const Inspector inspector =
                inspector_for(machine_, catalog_, stack.required_toolkit(), target);
            Variables planned = activation.variables;
            const Record record = cudaenv::apply(make_plan(target, planned, inspector), planned);
            require_room(record, planned);
            activation.record = record;
            activation.variables = std::move(planned);
            activation.target = target;
            if (stack.chosen_by == ChosenBy::pin) {
                append(stack.warnings, stale_build_caches(machine_, project_.root, target.home));
            }
        } else if (stack.stepped_aside_for) {
            activation.record = clear_way_for(*stack.stepped_aside_for, activation.variables);
        }
    } catch (const Error& error) {
        stack.toolkit.reset();
        stack.libraries.clear();
        stack.failure = error.problem();
    }

    if (stack.failure) {
        if (const auto other = nvcc_for_build_tools(machine_, activation.variables)) {
            stack.failure->cause += fmt::format("; build tools will still find {}", *other);
        }
    } else if (activation.target && !activation.target->nvcc && !stack.is_fallback) {
        if (const auto other = first_nvcc(activation.variables)) {
            stack.warnings.push_back(
                {fmt::format("the selected toolkit has no compiler, and {} belongs to another",
                             *other),
                 "to compile, choose a toolkit with nvcc from: cudaenv list"});
        }
    }
    return activation;
}

bool Session::has_missed(const Stack& stack) const {
    const bool is_managed = state_.startup || state_.record.scalars.contains("CUDA_HOME");
    return is_managed && stack.is_in_effect() && !stack.is_fallback &&
           real_root(value_of(live_, "CUDA_HOME")) != stack.required_toolkit().root;
}

Variables Session::with_state(const Activation& activation, Strings shown) const {
    State state{activation.record, state_.startup, std::move(shown),
                state_.startup ? state_.direnv : DirenvRecord{}, state_.modules};
    if (state.startup) {
        const auto activated = activated_nvcc(original_, *state.startup);
        state.startup->activated = activated ? activated->parent_path().string() : "";
    }
    Variables variables = activation.variables;
    store_state(variables, state != State{} ? state.encode() : "");
    return variables;
}

} // namespace cudaenv
