#include "cli/json.hpp"

#include "emit/formats.hpp"
#include "find/layouts/layout.hpp"
#include "machine/hardware.hpp"

#include <nlohmann/json.hpp>

namespace cudaenv {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Version& version) {
    return version.text();
}

Json to_json(const fs::path& path) {
    require_utf8(path.string());
    return path_text(path);
}

Json to_json(const Problem& problem) {
    return {{"cause", problem.cause}, {"remedy", problem.remedy}};
}

template <typename Value>
Json to_json(const std::optional<Value>& value) {
    return value ? to_json(*value) : nullptr;
}

Json to_json(const Toolkit& toolkit) {
    return {{"version", to_json(toolkit.version)},
            {"release", to_json(toolkit.release)},
            {"root", to_json(toolkit.root)},
            {"origin", toolkit.origin},
            {"layout", toolkit.layout != nullptr ? toolkit.layout->name : ""},
            {"name", toolkit.name.empty() ? Json() : Json(toolkit.name)},
            {"nvcc", to_json(toolkit.nvcc)}};
}

Json to_json(const Library& library) {
    return {{"version", to_json(library.version)},
            {"cuda_major", library.built_for ? Json(library.built_for->at(0)) : Json()},
            {"libraries", to_json(library.directory)},
            {"headers", to_json(library.headers)},
            {"origin", library.origin}};
}

/// Gives each kind's key the version of the first such library, or null.
void add_versions(Json& json, const Libraries& libraries) {
    for (const LibraryKind& kind : library_kinds()) {
        const Library* library = first_of(libraries, kind);
        json[kind.key] = library != nullptr ? to_json(library->version) : Json();
    }
}

/// An object with an empty array for the toolkits, and one for each kind of library.
Json empty_listing() {
    Json json{{"toolkits", Json::array()}};
    for (const LibraryKind& kind : library_kinds()) {
        json[kind.key] = Json::array();
    }
    return json;
}

Json to_json(const Device& device) {
    Json bandwidth;
    if (const auto& rates = device.bandwidth) {
        bandwidth = {
            {"to_device", (*rates)[0]}, {"to_host", (*rates)[1]}, {"on_device", (*rates)[2]}};
    }
    return {{"name", device.name},
            {"compute_capability", to_json(device.capability)},
            {"memory_mib", device.memory_mib},
            {"built_for", to_json(device.architecture)},
            {"passed", device.passed},
            {"bandwidth_gb_per_s", bandwidth}};
}

Json to_json(const std::vector<Finding>& findings) {
    Json all = Json::array();
    for (const Finding& finding : findings) {
        all.push_back({{"id", finding.id},
                       {"status", finding.status_name()},
                       {"message", finding.message},
                       {"fix", finding.fix.empty() ? Json() : Json(finding.fix)}});
    }
    return all;
}

/// Bytes that are not UTF-8 are replaced in messages and logs. A path that has any is refused.
std::string text_of(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace

std::string list_json(Session& session) {
    Catalog& catalog = session.catalog();
    const Selection selection = session.select();
    const Demands hardware = kernel_demands(session.machine());
    Json json = empty_listing();
    json["broken"] = Json::array();
    for (const Toolkit& toolkit : catalog.toolkits()) {
        Json& entry = json["toolkits"].emplace_back(to_json(toolkit));
        add_versions(entry, bundled_libraries(toolkit));
        const auto obstacle = obstacle_to_running(hardware, toolkit.version);
        entry["cannot_run"] = obstacle ? Json(*obstacle) : Json();
        entry["selected"] = selection.puts_in_effect(toolkit);
    }
    for (const Library& library : catalog.libraries()) {
        json[library.kind->key].push_back(to_json(library));
    }
    json["installs"] = Json::array();
    for (const Installed& each : installs_in(catalog.stores())) {
        json["installs"].push_back({{"product", each.product()},
                                    {"version", to_json(each.version)},
                                    {"root", to_json(each.root)},
                                    {"source", each.source},
                                    {"size", each.bytes()},
                                    {"components", short_names(each.present_components())}});
    }
    for (const BrokenToolkit& each : catalog.broken()) {
        json["broken"].push_back(
            {{"root", to_json(each.path)}, {"problem", to_json(each.problem)}});
    }
    return text_of(json);
}

std::string current_json(const Activation& activation) {
    const Selection& selection = activation.stack;
    Json json = to_json(selection.toolkit.value_or(Toolkit{}));
    if (!selection.toolkit) {
        for (Json& value : json) {
            value = nullptr;
        }
    }
    json["source"] = selection.chosen_by ? Json(name_of(*selection.chosen_by)) : Json();
    json["file"] = to_json(selection.file);
    const Stack& stack = activation.stack;
    const auto& target = activation.target;
    json["home"] = target ? to_json(target->home) : Json();
    Libraries libraries = stack.libraries;
    if (target) {
        append(libraries, bundled_libraries(stack.required_toolkit()));
    }
    add_versions(json, libraries);
    json["host_compiler"] =
        target && stack.compiler.substitute ? to_json(stack.compiler.substitute->cxx) : Json();
    json["on_library_path"] = target && target->is_on_library_path;
    json["would_shadow"] = to_json(stack.shadowed);
    json["stepped_aside_for"] = to_json(selection.stepped_aside_for);
    json["problem"] = to_json(selection.failure);
    return text_of(json);
}

std::string smoke_json(const std::vector<std::pair<Toolkit, SmokeReport>>& results) {
    constexpr std::array result_names{"passed", "compiled", "failed"};
    constexpr std::array status_names{"ok", "failed", "not run"};
    Json all = Json::array();
    for (const auto& [toolkit, report] : results) {
        Json json{{"version", to_json(toolkit.version)},
                  {"root", to_json(toolkit.root)},
                  {"result", result_names.at(static_cast<std::size_t>(report.result))},
                  {"stages", Json::array()},
                  {"devices", Json::array()},
                  {"cuda_error", report.cuda_error ? Json(*report.cuda_error) : Json()},
                  {"problem", to_json(report.problem)},
                  {"log", report.log}};
        for (const Stage& stage : report.stages) {
            json["stages"].push_back(
                {{"name", stage.name},
                 {"status", status_names.at(static_cast<std::size_t>(stage.status))},
                 {"detail", stage.detail}});
        }
        for (const Device& device : report.devices) {
            json["devices"].push_back(to_json(device));
        }
        all.push_back(json);
    }
    return text_of({{"results", all}});
}

std::string doctor_json(const Facts& facts, const std::vector<Strings>& stack,
                        const std::vector<Finding>& findings) {
    Json json{{"host", facts.system.host},
              {"stack", Json::object()},
              {"findings", to_json(findings)},
              {"loading", Json::object()}};
    for (const FrameworkLoading& loading : facts.python.loading) {
        Json& files = json["loading"][loading.framework.name] = Json::object();
        for (const auto& [name, path, version] : loading.files) {
            files[name] = {{"path", path.string()},
                           {"version", version.empty() ? Json() : Json(version)}};
        }
        for (const std::string& name : loading.missing) {
            files[name] = nullptr;
        }
    }
    for (const Strings& row : stack) {
        std::string key = lower(row[0]);
        std::ranges::replace(key, ' ', '_');
        json["stack"][key] = row[1];
    }
    return text_of(json);
}

std::string explain_json(const std::vector<Finding>& findings) {
    return text_of({{"findings", to_json(findings)}});
}

std::string recommend_json(const Decision& decision, const Evidence& evidence,
                           const Strings& commands) {
    const Version series = decision.to_pin.value_or(Version{});
    const std::vector<Clue> against = evidence.against(series);
    const auto bound = [](const Version& each) {
        return each.numbers.empty() ? Json() : to_json(each);
    };
    Json clues = Json::array();
    for (const Clue& clue : evidence.clues) {
        clues.push_back({{"file", to_json(clue.file)},
                         {"line", clue.line > 0 ? Json(clue.line) : Json()},
                         {"kind", clue.rank_name()},
                         {"says", clue.subject},
                         {"cuda", clue.cuda.text()},
                         {"from", bound(clue.cuda.from)},
                         {"to", bound(clue.cuda.to)},
                         {"decides", decision.clue && decision.clue->is_same_as(clue)},
                         {"disagrees", std::ranges::any_of(against, [&](const Clue& each) {
                              return each.is_same_as(clue);
                          })}});
    }
    return text_of({{"version", to_json(decision.version)},
                    {"installed", to_json(decision.installed)},
                    {"reasons", decision.reasons},
                    {"commands", commands},
                    {"evidence", clues}});
}

std::string remote_json(const std::vector<Offer>& offers) {
    Json json = empty_listing();
    for (const Offer& offer : offers) {
        json[offer.library != nullptr ? offer.library->key : "toolkits"].push_back(
            {{"version", to_json(offer.version)}, {"source", offer.source}});
    }
    return text_of(json);
}

} // namespace cudaenv
