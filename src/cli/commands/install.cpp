
#include "cli/advice.hpp"
#include "cli/common.hpp"
#include "cli/install_options.hpp"
#include "cli/installing.hpp"
#include "cli/options.hpp"
#include "compat/sources.hpp"
#include "find/layouts/layout.hpp"
#include "find/msvc.hpp"
#include "install/installer.hpp"
#include "install/source.hpp"
#include "smoke/smoke.hpp"

namespace cudaenv {
namespace {

/// Says how to use a library that was installed, unless the pin asks for it already.
void report_how_to_pin(const Session& session, const LibraryKind& kind,
                       const Installed& installed) {
    if (!installed.cuda) {
        report(Severity::warning, {"neither its name nor its files tell which CUDA it is built for",
                                   "try it with: cudaenv smoke --libraries"});
    }
    if (is_windows &&
        !path_exists(import_library_directory(installed.root) / (kind.library + ".lib"))) {
        report(Severity::warning,
               {fmt::format("it has no {}.lib, so programs can load it but not link to it",
                            kind.library),
                "to build against it, install it again with: --force --from nvidia"});
    }
    const auto& pinned = session.project().choice.preferences.libraries;
    if (!pinned.contains(&kind) || !installed.version.starts_with(pinned.at(&kind))) {
        say(R"(To use it, add to the pin: {} = "{}")", kind.key, installed.version.first(2).text());
    }
}

/// Says what keeps other users from reading or finding an install that is meant for everyone.
void report_visibility(Session& session, const Store& store, const Installed& installed) {
    for (fs::path above = installed.root.parent_path(); !is_windows && above.has_parent_path();
         above = above.parent_path()) {
        if ((file_status(above).value_or(FileStatus{}).mode & 01) == 0) {
            report(Severity::warning, {fmt::format("other users cannot enter {}", above),
                                       "run: chmod o+x " + shell_word(above.string())});
        }
    }

    const auto is_inside = [&](const fs::path& path) {
        return is_within(real_root(path), real_root(installed.root));
    };
    if (std::ranges::none_of(session.catalog().toolkits(), is_inside, &Toolkit::root) &&
        std::ranges::none_of(session.catalog().libraries(), is_inside, &Library::directory)) {
        report(Severity::note,
               {"cudaenv does not look in that directory yet",
                fmt::format("run: cudaenv add {}; for every user, name it as the store in {}",
                            shell_word(store.directory().string()), session.settings().site.file)});
    }
}

/// Says how to choose a new toolkit over another of its version that lacks some of its components.
void report_if_hidden(Session& session, const Installed& installed, const Order& order) {
    const Request request{Request::Kind::version, installed.version.first(2), {}};
    const auto best = session.catalog().match(request);
    if (!best) {
        return;
    }
    const Toolkit chosen = session.catalog().with_components(
        *best, request, session.project().choice.preferences.components);
    const Components lacking =
        lacking_components(chosen, order.named.empty() ? order.components : order.named);
    if (!lacking.empty() && !same_file(chosen.root, installed.root)) {
        report(Severity::note,
               {fmt::format("a pin of {} still chooses {}", request.text(),
                            session.machine().display(chosen.root)),
                fmt::format(R"(for the new one, add to the pin: components = ["{}"])",
                            short_name(*lacking.begin()))});
    }
}

/// Compiles a kernel with a new toolkit, says how that went, and returns the exit status.
int report_compile_check(Session& session, const Installed& installed) {
    const Activation activation =
        session.activate(Request{Request::Kind::path, {}, installed.root.string()});
    std::optional<Problem> problem = activation.stack.failure;
    if (activation.target) {
        const SmokeReport result = smoke(session.machine(), activation.stack, *activation.target,
                                         activation.variables, {.compile_only = true});
        if (!result.problem) {
            say("It can compile, with {}", result.stages.front().detail);
            report_build_advice(session, activation);
            return exit_done;
        }
        problem = activation.stack.compiler.none_suits.value_or(
            Problem{result.problem->cause,
                    "for the details, run: cudaenv smoke " + shell_word(installed.root.string())});
    }
    say("It cannot compile yet");
    report(Severity::error, problem.value_or(Problem{}));
    return exit_failed;
}

Wishes wishes_in(const Machine& machine, const Arguments& arguments) {
    Wishes wishes;
    if (arguments.operand) {
        const Request request = typed_request(machine, *arguments.operand);
        wishes.toolkit = Request{request.kind, version_asked_by(request), {}};
    }
    wishes.profile = arguments.value("--profile");
    for (const std::string& typed : split(join(arguments.values("--with"), ","), ',')) {
        wishes.named.insert(typed_component(typed));
    }
    for (const LibraryKind& kind : library_kinds()) {
        if (const auto typed = arguments.value("--" + kind.key)) {
            const auto file = typed_file(machine, *typed);
            wishes.libraries.push_back(
                {&kind, file ? Version{} : typed_library_version(kind, *typed), file});
        }
    }
    take_source_option(wishes, machine, arguments);
    wishes.sha256 = lower(arguments.value("--sha256").value_or(""));
    if (arguments.has("--sha256") && !is_sha256(wishes.sha256)) {
        throw UsageError(fmt::format("'{}' is not a SHA-256 sum", wishes.sha256),
                         "give the 64 digits that sha256sum prints");
    }
    wishes.is_forced = arguments.has("--force");
    wishes.is_dry_run = arguments.has("--dry-run");
    wishes.is_download_only = arguments.has("--download-only");
    return wishes;
}

/// The command that installs exactly what was saved.
std::string command_for(const std::vector<Receipt>& saved, const Wishes& wishes) {
    std::string command = "cudaenv install";
    for (const Receipt& each : saved) {
        if (each.library != nullptr) {
            command += fmt::format(" --{} {}", each.library->key, each.version.text());
            continue;
        }
        const std::string profile = wishes.profile.value_or("default");
        const Components more = components_without(
            each.components,
            with_needs(components_in_release(components_of_profile(profile), each.version)));
        command += " " + each.version.text() + (wishes.profile ? " --profile " + profile : "") +
                   (more.empty() ? "" : " --with " + join(short_names(more), ","));
    }
    return command;
}

int run_install(Session& session, const Arguments& arguments) {
    const Machine& machine = session.machine();
    Supplies supplies = supplies_for(session, arguments, store_to_fill(session, arguments));
    Wishes wishes = wishes_in(machine, arguments);
    const Evidence evidence =
        Evidence::read(machine, session.project(), session.original(), Platform::of(is_windows));
    wishes.counts_store_alone = supplies.store.is_for_all() || wishes.is_download_only;
    wishes.needed = arguments.has("--prefix") ? Components{} : components_needed_by(evidence);

    const InstallPlan plan =
        plan_install(session, supplies, wishes, [&] { report_wait(machine, supplies.store); });
    announce(machine, plan, supplies.store, wishes);
    int status = plan.failures.empty() ? exit_done : exit_failed;
    if (wishes.is_download_only) {
        if (!wishes.is_dry_run) {
            const std::vector<Receipt> saved = download_with_progress(machine, supplies, plan);
            if (!saved.empty()) {
                say_how_to_use_mirror(supplies.store, command_for(saved, wishes));
            }
        }
        return status;
    }
    for (const Recipe& recipe : plan.recipes) {
        if (recipe.receipt.is_toolkit()) {
            report_obstacle(machine, recipe.receipt.version);
        }
    }
    if (wishes.is_dry_run) {
        return status;
    }
    for (const Recipe& recipe : plan.recipes) {
        try {
            const Installed installed = install_with_progress(session, supplies, recipe);
            if (installed.library != nullptr) {
                report_how_to_pin(session, *installed.library, installed);
            }
            if (supplies.store.is_for_all()) {
                report_visibility(session, supplies.store, installed);
            }
            if (installed.is_toolkit()) {
                report_if_hidden(session, installed, recipe.order);
                if (is_windows) {
                    say("To build with CMake, give it: {}", cmake_option_for(installed.root));
                }
                status = std::max(status, report_compile_check(session, installed));
            }
        } catch (const Error& error) {
            if (recipe.receipt.is_toolkit()) {
                throw;
            }
            report(Severity::error, error.problem()); // The other libraries are still tried.
            status = exit_failed;
        }
    }
    return status;
}

} // namespace

Command install_command() {
    const Command command{
        "install",
        "Install a toolkit or a library, without root and without touching the driver",
        {"", "[VERSION]", "a CUDA version; without one, install what the pin names",
         Completes::release},
        {{"--profile", "NAME",
          "minimal, or default, which adds the libraries for PyTorch extensions",
          Completes::profile},
         {"--with", "COMPONENT", "add a component, even to an installed toolkit; can be repeated",
          Completes::component},
         from_option(),
         mirror_option(),
         download_only_option(),
         {"--sha256", "SUM", "the checksum that a .run file or a library's file must have"},
         {"--prefix", "DIR", "install into this directory, for every user", Completes::directory},
         stall_timeout_option(),
         {"--force", "", "install even if it is here already"},
         {"--dry-run", "", "only show the components, their size and the licence"}},
        {"cudaenv install", "cudaenv install 12.4 --profile minimal --with cublas",
         "cudaenv install 12.4 --cudnn 9 --from conda-forge"},
        run_install};
    return with_library_flags(command,
                              {"", "VERSION|FILE",
                               "install this {}: a version, or an archive that you downloaded",
                               Completes::library_to_get},
                              "--from");
}

} // namespace cudaenv
