#include "project/readers/readers.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

/// Whether a line is conda's, as in the files that `conda list --export` and `--explicit` write.
bool is_conda_spec(std::string_view word) {
    const std::size_t sign = word.find_first_of("=<>~!");
    return contains(word, ".conda") || (contains(word, ".tar.bz2") && contains(word, "-64/")) ||
           (sign != std::string_view::npos && sign > 0 && word[sign] == '=' &&
            sign + 1 < word.size() && is_digit(word[sign + 1]));
}

/// Splits "-r x", "-rx" and "--requirement=x" into the option and its value.
std::pair<std::string, std::string> take_option(const Strings& words, std::size_t& at) {
    const std::string& word = words[at];
    const std::size_t end = word.starts_with("--") ? word.find('=') : 2;
    if (end < word.size()) {
        return {word.substr(0, end), word.substr(word[end] == '=' ? end + 1 : end)};
    }
    constexpr std::array with_value{"-r",
                                    "--requirement",
                                    "-c",
                                    "--constraint",
                                    "-i",
                                    "--index-url",
                                    "--index",
                                    "--extra-index-url",
                                    "-f",
                                    "--find-links",
                                    "-e",
                                    "--editable",
                                    "--trusted-host"};
    return {word, is_one_of(word, with_value) && at + 1 < words.size() ? words[++at] : ""};
}

} // namespace

bool is_index_of_builds(std::string_view address) {
    Strings parts = words_in(address, "/");
    std::erase_if(parts, [](const std::string& part) {
        return part == "simple" || part == "torch" || part.starts_with("torch_");
    });
    // The CUDA must come last. Other projects' addresses go on after it, as in
    // /cu121/torch2.1/index.html.
    return !parts.empty() &&
           (parts.back() == "cpu" || (parts.back().starts_with("cu") && cuda_in_tag(parts.back())));
}

void PipInput::take_index(std::string_view address) {
    if (is_index_of_builds(address) && (index_.empty() || cuda_in_tag(address))) {
        index_ = address;
    }
}

void PipInput::read_line(const fs::path& file, std::size_t line, std::string_view text) {
    const std::size_t options = text.starts_with('-') ? 0 : std::min(text.find(" -"), text.size());
    const std::string_view requirement = trim(text.substr(0, options));
    auto package = is_conda_spec(requirement) ? conda_package(requirement)
                                              : python_package(requirement, reading_.platform);
    if (package && package->build == "pypi_0") { // That is how conda lists what pip installed.
        package->is_conda = false;
        package->build.clear();
    }
    if (package) {
        package->file = file;
        package->line = line;
        packages_.push_back(*package);
    }
    const Strings words = words_in(text.substr(options), " \t\"'");
    for (std::size_t at = 0; at < words.size(); ++at) {
        const auto [option, value] = words[at].starts_with('-')
                                         ? take_option(words, at)
                                         : std::pair<std::string, std::string>();
        if (is_one_of(option, std::array{"-r", "--requirement", "-c", "--constraint"})) {
            std::string_view name = value;
            consume(name, "file:");
            const fs::path included = (file.parent_path() / std::string(name)).lexically_normal();
            if (!contains(value, "://") && !is_one_of(included, includes_) &&
                includes_.size() < 64) {
                includes_.push_back(is_absolute_text(name) ? fs::path(std::string(name))
                                                           : included);
            }
        } else {
            take_index(value);
        }
    }
}

void PipInput::read_text(const fs::path& file, std::string_view text) {
    std::string joined;
    for (std::size_t number = 1, first = 1; !text.empty() && packages_.size() < most_nodes / 10;
         ++number) {
        std::string_view line = trim(take_line(text));
        line = line.starts_with('#')
                   ? ""
                   : trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
        first = joined.empty() ? number : first;
        if (line.ends_with('\\')) {
            joined.append(line.substr(0, line.size() - 1)).append(" ");
        } else {
            read_line(file, first, std::exchange(joined, "").append(line));
        }
    }
}

Packages PipInput::finish() {
    // Reading one file may add more.
    for (std::size_t next = 0; next < includes_.size(); ++next) { // NOLINT(modernize-loop-convert)
        const fs::path file = includes_[next];
        try {
            read_text(file, reading_.text_of(file));
        } catch (const Error& error) {
            reading_.warn(file, error.what());
        }
    }
    for (Package& package : packages_) {
        const bool has_source =
            package.is_conda || !package.index.empty() || !package.build.empty();
        // An index of builds has only PyTorch's packages, or only Paddle's.
        const bool is_served =
            package.name.starts_with(contains(index_, "paddle") ? "paddle" : "torch");
        if (is_served && !has_source) {
            package.index = index_;
        }
    }
    return std::move(packages_);
}

void read_requirements(ProjectReading& reading, const fs::path& file, const std::string& text) {
    PipInput input(reading);
    input.read_text(file, text);
    reading.add(input.finish(), Clue::Rank::manifest);
}

} // namespace cudaenv
