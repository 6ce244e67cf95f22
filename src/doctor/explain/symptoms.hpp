#pragma once

#include "core/error.hpp"
#include "core/text.hpp"

namespace cudaenv {

/// A message that is known by its words: a row of data/symptoms.tsv or of data/errors.tsv.
struct Symptom {
    /// data/symptoms.tsv says what each means. An error of the runtime's ranks after the shapes.
    enum class Kind { noise, cause, error, general, ran, vague, other, hint };

    Kind kind = Kind::cause;
    /// The ids of the checks that can show its cause, the likeliest first.
    Strings checks;
    Problem problem;
    /// How the versions in the message are read, if they are.
    std::string numbers = {};
};

/// The first symptom by kind and by row that a line in lower case shows, or null.
const Symptom* symptom_in(std::string_view line);

} // namespace cudaenv
