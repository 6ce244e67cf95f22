#include "cli/options.hpp"

namespace cudaenv {

Request typed_request(const Machine& machine, std::string_view typed) {
    try {
        Request request =
            typed == "." ? Request{Request::Kind::path, {}, "."} : Request::parse(typed);
        if (request.kind == Request::Kind::path) {
            request.label = machine.absolute(request.label).string();
        }
        return request;
    } catch (const Error& error) {
        throw UsageError(error.problem());
    }
}

Request storable_request(Session& session, const Arguments& arguments) {
    Request request = typed_request(session.machine(), arguments.operand.value_or(""));
    if (request.kind == Request::Kind::path) {
        const Toolkit toolkit = session.catalog().find(request);
        request = session.catalog().request_for(toolkit);
        if (request.kind == Request::Kind::path) {
            throw Error("a path cannot be stored, and no version or name leads to that toolkit",
                        fmt::format("give it a name: cudaenv add {} --name NAME",
                                    shell_word(toolkit.root.string())));
        }
    } else if (!arguments.has("--force") && !session.catalog().is_for_nothing(request)) {
        session.catalog().find(request);
    }
    return request;
}

void refuse_together(const Arguments& arguments, std::string_view first, std::string_view second) {
    if (arguments.has(first) && arguments.has(second)) {
        throw UsageError(fmt::format("{} cannot be combined with {}", first, second),
                         "give one or the other");
    }
}

void refuse_operand_with(const Arguments& arguments, std::string_view flag) {
    if (arguments.operand && arguments.has(flag)) {
        throw UsageError(fmt::format("{} takes no version", flag), "give one or the other");
    }
}

std::optional<std::chrono::seconds> typed_seconds(const Arguments& arguments) {
    const auto typed = arguments.value("--timeout");
    const int seconds = parse_number(typed.value_or("")).value_or(0);
    if (typed && seconds == 0) {
        throw UsageError(fmt::format("'{}' is not a number of seconds", *typed),
                         "for example: --timeout 300");
    }
    return typed ? std::optional(std::chrono::seconds(seconds)) : std::nullopt;
}

Parameter json_option() {
    return {"--json", "", "print one JSON object"};
}

Parameter python_option() {
    return {"--python", "PATH", "examine this Python or environment in place of the active one",
            Completes::directory};
}

Command with_library_flags(Command command, const Parameter& flag, std::string_view before) {
    for (const LibraryKind& kind : library_kinds()) {
        command.options.insert(
            std::ranges::find(command.options, before, &Parameter::flag),
            {"--" + kind.key, flag.value, replaced(flag.help, "{}", kind.name), flag.completes});
    }
    return command;
}

} // namespace cudaenv
