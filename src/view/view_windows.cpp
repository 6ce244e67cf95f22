#include "view/view.hpp"

namespace cudaenv {

// Links need a privilege on Windows, so there are no views, and every toolkit is used where it is.

fs::path prepare_home(const Machine& /*machine*/, const Stack& stack) {
    return stack.required_toolkit().root;
}

Paths view_inputs(const Stack& /*stack*/) {
    return {};
}

Paths views_of(const Machine& /*machine*/, const fs::path& /*root*/) {
    return {};
}

Paths views_with_library(const Machine& /*machine*/, const LibraryKind& /*kind*/,
                         const fs::path& /*directory*/) {
    return {};
}

Paths orphaned_views(const Machine& /*machine*/) {
    return {};
}

void write_launcher(const fs::path& file, const fs::path& relative) {
    write_new_file(file.string() + ".bat",
                   fmt::format("@\"%~dp0{}\" %*\r\n", replaced(path_text(relative), "%", "%%")));
}

Strings own_files_in(const fs::path& /*view*/) {
    return {};
}

} // namespace cudaenv
