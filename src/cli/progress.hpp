#pragma once

#include "install/pipeline.hpp"

#include <deque>

namespace cudaenv {

/// Shows an install's progress on standard error: one line that is redrawn on a terminal, and
/// plain lines elsewhere.
class ProgressMeter {
public:
    ProgressMeter() = default;
    ~ProgressMeter();
    ProgressMeter(const ProgressMeter&) = delete;
    ProgressMeter& operator=(const ProgressMeter&) = delete;

    Observer observer();

private:
    using Clock = std::chrono::steady_clock;

    void update(const Progress& progress);
    void erase_line();

    /// The progress of the last few seconds, from which the rate is computed.
    std::deque<std::pair<Clock::time_point, Progress>> samples_;
    Clock::time_point last_plain_line_ = Clock::now();
    bool is_drawn_ = false;
};

} // namespace cudaenv
