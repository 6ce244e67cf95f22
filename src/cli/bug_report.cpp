#include "cli/diagnosis.hpp"

#include "cli/console.hpp"
#include "plan/plan.hpp"
#include "platform/files.hpp"

#include <cctype>

namespace cudaenv {
namespace {

/// Replaces `word` in any letter case. A short one must stand alone, so that other words stay
/// whole.
void replace_word(std::string& text, const std::string& word, std::string_view with) {
    const auto is_letter = [&](std::size_t at) {
        return at < text.size() && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
    };
    for (std::size_t at = 0;
         word.size() > 1 && (at = lower(text).find(lower(word), at)) != std::string::npos;) {
        if ((word.size() < 5 && is_letter(at - 1)) ||
            ((word.size() < 5 || word.front() == '/') && is_letter(at + word.size()))) {
            ++at;
        } else {
            text.replace(at, word.size(), with);
            at += with.size();
        }
    }
}

/// Under WSL, PATH has the home directory of the Windows user, whose name may differ from $USER.
std::string windows_user_in(const std::string& text) {
    constexpr std::string_view users = "/Users/";
    const std::size_t at = text.find(users);
    return at == std::string::npos
               ? ""
               : text.substr(at + users.size(),
                             text.find_first_of("/:", at + users.size()) - at - users.size());
}

} // namespace

std::string bug_report(const Machine& machine, const Facts& facts,
                       const std::vector<Finding>& findings) {
    const Variables& variables = facts.environment.variables;
    const auto scrubbed = [&](std::string text) {
        const fs::path home = machine.home.value_or("");
        for (const fs::path& each : {home, real_path(home).value_or(home)}) {
            replace_word(text, each.string(), "~");
        }
        const std::string& host = facts.system.host;
        for (const std::string& name : {host, host.substr(0, host.find('.'))}) {
            replace_word(text, name, "HOST");
        }
        for (const std::string& name :
             {value_of(variables, "USER"), value_of(variables, "LOGNAME"),
              value_of(variables, "USERNAME"), home.filename().string(), windows_user_in(text)}) {
            replace_word(text, name == "root" ? "" : name, "USER");
        }
        return printable(text);
    };
    std::vector<Strings> stack = stack_summary(machine, facts);
    for (Strings& row : stack) {
        row[1] = scrubbed(row[1]);
    }
    std::string text =
        fmt::format("### cudaenv doctor\n\n```\n{}```\n\n#### Findings\n\n```\n", columns(stack));
    for (const Finding& finding : findings) {
        if (finding.status != Finding::Status::ok) {
            text += fmt::format("{} {}: {}\n", finding.status_name(), finding.id,
                                scrubbed(finding.message));
            text += finding.fix.empty() ? "" : fmt::format("  fix: {}\n", scrubbed(finding.fix));
        }
    }
    text += fmt::format("{} checks passed\n```\n\n#### Variables\n\n```\n",
                        std::ranges::count(findings, Finding::Status::ok, &Finding::status));
    Strings names = managed_variables();
    names.insert(names.end(), {"CUDA_VISIBLE_DEVICES", "TORCH_CUDA_ARCH_LIST", "CUDAENV_VERSION"});
    for (const std::string& name : names) {
        if (const auto value = lookup(variables, name)) {
            text += fmt::format("{}={}\n", name, scrubbed(*value));
        }
    }
    return text + "```\n";
}

} // namespace cudaenv
