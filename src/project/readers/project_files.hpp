#pragma once

#include "project/readers/readers.hpp"

namespace cudaenv {

/// A file that may say which CUDA a project needs.
struct ProjectFile {
    fs::path path;
    Reader* read;
    /// Its row in data/project_files.tsv.
    std::size_t row;
    /// How many directories down it lies.
    std::size_t depth;
    bool marks_root;
};

/// Whether a directory has a name such as docker or requirements, and so belongs to the one above.
bool is_side_folder(const fs::path& directory);
/// The files in a directory and in its side folders.
std::vector<ProjectFile> files_of_project(const fs::path& directory);
/// The files in a directory's other subdirectories, such as backend/. Those that hold other
/// people's code, examples or documentation are left out.
std::vector<ProjectFile> files_of_parts(const fs::path& directory);

} // namespace cudaenv
