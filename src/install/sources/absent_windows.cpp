// The sources that only Linux has. Each says what to do instead.

#include "install/source.hpp"

#include "find/catalog.hpp"

namespace cudaenv {
namespace {

template <typename Result, typename... Arguments>
Result refuse_conda(Arguments... /*arguments*/) {
    throw Error("on Windows, cudaenv does not install from conda-forge",
                "make a conda environment yourself, and cudaenv finds its toolkit");
}

template <typename Result, typename... Arguments>
Result refuse_run_file(Arguments... /*arguments*/) {
    throw Error(fmt::format("NVIDIA has zips only from CUDA {}, and cudaenv does not unpack an "
                            "installer on Windows",
                            first_release_in_archives.text()),
                fmt::format("run the installer from {}; to keep your driver, choose Custom and "
                            "untick it",
                            toolkit_archive));
}

} // namespace

const Source conda_forge_source{
    .name = "conda-forge",
    .toolkit = refuse_conda,
    .library = refuse_conda,
    .make = refuse_conda,
    .offers = refuse_conda,
};

const Source run_file_source{
    .name = "run-file",
    .toolkit = refuse_run_file,
    .make = refuse_run_file,
    .offers = [](const Supplies&, std::vector<Problem>&) { return std::vector<Offer>{}; },
    .is_on_mirror = true,
};

Recipe gcc_from_conda(const Supplies& /*supplies*/, int /*major*/) {
    return refuse_conda<Recipe>();
}

} // namespace cudaenv
