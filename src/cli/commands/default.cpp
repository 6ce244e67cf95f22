#include "cli/advice.hpp"
#include "cli/common.hpp"
#include "cli/options.hpp"

namespace cudaenv {
namespace {

int show_default(Session& session) {
    for (const SettingsFile* settings : {&session.settings().user, &session.settings().site}) {
        if (settings->failure) {
            throw Error(*settings->failure);
        }
        if (const auto& request = settings->choice.cuda) {
            say("{}, the default in {}", describe(session, *request),
                session.machine().display(settings->file));
            return exit_done;
        }
    }
    throw Error("there is no default", "set one with: cudaenv default VERSION");
}

int run_default(Session& session, const Arguments& arguments) {
    refuse_operand_with(arguments, "--unset");
    if (arguments.has("--unset")) {
        store_default(session.machine(), std::nullopt);
        say("You have no default of your own now");
        return exit_done;
    }
    if (!arguments.operand) {
        return show_default(session);
    }
    const Request request = storable_request(session, arguments);
    store_default(session.machine(), request);
    say("{} is the default", describe(session, request));
    report_on_choice(session, ChosenBy::default_setting);
    return exit_done;
}

} // namespace

Command default_command() {
    return {
        "default",
        "Choose the toolkit for directories without a pin",
        {"", "[VERSION]", "a version or a name; without one, show the default", Completes::toolkit},
        {{"--unset", "", "remove your default"},
         {"--force", "", "set the default even if no toolkit matches"}},
        {"cudaenv default 12", "cudaenv default --unset"},
        run_default,
        {"global"}};
}

} // namespace cudaenv
