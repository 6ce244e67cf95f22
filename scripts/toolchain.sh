# shellcheck shell=bash
# Chooses what builds cudaenv: the system's packages where they will do, and otherwise conda-forge's.

oldest_gxx=12
oldest_cmake=3.18

required_packages=(g++:gcc-c++:gcc make cmake libboost-filesystem-dev:boost-devel:boost libfmt-dev:fmt-devel:fmt
    libtomlplusplus-dev:tomlplusplus-devel:tomlplusplus nlohmann-json3-dev:json-devel:nlohmann-json
    libarchive-dev:libarchive-devel:libarchive nettle-dev:nettle-devel:nettle liblzma-dev:: zlib1g-dev::)
build_packages=("${required_packages[@]}" curl ca-certificates)

# Nettle 3.6 is the last whose package has a static library.
conda_packages=(cmake make libboost-headers fmt tomlplusplus nlohmann_json catch2 libarchive nettle=3.6
    liblzma-static zlib)

is_at_least() {
    [[ $1 == [0-9]* && $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$2" ]]
}

# Prints one line for each thing that a build with the system's tools would lack.
system_lacks() {
    local compiler=${CXX:-g++} version header
    version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || :
    is_at_least "$version" $oldest_cmake || echo "CMake $oldest_cmake or later${version:+ (this is $version)}"
    type -P make >/dev/null || echo make
    version=$("$compiler" -dumpversion 2>/dev/null) || :
    is_at_least "$version" $oldest_gxx || echo "g++ $oldest_gxx or later${version:+ (this is $version)}"
    for header in boost/filesystem.hpp fmt/format.h toml++/toml.h nlohmann/json.hpp archive.h nettle/sha2.h; do
        [[ -e /usr/include/$header ]] ||
            printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$header" | "$compiler" -E -x c++ - &>/dev/null ||
            echo "the header $header"
    done
}

# Whether the package manager has everything, in versions that are new enough.
system_offers_enough() {
    local name
    can_install_packages && update_package_lists || return
    for name in $(absent_packages "${required_packages[@]}"); do
        [[ -n $(offered_version "$name") ]] || return
    done
    is_at_least "$("${CXX:-g++}" -dumpversion 2>/dev/null)" $oldest_gxx ||
        is_at_least "$(offered_version g++)$(offered_version gcc-c++)" $oldest_gxx || [[ $(package_manager) == pacman ]]
}

# These clients are often shell functions, and so not on PATH. MAMBA_EXE or CONDA_EXE then has the program.
conda_client() {
    type -P micromamba mamba conda "${MAMBA_EXE-}" "${CONDA_EXE-}" | head -n 1 || :
}

use_conda_toolchain() {
    local prefix=$PWD/build/toolchain processor
    processor=$(uname -m)
    local platform=linux-${processor/x86_64/64}
    # The sysroot decides the oldest kernel that a static program runs on. 2.17 is the one of CentOS 7.
    local packages=("gxx_$platform=14" "sysroot_$platform=2.17" "${conda_packages[@]}")
    if [[ $(cat "$prefix/.fetched" 2>/dev/null) != "${packages[*]}" ]]; then
        echo "Getting a compiler and libraries from conda-forge into build/toolchain (1 GB; it can be deleted afterwards)."
        rm -rf "$prefix"
        mkdir -p build
        # With --quiet, micromamba would not even say why it failed.
        "$(conda_client)" create -y -p "$prefix" --override-channels -c conda-forge "${packages[@]}" &>build/toolchain.log ||
            stop "$(conda_client) could not get them. Fix this error, and try again:" "$(tail -n 15 build/toolchain.log)"
        echo "${packages[*]}" >"$prefix/.fetched"
    fi
    # What was set for another compiler would mix its files in.
    unset LD_LIBRARY_PATH LIBRARY_PATH CPATH CPLUS_INCLUDE_PATH CXXFLAGS LDFLAGS CMAKE_PREFIX_PATH
    PATH=$prefix/bin:$PATH
    toolchain=conda-forge
    toolchain_options=(-DCUDAENV_STATIC=ON -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_IGNORE_PREFIX_PATH='/usr;/usr/local;/'
        -DCMAKE_CXX_COMPILER="$prefix/bin/$processor-conda-linux-gnu-g++")
}

# Installs what the build needs, or stops and names it.
# With CUDAENV_TOOLCHAIN=conda-forge, the tools come from there even where the system's packages would do.
choose_toolchain() {
    local lacks library static=ON
    if [[ ${CUDAENV_TOOLCHAIN-} == conda-forge ]]; then
        lacks="the conda client that CUDAENV_TOOLCHAIN asks for"
    else
        lacks=$(system_lacks)
        if [[ -n $lacks ]] && system_offers_enough; then
            install_packages "${build_packages[@]}"
            lacks=$(system_lacks)
        fi
    fi
    if [[ -z $lacks ]]; then
        # Only Debian and Ubuntu package a static libarchive.
        for library in archive nettle lzma z; do
            [[ $("${CXX:-g++}" -print-file-name=lib$library.a) == /* ]] || static=OFF
        done
        toolchain=system
        toolchain_options=(-DCUDAENV_STATIC="$static")
    elif [[ -n $(conda_client) ]]; then
        use_conda_toolchain
    else
        stop "cudaenv cannot be built here. This system lacks:" "  ${lacks//$'\n'/$'\n  '}" \
            "$(can_install_packages && echo "Its packages are too old, or could not be installed: see any message above." || echo "Only an administrator can install packages.")" \
            "Put micromamba, mamba or conda on PATH and run this again, which needs no root. Or take a prebuilt" \
            "package, which runs on any Linux: the wheel, the .tar.gz, the .deb or the .rpm. See docs/getting.md."
    fi
}

# Configures a release build in build/, with what choose_toolchain chose.
configure() {
    if [[ $(cat build/.toolchain 2>/dev/null || echo system) != "$toolchain" ]]; then
        rm -rf build/{CMakeCache.txt,CMakeFiles,src,tests}
    fi
    mkdir -p build && echo "$toolchain" >build/.toolchain
    cmake -S . -B build -DCMAKE_BUILD_TYPE=Release "${toolchain_options[@]}" "$@" >/dev/null
}
