#pragma once

#include "doctor/explain/log_lines.hpp"
#include "doctor/explain/symptoms.hpp"

namespace cudaenv {

/// One fact that a log states.
struct Sign {
    enum class Shape {
        /// It is known by its words alone.
        phrase,
        // In these five, the thing was not found.
        library,
        header,
        link_name,
        program,
        /// A target of CMake's, such as CUDA::cublas.
        target,
        /// A library of that name has loaded, but is of another version.
        library_version,
        /// The loader or the linker does not find a symbol.
        symbol,
        /// The compiler does not know a name.
        undeclared,
        // In these three, nvcc or ptxas refuses the thing.
        architecture,
        option,
        ptx_version,
        /// nvcc cannot read a header of the host compiler or of the C library.
        system_header,
        /// CUDA_HOME was a list, as a path that was made from it shows.
        toolkit_path
    };

    Shape shape = Shape::phrase;
    /// The file, the symbol or the number that it is about.
    std::string thing = {};
    /// The file that needs it, where the log says.
    std::string object = {};
    /// The symptom of a phrase. It is null for every other shape.
    const Symptom* symptom = nullptr;
    /// Its line and the next one, in which a sentence may go on.
    std::string text = {};
    /// Whether the program went on after it.
    bool is_warning = false;
};

/// The shape of one line, in any locale. `lowered` is the line in lower case.
std::optional<Sign> shape_in(std::string_view line, std::string_view lowered);

/// Takes the signs from a log of any size, in constant memory.
class LogReader {
public:
    /// Empty `bytes` end the log.
    void feed(std::string_view bytes);

    /// The signs that are worth explaining, each once, in the order of the log.
    std::vector<Sign> signs() const;
    /// Whether the log may be about set-up, though no sign names a cause.
    bool has_hint() const { return has_hint_ && !has_run_ && !has_other_fault_; }
    /// Whether pip built in an environment of its own, with a torch of its own.
    bool is_build_isolated() const { return is_build_isolated_; }

private:
    void read_line(const std::string& line);
    /// Notes the sign in `text`. Returns whether it has one, or is known to be harmless.
    bool examine(const std::string& text);

    LogLines lines_;
    std::string previous_;
    /// The line that ends in a colon above the list that is being read.
    std::string heading_;
    /// The length of the line before `previous_`.
    std::size_t earlier_length_ = 0;
    bool was_previous_recognised_ = false;
    std::vector<Sign> signs_;
    bool awaits_next_line_ = false;
    bool has_hint_ = false;
    bool has_run_ = false;
    bool has_other_fault_ = false;
    bool is_build_isolated_ = false;
};

} // namespace cudaenv
