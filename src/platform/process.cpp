#include "platform/process.hpp"

#include "platform/files.hpp"

namespace cudaenv {

Completion run_captured(const Invocation& invocation, std::chrono::seconds limit,
                        const std::function<void()>& meanwhile) {
    using Clock = std::chrono::steady_clock;
    const SignalWatch watch;
    Child child(invocation);
    const auto deadline = Clock::now() + limit;
    auto next_call = Clock::now();
    while (!child.has_ended(std::chrono::milliseconds(50)) && Clock::now() < deadline) {
        watch.check();
        if (meanwhile && Clock::now() >= next_call) {
            meanwhile();
            next_call = Clock::now() + std::chrono::milliseconds(200);
        }
    }
    watch.check();
    return child.finish();
}

std::optional<fs::path> find_program(std::string_view name, const Strings& directories) {
    for (const std::string& directory : directories) {
        const bool has_suffix = lower(name).ends_with(program_suffix);
        fs::path candidate =
            fs::path(directory) / (std::string(name) + (has_suffix ? "" : program_suffix));
        if (is_rooted(candidate) && is_program(candidate)) {
            return candidate;
        }
    }
    return std::nullopt;
}

std::optional<std::string> output_of(const Strings& command, const Variables& variables) {
    const Completion completion = run_captured({command, variables, {}}, std::chrono::seconds(5));
    return completion.succeeded() ? std::optional(completion.output) : std::nullopt;
}

} // namespace cudaenv
