//! Checking a connection link by link.

mod step;

pub use self::step::{Link, Step, Verdict};
