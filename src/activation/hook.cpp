#include "activation/hook.hpp"

#include "find/layouts/layout.hpp"
#include "find/version_files.hpp"
#include "platform/files.hpp"

#include <array>

namespace cudaenv {
namespace {

/// What decides the selection, apart from files and the variables that a plan can touch.
constexpr std::array input_variables{"CUDAENV_VERSION", "CUDAENV_SYSROOT", "HOME",
                                     "XDG_CONFIG_HOME", "XDG_DATA_HOME",   "NVCC_CCBIN",
                                     direnv_variable,   "LOADEDMODULES"};

Strings texts_of(const Paths& paths) {
    Strings texts;
    for (const fs::path& path : paths) {
        texts.push_back(path.string());
    }
    return texts;
}

std::optional<Problem> overruled_cuda_home(const Session& session, const Activation& activation) {
    const auto& scalars = session.state().record.scalars;
    const auto ours = scalars.find("CUDA_HOME");
    const auto typed = lookup(session.live(), "CUDA_HOME");
    if (!activation.target || ours == scalars.end() || !typed || typed == ours->second.after ||
        same_file(*typed, activation.target->home)) {
        return std::nullopt;
    }
    const auto& file = activation.stack.file;
    return Problem{fmt::format("CUDA_HOME was set back to {}, which {} selects",
                               session.machine().display(activation.target->home),
                               file ? session.machine().display(*file) : "CUDAENV_VERSION"),
                   "to use another toolkit in this shell, run: cudaenv shell VERSION"};
}

bool goes_through(const Variables& variables, const fs::path& link) {
    return std::ranges::any_of(managed_variables(), [&](const std::string& name) {
        return contains(value_of(variables, name) + "/", link.string() + "/");
    });
}

/// The variables that can change the plan. Each costs time at every prompt, so no others are
/// watched, except those that a `past` plan set. Such an old value comes back when a shell function
/// that had a local copy of the variable returns.
Strings watched_variables(const Stack& stack, std::string_view past) {
    const bool is_chosen = stack.chosen_by && !stack.is_fallback;
    Strings names;
    for (const VariableRule& rule : variable_rules()) {
        const LibraryKind* kind = find_library_kind(rule.owner);
        const bool is_planned = kind != nullptr ? first_of(stack.libraries, *kind) != nullptr
                                                : is_chosen || rule.is_for_fallback();
        if (is_planned || was_set_in(past, rule.name)) {
            names.push_back(rule.name);
        }
    }
    names.insert(names.end(), input_variables.begin(), input_variables.end());
    append(names, place_variables());
    return names;
}

/// Watches what an upgrade in place would change. The runtime's name is cheapest, where it tells.
void watch_version(HookAnswer& answer, const Toolkit& toolkit) {
    const fs::path libraries = toolkit.layout->library_directories(toolkit).front();
    const fs::path runtime = libraries / "libcudart.so";
    if (const auto file = real_path(runtime); file && file->filename() != runtime.filename()) {
        answer.runtime = runtime.string();
        answer.runtime_file = file->string();
    } else if (const auto build = cudart_build_in(libraries)) {
        answer.paths.push_back(runtime.string() + "." + build->text());
    } else if (!is_windows) { // There, each version has a directory of its own.
        answer.clues.push_back((toolkit.headers / "cuda.h").string());
    }
}

void add_watches(HookAnswer& answer, Session& session, const Activation& activation) {
    const Machine& machine = session.machine();
    const Selection& selection = activation.stack;
    const Paths& pins = session.project().pins;
    answer.directory = machine.working_directory.string();
    for (const SettingsFile* settings : {&session.settings().user, &session.settings().site}) {
        answer.files.push_back(settings->file.string());
    }
    for (const fs::path& store : session.catalog().stores()) {
        answer.files.push_back(store_generation_file(store).string());
    }
    // The shell finds only the nearest pin by itself. It goes by PWD, which a rename makes stale.
    const bool is_renamed =
        lookup(session.live(), "PWD").value_or(machine.working_directory.string()) !=
        machine.working_directory.string();
    const Paths& beyond_links = session.project().beyond_links;
    for (std::size_t at = is_renamed ? 0 : 1; at < pins.size(); ++at) {
        answer.files.push_back(pins[at].string());
    }
    append(answer.clues, texts_of(beyond_links.empty() ? Paths{} : pins));
    for (const fs::path& directory : beyond_links) {
        answer.clues.push_back((directory / ".cudaversion").string());
    }
    answer.retries_at_cd = selection.failure || is_renamed || pins.size() > 1 ||
                           (selection.chosen_by != ChosenBy::pin && !pins.empty());
    if (const auto& target = activation.target) {
        const Stack& stack = activation.stack;
        answer.paths = texts_of(stack.evidence);
        if (const PythonClues& clues = session.project().python_clues; stack.depends_on_python) {
            answer.markers = clues.markers;
            append(answer.variables, clues.variables);
            append(answer.clues, texts_of(clues.files));
            append(answer.paths, texts_of(clues.paths));
        }
        answer.paths.push_back(target->nvcc.value_or(target->home).string());
        answer.retries_at_cd =
            answer.retries_at_cd || !stack.unmet.empty() || stack.compiler.none_suits;
        if (target->home != stack.required_toolkit().root) {
            answer.view = target->home.string();
            answer.view_inputs = texts_of(view_inputs(stack));
        }
        if (!stack.required_toolkit().layout->is_in_python_environment) {
            watch_version(answer, stack.required_toolkit());
        }
    }
    // Listing a directory is the dearest thing that a prompt does, so it is left out where a new
    // toolkit or another link would change nothing.
    const auto& toolkit = selection.toolkit;
    if (toolkit && toolkit->nvcc && selection.request &&
        selection.request->version.numbers.size() > 1 && !toolkit->layout->needs_view &&
        !goes_through(session.original(), machine.system_link())) {
        return;
    }
    // The shell lists the names beside the link. One that is still being installed gets nvcc later.
    append(answer.paths, texts_of(session.catalog().awaited_compilers()));
    answer.link = machine.system_link().string();
    answer.link_target = real_path(answer.link).value_or("").string();
    answer.paths.push_back(answer.link);
}

Strings absent_among_watches(const HookAnswer& answer, const Machine& machine) {
    const auto status_of = [&](const std::string& path) {
        return file_status(is_absolute_text(path) ? path : machine.working_directory / path);
    };
    Strings absent;
    for (const Strings* files : {&answer.files, &answer.clues}) {
        std::ranges::copy_if(*files, std::back_inserter(absent), [&](const std::string& file) {
            return status_of(file).value_or(FileStatus{}).size == 0;
        });
    }
    std::ranges::remove_copy_if(
        answer.paths, std::back_inserter(absent),
        [&](const std::string& path) { return status_of(path).has_value(); });
    return absent;
}

std::vector<HookAnswer::Change> changes_between(const Variables& live, const Variables& wanted) {
    Strings names = managed_variables();
    append(names, std::max(state_variables(live), state_variables(wanted)));
    std::vector<HookAnswer::Change> changes;
    for (const std::string& name : names) {
        if (const auto value = lookup(wanted, name); value != lookup(live, name)) {
            changes.push_back({name, value, live.contains(name)});
        }
    }
    return changes;
}

} // namespace

HookStep next_step(Session& session, Occasion occasion) {
    session.catalog().skip_releases();
    const Activation activation = session.activate();
    std::vector<Problem> standing = activation.stack.warnings;
    if (activation.stack.failure) {
        standing.push_back(*activation.stack.failure);
    }
    HookStep step;
    Strings shown;
    for (const Problem& problem : standing) {
        shown.push_back(stable_hash(problem.cause));
        if (!is_one_of(shown.back(), session.state().shown)) {
            step.warnings.push_back(problem);
        }
    }
    if (session.is_state_damaged()) {
        step.warnings.push_back(
            {fmt::format("{} is damaged, so earlier changes cannot be undone", state_variable),
             "open a new terminal to get your own environment back"});
    }
    // When a shell starts, CUDA_HOME comes from a start-up file, and is overruled in silence.
    if (const auto overruled = overruled_cuda_home(session, activation);
        overruled && occasion == Occasion::change) {
        step.warnings.push_back(*overruled);
    }
    step.variables = session.with_state(activation, shown);
    step.answer.changes = changes_between(session.live(), step.variables);
    step.answer.past = extended_past(with_untouched_lists(activation.record, activation.variables),
                                     value_of(session.live(), past_variable));
    step.answer.variables = watched_variables(activation.stack, step.answer.past);
    add_watches(step.answer, session, activation);
    step.answer.absent = absent_among_watches(step.answer, session.machine());
    return step;
}

} // namespace cudaenv
