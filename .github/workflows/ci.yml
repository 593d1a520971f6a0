name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  everything:
    name: Every check, on every dsh host
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      # `npm test` fetches actionlint from conda-forge with it.
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup default 1.100 && rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: npm test

  fast:
    name: Fast tests on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: rustup default 1.100
      - uses: Swatinem/rust-cache@v2
      - run: npm run test:fast
