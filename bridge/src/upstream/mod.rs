//! The app's side of the bridge: HTTP, TLS, streams and the session.

mod checkup;
mod event_stream;
mod failure;
mod handshake;
mod http;
mod http_sse;
mod session;
mod tls;
mod wire;

use url::Url;

pub use self::checkup::{Certificate, Checkup, certificate, checkup};
pub use self::failure::{Failure, Refusal};
pub use self::session::{Session, next_id};
use crate::connection::token::Token;
use crate::connection::{Connection, Location};

/// Everything a session depends on. When any of it changes, so must the session.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub url: Url,
    pub token: Option<Token>,
    pub trusted_certificate: Option<String>,
    /// A restart of a stateless app shows only in its discovery file.
    pub pid: Option<u32>,
    pub preset: &'static str,
}

impl Target {
    pub fn new(app: &Connection, location: &Location, token: Option<Token>) -> Self {
        Self {
            url: location.url.clone(),
            token,
            trusted_certificate: app.saved.trusted_certificate.clone(),
            pid: location.published.as_ref().and_then(|published| published.pid),
            preset: app.preset.id,
        }
    }
}
