name: cudaenv sync
description: Gets the CUDA toolkit that the project asks for, and makes the job's later steps use it.

inputs:
  working-directory:
    description: The project's directory.
    default: .
  sync-arguments:
    description: More words for cudaenv sync, such as "--from conda-forge".
    default: ""
  release-url:
    description: Where a release of cudaenv is. Without it, the one on PATH is used, or else this source is built.
    default: ""

outputs:
  cuda-version:
    description: The version in effect, such as 12.4.
    value: ${{ steps.export.outputs.cuda-version }}

runs:
  using: composite
  steps:
    - name: Get cudaenv
      shell: bash
      env:
        RELEASE_URL: ${{ inputs.release-url }}
      run: |
        if [ -n "$RELEASE_URL" ]; then
          "$GITHUB_ACTION_PATH/scripts/install.sh" --prefix "$RUNNER_TEMP/cudaenv" "$RELEASE_URL"
        elif ! command -v cudaenv; then
          "$GITHUB_ACTION_PATH/scripts/quickstart" "$RUNNER_TEMP/cudaenv"
        fi
        echo "$RUNNER_TEMP/cudaenv/bin" >>"$GITHUB_PATH"

    # Where no pin is committed, the version that the project's files ask for names the cache.
    - name: Name the cache
      id: store
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SYNC_ARGUMENTS: ${{ inputs.sync-arguments }}
      run: |
        pin() (until cat .cudaversion || cat .cuda-version; do [ "$PWD" != / ] && cd .. || return; done)
        sum=$({ echo "$SYNC_ARGUMENTS"; cudaenv --version; pin || cudaenv recommend --json || :; } 2>/dev/null | sha256sum)
        echo "key=cudaenv-$RUNNER_OS-$RUNNER_ARCH-${ImageOS-}-${sum:0:16}" >>"$GITHUB_OUTPUT"
        echo "path=${XDG_DATA_HOME:-$HOME/.local/share}/cudaenv/installs" >>"$GITHUB_OUTPUT"

    - uses: actions/cache@v4
      with:
        key: ${{ steps.store.outputs.key }}
        path: ${{ steps.store.outputs.path }}

    - name: Sync, and export the environment
      id: export
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SYNC_ARGUMENTS: ${{ inputs.sync-arguments }}
      run: |
        read -ra words <<<"$SYNC_ARGUMENTS"
        cudaenv sync "${words[@]}"
        cudaenv env --format github
        echo "cuda-version=$(cudaenv exec -- printenv CUDAENV_ACTIVE)" >>"$GITHUB_OUTPUT"
