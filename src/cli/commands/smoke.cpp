#include "smoke/smoke.hpp"
#include "cli/advice.hpp"
#include "cli/common.hpp"
#include "cli/json.hpp"
#include "cli/options.hpp"
#include "platform/files.hpp"
#include "resolve/nvcc_on_path.hpp"

namespace cudaenv {
namespace {

using Result = SmokeReport::Result;

SmokeOptions options_from(const Arguments& arguments) {
    refuse_operand_with(arguments, "--all");
    SmokeOptions options{.compile_only = arguments.has("--compile-only"),
                         .bandwidth = arguments.has("--bandwidth"),
                         .libraries = arguments.has("--libraries")};
    if (options.compile_only && options.bandwidth) {
        throw UsageError("--bandwidth needs a run, and --compile-only makes none",
                         "give one or the other");
    }
    options.limit = typed_seconds(arguments).value_or(options.limit);
    return options;
}

/// Where nothing is selected, the toolkit that the user put on PATH is the one to prove.
Activation activation_to_test(Session& session, const std::optional<std::string>& typed) {
    Activation activation = activate_typed(session, typed);
    if (activation.target && !activation.target->is_fallback) {
        return activation;
    }
    const auto nvcc = first_nvcc(activation.variables);
    for (const Toolkit& toolkit : session.catalog().toolkits()) {
        if (activation.stack.puts_in_effect(toolkit) ||
            (nvcc && toolkit.nvcc && same_file(*nvcc, *toolkit.nvcc))) {
            return session.activate(Request{Request::Kind::path, {}, toolkit.root.string()});
        }
    }
    throw Error(nothing_selected(activation).what(), "name one, or try each: cudaenv smoke --all");
}

void print_report(const SmokeReport& report) {
    for (const Stage& stage : report.stages) {
        const std::string status = stage.status == Stage::Status::ok
                                       ? painted(Stream::output, Colour::green, "ok     ")
                                   : stage.status == Stage::Status::failed
                                       ? painted(Stream::output, Colour::red, "FAILED ")
                                       : "not run";
        print(fmt::format("  {}\n", trim(fmt::format("{:<13}  {}  {}", stage.name, status,
                                                     printable(stage.detail)))));
    }
    for (std::size_t index = 0; index < report.devices.size(); ++index) {
        const Device& device = report.devices[index];
        say("  GPU {}: {}, compute capability {}, {} MiB", index, device.name,
            device.capability.text(), device.memory_mib);
        if (const auto& rates = device.bandwidth) {
            say("    copies: {:.1f} GB/s to it, {:.1f} GB/s from it, {:.1f} GB/s within it",
                (*rates)[0], (*rates)[1], (*rates)[2]);
        }
    }
    print((report.result == Result::passed ? painted(Stream::output, Colour::green, "passed")
           : report.result == Result::compiled
               ? painted(Stream::output, Colour::yellow, "compiled, not run")
               : painted(Stream::output, Colour::red, "failed")) +
          "\n");
    report_smoke_problem(report);
}

int run_smoke(Session& session, const Arguments& arguments) {
    const SmokeOptions options = options_from(arguments);
    const bool as_json = arguments.has("--json");
    std::vector<std::pair<Toolkit, SmokeReport>> results;
    const auto test = [&](const Toolkit& toolkit, const Activation& activation) {
        if (!as_json) {
            print(results.empty() ? "" : "\n");
            say("{}", describe(session.machine(), toolkit));
        }

        SmokeReport report;
        report.problem = activation.stack.failure;
        if (activation.target) {
            report = smoke(session.machine(), activation.stack, *activation.target,
                           activation.variables, options);
        }
        if (!as_json) {
            print_report(report);
        }
        results.emplace_back(toolkit, std::move(report));
    };
    if (arguments.has("--all")) {
        const std::vector<Request> requests = requests_for_all(session);
        const bool any_compiles = session.catalog().find({}).nvcc.has_value();
        for (const Request& request : requests) {
            const Toolkit toolkit = session.catalog().find(request);
            if (toolkit.nvcc || !any_compiles) {
                test(toolkit, session.activate(request));
            } else { // Python environments bring runtime-only toolkits, and that is no fault.
                report(Severity::note,
                       {describe(session.machine(), toolkit) +
                            " is left out: it has only the runtime, and cannot compile",
                        ""});
            }
        }
    } else {
        const Activation activation = activation_to_test(session, arguments.operand);
        if (!activation.stack.toolkit) {
            throw Error(activation.stack.failure.value_or(Problem{}));
        }
        test(*activation.stack.toolkit, activation);
    }
    if (as_json) {
        print(smoke_json(results));
    }
    const auto any = [&](Result result) {
        return std::ranges::any_of(results,
                                   [&](const auto& each) { return each.second.result == result; });
    };
    return any(Result::failed)                              ? exit_failed
           : any(Result::compiled) && !options.compile_only ? exit_no_gpu
                                                            : exit_done;
}

} // namespace

Command smoke_command() {
    return {
        "smoke",
        "Test a toolkit by compiling, linking and running a kernel",
        {"", "[VERSION]", "the toolkit to test; by default, the selected one", Completes::toolkit},
        {{"--all", "", "test every toolkit that has a compiler"},
         {"--compile-only", "", "stop after linking"},
         {"--bandwidth", "", "also measure each GPU's copy rates"},
         {"--libraries", "", "also link and call cuBLAS and the other libraries, where present"},
         {"--timeout", "SECONDS", "the time limit for each step; by default, 120"},
         json_option()},
        {"cudaenv smoke", "cudaenv smoke 12.4 --bandwidth", "cudaenv smoke --all --compile-only"},
        run_smoke};
}

} // namespace cudaenv
