#include "doctor/explain/signs.hpp"

#include <array>
#include <utility>

namespace cudaenv {
namespace {

constexpr std::size_t most_signs = 64;

/// Whether a line is only a warning. That includes the warning marks of glog and ONNX Runtime, the
/// status lines of CMake and configure, and the source lines of a traceback.
bool is_warning_line(std::string_view line, std::string_view lowered) {
    return trim(line).starts_with("-- ") || trim(line).starts_with("checking ") ||
           contains(line, "raise ") || contains(lowered, "warn") || contains(line, ": W ") ||
           contains(line, ": I ") || contains(line, "[W:") || line.starts_with("W ") ||
           (line.size() > 1 && line[0] == 'W' && is_digit(line[1]));
}

bool is_vague(const Sign& sign) {
    return sign.symptom != nullptr && sign.symptom->kind == Symptom::Kind::vague;
}

/// Any fault of a running program can end in an "unknown error".
bool is_unknown_error(const Sign& sign) {
    return sign.symptom != nullptr && sign.symptom->kind == Symptom::Kind::error &&
           sign.symptom->checks.front() == "cuda.error-999";
}

bool is_general(const Sign& sign) {
    // TensorFlow warns of TensorRT and of CUPTI wherever they are absent, and runs without them.
    return sign.symptom != nullptr ? sign.symptom->kind == Symptom::Kind::general
                                   : sign.is_warning && (contains(sign.thing, "nvinfer") ||
                                                         contains(sign.thing, "cupti"));
}

} // namespace

void LogReader::feed(std::string_view bytes) {
    lines_.feed(bytes, [this](const std::string& line) { read_line(line); });
}

void LogReader::read_line(const std::string& line) {
    const std::string_view text = trim(line);
    if (std::exchange(awaits_next_line_, false)) {
        signs_.back().text.append(" ").append(text.substr(0, 300));
    }
    is_build_isolated_ =
        is_build_isolated_ || contains(line, "pip-build-env-") || contains(line, "/uv/builds-v");
    bool is_recognised = examine(line);
    if (!is_recognised && !was_previous_recognised_ && !text.empty()) {
        // A terminal cuts a line at its width. CMake and pip wrap a sentence at a space.
        const std::size_t width = previous_.size();
        const bool is_cut =
            is_one_of(width, std::array<std::size_t, 6>{79, 80, 100, 119, 120, 132}) ||
            (width >= 40 && width == earlier_length_) ||
            contains(text.substr(0, 40), ": cannot open");
        const bool goes_on = width >= 40 && width <= 132 && !previous_.ends_with('.') &&
                             !text.starts_with("-- ") && text.size() <= 132 &&
                             (previous_.ends_with(':') || text.front() < 'A' ||
                              text.front() > 'Z' || text.starts_with("CUDA"));
        is_recognised = (is_cut && examine(previous_ + line)) ||
                        (goes_on && examine(std::string(trim(previous_)).append(" ").append(text)));
    }
    if (text.starts_with("- ")) { // conda lists the packages that it lacks under one heading.
        is_recognised =
            is_recognised || (!heading_.empty() && examine(heading_ + std::string(text.substr(1))));
    } else if (!text.empty()) {
        heading_ = text.ends_with(':') ? text.substr(0, 200) : "";
    }
    // A name may be cut across three lines only in a very narrow window, so two are enough.
    earlier_length_ = previous_.size();
    previous_ = line;
    was_previous_recognised_ = is_recognised;
}

bool LogReader::examine(const std::string& text) {
    using Kind = Symptom::Kind;
    const std::string lowered = lower(text);
    const Symptom* symptom = symptom_in(lowered);
    const Kind kind = symptom != nullptr ? symptom->kind : Kind::hint;
    if (kind == Kind::noise) {
        return true;
    }
    auto sign = kind == Kind::cause ? std::nullopt : shape_in(text, lowered);
    if (!sign && (kind <= Kind::general || kind == Kind::vague)) {
        sign = Sign{.symptom = symptom};
    }
    if (!sign) {
        has_run_ = has_run_ || kind == Kind::ran;
        has_other_fault_ = has_other_fault_ || kind == Kind::other;
        has_hint_ = has_hint_ || (symptom != nullptr && kind == Kind::hint);
        return false;
    }
    sign->text = text.substr(0, 1000);
    sign->is_warning = is_warning_line(text, lowered);
    if (signs_.size() < most_signs && std::ranges::none_of(signs_, [&](const Sign& each) {
            return std::tie(each.shape, each.thing, each.symptom, each.is_warning) ==
                   std::tie(sign->shape, sign->thing, sign->symptom, sign->is_warning);
        })) {
        signs_.push_back(*sign);
        awaits_next_line_ = true;
    }
    return true;
}

std::vector<Sign> LogReader::signs() const {
    std::vector<Sign> counted = signs_;
    std::erase_if(counted, [&](const Sign& each) {
        return (has_run_ && (each.is_warning || is_general(each) || is_unknown_error(each))) ||
               (has_other_fault_ && each.is_warning && is_general(each));
    });
    if (has_run_ || has_other_fault_ || !std::ranges::all_of(counted, is_vague)) {
        std::erase_if(counted, is_vague);
    }
    if (!std::ranges::all_of(counted, is_general)) {
        std::erase_if(counted, is_general);
    }
    return counted;
}

} // namespace cudaenv
