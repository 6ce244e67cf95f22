#include "project/readers/readers.hpp"

#include "compat/table.hpp"

namespace cudaenv {
namespace {

// What the packages of one environment say of CUDA. data/packages.tsv has the role of each.

using Rank = Clue::Rank;
using Basis = Clue::Basis;

const std::vector<Row>& package_rows() {
    static const std::vector<Row> rows = table_rows("data/packages.tsv");
    return rows;
}

/// Null for a package that has no role.
const Row* role_of(const Package& package) {
    for (const Row& row : package_rows()) {
        if (row["name"] == package.name && row["from"] != (package.is_conda ? "pypi" : "conda")) {
            return &row;
        }
    }
    return nullptr;
}

bool has_role(const Package& package, std::string_view role) {
    return role_of(package) != nullptr && (*role_of(package))["role"] == role;
}

bool is_toolkit_package(const Package& package) {
    return has_role(package, "toolkit") || has_role(package, "compiler");
}

/// Empty for a package that is neither a framework nor its companion.
std::string framework_of(const Package& package) {
    return role_of(package) != nullptr ? (*role_of(package))["framework"] : "";
}

/// The framework's version that goes with a companion's: torch 2.6 for torchvision 0.21.
std::optional<Version> framework_version_for(const Package& companion) {
    const Version& version = companion.versions.to;
    std::optional<Version> released_with;
    for (const std::string& offset : role_of(companion)->words("offset")) {
        const Version first = version_in(split(offset, ':').front());
        const Version framework = version_in(split(offset, ':').back());
        if (companion.versions.is_one_series() && version >= first &&
            version.at(0) == first.at(0) && version.at(1) < 100) {
            released_with =
                Version{{framework.at(0), framework.at(1) + version.at(1) - first.at(1)}};
        }
    }
    return released_with;
}

class PackageReader {
public:
    PackageReader(const Packages& packages, Rank rank, const Platform& platform)
        : packages_(packages), rank_(rank), platform_(platform) {}

    std::vector<Clue> read() {
        for (const Package& package : packages_) {
            if (!framework_of(package).empty()) {
                read_framework(package);
            } else if (is_toolkit_package(package)) {
                read_toolkit(package);
            }
            read_name(package);
        }
        for (Clue& clue : clues_) {
            clue.brings_compiler = std::ranges::any_of(packages_, [&](const Package& each) {
                return has_role(each, "compiler") && clue.cuda.from >= Version{{11, 3}};
            });
        }
        return std::move(clues_);
    }

private:
    /// The versions of a framework that all its mentions allow. A package with an exact version
    /// keeps that, since a lock can have another one for each Python.
    VersionRange versions_of(const Package& package) const {
        VersionRange versions = has_role(package, "companion") ? VersionRange{} : package.versions;
        for (const Package& each : packages_) {
            if (framework_of(each) != framework_of(package) || versions.is_one_series()) {
                continue;
            }
            const VersionRange allowed =
                has_role(each, "companion")
                    ? VersionRange::of(framework_version_for(each).value_or(Version{}))
                    : each.versions;
            versions = versions.overlap_with(allowed).value_or(versions);
        }
        return versions;
    }

    /// Whether the same package is here in a later version too, as in a lock for several Pythons.
    bool is_superseded(const Package& package) const {
        return rank_ == Rank::lock && std::ranges::any_of(packages_, [&](const Package& each) {
                   return each.name == package.name && each.versions.to > package.versions.to;
               });
    }

    Clue& add(const Package& package, const VersionRange& cuda, Basis basis) {
        const Row* role = role_of(package);
        const bool is_open = cuda.from.numbers.empty() || cuda.to.numbers.empty();
        Clue clue{.rank = std::max(rank_, cuda.is_one_series() ? rank_
                                          : is_open            ? Rank::bounds
                                                               : Rank::major),
                  .cuda = cuda,
                  .subject = package.label(),
                  .file = package.file,
                  .line = package.line,
                  .basis = basis,
                  .row = role != nullptr ? static_cast<std::size_t>(role - package_rows().data())
                                         : package_rows().size()};
        const auto framework = std::ranges::find_if(packages_, [&](const Package& each) {
            return framework_of(package).empty()
                       ? has_role(each, "framework") && framework_of(each) == "torch"
                       : &each == &package;
        });
        if (framework != packages_.end()) {
            const VersionRange versions = versions_of(*framework);
            const std::string name = framework_of(*framework);
            clue.framework_versions = versions;
            clue.framework = {name, versions.is_one_series() ? versions.to.text() : "", {}};
            if (versions.is_one_series() && cuda.from == cuda.to) {
                clue.framework->builds = builds_of(name, versions.to, cuda.to);
            }
        }
        return clues_.emplace_back(std::move(clue));
    }

    /// The CUDA of a package's index. It is absent where that index cannot have the wanted version,
    /// since pip then takes PyPI's build.
    std::optional<Version> cuda_of_index(const Package& package,
                                         const VersionRange& versions) const {
        const auto cuda = cuda_in_tag(package.index);
        const std::vector<Framework> releases = releases_of(framework_of(package), versions);
        const bool may_have_it = rank_ == Rank::lock || releases.empty() ||
                                 std::ranges::any_of(releases, [&](const Framework& each) {
                                     return cuda && (each.builds.front().accepts(*cuda) ||
                                                     each.builds.front().cuda < *cuda);
                                 });
        return may_have_it ? cuda : std::nullopt;
    }

    void read_framework(const Package& package) {
        const VersionRange versions = versions_of(package);
        const auto tagged = cuda_in_tag(package.build);
        if (const auto cuda = tagged ? tagged : cuda_of_index(package, versions)) {
            // A package runs with the toolkit that conda installs beside it, so there its tag
            // counts for less.
            const bool is_conda_first =
                package.is_conda ||
                (rank_ == Rank::lock && std::ranges::any_of(packages_, &Package::is_conda));
            Clue& clue = add(package, VersionRange::of(*cuda),
                             is_conda_first ? Basis::conda_tag : Basis::tag);
            clue.needs_index = !package.is_conda;
            clue.subject += tagged ? "" : fmt::format(" from the index for CUDA {}", cuda->text());
        } else if (package.is_conda) {
            read_conda_framework(package, versions);
        } else if (!is_superseded(package)) {
            read_plain_framework(package, versions);
        }
    }

    /// conda may take any build of a version, so each gives a clue.
    void read_conda_framework(const Package& package, const VersionRange& versions) {
        if (versions.is_one_series() && !has_role(package, "companion") &&
            framework_of(package) != "jax") {
            for (const Framework& release : releases_of(framework_of(package), versions)) {
                add(package, release.builds.front().accepted, Basis::other).rank =
                    std::max(rank_, Rank::major);
            }
        }
    }

    void read_plain_framework(const Package& package, const VersionRange& versions) {
        const auto plain = plain_build(
            has_role(package, "companion") ? framework_of(package) : package.name, versions);
        if (!plain || !plain->cuda) {
            return;
        }
        // NVIDIA's runtime wheel for the same CUDA confirms the table, since this package brought
        // it in. A toolkit from conda counts for more than either, so beside one nothing is
        // confirmed.
        const bool is_confirmed =
            std::ranges::any_of(packages_,
                                [&](const Package& each) {
                                    return !each.is_conda && is_toolkit_package(each) &&
                                           each.versions.to.first(2) == plain->cuda;
                                }) &&
            std::ranges::none_of(packages_, [&](const Package& each) {
                return each.is_conda && is_toolkit_package(each);
            });
        Clue& clue = add(package, VersionRange::of(*plain->cuda),
                         is_confirmed ? Basis::toolkit : Basis::table);
        clue.needs_index = !is_one_of(platform_.name(), plain->platforms);
        if (plain->may_change || clue.needs_index) {
            clue.rank = Rank::guess;
        }
    }

    void read_toolkit(const Package& package) {
        const auto labelled =
            cuda_in_tag(package.index); // A channel such as nvidia/label/cuda-11.8.0.
        VersionRange cuda{package.versions.from.first(2), package.versions.to.first(2)};
        cuda = labelled && !cuda.is_one_series() ? VersionRange::of(*labelled) : cuda;
        if (std::max(cuda.from, cuda.to).at(0) >= 7 && !is_superseded(package)) {
            add(package, cuda, Basis::toolkit);
        }
    }

    /// Reads the CUDA in a name or a build: cupy-cuda12x, jax[cuda12], spconv-cu117,
    /// dgl==2.1.0+cu118.
    void read_name(const Package& package) {
        auto cuda = cuda_in_tag(package.name + " " + package.extras +
                                (package.is_conda ? "" : " " + package.build));
        if (const Strings extras = words_in(package.extras, ", ");
            package.name == "jax" && is_one_of("cuda", extras)) {
            const std::vector<Framework> releases = releases_of("jax", package.versions);
            cuda = releases.empty()
                       ? cuda
                       : std::min(releases.back().builds.front().cuda.first(1), Version{{12}});
        }
        if (cuda) {
            Clue& clue = add(package, VersionRange::of(*cuda), Basis::other);
            // A compiled extension, as in +cu128torch2.9, has the CUDA of the torch that it loads
            // into.
            const bool is_extension =
                contains(package.build, "torch") || package.build.starts_with("pt");
            clue.rank = is_extension ? clue.rank : std::max(rank_, Rank::major);
        }
    }

    const Packages& packages_;
    Rank rank_;
    const Platform& platform_;
    std::vector<Clue> clues_;
};

} // namespace

bool is_without_cuda(const Package& package) {
    const Strings words = words_in(lower(package.build + " " + package.index), " /_.*");
    return std::ranges::any_of(words, [](const std::string& word) {
        return word == "cpu" || word == "xpu" || word.starts_with("rocm");
    });
}

bool can_tell_cuda(const Package& package) {
    return role_of(package) != nullptr ||
           cuda_in_tag(package.name + " " + package.extras + " " + package.build);
}

std::vector<Clue> clues_among(Packages packages, Rank rank, const Platform& platform) {
    // A framework without CUDA is dropped, and its companions too. Its other builds stay, since a
    // lock can hold several.
    Strings without_cuda;
    for (const Package& each : packages) {
        if (has_role(each, "cpu-only")) {
            return {};
        }
        if (has_role(each, "framework") && is_without_cuda(each)) {
            without_cuda.push_back(framework_of(each));
        }
    }
    std::erase_if(packages, [&](const Package& each) {
        const bool follows_framework =
            has_role(each, "companion") && is_one_of(framework_of(each), without_cuda);
        return follows_framework || (!framework_of(each).empty() && is_without_cuda(each));
    });
    return PackageReader(packages, rank, platform).read();
}

} // namespace cudaenv
