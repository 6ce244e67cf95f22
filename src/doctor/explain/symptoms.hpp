#pragma once

#include "core/error.hpp"
#include "core/text.hpp"

namespace cudaenv {

/// A message that is known by its words: a row of data/symptoms.tsv or of data/errors.tsv.
struct Symptom {
    /// data/symptoms.tsv says what each means. `error` is a row of data/errors.tsv, and counts only
    /// if the line has no shape.
    enum class Kind { noise, cause, error, general, ran, vague, other, hint };

    Kind kind = Kind::cause;
    /// The ids of the checks that can show its cause, the likeliest first.
    Strings checks;
    Problem problem;
    /// The name of the reader in numbers.cpp for the versions in the message. It may be empty.
    std::string numbers = {};
};

/// The symptom that a line in lower case shows, or null. The earliest kind wins, and then the
/// earliest row.
const Symptom* symptom_in(std::string_view line);

} // namespace cudaenv
