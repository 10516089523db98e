# NEVER RUN. actionlint passes it, and .ci/run runs the same scripts on Linux x86-64. The other three have not been built.
#
# For a tag, it builds the packages of each platform and gathers them in a draft release, which a person then
# publishes. It uploads nothing to PyPI, npm or crates.io.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: .ci/package
      - name: Run the main job from the archive
        run: |
          tar -xzf target/dist/majordomus-*.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          PATH=$RUNNER_TEMP/bin:$PATH sh tests/interop/install/main-job.sh "$RUNNER_TEMP/team"
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: test "$("$RUNNER_TEMP/bin/majordomus" --version)" = "majordomus ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Gather the packages
        run: |
          mkdir release
          for platform in built/*/; do
            (cd "$platform" && sha256sum --check SHA256SUMS)
            cp "$platform"majordomus-* "$platform"npm/* release/
          done
          cd release && sha256sum majordomus-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" --notes '' release/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
