# shellcheck shell=bash
# The system's package manager. A package is given as "apt:dnf:pacman", or as one name for all three.
# An empty name means that the distribution needs none.

stop() {
    printf '%s\n' "$@" >&2
    exit 1
}

package_manager() {
    type -P apt-get dnf pacman | sed -n '1s,.*/,,p' || :
}

# On a cluster, a sudo command that is refused is reported to the administrators. So this tries none: it looks at the
# user's groups, or asks sudo what it would allow.
can_install_packages() {
    [[ -n $(package_manager) ]] || return
    ((EUID == 0)) || { type -P sudo >/dev/null &&
        { [[ " $(id -Gn) " =~ \ (sudo|wheel|admin)\  ]] || sudo -n -l &>/dev/null; }; }
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints this system's names of those packages that are not installed.
absent_packages() {
    local manager names name
    manager=$(package_manager)
    for names in "$@"; do
        case $manager in
        dnf) name=$(cut -d: -f2 <<<"$names") && rpm -q --whatprovides "$name" ;;
        pacman) name=$(cut -d: -f3 <<<"$names") && pacman -Q "$name" ;;
        *) name=${names%%:*} && [[ $(dpkg-query -W -f '${db:Status-Status}' "$name") == installed* ]] ;;
        esac &>/dev/null || [[ -z $name ]] || echo "$name"
    done
}

# Prints the version that the package manager would install, or nothing where it has no such package.
offered_version() {
    case $(package_manager) in
    apt-get) LC_ALL=C apt-cache policy "^${1//+/\\+}\$" | sed -n '/(none)/d; s/^ *Candidate: //p' ;;
    dnf) dnf -q repoquery --latest-limit 1 --queryformat '%{version}\n' --whatprovides "$1" ;;
    pacman) LC_ALL=C pacman -Si "$1" | sed -n 's/^Version *: //p' ;;
    esac 2>/dev/null | sed -n '1{s/^[0-9]*://;p}'
}

update_package_lists() {
    [[ $(package_manager) == apt-get && -z ${are_lists_updated-} ]] || return 0
    are_lists_updated=1
    # One unreachable repository is no reason to give up on the others.
    as_root apt-get update -qq || :
}

# Installs those of the packages that are absent. It names any that it cannot install, and does not fail.
install_packages() {
    local name absent known=() unknown=()
    mapfile -t absent < <(absent_packages "$@")
    ((${#absent[@]} > 0)) || return 0
    if ! can_install_packages; then
        echo "Going on without these, which only an administrator can install: ${absent[*]}" >&2
        return
    fi
    update_package_lists
    for name in "${absent[@]}"; do # One unknown name would fail the whole call.
        if [[ -n $(offered_version "$name") ]]; then known+=("$name"); else unknown+=("$name"); fi
    done
    ((${#unknown[@]} == 0)) || echo "Going on without these, which this system does not have: ${unknown[*]}" >&2
    ((${#known[@]} > 0)) || return 0
    echo "Installing: ${known[*]}"
    case $(package_manager) in
    apt-get) as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${known[@]}" >/dev/null ;;
    dnf) as_root dnf install -y "${known[@]}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${known[@]}" ;;
    esac || echo "Going on without them." >&2
}
