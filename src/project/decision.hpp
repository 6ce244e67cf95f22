#pragma once

#include "compat/recommend.hpp"
#include "project/evidence.hpp"

namespace cudaenv {

/// The CUDA for a project on a machine.
struct Decision : Recommendation {
    /// The series to pin. That is what the project states, even where this machine cannot run it.
    std::optional<Version> to_pin = {};
    /// The clue that led to it. It is absent where the project told nothing.
    std::optional<Clue> clue = {};

    /// Why, in words such as "for torch 2.6.0 in uv.lock:812".
    std::string why(const Evidence& evidence) const;
};

/// `machine` has the driver, the GPUs and the installed frameworks.
Decision decide(const Demands& machine, const Evidence& evidence,
                const std::vector<Version>& installed);

/// The newest build of a framework that this machine runs. With `series`, it must be for that CUDA.
std::optional<Framework> newest_build_for(std::string_view name, Demands machine,
                                          const std::optional<Version>& series,
                                          const VersionRange& versions);

/// The sentence that tells the user of a clue which is for another CUDA.
std::string disagreement(const Evidence& evidence, const Clue& clue);

} // namespace cudaenv
