#include "install/installer.hpp"

#include "compat/releases.hpp"
#include "compat/sources.hpp"
#include "install/sources/packs.hpp"
#include "machine/hardware.hpp"
#include "project/python.hpp"

namespace cudaenv {
namespace {

/// The first version of a library that no longer supports one of this machine's GPUs. There is no
/// limit where the user named a minor version.
std::optional<Version> too_new_for_gpus(const Machine& machine, const LibraryOrder& order) {
    const Strings limit = order.kind->words("drops_gpus");
    const auto is_dropped = [&](const Gpu& gpu) {
        return gpu.capability && gpu.capability < Version::parse(limit.back());
    };
    return !limit.empty() && order.version.numbers.size() < 2 &&
                   std::ranges::any_of(kernel_demands(machine).gpus, is_dropped)
               ? Version::parse(limit.front())
               : std::nullopt;
}

/// Adds to an error the other sources that have the thing.
Error with_other_sources(const Error& error, std::string_view source, Strings having,
                         const std::string& label) {
    std::erase(having, source == run_file_source.name ? archives_source.name : source);
    const std::string& remedy = error.problem().remedy;
    if (having.empty()) {
        return error;
    }
    return {error.what(),
            fmt::format("{}{}for {} from elsewhere, give --from {}", remedy,
                        remedy.empty() ? "" : "; ", label, join(having, " or --from "))};
}

/// The recipe that `plan` gives, or one for a pack on the mirror. A pack goes before conda or pip,
/// which need a network, and after NVIDIA's own files.
template <typename Plan>
Recipe recipe_or_pack(const Supplies& supplies, const Source& source, const Receipt& wanted,
                      const Order& order, Plan plan) {
    std::optional<Error> failure;
    if (source.is_on_mirror) {
        try {
            return plan();
        } catch (const Error& error) {
            failure = error;
        }
    }
    std::optional<Error> lack;
    for (const Pack& pack : packs_on(supplies.mirror)) {
        if (!is_release_of(pack, wanted)) {
            continue;
        }
        const Components lacking = lacking_in(pack, wanted);
        if (lacking.empty()) {
            return recipe_for(pack, supplies.mirror, order);
        }
        lack = mirror_lacks(supplies.mirror, pack.receipt, short_names(lacking));
    }
    if (failure) {
        throw lack.value_or(*failure);
    }
    try {
        return plan();
    } catch (const Error& error) {
        throw lack.value_or(error);
    }
}

class Planner {
public:
    Planner(Session& session, Supplies& supplies, const Wishes& wishes,
            const std::function<void()>& on_wait)
        : session_(session), machine_(session.machine()), supplies_(supplies),
          store_(supplies.store), wishes_(wishes), on_wait_(on_wait),
          source_(wishes.source ? sources_named(*wishes.source).front() : nullptr) {}

    InstallPlan run() {
        const Selection selection =
            wishes_.toolkit || wishes_.run_file ? Selection{} : session_.select();
        // Libraries that were named stand in for those of the pin.
        std::vector<LibraryOrder> orders = wishes_.libraries;
        if (orders.empty()) {
            for (const auto& [kind, version] : selection.preferences.libraries) {
                orders.push_back({kind, version});
            }
        }
        for (const LibraryOrder& order : orders) {
            for_libraries_.merge(components_needed_by(*order.kind));
        }
        const bool is_for_libraries_alone = !wishes_.libraries.empty() && selection.toolkit &&
                                            wishes_.named.empty() && !wishes_.profile;
        const Version cuda = is_for_libraries_alone
                                 ? provide_needs_of_libraries(*selection.toolkit)
                                 : provide_toolkit(toolkit_request(selection), selection);
        if (wishes_.with_compiler) {
            provide_compiler(cuda);
        }
        for (LibraryOrder& order : orders) {
            order.cuda = cuda;
            order.sha256 = wishes_.run_file ? "" : wishes_.sha256;
            order.too_new = too_new_for_gpus(machine_, order);
            try {
                provide_library(order);
            } catch (const Error& error) {
                plan_.failures.push_back(error.problem());
            }
        }
        return std::move(plan_);
    }

private:
    /// The stores whose toolkits can be added to. The default one holds what was installed before
    /// the settings named another.
    Paths extendable_stores() const {
        const auto usual = default_store(machine_);
        const bool has_both = usual && *usual != store_.directory() && can_create_in(*usual) &&
                              !wishes_.counts_store_alone && !wishes_.is_forced;
        return has_both ? Paths{store_.directory(), *usual} : Paths{store_.directory()};
    }

    std::optional<Installed> install_of(const Toolkit& toolkit) const {
        for (const Installed& each : installs_in(extendable_stores())) {
            if (each.is_toolkit() && same_file(each.root, toolkit.root)) {
                return each;
            }
        }
        return std::nullopt;
    }

    /// Plans the components that the libraries need, from the source that the toolkit came from. A
    /// toolkit outside the store only gets a warning, since a library is no reason for a second
    /// copy. Returns the toolkit's series.
    Version provide_needs_of_libraries(const Toolkit& toolkit) {
        const Components lacking = lacking_components(toolkit, for_libraries_);
        if (lacking.empty()) {
            return toolkit.version;
        }
        std::string remedy =
            wishes_.is_download_only
                ? fmt::format("to save that too, add {} to this command", toolkit.version.text())
                : how_to_add(machine_, toolkit, lacking, supplies_.source);
        if (install_of(toolkit)) {
            take_lock();
        }
        if (const auto base = install_of(toolkit); base && base->source != run_file_source.name) {
            Order order{.version = base->version, .components = with_needs(lacking), .base = base};
            order.components.insert(base->components.begin(), base->components.end());
            try {
                plan_.recipes.push_back(toolkit_recipe(source_of(*base), order));
                return toolkit.version;
            } catch (const Error& error) {
                remedy = fmt::format("{}; later, {}", error.what(), remedy);
            }
        }
        plan_.warnings.push_back(
            {fmt::format("the library needs {}, which {} lacks", join(short_names(lacking), ", "),
                         describe(machine_, toolkit)),
             remedy});
        return toolkit.version;
    }

    Request toolkit_request(const Selection& selection) const {
        if (wishes_.toolkit) {
            return *wishes_.toolkit;
        }
        if (wishes_.run_file) {
            const Order any{.version = {}, .file = wishes_.run_file};
            return {Request::Kind::version,
                    run_file_source.toolkit(supplies_, any).receipt.version,
                    {}};
        }
        if (selection.request && !selection.request->version.numbers.empty()) {
            return *selection.request;
        }
        if (selection.toolkit && !selection.is_fallback) { // A name or a link chose it.
            return {Request::Kind::version, selection.toolkit->version, {}};
        }
        if (selection.request && selection.request->kind == Request::Kind::latest) {
            return *selection.request;
        }
        throw selection.failure
            ? Error(*selection.failure)
            : Error("there is no pin here that says what to install",
                    "name a version: cudaenv install VERSION; to choose one: cudaenv recommend");
    }

    /// What a toolkit must have to count as being here, besides its compiler.
    Components wanted_components(const Request& request, const Selection& selection) const {
        Components wanted =
            wishes_.profile ? components_of_profile(*wishes_.profile) : wishes_.needed;
        wanted.insert(wishes_.named.begin(), wishes_.named.end());
        const Choice& pin = session_.project().choice;
        const bool is_pinned_version =
            pin.cuda &&
            VersionRange::of(pin.cuda->version).overlap_with(VersionRange::of(request.version));
        const Components& pinned =
            (is_pinned_version ? pin.preferences : selection.preferences).components;
        wanted.insert(pinned.begin(), pinned.end());
        return wanted;
    }

    /// Finds a toolkit that matches and has a compiler. It either has the wanted components, or is
    /// in the store, where they can be added.
    std::optional<Toolkit> present_toolkit(const Request& request, const Components& wanted) const {
        std::optional<Toolkit> in_store;
        for (const fs::path& store : extendable_stores()) {
            in_store =
                in_store
                    ? in_store
                    : best_match(request, survey_of(machine_, store, Choosing::named).toolkits());
        }
        auto found = wishes_.counts_store_alone ? in_store : session_.catalog().match(request);
        if (found && !wishes_.counts_store_alone) {
            found = session_.catalog().with_components(*found, request, wanted);
            found = lacking_components(*found, wanted).empty() ? found : in_store;
        }
        return found && found->nvcc && !request.version.numbers.empty() ? found : std::nullopt;
    }

    Order order_for(const Request& request, const std::optional<Toolkit>& present,
                    const Components& wanted) const {
        Order order{.version = release_of_build(request.version),
                    .named = wishes_.named,
                    .file = wishes_.run_file,
                    .sha256 = wishes_.sha256,
                    .is_forced = wishes_.is_forced && wishes_.libraries.empty()};
        order.base = present ? install_of(*present) : std::nullopt;
        order.version = order.base ? order.base->version : order.version;
        if (!wishes_.profile) {
            order.named.merge(components_without(wanted, wishes_.needed));
        }
        order.named = components_in_release(order.named, order.version);
        order.components =
            components_of_profile(wishes_.profile.value_or(order.base ? "minimal" : "default"));
        order.components.insert(wanted.begin(), wanted.end());
        order.components = components_in_release(order.components, order.version);
        if (order.base) {
            order.components.insert(order.base->components.begin(), order.base->components.end());
        }
        order.components = with_needs(order.components);
        return order;
    }

    const Source& chosen_source() const {
        return source_ != nullptr ? *source_ : *sources_named(supplies_.source).front();
    }

    /// Without --from, an installed toolkit gets the rest from where it came.
    const Source& source_for(const Order& order) {
        if (source_ == nullptr && !order.file && order.base) {
            const Source& original = source_of(*order.base);
            source_ = &original == &run_file_source ? &archives_source : &original;
        }
        if (!order.file && &chosen_source() != &archives_source) {
            return chosen_source();
        }
        const bool is_archived =
            order.version >= first_release_in_archives.first(order.version.numbers.size());
        return is_archived && !order.file ? archives_source : run_file_source;
    }

    /// Plans the toolkit, unless it is here. Returns its series.
    Version provide_toolkit(const Request& request, const Selection& selection) {
        const Components wanted = wanted_components(request, selection);
        const auto present = present_toolkit(request, wanted);
        Order order = order_for(request, present, wanted);
        const bool is_enough = present && !order.is_forced &&
                               (!order.base || order.base->components == order.components);
        // Another install may be bringing the same thing, or a killed one may have left its files.
        if ((!is_enough || (store_.has_unfinished_work() && can_create_in(store_.staging()))) &&
            take_lock()) {
            return provide_toolkit(request, selection);
        }
        if (is_enough) {
            plan_.present.push_back(describe(machine_, *present));
            toolkit_ = present;
            return provide_needs_of_libraries(*present);
        }
        order.components.merge(with_needs(for_libraries_));

        const Source& source = source_for(order);
        if (order.base) {
            require_same_source(*order.base, source.name);
        }
        if (!order.sha256.empty() && &source != &run_file_source &&
            std::ranges::none_of(wishes_.libraries,
                                 [](const LibraryOrder& each) { return each.file.has_value(); })) {
            throw UsageError("--sha256 is for a .run file or a library's file, and this is neither",
                             "leave it out: this source has its own sums");
        }
        const Recipe recipe = toolkit_recipe(source, order);
        // Only the recipe tells which release is the latest, and that one may be here.
        if (const Request newest{Request::Kind::version, recipe.receipt.version, {}};
            request.version.numbers.empty() && present_toolkit(newest, wanted)) {
            return provide_toolkit(newest, selection);
        }
        plan_.recipes.push_back(recipe);
        return recipe.receipt.version.first(2);
    }

    /// The source that a pack on the mirror must have been made from. It is empty where any will
    /// do.
    std::string source_for_packs(const Source& source) const {
        return wishes_.source || !source.is_on_mirror ? std::string(source.name) : "";
    }

    Recipe toolkit_recipe(const Source& source, const Order& order) const {
        try {
            const auto plan = [&] { return source.toolkit(supplies_, order); };
            // An install from conda-forge by release 0.1.0 has another shape than a pack.
            if (order.file || (order.base && is_conda_prefix(order.base->root))) {
                return plan();
            }
            const std::string from = order.base ? order.base->source : source_for_packs(source);
            return recipe_or_pack(supplies_, source,
                                  {nullptr, order.version, from, order.components}, order, plan);
        } catch (const UsageError&) {
            throw;
        } catch (const Error& error) {
            const bool has_fixed_source = order.file || order.base; // Sources are not mixed.
            throw with_other_sources(error, source.name,
                                     has_fixed_source ? Strings{}
                                                      : sources_of_toolkit(order.version),
                                     product_label(nullptr, order.version));
        }
    }

    void provide_compiler(const Version& cuda) {
        Toolkit coming;
        coming.version = cuda;
        coming.root = coming.headers = store_.staging();
        coming.nvcc = coming.root / nvcc_file;
        const CompilerChoice choice =
            choose_compiler(machine_, session_.catalog(), toolkit_.value_or(coming),
                            session_.original(), session_.select().preferences.host_compiler);
        // The other machine is taken to be like this one, without what cudaenv installed here.
        const bool is_installed =
            choice.substitute &&
            std::ranges::any_of(stores_of(machine_), [&](const fs::path& store) {
                return is_within(choice.substitute->cxx, store);
            });
        const auto major = wishes_.is_download_only && is_installed
                               ? std::optional(choice.substitute->major)
                               : choice.lacking_gcc;
        if (!major) {
            if (choice.unmet_pin) {
                plan_.failures.push_back(*choice.unmet_pin);
            }
            return;
        }
        if (take_lock()) {
            provide_compiler(cuda);
            return;
        }
        try {
            plan_.recipes.insert(plan_.recipes.begin(), plan_gcc(supplies_, *major));
        } catch (const Error& error) {
            const Problem lack = choice.unmet_pin.value_or(choice.none_suits.value_or(Problem{}));
            plan_.failures.push_back(
                {fmt::format("{}; and {}", lack.cause, error.what()), lack.remedy});
        }
    }

    /// A copy with headers that suits the toolkit, in words for the user.
    std::optional<std::string> present_library(const LibraryOrder& order) const {
        Toolkit toolkit; // In a dry run, it may not be here.
        toolkit.version = order.cuda;
        toolkit =
            session_.catalog().match({Request::Kind::version, order.cuda, {}}).value_or(toolkit);
        const auto found = session_.catalog().find_library(*order.kind, order.version, toolkit);
        if (found && found->headers && !wishes_.counts_store_alone &&
            order.cuda.starts_with(cuda_marked_in(*found).value_or(order.cuda))) {
            return fmt::format("{} ({})", found->label(),
                               machine_.display(found->directory.parent_path()));
        }
        for (const Installed& each : store_.installed(order.kind)) {
            if (each.version.starts_with(order.version) &&
                each.cuda == library_build_for(order.cuda)) {
                return fmt::format("{} {} ({})", order.kind->name, each.version.text(),
                                   machine_.display(each.root));
            }
        }
        return std::nullopt;
    }

    void provide_library(const LibraryOrder& order) {
        const bool may_be_here =
            !order.version.numbers.empty() && (!wishes_.is_forced || wishes_.libraries.empty());
        if (const auto present = may_be_here ? present_library(order) : std::nullopt) {
            plan_.present.push_back(*present);
        } else if (is_windows && (*order.kind)["system"] == "linux") {
            throw Error(fmt::format("there is no {} to install", order.kind->name),
                        how_to_get_library(*order.kind, order.version, order.cuda, ""));
        } else if (take_lock()) {
            provide_library(order);
        } else {
            const Source& source = order.file ? library_file_source : chosen_source();
            try {
                const auto plan = [&] { return source.library(supplies_, order); };
                const Receipt wanted{order.kind,
                                     order.version,
                                     source_for_packs(source),
                                     {},
                                     library_build_for(order.cuda)};
                plan_.recipes.push_back(
                    order.file ? plan()
                               : recipe_or_pack(supplies_, source, wanted, {order.cuda}, plan));
            } catch (const Error& error) {
                throw with_other_sources(
                    error, source.name,
                    order.file ? Strings{} : sources_of_library(*order.kind, order.version),
                    product_label(order.kind, order.version));
            }
        }
    }

    /// Locks the store. Returns true if it did so just now: another cudaenv may have changed the
    /// store until then, so the caller has to look again.
    bool take_lock() {
        if (wishes_.is_dry_run || std::exchange(is_locked_, true)) {
            return false;
        }
        store_.lock(on_wait_);
        session_.reread();
        return true;
    }

    Session& session_;
    const Machine& machine_;
    Supplies& supplies_;
    Store& store_;
    const Wishes& wishes_;
    const std::function<void()>& on_wait_;
    /// The source that --from or the installed toolkit chose, or null.
    const Source* source_;
    bool is_locked_ = false;
    /// The components that the libraries need.
    Components for_libraries_;
    /// The toolkit, if it is here already.
    std::optional<Toolkit> toolkit_;
    InstallPlan plan_;
};

} // namespace

InstallPlan plan_install(Session& session, Supplies& supplies, const Wishes& wishes,
                         const std::function<void()>& on_wait) {
    InstallPlan plan = Planner(session, supplies, wishes, on_wait).run();
    if (!wishes.is_dry_run) {
        return plan;
    }
    // A real run finds these faults when it carries the recipes out.
    for (const Recipe& recipe : plan.recipes) {
        try {
            require_parts(supplies.mirror, recipe);
        } catch (const Error& error) {
            plan.failures.push_back(error.problem());
        }
    }
    return plan;
}

Recipe plan_gcc(const Supplies& supplies, int major) {
    return recipe_or_pack(supplies, conda_forge_source,
                          {.version = {{major}}, .source = "", .is_gcc = true}, {},
                          [&] { return gcc_from_conda(supplies, major); });
}

Components components_needed_by(const Evidence& evidence) {
    const Clue* clue = evidence.about_framework();
    return clue != nullptr && clue->is_from_project()
               ? components_used_by(clue->framework.value_or(Framework{}).name)
               : Components{};
}

} // namespace cudaenv
