name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    container: debian:12 # Its package server also has the libraries for Arm.
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/package
      - name: Check that the tag is the program's version
        run: test "v$(build/cudaenv --version | cut -d' ' -f2)" = "$GITHUB_REF_NAME"
      - run: scripts/test-aarch64
      - run: scripts/package aarch64
      - run: scripts/package windows
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes -- *
