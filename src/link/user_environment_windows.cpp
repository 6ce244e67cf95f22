#include "link/user_environment_windows.hpp"

#include "plan/inspector.hpp"
#include "platform/process.hpp"
#include "platform/registry_windows.hpp"

namespace cudaenv {
namespace {

constexpr std::array linked_variables{"Path", "CUDA_PATH", "CUDA_HOME"};

// This registry value holds either "undo " and a state, or "redo " and a toolkit's root.
constexpr const char* way_back_name = "PreviousLink1";

Variables stored_variables() {
    Variables variables;
    for (const char* name : linked_variables) {
        assign(variables, name, RegistryKey::user_environment().read(name));
    }
    return variables;
}

} // namespace

RegistryChange plan_link(Session& session, const Toolkit& toolkit) {
    RegistryChange change{stored_variables(), stored_variables(), ""};
    const Target target = target_for(Stack(Selection::of(toolkit)), toolkit.root);
    Inspector inspector = inspector_for(session.machine(), session.catalog(), toolkit, target);
    // An entry that goes through CUDA_PATH follows it, and so stays.
    inspector.directory = [plain = inspector.directory](std::string_view entry) {
        return contains(lower(entry), "%cuda_path%") ? Relation::unrelated
                                                     : plain(expanded(std::string(entry)));
    };
    Plan plan = make_plan(target, change.before, inspector);
    std::erase_if(plan.scalars,
                  [](const auto& each) { return !is_one_of(each.first, linked_variables); });
    change.way_back = "undo " + State{cudaenv::apply(plan, change.after), {}, {}}.encode();
    return change;
}

RegistryChange plan_link_back(Session& session) {
    const std::string stored = RegistryKey::cudaenv_key().read(way_back_name).value_or("");
    std::string_view rest = stored;
    if (consume(rest, "redo ")) {
        return plan_link(session,
                         session.catalog().find({Request::Kind::path, {}, std::string(rest)}));
    }
    const auto state = consume(rest, "undo ") ? State::decode(rest) : std::nullopt;
    if (!state) {
        throw Error("cudaenv has not switched the link yet, so there is no previous target",
                    "name one: cudaenv link VERSION");
    }
    RegistryChange change{stored_variables(), stored_variables(), ""};
    change.way_back = "redo " + value_of(change.before, "CUDA_PATH");
    undo(state->record, change.after);
    return change;
}

void carry_out(const RegistryChange& change) {
    if (change.before == change.after) {
        return;
    }
    // The way back is written first, in case this is killed.
    RegistryKey::cudaenv_key().write(way_back_name, change.way_back);
    for (const char* name : linked_variables) {
        if (lookup(change.after, name) != lookup(change.before, name)) {
            RegistryKey::user_environment().write(name, lookup(change.after, name));
        }
    }
    announce_environment_change();
}

std::optional<fs::path> machine_wide_nvcc() {
    const RegistryKey machine = RegistryKey::machine_environment();
    Strings path = split(machine.read("Path").value_or(""), list_separator);
    for (std::string& entry : path) {
        // It is expanded with the machine's variables, which a pin may have changed in this shell.
        const Strings pieces = split(entry, '%');
        const auto value = pieces.size() == 3 ? machine.read(pieces[1]) : std::nullopt;
        entry = expanded(value ? pieces[0] + *value + pieces[2] : entry);
    }
    return find_program("nvcc", path);
}

} // namespace cudaenv
