# shellcheck shell=bash
# Configures the builds for Windows and for 64-bit Arm, on Debian.
# shellcheck disable=SC2154 # toolchain.sh sets build_packages.

# Unpacks the distribution's source of libarchive into a directory, and leaves apt's own lists alone.
fetch_libarchive() {
    local work=$1.new
    local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::SourceList="$work/sources.list"
        -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work")
    ! can_install_packages || update_package_lists
    rm -rf "$work" && mkdir -p "$work/lists/partial" || return
    # shellcheck disable=SC2016 # apt expands that.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' "Origin: $(dpkg-vendor --query Vendor)" |
        sort -u >"$work/sources.list"
    (cd "$work" && "${apt[@]}" update && "${apt[@]}" source libarchive >/dev/null) &&
        mv "$work"/libarchive-*/ "$1" && rm -r "$work"
}

configure_windows() {
    install_packages "${build_packages[@]}" g++-mingw-w64-x86-64-posix:: libz-mingw-w64-dev:: dpkg-dev::
    [[ -d build/windows/libarchive ]] || fetch_libarchive "$PWD/build/windows/libarchive" || return
    cmake -S . -B build/windows -DCMAKE_BUILD_TYPE=Release --toolchain cmake/MinGW.cmake "$@" >/dev/null
}

# Unpacks the arm64 packages of the libraries into build/aarch64, which leaves the system's own alone.
configure_aarch64() {
    local root=$PWD/build/aarch64/root boost
    install_packages "${build_packages[@]}" g++-aarch64-linux-gnu::
    if [[ ! -d $root ]]; then
        boost=$(dpkg-query -S /usr/include/boost/version.hpp | sed 's/libboost\(.*\)-dev:.*/\1/')
        local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o APT::Architecture=arm64 -o APT::Architectures=arm64
            -o Dir::State::Lists="$root.new/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$root.new")
        mkdir -p "$root.new/lists/partial"
        "${apt[@]}" update 2>/dev/null || : # Another vendor's repository may have nothing for Arm.
        (cd "$root.new" && "${apt[@]}" download libarchive-dev nettle-dev liblzma-dev zlib1g-dev \
            "libboost$boost-dev" libboost-{atomic,filesystem,system}"$boost-dev" \
            libfmt-dev libtomlplusplus-dev nlohmann-json3-dev catch2 \
            "$(dpkg-query -W -f '${Depends}' libfmt-dev | grep -o 'libfmt[0-9]*')" &&
            printf '%s\n' ./*.deb | xargs -I{} dpkg-deb -x {} .) ||
            stop "apt has no arm64 packages here. Ubuntu keeps them on another server, so use Debian."
        mv "$root.new" "$root"
    fi
    cmake -S . -B build/aarch64 -DCMAKE_BUILD_TYPE=Release --toolchain cmake/Aarch64.cmake \
        -DCMAKE_FIND_ROOT_PATH="$root" "$@" >/dev/null
}
