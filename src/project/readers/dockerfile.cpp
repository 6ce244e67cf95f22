#include "project/readers/readers.hpp"

#include <map>

namespace cudaenv {
namespace {

using BuildArguments = std::map<std::string, std::string, std::less<>>;

/// Replaces $NAME, ${NAME} and ${NAME:-default}. Nothing is ever run.
std::string with_arguments(std::string_view text, const BuildArguments& arguments) {
    constexpr std::size_t longest = 8192;
    std::string result;
    for (std::size_t at = 0;
         (at = text.find('$')) != std::string_view::npos && result.size() < longest;) {
        result += text.substr(0, at);
        text.remove_prefix(at + 1);
        const bool has_braces = consume(text, "{");
        const std::string_view inner =
            text.substr(0, has_braces ? text.find('}') : text.find_first_of(" -.:/$+=\"'"));
        text.remove_prefix(std::min(inner.size() + (has_braces ? 1 : 0), text.size()));
        const std::size_t colon = std::min(inner.find(":-"), inner.size());
        const auto found = arguments.find(inner.substr(0, colon));
        result += found != arguments.end() ? found->second
                                           : inner.substr(std::min(colon + 2, inner.size()));
    }
    return result.append(text).substr(0, longest);
}

/// What the instructions so far have set.
struct BuildStage {
    BuildArguments arguments;
    /// The versions that the torch in its image may have, where the image has one.
    std::optional<VersionRange> torch;
};

std::optional<VersionRange> torch_in_image(std::string_view image) {
    const std::size_t at = image.find("pytorch:");
    if (at == std::string_view::npos || image.starts_with("nvcr.io/")) { // NVIDIA's tags are dates.
        return std::nullopt;
    }
    return VersionRange::of(Version::parse_leading(image.substr(at + 8)).value_or(Version{}));
}

/// pip keeps a torch that the image already has, so then the image says which CUDA it has, and the
/// command does not.
void drop_satisfied_torch(Packages& packages, const VersionRange& present) {
    const bool is_replaced = std::ranges::any_of(packages, [&](const Package& each) {
        return each.name == "torch" &&
               (!each.build.empty() || !each.versions.overlap_with(present));
    });
    std::erase_if(packages, [&](const Package& each) {
        return !is_replaced && each.name.starts_with("torch");
    });
}

/// The packages of each `pip install` and `conda install` in a RUN.
void read_run(ProjectReading& reading, const fs::path& file, std::size_t line,
              std::string_view script, const BuildStage& stage) {
    for (const std::string& command : words_in(script, "&;|")) {
        const Strings words = words_in(command, " \t\"'");
        const auto verb = std::ranges::find(words, "install");
        const std::string program = join({words.begin(), verb}, " ");
        const bool is_conda =
            !contains(program, "pip") && (contains(program, "conda") || contains(program, "mamba"));
        if (verb == words.end() || (!is_conda && !contains(program, "pip"))) {
            continue;
        }
        Packages packages;
        PipInput pip(reading);
        for (const char* name : {"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS",
                                 "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"}) {
            if (const auto index = stage.arguments.find(name); index != stage.arguments.end()) {
                pip.take_index(index->second);
            }
        }
        for (auto word = verb + 1; word != words.end(); ++word) {
            if (auto package = is_conda ? conda_package(*word) : std::nullopt) {
                package->file = file;
                package->line = line;
                packages.push_back(*package);
            } else if (is_index_of_builds(*word)) {
                pip.take_index(word->substr(word->find('=') + 1));
            } else if (!word->starts_with('-')) { // "-r" is not followed: its path is in the image.
                pip.read_line(file, line, *word);
            }
        }
        append(packages, pip.finish());
        if (stage.torch && !contains(command, "--force-reinstall")) {
            drop_satisfied_torch(packages, *stage.torch);
        }
        reading.add(packages, Clue::Rank::image);
    }
}

} // namespace

void read_dockerfile(ProjectReading& reading, const fs::path& file, const std::string& text) {
    BuildStage stage;
    std::string joined;
    std::string_view rest = text;
    for (std::size_t number = 1, first = 1; !rest.empty() && number < 10'000; ++number) {
        const std::string_view line = trim(take_line(rest));
        first = joined.empty() ? number : first;
        if (line.starts_with('#') || line.ends_with('\\')) {
            joined +=
                line.starts_with('#') ? "" : std::string(line.substr(0, line.size() - 1)) + " ";
            continue;
        }
        const std::string instruction =
            with_arguments(std::exchange(joined, "").append(line), stage.arguments);
        Strings words = words_in(instruction);
        const std::string verb = words.empty() ? "" : lower(words.front());
        std::erase_if(words, [](const std::string& word) { return word.starts_with("--"); });
        if (verb == "run") {
            read_run(reading, file, first, instruction, stage);
        } else if (verb == "from" && words.size() > 1) {
            const std::string image = join(words_in(words[1], "\"'"), "");
            stage.torch = torch_in_image(image);
            if (const auto clue = clue_in_image(image, file, first)) {
                reading.clues.push_back(*clue);
            }
        } else if (verb == "env" && words.size() == 3 && !contains(words[1], "=")) {
            words = {words[1] + "=" + words[2]};
        }
        if (verb != "arg" && verb != "env") {
            continue;
        }
        for (const std::string& word : words) {
            if (const std::size_t equals = word.find('='); equals != std::string::npos) {
                stage.arguments[word.substr(0, equals)] =
                    join(words_in(word.substr(equals + 1, 200), "\"'"), "");
            }
        }
    }
}

} // namespace cudaenv
