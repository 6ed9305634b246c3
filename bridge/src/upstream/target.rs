//! What a session depends on.

use url::Url;

use crate::connection::{Connection, Location};

/// When any of it changes, so must the session. The token is not part of it: a session outlives a new one.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub url: Url,
    pub trusted_certificate: Option<String>,
    /// A restart of an app that keeps no sessions shows only in its discovery file.
    pub pid: Option<u32>,
    pub preset: &'static str,
}

impl Target {
    pub fn new(app: &Connection, location: &Location) -> Self {
        Self {
            url: location.url.clone(),
            trusted_certificate: app.saved.trusted_certificate.clone(),
            pid: location.published.as_ref().and_then(|published| published.pid),
            preset: app.preset.id,
        }
    }
}
