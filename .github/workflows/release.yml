# A tag such as v1.2.3 publishes a release, once every platform has run its own binary.
# Started by hand, it does all but publish.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - name: Check that the tag names the version in deno.json
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version deno.json)"
      - run: .ci/run
      - name: Compile and package each target
        run: |
          for target in x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu \
            x86_64-apple-darwin aarch64-apple-darwin x86_64-pc-windows-msvc; do
            deno task package --target "$target"
          done
      - name: Point the install script at this release
        run: |
          sed -e "s|^repository=$|repository=$GITHUB_REPOSITORY|" \
            -e "s|^version=$|version=$(jq -r .version deno.json)|" install.sh >dist/release/install.sh
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: dist/release
          if-no-files-found: error

  smoke:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          sparse-checkout: scripts
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - name: Install, then run demo, init and the hooks
        run: |
          sh release/install.sh --from release
          PATH="$HOME/.local/bin:$PATH" sh scripts/smoke.sh

  publish:
    if: github.event_name == 'push'
    needs: smoke
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - run: gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
