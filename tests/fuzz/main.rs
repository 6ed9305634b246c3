//! One program for every target, so that it links once. `scripts/fuzz` names the target in `FUZZ_TARGET`.

#![no_main]

use std::sync::LazyLock;

static CHECK: LazyLock<fn(&[u8])> =
    LazyLock::new(|| footbridge::fuzzing::target(&std::env::var("FUZZ_TARGET").unwrap_or_default()));

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHECK(input));
