//! Where Cargo put the programs under test.

use std::env;
use std::path::PathBuf;

/// A program of this workspace, from the same profile as the running test.
pub fn built(name: &str) -> PathBuf {
    let mut folder = env::current_exe().unwrap();
    folder.pop();
    if folder.ends_with("deps") {
        folder.pop();
    }
    let path = folder.join(format!("{name}{}", env::consts::EXE_SUFFIX));
    assert!(path.exists(), "{} is missing: run scripts/test, which builds it", path.display());
    path
}

/// The bridge under test. `FOOTBRIDGE_UNDER_TEST` names another build, such as an installed one.
pub fn footbridge() -> PathBuf {
    env::var_os("FOOTBRIDGE_UNDER_TEST").map_or_else(|| built("footbridge"), PathBuf::from)
}
