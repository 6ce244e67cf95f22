#pragma once

#include "install/receipt.hpp"
#include "install/sharing.hpp"
#include "platform/files.hpp"

#include <map>

namespace cudaenv {

/// A directory of toolkits and libraries that cudaenv installed. It may hold other things too.
class Store {
public:
    explicit Store(fs::path directory, Readers readers = Readers::owner)
        : directory_(std::move(directory)), readers_(readers) {}

    const fs::path& directory() const { return directory_; }
    bool is_for_all() const { return readers_ == Readers::everyone; }
    /// Whether other users read or write it. Its files must then not be links into one user's
    /// cache.
    bool is_shared() const { return is_for_all() || is_written_by_group(directory_, readers_); }

    /// The installs of a library, or of toolkits if `library` is null. The newest comes first.
    std::vector<Installed> installed(const LibraryKind* library) const;
    /// The toolkits, then the libraries, then the host compilers.
    std::vector<Installed> everything() const;
    std::optional<Installed> installed_at(const fs::path& root) const;
    /// The directory that an install goes into. Throws if something there is not cudaenv's.
    fs::path root_for(const Receipt& receipt) const;
    /// The directory of downloads. Each is kept until its install succeeds, or for a month, so that
    /// the next install can resume it.
    fs::path downloads() const;

    /// The directory for what conda, pip and uv download.
    fs::path cache() const;

    /// What is left of earlier installs that were in use when they were replaced or removed.
    Paths trash() const;

    /// Whether cudaenv has worked here. Otherwise a .cudaenv in it is somebody else's.
    bool has_been_used() const;
    /// Whether an install is under way, or was killed.
    bool has_unfinished_work() const;

    /// Waits for any other cudaenv, and clears what a killed one left. Call it before any change.
    /// Throws where the user may not write there.
    void lock(const std::function<void()>& on_wait);
    bool is_locked() const { return lock_.has_value(); }
    /// The path at which an install is put together. Nothing there is ever taken for a toolkit.
    fs::path staging() const;
    /// Moves the staged tree into place, in one step.
    Installed commit(Receipt receipt);
    void discard_staging();
    void remove(const Installed& installed);
    /// Unlocks it and removes its working files, for a directory that was only a mirror.
    void vacate();

private:
    fs::path folder_for(const LibraryKind* library) const;

    /// A series link such as cuda-12.4 leads to the newest 12.4 here, so that scripts have a fixed
    /// path. This maps each wrong or missing link to its right target, which is empty where the
    /// link is to be removed.
    std::map<fs::path, fs::path> wrong_series_links() const;
    void mend_series_links();
    /// Rewrites the generation file, which the hooks of open shells watch.
    void announce_change();

    fs::path directory_;
    Readers readers_;
    std::optional<FileLock> lock_;
};

/// Everything that is installed in those directories.
std::vector<Installed> installs_in(const Paths& stores);

} // namespace cudaenv
