name: Toolchains
description: Installs the Rust and Node.js versions that Footbridge is built with

runs:
  using: composite
  steps:
    # Pinned, because each new clippy brings new warnings.
    - shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update
        rustup default 1.95
    - uses: actions/setup-node@v5
      with:
        node-version: 22
