#include "cli/progress.hpp"

#include "cli/console.hpp"

namespace cudaenv {
namespace {

std::string progress_text(const Progress& then, const Progress& now, double seconds) {
    const bool is_unpacking = now.total > 0 && now.downloaded >= now.total;
    const auto stage = is_unpacking ? &Progress::unpacked : &Progress::downloaded;
    const std::uint64_t done = now.*stage;
    std::string text =
        fmt::format("  {} {}{}", is_unpacking ? "unpacking" : "downloading", size_text(done),
                    now.total > 0 ? " of " + size_text(now.total) : "");
    if (seconds > 0 && done > then.*stage) {
        const double rate = static_cast<double>(done - then.*stage) / seconds;
        text += fmt::format(", {}/s", size_text(static_cast<std::uint64_t>(rate)));
        if (now.total > done) {
            const auto left =
                static_cast<std::uint64_t>(static_cast<double>(now.total - done) / rate);
            text += fmt::format(", {}:{:02} left", left / 60, left % 60);
        }
    }
    return text;
}

} // namespace

ProgressMeter::~ProgressMeter() {
    erase_line();
}

Observer ProgressMeter::observer() {
    return {[this](const Progress& progress) { update(progress); },
            [this](const Part& part, std::string_view event) {
                if (event != "downloaded" || !is_terminal(Stream::error)) {
                    erase_line();
                    write_stream(Stream::error,
                                 fmt::format("  {} {}\n", event, printable(part.name)));
                }
            }};
}

void ProgressMeter::update(const Progress& progress) {
    using namespace std::chrono_literals;
    const auto now = Clock::now();
    if (!samples_.empty() && now - samples_.back().first < 200ms) {
        return;
    }
    samples_.emplace_back(now, progress);
    if (samples_.size() > 25) {
        samples_.pop_front();
    }
    const std::string text =
        progress_text(samples_.front().second, progress,
                      std::chrono::duration<double>(now - samples_.front().first).count());
    if (is_terminal(Stream::error)) {
        write_stream(Stream::error, fmt::format("\r{:<60}", text));
        is_drawn_ = true;
    } else if (now - last_plain_line_ > 30s) { // CI ends a job that stays silent.
        write_stream(Stream::error, text + "\n");
        last_plain_line_ = now;
    }
}

void ProgressMeter::erase_line() {
    if (std::exchange(is_drawn_, false)) {
        write_stream(Stream::error, fmt::format("\r{:<60}\r", ""));
    }
}

} // namespace cudaenv
