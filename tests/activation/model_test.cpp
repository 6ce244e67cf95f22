#include "activation/hook.hpp"
#include "support/model.hpp"
#include "support/terminal.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

namespace {

using Act = Model::Act;

/// What a shell does to its own variables in a step.
void play(const Model::Step& step, std::vector<Variables>& shells, const Model& model) {
    Variables& live = shells.back();
    const auto value = step.value.empty() ? std::nullopt : std::optional(step.value);
    if (step.act == Act::override_version || step.act == Act::set_home) {
        assign(live, step.act == Act::set_home ? "CUDA_HOME" : "CUDAENV_VERSION", value);
    } else if (step.act == Act::prepend || step.act == Act::add_library) {
        put_in_front(live, step.act == Act::prepend ? "PATH" : "LD_LIBRARY_PATH", step.value);
    } else if (step.act == Act::append) {
        live["PATH"] += ":" + step.value;
    } else if (step.act == Act::venv || step.act == Act::conda) {
        assign(live, step.act == Act::venv ? "VIRTUAL_ENV" : "CONDA_PREFIX", value);
        if (step.act == Act::venv && value) {
            live[saved_path_variable] = live["PATH"];
        }
        if (value) {
            put_in_front(live, "PATH", step.value + "/bin");
        } else if (step.act == Act::venv) {
            live["PATH"] = live.extract(saved_path_variable).mapped();
        } else {
            take_out_first(live, (model.conda / "bin").string());
        }
    } else if (step.act == Act::nest) {
        Variables inherited = live;
        inherited.erase(saved_path_variable);
        shells.push_back(inherited);
    } else if (step.act == Act::leave) {
        shells.pop_back();
    }
}

std::string without_conda(Variables live, const Model& model) {
    take_out_first(live, (model.conda / "bin").string());
    return live["PATH"];
}

/// What `play` does, as a line to type.
std::string line_for(const Model::Step& step, Terminal& terminal, const Model& model) {
    const bool undoes = step.value.empty();
    switch (step.act) {
    case Act::cd:
        return "cd " + step.value;
    case Act::interrupted_cd:
        return (terminal.is_bash()
                    ? fmt::format("set -T; n=0; trap '[[ -z $_CUDAENV_PENDING ]] || ((++n != {})) "
                                  "|| {{ trap - DEBUG; kill -INT $$; }}' DEBUG; ",
                                  2 + step.value.size() % 23)
                    : "") +
               "cd " + step.value + (terminal.is_bash() ? "; trap - DEBUG" : "");
    case Act::failing_cd:
        return fmt::format("touch ~/broken; cd {}; rm ~/broken", step.value);
    case Act::local_cd:
        return !terminal.has_local_variables()
                   ? "cd " + step.value
                   : fmt::format("f() {{ local PATH=/local:$PATH; cd {}; }}; f", step.value);
    case Act::override_version:
        return terminal.overriding(step.value);
    case Act::prepend:
        return fmt::format(R"(export PATH="{}:$PATH")", step.value);
    case Act::append:
        return fmt::format(R"(export PATH="$PATH:{}")", step.value);
    case Act::add_library:
        return fmt::format(terminal.variables()["LD_LIBRARY_PATH"].empty()
                               ? fmt::runtime("export LD_LIBRARY_PATH={}")
                               : fmt::runtime(R"(export LD_LIBRARY_PATH="{}:$LD_LIBRARY_PATH")"),
                           step.value);
    case Act::set_home:
        return "export CUDA_HOME=" + step.value;
    case Act::venv:
        return undoes ? "deactivate" : terminal.activating(model.venv);
    case Act::conda:
        return undoes ? fmt::format(R"(export PATH="{}" CONDA_PREFIX="")",
                                    without_conda(terminal.variables(), model))
                      : fmt::format(R"(export PATH="{0}/bin:$PATH" CONDA_PREFIX={0})", step.value);
    case Act::nest:
        return terminal.command_line();
    case Act::leave:
        return "exit";
    default:
        return "true";
    }
}

} // namespace

TEST_CASE(
    "model: thousands of random sequences keep nvcc and CUDA_HOME together, and lose nothing") {
    Model model(20261225);
    for (int sequence = 0; sequence < 2000; ++sequence) {
        model.reset();
        std::vector<Variables> shells{model.shells.back().variables};
        std::map<std::size_t, std::string> pasts;
        const auto hook = [&](Occasion occasion, bool is_restored) {
            Machine machine = model.machine();
            machine.working_directory = model.shells.back().directory;
            Variables shown = shells.back();
            shown[past_variable] = occasion == Occasion::start ? "" : pasts[shells.size()];
            assign(shown, restored_variable, is_restored ? std::optional("1") : std::nullopt);
            Session session(machine, shown);
            if (occasion == Occasion::start) {
                session.start_shell(shells.back());
            }
            const HookStep step = next_step(session, occasion);
            shells.back() = step.variables;
            pasts[shells.size()] = step.answer.past;
        };
        const auto prompt = [&](Occasion occasion, bool is_restored = false) {
            hook(occasion, is_restored);
            model.check(shells.back());
        };
        prompt(Occasion::start);
        std::string history;
        for (int count = 0; count < 12; ++count) {
            const Model::Step step = model.next();
            history += fmt::format("{} {}\n", static_cast<int>(step.act), step.value);
            CAPTURE(sequence, history);
            play(step, shells, model);
            if (step.act == Act::local_cd) {
                const std::string outer =
                    std::exchange(shells.back()["PATH"], "/local:" + shells.back()["PATH"]);
                hook(Occasion::change, false);
                shells.back()["PATH"] = outer;
            }
            if (step.act != Act::failing_cd) { // A run that fails leaves its work to the next one.
                prompt(step.act == Act::nest ? Occasion::start : Occasion::change,
                       step.act == Act::local_cd);
            }
        }
    }
}

TEST_CASE("model: a random sequence in each real shell") {
    const std::string shell = GENERATE(from_range(tested_shells));
    NEEDS(shell, "python3")
    Model model(static_cast<unsigned>(shell.size()) + static_cast<unsigned char>(shell[0]));
    Terminal::make_venv(model, shell);
    model.variables = model.shells.back().variables;
    Terminal terminal(model, shell);
    remove_tree(model.binary);
    write_script(model.binary,
                 fmt::format("[ ! -e ~/broken ] && exec {} \"$@\"", shell_word(tested_binary())));
    // Some shells add to PATH as they start.
    const auto without_shells_own = [&](Variables live) {
        live["PATH"] = replaced(live["PATH"], test_tool("pwsh/powershell:").string(), "");
        return live;
    };
    for (int count = 0; count < 120; ++count) {
        const std::string line = line_for(model.next(), terminal, model);
        CAPTURE(shell, count, line);
        terminal.run(line);
        model.check(without_shells_own(terminal.variables()));
    }
}
