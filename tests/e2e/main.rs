//! Black-box tests of the built `footbridge`, a module a topic. They share one binary to keep linking quick.

// Windows finds a user's folders without looking at the environment, so no scratch home could contain these tests.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod activity;
mod jobs;
mod permissions;
mod setup;
mod soak;
