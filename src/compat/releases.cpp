#include "compat/releases.hpp"

#include "compat/table.hpp"

namespace cudaenv {

void infer_release(Toolkit& toolkit, const std::optional<Version>& cudart_build) {
    using Known = std::optional<Version>;
    struct Builds {
        Known release, nvcc, cudart;
    };
    const auto differ = [](const Known& one, const Known& other) {
        return one && other && one != other;
    };
    const auto agree = [](const Known& one, const Known& other) { return one && one == other; };

    std::vector<Builds> possible;
    for (const Row& cells : table_rows("data/releases.tsv", toolkit.version.text() + ".")) {
        const Builds row{Version::parse(cells["release"]), Version::parse(cells["nvcc"]),
                         Version::parse(cells["cudart"])};
        if (!differ(row.release, toolkit.release) && !differ(row.nvcc, toolkit.nvcc_build) &&
            !differ(row.cudart, cudart_build)) {
            possible.push_back(row);
        } else if (row.release) {
            toolkit.ruled_out.push_back(*row.release);
        }
    }
    if (possible.size() != 1) {
        return;
    }
    // Being the only row left is not enough: the toolkit may be newer than the table.
    const Builds& row = possible.front();
    if (agree(row.release, toolkit.release) || agree(row.nvcc, toolkit.nvcc_build) ||
        agree(row.cudart, cudart_build)) {
        toolkit.release = row.release;
        if (toolkit.nvcc && !toolkit.nvcc_build) {
            toolkit.nvcc_build = row.nvcc;
        }
    }
}

std::string cudart_soname(const Version& cuda) {
    return "libcudart.so." +
           (cuda.at(0) == 11 ? "11.0" : cuda.first(cuda.at(0) < 11 ? 2 : 1).text());
}

ReleaseBuilds builds_in_release(const Version& release) {
    const auto rows = table_rows("data/releases.tsv", release.text() + "\t");
    return rows.empty() ? ReleaseBuilds{}
                        : ReleaseBuilds{Version::parse(rows.front()["nvcc"]),
                                        Version::parse(rows.front()["cudart"])};
}

Version release_of_build(const Version& version) {
    Version release = version;
    for (const Row& row : table_rows("data/releases.tsv", version.first(2).text() + ".")) {
        if (Version::parse(row["nvcc"]) == version) {
            release = version_in(row["release"]);
        }
    }
    return release;
}

} // namespace cudaenv
