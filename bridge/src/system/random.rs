//! Names that differ from one process to the next.

use std::hash::{BuildHasher, RandomState};

/// Sixteen hexadecimal digits. They keep apart; they are not a secret.
pub fn name() -> String {
    format!("{:016x}", RandomState::new().hash_one(()))
}
