# shellcheck shell=bash
# The scripts in this directory source this. It goes to the top of the tree, and loads what they share.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# shellcheck source=scripts/packages.sh
source scripts/packages.sh
# shellcheck source=scripts/toolchain.sh
source scripts/toolchain.sh
# shellcheck source=scripts/cross.sh
source scripts/cross.sh

# Many tests wait for a shell or a time limit, so more of them run than there are cores.
# shellcheck disable=SC2034 # It is for the scripts that source this.
test_jobs=$(($(nproc) + 2))

# shellcheck disable=SC2034 # It is for the scripts that source this.
sanitizers='-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
