#include "platform/machine.hpp"

#include "platform/files.hpp"

#include <array>

namespace cudaenv {

fs::path Machine::absolute(std::string_view typed) const {
    const bool is_in_home = home && typed.size() > 1 && typed[0] == '~' && folded(typed[1]) == '/';
    while (!is_windows && typed.starts_with("//")) { // Boost would take what follows for a host.
        typed.remove_prefix(1);
    }
    const fs::path named{std::string(typed.substr(is_in_home ? 2 : 0))};
    fs::path path = is_in_home                    ? *home
                    : is_network_path(typed)      ? fs::path("//")
                    : !named.has_root_directory() ? working_directory
                    : is_rooted(named)            ? named.root_path()
                                                  : working_directory.root_path();
    for (const std::string& part : split(named.relative_path().generic_string(), '/')) {
        if (!part.empty() && part != ".") {
            path /= part;
        }
    }
    return path.make_preferred();
}

bool Machine::is_shared_prefix(const fs::path& directory) const {
    // Comparing paths is slow, and the last name rules most directories out.
    const std::string name = directory.filename().string();
    if (!is_one_of(name, std::array{"", "/", "usr", "local", ".local"}) &&
        name != root.filename().string() && (!home || name != home->filename().string())) {
        return false;
    }
    for (const fs::path& top : {fs::path("/"), root}) {
        if (directory == top || directory == top / "usr" || directory == top / "usr/local") {
            return true;
        }
    }
    return home && (directory == *home || directory == *home / ".local");
}

std::string Machine::display(const fs::path& path) const {
    if (home && *home != "/" && is_within(path, *home)) {
        return "~" + path_text(path).substr(home->string().size());
    }
    return path_text(path);
}

} // namespace cudaenv
