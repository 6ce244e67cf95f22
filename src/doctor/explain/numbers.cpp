#include "doctor/explain/reasoning.hpp"

#include "compat/compilers.hpp"
#include "resolve/compiler_choice.hpp"

namespace cudaenv {
namespace {

/// The first version after one of some words, if it follows closely.
std::optional<Version> version_after(std::string_view text,
                                     std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) {
        for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) {
            const std::string_view rest = text.substr(at + word.size(), 40);
            if (const std::size_t digit = rest.find_first_not_of(" :=(>v\"',");
                digit < rest.size() && is_digit(rest[digit])) {
                return Version::parse_leading(rest.substr(digit));
            }
        }
    }
    return std::nullopt;
}

void read_cuda_pair(Explanation& result, const Inquiry& inquiry, const std::string& text) {
    const auto toolkit = version_after(text, {"cuda version"});
    const auto torch = version_after(text, {"pytorch", "compiled with", "compiled with cuda"});
    if (toolkit && torch) {
        result.cause = fmt::format("the build's toolkit is CUDA {}, and its torch is built with {}",
                                   toolkit->text(), torch->text());
        result.remedy = toolkit_commands(inquiry.facts, VersionRange::of(torch->first(2)));
        if (result.remedy.starts_with("take a build")) { // That torch cannot run here either.
            result.remedy = framework_command(inquiry.facts, "torch");
        }
        result.subject = torch->text();
    }
    if (inquiry.log.is_build_isolated()) {
        result.cause += ": pip built in isolation, and fetched a torch of its own for that";
        result.remedy =
            "give pip install --no-build-isolation, so that it takes the installed torch; or: " +
            result.remedy;
        result.subject = "isolation";
    }
}

void read_cudnn_pair(Explanation& result, const Inquiry& inquiry, const std::string& text) {
    const std::string plain = replaced(text, ", ", "."); // torch writes (8, 9, 2).
    const auto with_dots =
        [](const std::optional<Version>& found) { // TensorFlow wrote 7102 for 7.1.2.
            return found && found->at(0) > 1000
                       ? Version{{found->at(0) / (found->at(0) > 9999 ? 10000 : 1000),
                                  found->at(0) / 100 % (found->at(0) > 9999 ? 100 : 10)}}
                       : found;
        };
    const auto loaded = with_dots(version_after(
        plain, {"cudnn library", "runtime version", "found cudnn version", "in your machine is"}));
    const auto wanted = with_dots(version_after(
        plain, {"compiled with", "compiled against", "compiled with cudnn", "against version"}));
    if (loaded && wanted) {
        result.cause = fmt::format(
            "the program is built for cuDNN {}, and the one that loaded is {}, which is {}",
            wanted->text(), loaded->text(),
            *loaded < *wanted ? "too old" : "newer than it accepts");
        result.remedy = library_commands(inquiry.facts, *find_library_kind("cudnn"),
                                         wanted->first(2), series_here(inquiry.facts));
    }
}

void read_driver_found(Explanation& result, const Inquiry& inquiry, const std::string& text) {
    if (const auto found = version_after(text, {"found version"})) {
        result.cause += fmt::format(": it supports CUDA up to {}",
                                    Version::from_cuda_number(found->at(0)).text());
        result.remedy = with_commands("{framework}; or update the driver: {driver}", inquiry);
    }
}

void read_capability(Explanation& result, const Inquiry& inquiry, const std::string& text) {
    const auto number =
        version_after(text, {"capability sm_", "cuda capability", "compute capability"});
    if (number && contains(text, "torch")) {
        const Gpu gpu{"", number->numbers.size() > 1 ? *number
                                                     : Version::from_sm_number(number->at(0))};
        result.cause = "this build of torch has no code for " + gpu.label();
        result.remedy = framework_command(inquiry.facts, "torch", {gpu});
    }
}

void read_gcc_limit(Explanation& result, const Inquiry& inquiry, const std::string& text) {
    if (const auto limit = version_after(text, {"later than"})) {
        result.cause += fmt::format(", which is gcc {} at most", limit->text());
        result.remedy = fmt::format("{}; then: {}",
                                    how_to_get_gcc(inquiry.facts.system.distribution, limit->at(0)),
                                    pin_command(inquiry.facts));
    }
}

void read_needed_cuda(Explanation& result, const Inquiry& inquiry, const std::string& text) {
    const auto least =
        version_after(text, {"supported on cuda", "at least", "at least cuda", "requires cuda",
                             "require cuda", "needs cuda", "cuda >", "version >", "must be"});
    const auto later =
        contains(text, " or ") ? version_after(text, {"cuda", "cuda toolkit"}) : std::nullopt;
    if (const auto exact = version_after(text, {"exact version"})) {
        result.cause = fmt::format("the project or a library that it uses needs exactly CUDA {}, "
                                   "and its build found another toolkit",
                                   exact->first(2).text());
        result.remedy = toolkit_commands(inquiry.facts, VersionRange::of(exact->first(2)));
    } else if (const auto needed = least ? least : later;
               needed && needed->at(0) >= 7 && needed->at(0) < 30) {
        result.cause =
            fmt::format("the project needs CUDA {} or later, and its build found an older toolkit",
                        needed->first(2).text());
        result.remedy = toolkit_commands(inquiry.facts, {needed->first(2), {}});
    }
    result.here = toolkit_here(inquiry.facts);
}

void read_built_for(Explanation& result, const Inquiry& inquiry, const std::string& text) {
    if (const auto cuda = version_after(text, {"cuda version", "cuda"});
        cuda && cuda->at(0) >= 7 && cuda->at(0) < 30) {
        result.cause = fmt::format("the program is built for CUDA {}, and found another version",
                                   cuda->first(2).text());
        result.remedy = toolkit_commands(inquiry.facts, VersionRange::of(cuda->first(2)));
    }
    result.here = toolkit_here(inquiry.facts);
}

void read_props(Explanation& result, const Inquiry& /*inquiry*/, const std::string& text) {
    if (const auto cuda = version_after(text, {"\\cuda "})) {
        result.cause = fmt::format(
            "the project asks for CUDA {0}, and Visual Studio lacks its build customisations: "
            "another version is installed, or its integration was left out",
            cuda->first(2).text());
    }
}

void read_companion(Explanation& result, const Inquiry& inquiry, const std::string& text) {
    const auto torch = version_after(text, {"pytorch has cuda version"});
    const auto other = version_after(text, {"vision has cuda version", "audio has cuda version"});
    result.subject = package_in(inquiry.sign.text);
    if (torch && other) {
        result.cause = fmt::format("torch is built for CUDA {}, and {} for {}", torch->text(),
                                   result.subject, other->text());
    }
}

} // namespace

void read_numbers(Explanation& explanation, const Inquiry& inquiry) {
    static const std::map<std::string, void (*)(Explanation&, const Inquiry&, const std::string&)>
        readers{{"cuda-pair", read_cuda_pair},       {"cudnn-pair", read_cudnn_pair},
                {"driver-found", read_driver_found}, {"capability", read_capability},
                {"gcc-limit", read_gcc_limit},       {"needs-cuda", read_needed_cuda},
                {"built-for", read_built_for},       {"props", read_props},
                {"companion", read_companion}};
    if (const std::string& reader = inquiry.sign.symptom->numbers; !reader.empty()) {
        readers.at(reader)(explanation, inquiry, lower(inquiry.sign.text));
    }
}

} // namespace cudaenv
