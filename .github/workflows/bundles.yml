# Builds the desktop bundles. Only the Linux one has been tested.
name: bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python packaging/start.py bundle
      # An archive keeps the links and the execute bits that an artifact alone would lose.
      - run: tar -czf mocapsum-${{ runner.os }}.tar.gz -C dist ${{ runner.os == 'macOS' && 'mocapsum.app' || 'mocapsum' }}
      - uses: actions/upload-artifact@v4
        with:
          name: mocapsum-${{ runner.os }}
          path: mocapsum-${{ runner.os }}.tar.gz
