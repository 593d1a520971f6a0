name: Release

on:
  push:
    tags: ['v*']
  # A manual run builds and tests every target, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    name: Build and test ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # --use-napi-cross links against an old glibc; --cross-compile links against musl through Zig.
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04, flags: --use-napi-cross }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm, flags: --use-napi-cross }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04, flags: --cross-compile }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04-arm, flags: --cross-compile }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2025 }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: rustup default 1.100
      - uses: mlugg/setup-zig@v2
        if: endsWith(matrix.target, 'musl')
        with:
          version: 0.14.1
      - run: cargo install --locked cargo-zigbuild
        if: endsWith(matrix.target, 'musl')
      - run: rustup target add ${{ matrix.target }}
      - run: npm ci --ignore-scripts
      - run: node scripts/build.mjs --target ${{ matrix.target }} ${{ matrix.flags }}
      - name: Check that the binary needs no Visual C++ runtime
        if: endsWith(matrix.target, 'msvc')
        shell: bash
        run: test "$(cat dist/*.node | grep -aic 'vcruntime[0-9_]*\.dll')" = 0
      # The other suites need tools that only the Linux job of ci.yml has.
      - name: Test the binary
        if: ${{ !endsWith(matrix.target, 'musl') }}
        run: npx vitest run --project addon lifetime formats round-trip queries datasets
      - name: Test the binary on Alpine
        if: endsWith(matrix.target, 'musl')
        run: >
          docker run --rm --volume "$PWD:/package" --workdir /package node:26-alpine
          sh -c 'npm ci --ignore-scripts && npx vitest run --project addon lifetime formats round-trip queries datasets'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*.node
          if-no-files-found: error
      # The loader is the same for every target, and only a native build generates it.
      - uses: actions/upload-artifact@v4
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        with:
          name: javascript
          path: |
            dist
            !dist/*.node
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [ci, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      # For provenance, and for npm's trusted publishing.
      id-token: write
    env:
      NPM_CONFIG_PROVENANCE: true
      # npm refuses provenance for a new package unless this is said.
      NPM_CONFIG_ACCESS: public
      NPM_CONFIG_IGNORE_SCRIPTS: true
      # A package can trust a workflow only once it exists, so its first version needs this secret.
      NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          registry-url: https://registry.npmjs.org
      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - uses: actions/download-artifact@v5
        with:
          name: javascript
          path: dist
      - uses: actions/download-artifact@v5
        with:
          pattern: '*-*'
          path: artifacts
      # Provenance requires each manifest to name the repository that built it.
      - run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: npx napi create-npm-dirs
      - run: npx napi artifacts --output-dir artifacts
      - name: Publish the platform packages and list them as optional dependencies
        run: npx napi pre-publish --tag-style npm --no-gh-release
      - run: npm publish
