#include "platform/machine.hpp"

#include "platform/files.hpp"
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
    // Comparing paths is slow, so the last name goes first.
    const std::string name = directory.filename().string();
    const auto is = [&](const fs::path& path) {
        return path.filename().string() == name && directory == path;
    };
    for (const fs::path& top : {fs::path("/"), root}) {
        if (is(top) || (name == "usr" && is(top / name)) ||
            (name == "local" && is(top / "usr/local"))) {
            return true;
        }
    }
    return home && (is(*home) || (name == ".local" && is(*home / name)));
}

std::string Machine::display(const fs::path& path) const {
    if (home && *home != "/" && is_within(path, *home)) {
        return "~" + path_text(path).substr(home->string().size());
    }
    return path_text(path);
}

} // namespace cudaenv
