#include "smoke/trial.hpp"

#include "compat/table.hpp"

namespace cudaenv {
namespace {

Problem explain_build_failure(std::string_view output) {
    for (const Row& row : table_rows("data/build_failures.tsv")) {
        if (contains(output, row["text"])) {
            return {row["cause"], row["remedy"]};
        }
    }
    return {"nvcc failed", "see its output below; if a file is missing, reinstall the toolkit"};
}

std::string last_lines(std::string_view output) {
    constexpr std::ptrdiff_t wanted = 12;
    Strings lines = split(trim(output), '\n');
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("cudaenv "); });
    lines.erase(lines.begin(), lines.end() - std::min(wanted, std::ssize(lines)));
    return join(lines, "\n");
}

} // namespace

Trial::Trial(const Machine& on, const Stack& tested, const Target& shown_as,
             const Variables& variables, const SmokeOptions& chosen)
    : machine(on), stack(tested), toolkit(tested.required_toolkit()), target(shown_as),
      options(chosen), workshop(on, variables, chosen.limit),
      toolchain(Toolchain::find(toolkit, shown_as, variables, workshop)) {}

Stage& Trial::stage_named(std::string_view name) {
    const auto found = std::ranges::find(report.stages, name, &Stage::name);
    return found != report.stages.end()
               ? *found
               : report.stages.emplace_back(Stage{std::string(name), Stage::Status::not_run, ""});
}

void Trial::pass(std::string_view stage, std::string detail) {
    stage_named(stage) = {std::string(stage), Stage::Status::ok, std::move(detail)};
}

void Trial::leave_out(std::string_view stage, std::string detail) {
    stage_named(stage) = {std::string(stage), Stage::Status::not_run, std::move(detail)};
}

bool Trial::has_failed(std::string_view stage) {
    return stage_named(stage).status == Stage::Status::failed;
}

bool Trial::fail(std::string_view stage, std::string detail, const Problem& problem,
                 std::string_view output) {
    if (!has_failed(stage)) {
        stage_named(stage) = {std::string(stage), Stage::Status::failed, std::move(detail)};
    }
    if (!report.problem || report.result != SmokeReport::Result::failed) {
        report.problem = problem;
        report.log = last_lines(output);
    }
    report.result = SmokeReport::Result::failed;
    return false;
}

bool Trial::fail_at_limit(std::string_view stage, std::string_view what, std::string_view advice) {
    return fail(stage, "timed out",
                {fmt::format("{} was ended after {} seconds", what, options.limit.count()),
                 fmt::format("{}, or allow more time with --timeout", advice)});
}

std::optional<Trial::CudaError> Trial::take_cuda_error(const std::string& reported) {
    Strings fields = split(reported, ' ');
    if (fields.size() < 2) {
        return std::nullopt;
    }
    for (const Row& row : table_rows("data/errors.tsv")) {
        if (fields[1] == "unnamed" && row["code"] == fields[0]) {
            fields[1] = row["name"];
        }
    }
    if (!report.cuda_error) {
        report.cuda_error = parse_number(fields[0]);
    }
    const Problem unlisted{
        fmt::format("the CUDA runtime gave {}", fields[1]),
        "look for other users of the GPU in nvidia-smi, and for Xid in the system's log"};
    return CudaError{fmt::format("error {} ({})", fields[0], fields[1]),
                     explain_cuda_error(fields[1]).value_or(unlisted)};
}

bool Trial::fail_program(std::string_view stage, const std::string& subject,
                         const Completion& program) {
    if (program.timed_out) {
        return fail_at_limit(stage, subject, "check that nvidia-smi answers");
    }
    if (const auto error = take_cuda_error(first_reported(program, "error"))) {
        return fail(stage, fmt::format("{}: {}", subject, error->label), error->problem);
    }
    return fail(stage, fmt::format("{} ended with status {}", subject, program.status),
                {fmt::format("{} ended without a result", subject),
                 "see its output below, and look for Xid in the system's log"},
                program.output);
}

bool Trial::nvcc(std::string_view stage, Strings arguments, const std::string& product) {
    arguments.insert(arguments.begin(), {target.nvcc.value_or("").string(), "-o", product});
    append(arguments, toolchain.flags);
    // What it prints is no failure: nvcc 12.9 warns about its own default.
    const Completion completion = workshop.run(arguments, toolchain.variables);
    if (completion.succeeded() && path_exists(workshop.path() / product)) {
        return true;
    }
    if (completion.timed_out) {
        return fail_at_limit(stage, "the compiler", "check the host compiler and the file system");
    }
    return fail(stage, fmt::format("nvcc made no {} (status {})", product, completion.status),
                explain_build_failure(completion.output), completion.output);
}

bool Trial::compile(std::string_view stage, const std::string& program, Strings flags) {
    if (toolkit.version.at(0) < 11) { // Later ones default to a newer standard.
        flags.emplace_back("-std=c++11");
    }
    flags.insert(flags.end(), {"-c", program + ".cu"});
    return nvcc(stage, flags, program + toolchain.object_suffix);
}

bool Trial::link(std::string_view stage, const std::string& program, Strings libraries) {
    // The static runtime, nvcc's default, would say nothing about the loader's path.
    libraries.insert(libraries.begin(),
                     {"-cudart", toolchain.runtime(), program + toolchain.object_suffix});
    append(libraries, toolchain.link_flags);
    return nvcc(stage, libraries, program + program_suffix);
}

fs::path Trial::reported_file(const Completion& program, std::string_view key) const {
    fs::path named = first_reported(program, key);
    if (named.empty()) {
        return named;
    }
    return real_path(is_rooted(named) ? named : workshop.path() / named).value_or(named);
}

std::optional<Problem> explain_cuda_error(std::string_view name) {
    for (const Row& row : table_rows("data/errors.tsv")) {
        if (row["name"] == name) {
            return Problem{row["cause"], row["remedy"]};
        }
    }
    return std::nullopt;
}

} // namespace cudaenv
