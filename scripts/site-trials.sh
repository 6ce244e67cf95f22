#!/usr/bin/env bash
# Tries what a cluster's administrators do, with a real toolkit and real users.
# It changes the system, so scripts/check-systems runs it in a chroot.
# The first trial, offline, makes the mirror that the next ones use.
# shellcheck disable=SC2016 # Other shells expand those.
set -euo pipefail
[[ -d /opt/conda-client ]] || { echo "Run this through: scripts/check-systems DIRECTORY site" >&2 && exit 2; }
export PATH=/usr/local/bin:$PATH DEBIAN_FRONTEND=noninteractive
minimal=(13.0 --profile minimal)

# as USER COMMAND
as() {
    id "$1" &>/dev/null || useradd -m "$1"
    chmod 700 "/home/$1"
    setpriv --reuid "$1" --regid "$1" --init-groups env -C "/home/$1" HOME="/home/$1" bash -ec "$2"
}

write_program() {
    printf '%s\n' '#include <cstdio>' '__global__ void kernel() {}' \
        'int main() { int v; cudaRuntimeGetVersion(&v); std::printf("%d %d\n", CUDART_VERSION, v); }' >"$1/a.cu"
}

# recipe LANGUAGE: that block of docs/clusters.md.
recipe() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" docs/clusters.md
}

# try_image COMMANDS ENVIRONMENT: builds as a uid that has no name and no home.
try_image() {
    sh -ec "$1"
    local folder
    folder=$(mktemp -d) && chmod 777 "$folder" && write_program "$folder"
    setpriv --reuid 4242 --regid 4242 --clear-groups env -i -C "$folder" PATH=/usr/local/bin:/usr/bin sh -exc "$2"'
        nvcc -cudart shared a.cu; [ "$(./a.out)" = "13000 13000" ]; ldd a.out | grep /opt/cuda/; cudaenv smoke 13.0 --compile-only'
}

rm -rf /opt/cuda /apps /usr/local/cuda /var/lib/cudaenv /etc/ld.so.conf.d/cudaenv.conf /home/{alice,bob}
ldconfig && mkdir -p /etc/cudaenv
for user in alice bob; do userdel $user 2>/dev/null || :; done
echo 'mirror = "/srv/mirror"' >/etc/cudaenv/config.toml

case $1 in
offline)
    apt-get update -qq && apt-get install -qq -y --no-install-recommends g++ cmake make >/dev/null
    rm -rf /srv/mirror && mkdir /srv/mirror
    cudaenv install "${minimal[@]}" --from conda-forge --download-only /srv/mirror
    unshare --net cudaenv install "${minimal[@]}" --mirror /srv/mirror --prefix /apps | grep "It can compile"
    ;;
docker)
    try_image "$(recipe dockerfile | sed -n 's/^RUN //p')" "$(recipe dockerfile | sed -n 's/^ENV /export /p')"
    ;;
apptainer)
    try_image "$(recipe apptainer | sed -n '/^%post/,/^$/s/^ //p')" "$(recipe apptainer | sed -n '/^%environment/,$s/^ //p')"
    ;;
two-users)
    printf '%s\n' 'store = "/apps/cuda"' 'mirror = "/nowhere"' >/etc/cudaenv/config.toml
    (umask 077 && cudaenv install "${minimal[@]}" --from conda-forge && cudaenv link 13.0 2>/tmp/advice)
    sh -ec "$(sed -n 's/.*as root, run: //p' /tmp/advice)"
    as alice : && write_program /home/alice
    printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(a CUDA)' 'set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)' \
        'find_package(CUDAToolkit REQUIRED)' 'add_executable(a a.cu)' 'target_link_libraries(a CUDA::cudart)' >/home/alice/CMakeLists.txt
    rm -f /tmp/a
    as alice 'cudaenv exec -- cmake -B build; cmake --build build; cp build/a /tmp/a'
    as bob '[[ ! -r /home/alice ]]; [[ $(/tmp/a) == "13000 13000" ]]; ldd /tmp/a | grep -E "/apps/cuda|/usr/local/cuda"'
    ;;
two-administrators)
    printf '%s\n' 'store = "/apps/cuda"' 'mirror = "/nowhere"' >/etc/cudaenv/config.toml
    groupadd -f admins && install -d -m 755 /apps && install -d -m 2775 -g admins /apps/cuda
    for user in alice bob; do useradd -m -G admins $user; done
    as alice "umask 077; cudaenv install ${minimal[*]} --from conda-forge"
    as bob 'umask 077; cudaenv install 13.0 --with nvtx; test -d /apps/cuda/cuda-13.0/include/nvtx3'
    as alice 'cudaenv uninstall 13.0; cudaenv prune; du -sk /apps/cuda; (($(du -sk /apps/cuda | cut -f1) < 100))'
    ;;
space)
    as alice : && cp -r . /home/alice/project && chown -R alice /home/alice
    echo 'mirror = "/nowhere"' >/etc/cudaenv/config.toml
    as alice 'size() { du -sk ~ | cut -f1; }; before=$(size)
        cudaenv install 13.0 --profile minimal --with ncu --from conda-forge; cudaenv exec --cuda 13.0 -- ncu --version
        full=$(size); cudaenv uninstall 13.0; cudaenv prune; after=$(size)
        echo "kB: $before, $full, $after"; ((after * 20 <= before * 21))'
    ;;
*) exit 2 ;;
esac
echo "The trial passed"
