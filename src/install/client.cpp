#include "install/client.hpp"

#include "find/places.hpp"

namespace cudaenv {
namespace {

/// The text on one line, cut to a length that can be read.
std::string one_line(std::string_view text) {
    return join(words_in(text.substr(0, 400), " \r\n"), " ");
}

/// The lines that do not speak of cudaenv's own directories.
Strings lines_for_user(std::string_view output) {
    Strings lines = words_in(output, "\r\n");
    std::erase_if(lines, [](const std::string& line) {
        const std::string plain = replaced(line, "\\", "/");
        return trim(line).empty() || contains(plain, fmt::format("/{}/", store_work_name));
    });
    return lines;
}

/// The lines from the first that tells of an error, or else the last few.
std::string complaint_in(const Strings& lines) {
    auto first = std::ranges::find_if(lines, [](const std::string& line) {
        return starts_with_any(lower(trim(line)), std::array{"error", "critical", "×"}) ||
               contains(line, "Error:");
    });
    if (first == lines.end()) {
        first -= std::min<std::ptrdiff_t>(3, std::ssize(lines));
    }
    // mamba starts a line with its level and its own name, and repeats itself in the last.
    const std::string mark = " libmamba ";
    std::string complaint = one_line(join({first, lines.end()}, " "));
    complaint = complaint.substr(0, complaint.find(" critical" + mark));
    const std::size_t name = complaint.find(mark);
    return name == std::string::npos ? complaint : complaint.substr(name + mark.size());
}

} // namespace

Variables client_variables(const Supplies& supplies) {
    Variables variables = supplies.variables;
    if (is_under_sudo()) {
        for (const char* name :
             {"MAMBA_ROOT_PREFIX", "CONDA_PKGS_DIRS", "XDG_CACHE_HOME", "XDG_DATA_HOME"}) {
            variables.erase(name);
        }
        variables["HOME"] = (supplies.machine.root / "root").string();
    }
    variables["NO_COLOR"] = "1";
    return variables;
}

std::optional<fs::path> client_cache(const Supplies& supplies) {
    if (supplies.store.is_locked()) {
        return supplies.store.cache();
    }
    const auto& user_cache = supplies.machine.cache_directory;
    return user_cache && !is_under_sudo() && can_create_in(*user_cache)
               ? std::optional(*user_cache / client_cache_name)
               : std::nullopt;
}

void run_client(const Invocation& client, const Observer& observer,
                const std::function<Progress()>& progress) {
    const Completion run =
        run_captured(client, std::chrono::hours(24), [&] { observer.on_progress(progress()); });
    if (!run.succeeded()) {
        throw client_failure(client, run.output,
                             {fmt::format("failed with status {}", run.status),
                              "correct that, and run the same command again"});
    }
}

Error client_failure(const Invocation& client, std::string_view output, const Problem& usual) {
    const std::string program = fs::path(client.arguments.front()).filename().string();
    const Strings lines = lines_for_user(output);
    const auto failure = [&](const Problem& problem, const std::string& words) {
        return Error(
            fmt::format("{} {}{}{}", program, problem.cause, words.empty() ? "" : ": ", words),
            problem.remedy);
    };
    const std::string lowered = lower(output);
    for (const Row& row : table_rows("data/client_failures.tsv")) {
        for (const std::string& text : split(row["texts"], '|')) {
            if (contains(lowered, text)) {
                const auto line = std::ranges::find_if(
                    lines, [&](const std::string& each) { return contains(lower(each), text); });
                return failure({row["cause"], row["remedy"]},
                               line != lines.end() ? one_line(*line) : "");
            }
        }
    }
    return failure(usual, complaint_in(lines));
}

} // namespace cudaenv
