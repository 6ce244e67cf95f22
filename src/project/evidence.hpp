#pragma once

#include "compat/frameworks.hpp"
#include "core/error.hpp"
#include "project/formats/package.hpp"
#include "project/project.hpp"

#include <span>

namespace cudaenv {

/// A part of a project's packages that is installed only when it is asked for by name.
struct Variant {
    enum class Kind { none, extra, group, pixi_environment };

    Kind kind = Kind::none;
    std::string name;

    bool operator==(const Variant&) const = default;
};

/// The row of torch in data/packages.tsv.
constexpr std::size_t torch_row = 0;

/// One statement of which CUDA a project needs.
struct Clue {
    /// What kind of statement it is. An earlier kind wins.
    enum class Rank {
        version_file,
        /// The framework in the project's own environment.
        installed,
        lock,
        /// The framework in an environment that the user activated, and that is kept elsewhere.
        activated,
        manifest,
        /// It gives a major version alone, as cupy-cuda12x does.
        major,
        /// The framework in any other Python that runs here, such as conda's base.
        ambient,
        /// A container image, or what is installed into one.
        image,
        /// It gives an oldest or a newest CUDA, as CMake's find_package does.
        bounds,
        /// The project leaves its framework's version open, and this is what it would get today.
        guess
    };
    /// What shows a package's CUDA. Within a rank, an earlier basis wins.
    enum class Basis {
        /// A framework's build or index, such as cu124.
        tag,
        /// The version of a package that is part of CUDA.
        toolkit,
        /// The same as `tag`, where conda installs the packages.
        conda_tag,
        /// The row for a framework's version in data/pypi_builds.tsv.
        table,
        other
    };

    Rank rank = Rank::manifest;
    VersionRange cuda;
    /// What the file has there, such as "torch 2.6.0".
    std::string subject;
    fs::path file;
    /// Counted from 1. It is zero where the file as a whole is meant.
    std::size_t line = 0;
    Basis basis = Basis::other;
    /// Its place among clues of one rank and basis, where the lowest wins. For a package this is
    /// its row in data/packages.tsv.
    std::size_t row = 0;
    /// The framework that it is about. Its `builds` are empty unless its version is known.
    std::optional<Framework> framework = {};
    /// The versions of that framework that the project allows.
    VersionRange framework_versions = {};
    /// Whether the framework's build is one that PyPI lacks.
    bool needs_index = false;
    Variant variant = {};
    /// The file that an installer is given. It is `file`, or one that includes that.
    fs::path entry = {};
    /// Whether the project's environment will have an nvcc of its own.
    bool brings_compiler = false;

    std::string_view rank_name() const;
    bool is_same_as(const Clue& other) const {
        return std::tie(file, line, cuda, rank) ==
               std::tie(other.file, other.line, other.cuda, other.rank);
    }
    /// Whether it comes from a file that is part of the project.
    bool is_from_project() const { return rank != Rank::activated && rank != Rank::ambient; }
};

/// Whether two clues of one file are never installed together.
bool are_variants(const Clue& first, const Clue& second);

/// What a project's files and environment say of CUDA.
struct Evidence {
    /// The project's top directory, where `sync` writes a pin.
    fs::path root;
    /// The strongest comes first.
    std::vector<Clue> clues;
    /// How many of the first clues are equally strong. These decide, and any one of them will do.
    std::size_t choices = 0;
    /// The torch that the project would get today, where no file settles its version or its build.
    std::optional<Clue> open_torch = {};
    /// The files that could not be read.
    std::vector<Problem> warnings;

    /// Reads the project around the working directory. It runs nothing, and contacts nothing.
    /// `python` is an environment that counts as the project's own.
    static Evidence read(const Machine& machine, const Project& project, const Variables& variables,
                         Platform platform, const std::optional<fs::path>& python = {});

    std::span<const Clue> deciding() const { return std::span(clues).first(choices); }
    /// The deciding clue that allows a series, or null.
    const Clue* reason_for(const Version& series) const;
    /// The clues that rule a series out, one for each file. Guesses are left out, and so is a clue
    /// with an alternative that allows the series.
    std::vector<Clue> against(const Version& series) const;
    /// The first of those that deserves a warning: it is from a version file, the project's
    /// environment, or the strongest of the project's other files.
    std::optional<Clue> objection_to(const Version& series) const;
    /// The first clue that names a framework, or null.
    const Clue* about_framework() const;

    /// "uv.lock:812".
    std::string place_of(const Clue& clue) const;
    /// "torch 2.6.0 in uv.lock:812".
    std::string cite(const Clue& clue) const;
};

} // namespace cudaenv
