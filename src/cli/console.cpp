#include "cli/console.hpp"

#include <cstdlib>

namespace cudaenv {

void print(std::string_view text) {
    if (!write_stream(Stream::output, text)) {
        throw Error("cannot write to standard output", "check where it is redirected to");
    }
}

std::string painted(Stream stream, Colour colour, std::string_view text) {
    const auto value = [](const char* name) {
        const char* found = std::getenv(name);
        return std::string_view(found != nullptr ? found : "");
    };
    if (!value("NO_COLOR").empty() || value("TERM") == "dumb" || !is_terminal(stream)) {
        return std::string(text);
    }
    return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

std::string message_for(Severity severity, const Problem& problem) {
    std::string text = "cudaenv: ";
    if (severity != Severity::note) {
        text += severity == Severity::error ? painted(Stream::error, Colour::red, "error: ")
                                            : painted(Stream::error, Colour::yellow, "warning: ");
    }
    text += printable(problem.cause) + "\n";
    return problem.remedy.empty() ? text : text + "  " + printable(problem.remedy) + "\n";
}

void report(Severity severity, const Problem& problem) {
    write_stream(Stream::error, message_for(severity, problem));
}

void report_each(Severity severity, const std::vector<Problem>& problems) {
    for (const Problem& problem : problems) {
        report(severity, problem);
    }
}

std::string columns(std::vector<Strings> rows) {
    std::vector<std::size_t> widths;
    for (Strings& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t at = 0; at < row.size(); ++at) {
            row[at] = printable(row[at]);
            widths[at] = std::max(widths[at], row[at].size());
        }
    }
    std::string text;
    for (const Strings& row : rows) {
        for (std::size_t at = 0; at < row.size(); ++at) {
            text += fmt::format("{:<{}}", row[at], widths[at] + 2);
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

} // namespace cudaenv
