#include "doctor/explain/explain.hpp"
#include "cli/common.hpp"
#include "cli/diagnosis.hpp"
#include "cli/json.hpp"
#include "cli/options.hpp"
#include "doctor/doctor.hpp"

namespace cudaenv {
namespace {

int run_explain(Session& session, const Arguments& arguments) {
    LogReader reader;
    if (const auto& typed = arguments.operand; typed && *typed != "-") {
        // "802" and "error 802" are both read as the log line "cuda error 802".
        const bool starts_with_error = lower(*typed).starts_with("error");
        reader.feed((parse_number(*typed) ? "cuda error "
                     : starts_with_error  ? "cuda "
                                          : "") +
                    *typed);
    } else if (is_input_a_terminal()) {
        throw UsageError("explain needs an error, or a log on its input",
                         "for example: pip install . 2>&1 | cudaenv explain");
    } else {
        for (std::string piece = read_input(); !piece.empty(); piece = read_input()) {
            reader.feed(piece);
        }
    }
    reader.feed("");
    const auto findings =
        reader.signs().empty() && !reader.has_hint()
            ? std::vector<Finding>{}
            : explain(reader, session, gather_facts(session, arguments.value("--python")));
    if (arguments.has("--json")) {
        print(explain_json(findings));
    } else {
        std::ranges::for_each(findings, print_finding);
    }
    if (findings.empty() && reader.has_hint()) {
        report(Severity::note, {"nothing in that names a cause, and doctor finds no error here",
                                "the cause is mostly printed earlier, so give all of the output, "
                                "as in: pip install -v . 2>&1 | cudaenv explain"});
    } else if (findings.empty()) {
        report(Severity::note, {"nothing in that is a CUDA failure that cudaenv knows",
                                "to examine this machine, run: cudaenv doctor"});
    }
    return findings.empty() ? exit_failed : exit_done;
}

} // namespace

Command explain_command() {
    return {"explain",
            "Find the cause of a CUDA error or a failed build, and show the fix",
            {"", "[ERROR...]",
             "an error's number, name or message; without one, read a log from standard input"},
            {python_option(), json_option()},
            {"cudaenv explain 802", "pip install . 2>&1 | cudaenv explain"},
            run_explain};
}

} // namespace cudaenv
