//! How long to wait for the keychain and for a handshake.

use std::time::Duration;

use crate::connection::keychain::PROMPT_TIMEOUT;

#[derive(Clone, Copy)]
pub struct Timeouts {
    pub keychain: Duration,
    pub handshake: Duration,
}

impl Timeouts {
    /// A client is waiting, and would give up.
    pub const SERVING: Self = Self { keychain: Duration::from_secs(4), handshake: Duration::from_secs(5) };
    pub const CHECKING: Self = Self { keychain: PROMPT_TIMEOUT, handshake: Duration::from_secs(10) };
}
