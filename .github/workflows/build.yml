name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: rustup update stable --no-self-update
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - run: cargo install --locked --path . --root installed
      - run: installed/bin/loopscope run --lesson call-stack
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: loopscope-${{ matrix.os }}
          path: installed/bin
