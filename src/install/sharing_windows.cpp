#include "install/sharing.hpp"

#include "platform/files.hpp"

namespace cudaenv {

bool is_written_by_group(const fs::path& /*store*/, Readers /*readers*/) {
    return false;
}

void open_store(const fs::path& store, Readers /*readers*/) {
    make_folders(store);
}

void make_store_folder(const fs::path& folder, Readers /*readers*/) {
    make_folders(folder);
}

void share_tree(const fs::path& /*tree*/, const fs::path& /*store*/, Readers /*readers*/) {}

bool is_under_sudo() {
    return false;
}

} // namespace cudaenv
