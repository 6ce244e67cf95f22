#include "compat/compilers.hpp"

#include "compat/table.hpp"

namespace cudaenv {

std::optional<int> newest_accepted_gcc(const Version& toolkit) {
    std::optional<int> limit;
    for (const Row& row : table_rows("data/gcc_limits.tsv")) {
        if (version_in(row["cuda"]) <= toolkit) {
            limit = parse_number(row["gcc"]);
        }
    }
    return limit;
}

int newest_working_gcc(const Version& toolkit, int accepted) {
    // These accept gcc 11, and then fail in its headers. Ubuntu 22.04 has CUDA 11.5 and gcc 11.
    const bool fails_with_gcc_11 = toolkit == Version{{11, 4}} || toolkit == Version{{11, 5}};
    return fails_with_gcc_11 ? std::min(accepted, 10) : accepted;
}

std::optional<int> packaged_gcc(const std::string& distribution, int limit) {
    for (const Row& row : table_rows("data/gcc_packages.tsv", distribution + "\t")) {
        if (parse_number(row["oldest"]) <= limit) {
            return std::min(parse_number(row["newest"]).value_or(limit), limit);
        }
    }
    return std::nullopt;
}

std::optional<Version> oldest_cuda_for_glibc(const Version& glibc) {
    if (glibc >= Version{{2, 42}}) { // It added rsqrt.
        return Version{{13, 2}};
    }
    if (glibc >= Version{{2, 41}}) { // It added sinpi and cospi.
        return Version{{13, 0}};
    }
    return std::nullopt;
}

} // namespace cudaenv
