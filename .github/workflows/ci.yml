name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  # Linux runs everything. The others run less:
  # - The window and tray tests need WebKitGTK's driver and D-Bus, and the end-to-end tests use gnome-keyring and /proc,
  #   so both are Linux-only.
  # - macOS and Windows run clippy, the unit tests of both crates, and `footbridge doctor` against the sample app.
  test:
    name: Test on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - uses: Swatinem/rust-cache@v2
      - name: Every test and linter
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Clippy and unit tests
        if: runner.os != 'Linux'
        run: |
          cargo clippy --locked --workspace --all-targets -- -D warnings
          cargo test --locked --workspace --lib --bins --no-fail-fast
      - name: Find the sample app and check the connection
        if: runner.os != 'Linux'
        run: |
          cargo build --locked --workspace --bins --examples
          exec 3< <(exec target/debug/sample-app --token sample)
          trap 'kill $!' EXIT
          read -r greeting <&3
          target/debug/footbridge add notes --discovery-file "${greeting#* has published }"
          target/debug/footbridge doctor notes

  # Secrets that are not set arrive blank, and the installer is then unsigned. docs/installing.md lists them.
  package:
    name: Installer for ${{ matrix.name }}
    if: github.event_name != 'pull_request'
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu with WebKitGTK 4.1: the package needs a C library as new as its builder's.
          - { name: linux-x64, os: ubuntu-22.04, installer: deb/*.deb }
          - { name: macos-arm64, os: macos-15, installer: dmg/*.dmg }
          - { name: macos-x64, os: macos-15-intel, installer: dmg/*.dmg }
          - { name: windows-x64, os: windows-2025, installer: nsis/*-setup.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - name: Import the Windows certificate
        if: runner.os == 'Windows'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          if (-not $env:CERTIFICATE) { exit 0 }
          $file = Join-Path $env:RUNNER_TEMP certificate.pfx
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $imported = Import-PfxCertificate -FilePath $file -CertStoreLocation Cert:\CurrentUser\My -Password $password
          Remove-Item $file
          $signer = $imported | Where-Object HasPrivateKey | Select-Object -First 1
          Add-Content $env:GITHUB_ENV "WINDOWS_CERTIFICATE_THUMBPRINT=$($signer.Thumbprint)"
      - name: Build
        if: runner.os != 'macOS'
        run: scripts/package
      - name: Build, sign and notarize
        if: runner.os == 'macOS'
        env:
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
        run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: footbridge-${{ matrix.name }}
          path: target/release/bundle/${{ matrix.installer }}
          if-no-files-found: error

  release:
    name: Draft the release
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum Footbridge_* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes Footbridge_* SHA256SUMS
