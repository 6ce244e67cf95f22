#pragma once

#include "plan/state.hpp"
#include "view/view.hpp"

namespace cudaenv {

/// A stack, and the environment that it leads to.
struct Activation {
    Stack stack;
    /// Its paths. They are absent unless a toolkit is in effect.
    std::optional<Target> target;
    Record record;
    /// The original environment with the plan applied, and as yet without a state.
    Variables variables;
};

/// What one run of cudaenv knows: the live environment, the user's original one beneath cudaenv's
/// changes, the project, the settings and the catalog.
class Session {
public:
    Session(Machine machine, Variables live);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    const Machine& machine() const { return machine_; }
    const Variables& live() const { return live_; }
    const Variables& original() const { return original_; }
    const State& state() const { return state_; }
    bool is_state_damaged() const { return is_state_damaged_; }
    const Settings& settings() const { return settings_; }
    const Project& project() const { return project_; }
    Catalog& catalog() { return catalog_; }

    /// Reads the settings, the pins and the machine again, after a command has changed them.
    void reread();

    /// From now on, acts as if the pin in `file` asked for this, and CUDAENV_VERSION were unset.
    /// That lets `sync` prove a pin before it writes it.
    void suppose_pin(const fs::path& file, const Choice& choice);

    /// Takes note of what the start-up files left, and forgets which warnings were shown.
    void start_shell(const std::optional<Variables>& initial);

    // In these three, `wanted` stands in for CUDAENV_VERSION. They put errors in `failure`.

    /// Finds only the toolkit.
    Selection select(const std::optional<Request>& wanted = {});
    /// Finds the whole stack, and writes nothing.
    Stack resolve(const std::optional<Request>& wanted = {});
    /// Also makes the stack's view, and works out its environment.
    Activation activate(const std::optional<Request>& wanted = {});

    /// Whether the hook, or an earlier `env` or `exec`, has left this environment without the
    /// stack's toolkit. That happens where a switch could not be made.
    bool has_missed(const Stack& stack) const;

    /// The finished environment, with the state that lets a later run undo it.
    Variables with_state(const Activation& activation, Strings shown) const;

private:
    Variables original_with(const std::optional<Request>& wanted) const;
    /// Removes what leads to toolkits other than the one that the user activated.
    Record clear_way_for(const fs::path& nvcc, Variables& variables);

    Machine machine_;
    Variables live_;
    bool is_state_damaged_ = false;
    State state_;
    Variables original_;
    Settings settings_;
    Project project_;
    Catalog catalog_;
    std::optional<std::pair<fs::path, Choice>> supposed_pin_;
};

} // namespace cudaenv
