# Builds what `make dist` builds, for each system. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, parts: native portable }
          - { os: ubuntu-22.04-arm, parts: native }
          - { os: macos-latest, parts: native }
          - { os: windows-latest, parts: native }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup update stable --no-self-update
      - run: pip install 'maturin>=1.9.4,<2'
      - run: release/build ${{ matrix.parts }}
        env:
          TAG: ${{ github.ref_name }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist
