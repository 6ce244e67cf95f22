#!/bin/sh
# Installs a release of cudaenv without root. The whole script is one function that is called on its
# last line, so that a download of it that was cut short does nothing.

usage='usage: install.sh [--prefix DIRECTORY] [--add-to FILE] URL
  URL       the address, or the directory, that has the release'\''s SHA256SUMS and archives
  --prefix  where bin/cudaenv and the manual pages go; by default, ~/.local
  --add-to  a start-up file of bash or zsh, such as ~/.bashrc, that is to load the hook'

fail() {
    printf 'install.sh: %s\n  %s\n' "$1" "$2" >&2
    exit 1
}

download() {
    if command -v curl >/dev/null; then
        # The sums are not signed, so a redirect must not give up TLS.
        case $url in https:*) redirects='=https' ;; *) redirects='=http,https' ;; esac
        curl --fail --silent --show-error --location --globoff --proto-redir "$redirects" --connect-timeout 60 \
            --speed-limit 100 --speed-time 60 --output "$work/$1" --url "$url/$1"
    elif command -v wget >/dev/null; then
        wget --quiet --timeout 60 --tries 1 --output-document "$work/$1" -- "$url/$1"
    else
        fail "there is neither curl nor wget" "install one, or unpack the .tar.gz by hand"
    fi || fail "cannot download $1, so nothing was changed" "check the URL and the network, and run this again"
}

main() {
    set -eu
    prefix=${HOME-}/.local url='' startup_file=''
    while [ $# -gt 0 ]; do
        case $1:$# in
        --prefix:[!1]* | --prefix:1?*) prefix=$2 && shift ;;
        --add-to:[!1]* | --add-to:1?*) startup_file=$2 && shift ;;
        --prefix=*) prefix=${1#*=} ;;
        -h:* | --help:*) echo "$usage" && exit ;;
        -*) echo "$usage" >&2 && exit 2 ;;
        *) url=${1%/} ;;
        esac
        shift
    done
    [ -n "$url" ] || { echo "$usage" >&2 && exit 2; }
    [ ! -d "$url" ] || url=file://$(CDPATH='' cd -- "$url" && pwd | sed 's/%/%25/g; s/ /%20/g')
    case $startup_file in *cshrc | *.login | *.fish | *.nu | *.ps1)
        fail "--add-to writes the line for bash and zsh" "leave it out, and take that shell's line from: cudaenv init --help" ;;
    esac

    platform=$(uname -sm | tr 'L ' 'l-' | sed 's/arm64$/aarch64/')
    { mkdir -p -- "$prefix/bin" && prefix=$(CDPATH='' cd -- "$prefix" && pwd) &&
        work=$(mktemp -d "$prefix/bin/.cudaenv-XXXXXX"); } ||
        fail "cannot write to $prefix/bin" "give a directory of your own with --prefix"
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM

    download SHA256SUMS
    entry=$(grep -E "^[0-9a-f]{64} [ *]cudaenv-[0-9][0-9A-Za-z.]*-$platform\.tar\.gz\$" "$work/SHA256SUMS" | tail -n 1)
    [ -n "$entry" ] || fail "that release lists no archive for $platform" "check the URL, or build it with scripts/quickstart"
    archive=cudaenv-${entry#*cudaenv-}
    download "$archive"
    [ "$(sha256sum <"$work/$archive" | cut -c 1-64)" = "$(echo "$entry" | cut -c 1-64)" ] ||
        fail "$archive has the wrong SHA-256, so nothing was changed" "run this again; if it stays wrong, do not use that server"

    mkdir "$work/files"
    tar -xzf "$work/$archive" -C "$work/files" --strip-components 1 --no-same-owner
    version=$("$work/files/bin/cudaenv" --version) ||
        fail "the new binary does not run in $prefix/bin, so nothing was changed" "if that disk is mounted noexec, give another --prefix"
    (cd "$work/files" && find share -type f) | while IFS= read -r file; do
        mkdir -p "$prefix/${file%/*}" && mv -f "$work/files/$file" "$prefix/$file" || exit
    done
    mv -fT "$work/files/bin/cudaenv" "$prefix/bin/cudaenv"
    printf 'Installed %s as %s\n' "$version" "$prefix/bin/cudaenv"

    quoted=$(printf '%s\n' "$prefix/bin/cudaenv" | sed "/[^A-Za-z0-9_./-]/{s/'/'\\\\''/g; s/.*/'&'/;}")
    line="eval \"\$($quoted init)\""
    if [ -z "$startup_file" ]; then
        printf 'For bash or zsh, add this as the last line of your start-up file. "cudaenv init --help" has other shells.\n\n    %s\n' "$line"
    elif ! grep -qsxF -- "$line" "$startup_file"; then
        printf '\n%s\n' "$line" >>"$startup_file"
        printf 'Added the hook to %s. It starts with your next shell.\n' "$startup_file"
    fi
}

main "$@"
