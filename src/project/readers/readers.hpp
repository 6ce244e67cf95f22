#pragma once

#include "project/evidence.hpp"
#include "project/formats/tree.hpp"

#include <set>

namespace cudaenv {

/// The reading of one project's files, which are untrusted.
class ProjectReading {
public:
    ProjectReading(const fs::path& root, Platform system);

    /// A file's text, in any encoding that a pin may have. Throws for one that is too large, is no
    /// text, or lies outside the project.
    std::string text_of(const fs::path& file) const;
    /// Notes, once, that a file does not count.
    void warn(const fs::path& file, const std::string& cause);
    /// Adds the clues from packages that are installed together. Throws once a file has named so
    /// many that comparing them would be slow.
    void add(Packages packages, Clue::Rank rank, const Variant& variant = {});
    /// The clues of the file that was just read. The next file starts afresh.
    std::vector<Clue> take_clues();

    Platform platform;
    std::vector<Clue> clues;
    std::vector<Problem> warnings;
    /// The directories with a lock whose torch has no CUDA in any variant.
    std::set<fs::path> locked_without_cuda;

private:
    std::size_t work_done_ = 0;
    fs::path root_;
    std::set<fs::path> warned_of_;
};

/// Whether a package can say anything of CUDA.
bool can_tell_cuda(const Package& package);
/// Whether a package's build or index is one for CPUs, or for another maker's GPUs.
bool is_without_cuda(const Package& package);
/// The clues among packages that are installed together. `rank` is that of their file.
std::vector<Clue> clues_among(Packages packages, Clue::Rank rank, const Platform& platform);

// One for each kind of file. Each adds its clues, and throws for a file that is broken.

using Reader = void(ProjectReading& reading, const fs::path& file, const std::string& text);
Reader read_version_file;
/// uv.lock, poetry.lock and pylock.toml.
Reader read_python_lock;
Reader read_pixi_lock;
Reader read_pyproject;
Reader read_pixi_manifest;
Reader read_requirements;
Reader read_setup_cfg;
Reader read_setup_py;
Reader read_conda_environment;
Reader read_devcontainer;
Reader read_dockerfile;
Reader read_cmake;

// The parts that several readers share.

/// Gathers what pip is given: requirements, indexes, and the files that those include.
class PipInput {
public:
    explicit PipInput(ProjectReading& reading) : reading_(reading) {}

    void read_text(const fs::path& file, std::string_view text);
    /// One line of a requirements file, or the arguments of `pip install`.
    void read_line(const fs::path& file, std::size_t line, std::string_view text);
    /// Notes an address that pip is to search, if it is one that decides a framework's build.
    void take_index(std::string_view address);
    /// Reads the included files, and gives every package its index.
    Packages finish();

private:
    ProjectReading& reading_;
    Packages packages_;
    std::string index_;
    /// The files that were included, each once, in order.
    Paths includes_;
};

/// Whether an address is that of a framework's builds for one CUDA or for none, as /whl/cu124 is.
bool is_index_of_builds(std::string_view address);

/// Reads a pixi.toml, or the [tool.pixi] of a pyproject.toml. `more` has the packages from the rest
/// of that pyproject.toml.
void read_pixi_table(ProjectReading& reading, const fs::path& file, const Node& manifest,
                     const Packages& more);
/// The package for an entry such as torch = { version = "2.6", index = "..." } of Poetry or pixi.
Package package_in_table(const fs::path& file, std::string_view name, const Node& value,
                         bool is_conda);
/// The clue in the name of a container image.
std::optional<Clue> clue_in_image(std::string_view image, const fs::path& file, std::size_t line);

} // namespace cudaenv
