#pragma once

#include "platform/files.hpp"

#include <mutex>

namespace cudaenv {

/// A directory that is filled from archives, by several threads. Nothing is ever written outside
/// it, and no link in it leads out. Names are relative; a later entry replaces an earlier one.
class StagedTree {
public:
    explicit StagedTree(const fs::path& root);

    void add_directory(const std::string& name);
    /// `next` gives the content in pieces, and at its end nothing.
    void add_file(const std::string& name, FileMode mode,
                  const std::function<std::string_view()>& next);
    void add_link(const std::string& name, const std::string& target);
    void add_hard_link(const std::string& name, const std::string& existing);
    /// Adds what it lacks from another tree, without copying where the file system has hard links.
    void share_files_of(const fs::path& other);

private:
    fs::path real_directory(const Strings& parts);
    fs::path make_room_for(const std::string& name);

    fs::path root_;
    std::mutex mutex_;
};

/// The parts of an entry's name. Throws for an absolute name, and for one with "..".
Strings parts_of_entry(std::string_view name);

} // namespace cudaenv
