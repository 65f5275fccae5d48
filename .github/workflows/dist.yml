name: dist

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

env:
  GOFLAGS: -trimpath

jobs:
  dist:
    strategy:
      fail-fast: false
      matrix:
        # An archive needs a glibc as new as its builder's, so Linux is not the latest.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The version comes from the tags.
      - uses: ./.github/actions/tools
      - if: runner.os == 'Windows'
        run: choco install make --no-progress && make dist
      - if: runner.os != 'Windows'
        uses: mamba-org/setup-micromamba@v2
      - if: runner.os != 'Windows'
        run: make test-install
      - uses: actions/upload-artifact@v4
        with:
          name: agentls-${{ runner.os }}-${{ runner.arch }}
          path: dist/
