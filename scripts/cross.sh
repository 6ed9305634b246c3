# shellcheck shell=bash
# Sourced after setup.sh by the scripts that compile for another system.

CONDA_RUST=1.96.0
CONDA_TOOLCHAIN="$PWD/target/tools/rust-$CONDA_RUST"

# need_targets TRIPLE…: makes `cargo` able to compile for them, through rustup or else with conda-forge's Rust.
need_targets() {
  need_rust
  if [ ! -d "$CONDA_TOOLCHAIN" ]; then
    has rustup && rustup target add "$@" && return 0
    has micromamba || fail "rustup cannot add $*. Mend that, or install micromamba so that conda-forge can supply them."
    step "Installing Rust $CONDA_RUST from conda-forge"
    micromamba create --yes --quiet --prefix "$CONDA_TOOLCHAIN" --channel conda-forge \
      {rust,rust-src,rust-std-x86_64-pc-windows-msvc,rust-std-aarch64-apple-darwin}="$CONDA_RUST" ||
      { rm -rf "$CONDA_TOOLCHAIN" && fail "conda-forge could not supply Rust $CONDA_RUST."; }
  fi
  PATH="$CONDA_TOOLCHAIN/bin:$PATH"
}

has_standard_library() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }
