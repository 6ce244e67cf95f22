#pragma once

#include "doctor/explain/explain.hpp"
#include "doctor/fixes/fixes.hpp"

namespace cudaenv {

/// What a sign means, before doctor's checks are asked.
struct Explanation {
    /// The ids of the checks that can show the cause, the likeliest first.
    Strings checks;
    std::string cause;
    std::string remedy;
    /// What was found on this machine, if the thing was looked for. It follows "On this machine, ".
    std::string here = {};
    /// A check counts only if its message has this in it.
    std::string subject = {};
};

/// What a sign is explained from.
struct Inquiry {
    const Sign& sign;
    const LogReader& log;
    Session& session;
    const Facts& facts;
};

// missing_files.cpp
Explanation explain_library(const Inquiry& inquiry);
/// For a header, a name after -l and a target of CMake's.
Explanation explain_build_file(const Inquiry& inquiry);
Explanation explain_program(const Inquiry& inquiry);

// versions.cpp
Explanation explain_symbol(const Inquiry& inquiry);
/// For an undeclared name and an option of nvcc's.
Explanation explain_name(const Inquiry& inquiry);
Explanation explain_architecture(const Inquiry& inquiry);
Explanation explain_ptx(const Inquiry& inquiry);

// numbers.cpp
/// Makes a phrase's explanation exact, by the versions in its message.
void read_numbers(Explanation& explanation, const Inquiry& inquiry);

// remedies.cpp
/// Replaces each {NAME} in a remedy with this machine's command.
std::string with_commands(std::string remedy, const Inquiry& inquiry);

/// The Python package that a message is about, by a path in it or by its name. It is empty where
/// there is none.
std::string package_in(std::string_view text);

/// "the toolkit is CUDA 12.4", or that there is none.
std::string toolkit_here(const Facts& facts);

} // namespace cudaenv
