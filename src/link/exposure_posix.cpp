#include "link/system_link_posix.hpp"

#include "platform/files.hpp"

#include <set>

namespace cudaenv {
namespace {

using Reason = std::optional<std::string>;

class Inspection {
public:
    explicit Inspection(const Machine& machine) : machine_(machine) {
        if (const auto status = file_status(machine.root)) {
            administrator_ = status->owner;
            administrators_group_ = status->group;
        }
    }

    /// Inspects the real file or tree behind `path`, and the directories that lead to it.
    Reason of_place(const fs::path& path) {
        const auto real = real_path(path);
        if (!real) {
            return std::nullopt;
        }
        // Whoever can change the directories above the link can change the link itself.
        const fs::path link_directory =
            real_path(machine_.system_link().parent_path()).value_or("/");
        for (fs::path above = real->parent_path();
             !above.empty() && !is_within(link_directory, above); above = above.parent_path()) {
            if (Reason reason = of_entry(above, Role::ancestor)) {
                return reason;
            }
        }
        return of_tree(*real);
    }

private:
    enum class Role { ancestor, content };

    Reason of_entry(const fs::path& path, Role role) const {
        const auto status = file_status(path);
        if (!status) {
            return fmt::format("{} cannot be examined", path);
        }
        const bool is_directory = status->kind == FileStatus::Kind::directory;
        const unsigned needed = role == Role::ancestor ? 01 : is_directory ? 05 : 04;
        if ((status->mode & needed) != needed) {
            return fmt::format("other users cannot read {}", path);
        }
        const bool is_sticky = role == Role::ancestor && (status->mode & 01000) != 0;
        const unsigned writers = status->group == administrators_group_ ? 02 : 022;
        if ((status->owner != 0 && status->owner != administrator_) ||
            (!is_sticky && (status->mode & writers) != 0)) {
            return fmt::format("someone besides root can write to {}", path);
        }
        return std::nullopt;
    }

    Reason of_tree(const fs::path& path) {
        if (!visited_.insert(path).second) {
            return std::nullopt;
        }
        if (Reason reason = of_entry(path, Role::content)) {
            return reason;
        }
        for (const std::string& name : names_in(path)) {
            if (Reason reason =
                    is_link(path / name) ? of_place(path / name) : of_tree(path / name)) {
                return reason;
            }
        }
        return std::nullopt;
    }

    const Machine& machine_;
    // The user and the group that count as root. Under CUDAENV_SYSROOT, they are that tree's
    // owners.
    unsigned administrator_ = 0;
    unsigned administrators_group_ = 0;
    std::set<fs::path> visited_;
};

} // namespace

std::optional<std::string> unfit_for_everyone(const Machine& machine, const Paths& places) {
    Inspection inspection(machine);
    for (const fs::path& place : places) {
        if (Reason reason = inspection.of_place(place)) {
            return reason;
        }
    }
    return std::nullopt;
}

} // namespace cudaenv
