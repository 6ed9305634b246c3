//! A secret that an app keeps on this computer, which can serve as its token.

use std::path::PathBuf;

use footbridge::internal::{Preset, Problem, Token, find_local_secret};

pub fn local_secret(preset: &Preset) -> Option<Token> {
    // The secret has a fixed place outside the home folder. Tests of a development build give it another root.
    let root = std::env::var_os("FOOTBRIDGE_TEST_ROOT").filter(|_| cfg!(debug_assertions));
    find_local_secret(preset, &root.map_or_else(|| "/".into(), PathBuf::from))
}

pub fn required_local_secret(preset: &Preset) -> Result<Token, Problem> {
    local_secret(preset)
        .ok_or_else(|| Problem::NoLocalSecret { app: preset.title.into(), hint: preset.token_hint.into() })
}
