name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # The whole suite needs X11 and xdotool. Debian's Chromium is not a Snap, as Ubuntu's is.
  suite:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: rust:1-trixie
      # The tests run bubblewrap.
      options: --privileged --init --shm-size=2g
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add wasm32-unknown-unknown
      - run: .ci/run

  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup target add wasm32-unknown-unknown
      - run: cargo test --locked --workspace
      - run: installers/package --out dist
      - if: runner.os != 'Windows'
        run: dist/install.sh --prefix "$RUNNER_TEMP/lendtab"
      - if: runner.os == 'Windows'
        shell: powershell
        run: dist/install.ps1 -Prefix "$env:RUNNER_TEMP/lendtab"
      - run: echo "$RUNNER_TEMP/lendtab/bin" >>"$GITHUB_PATH"
      - if: runner.os == 'Linux'
        name: Let an unpackaged Chrome use its sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Read a page in Chrome for Testing, then uninstall
        run: |
          chrome=$(npx --yes @puppeteer/browsers install chrome@stable --path "$RUNNER_TEMP/chrome")
          bsk browser launch --headless --executable "${chrome#* }"
          bsk doctor | tee doctor.txt
          grep '^ok  *page' doctor.txt
          bsk browser stop
          bsk uninstall --purge
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist

  release:
    needs: [suite, package]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # One after another, since each holds its own copy of the zip and the scripts.
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          path: parts
      - run: |
          mkdir dist
          for part in parts/*; do cp "$part"/* dist; done
          installers/package --out dist --index
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
