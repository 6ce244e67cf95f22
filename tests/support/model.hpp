#pragma once

#include "support/layout_fixtures.hpp"

#include <random>

namespace cudaenv::testing {

/// A user who acts at random. It tracks what their shells would hold without cudaenv, and checks
/// the real environment against that.
struct Model : Sandbox {
    enum class Act {
        cd,
        edit_pin,
        set_default,
        override_version,
        prepend,
        append,
        add_library,
        set_home,
        venv,
        conda,
        nest,
        leave,
        upgrade,
        // These change the directory, as `cd` does.
        interrupted_cd,
        failing_cd,
        local_cd
    };

    struct Step {
        Act act;
        /// A directory, a version or entries for a list. It is empty where the step undoes an
        /// earlier one.
        std::string value;
    };

    /// What the user would have in one shell without cudaenv.
    struct PlainShell {
        Variables variables;
        fs::path directory;
        /// Absent in a shell that merely inherited its venv.
        std::optional<std::string> path_before_venv = {};
    };

    std::vector<fs::path> toolkits{install("11.3"), install("12.4"), install("12.9")};
    /// A toolkit that is upgraded in place, and its version.
    fs::path rolling = root / "opt/cuda-rolling";
    std::string rolling_version = "12.2";
    fs::path venv = home / "venv";
    fs::path conda = fake_conda_toolkit(home / "miniforge3", "12.0.76");
    std::vector<PlainShell> shells;

    explicit Model(unsigned seed);

    /// Starts again with one shell, whose variables are drawn afresh.
    void reset();
    /// Draws a step, and applies it to the files and to `shells`.
    Step next();
    /// `live` is the shell's environment at the prompt after a step.
    void check(const Variables& live) const;

private:
    std::size_t below(std::size_t bound) { return generator_() % bound; }
    std::string one_of(const Strings& choices) { return choices[below(choices.size())]; }
    /// One or two entries for PATH, each a toolkit's bin, a directory that recurs, or a new one.
    std::string path_entries();
    std::optional<Step> attempt(Act act);
    /// The version that a pin or the override enforces, if any.
    std::string enforced() const;

    std::mt19937 generator_;
    int entries_made_ = 0;
};

/// What `activate`, `conda activate` and their opposites do to PATH.
void put_in_front(Variables& variables, const std::string& name, const std::string& entry);
void take_out_first(Variables& variables, const std::string& entry);

} // namespace cudaenv::testing
