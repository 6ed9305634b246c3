//! The token in effect, with the keychain read once, off the bridge's thread.

use std::cell::RefCell;
use std::time::Duration;

use tokio::sync::watch;

use crate::connection::token::Token;
use crate::connection::{Connection, TokenSource, keychain};
use crate::problem::Problem;

type Reading = watch::Receiver<Option<Result<Token, Problem>>>;

/// What is offered to the app, which may be no token at all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Credential {
    pub token: Option<Token>,
    /// Saving a token makes a new credential of it, even if it is the same token.
    pub saved_at: Option<u64>,
}

/// The latest read of the keychain, and which saving of the token it was for.
#[derive(Default)]
pub struct Credentials(RefCell<Option<(u64, Reading)>>);

impl Credentials {
    /// After `limit` the read goes on, so a prompt that is answered later still counts.
    pub async fn get(&self, source: &TokenSource, limit: Duration) -> Result<Credential, Problem> {
        let (mut reading, saved_at) = match source {
            TokenSource::None => return Ok(Credential::default()),
            TokenSource::Environment(token) | TokenSource::Published(token) => {
                return Ok(Credential { token: Some(token.clone()), saved_at: None });
            }
            TokenSource::Keychain { name, saved_at } => (self.reading(name, *saved_at), Some(*saved_at)),
        };
        let read = tokio::time::timeout(limit, reading.wait_for(Option::is_some)).await;
        let token = read.ok().and_then(|read| read.ok()?.clone()).unwrap_or_else(|| Err(keychain::locked()))?;
        Ok(Credential { token: Some(token), saved_at })
    }

    /// Whether `get` would answer without the keychain.
    pub fn is_cached(&self, source: &TokenSource) -> bool {
        let TokenSource::Keychain { saved_at, .. } = source else { return true };
        self.0.borrow().as_ref().is_some_and(|(at, reading)| at == saved_at && matches!(*reading.borrow(), Some(Ok(_))))
    }

    /// The token as far as it is known without the keychain's help, for redacting it.
    pub fn known(&self, app: &Connection) -> Option<Token> {
        let read = || self.0.borrow().as_ref().and_then(|(_, reading)| reading.borrow().clone()?.ok());
        let published = || app.locate().ok()?.published?.token;
        app.token_from_variable().or_else(read).or_else(published)
    }

    /// Makes the next `get` read the keychain again.
    pub fn invalidate(&self) {
        self.0.borrow_mut().take_if(|(_, reading)| reading.borrow().is_some());
    }

    fn reading(&self, name: &str, saved_at: u64) -> Reading {
        let mut latest = self.0.borrow_mut();
        latest.take_if(|(at, reading)| *at != saved_at || matches!(*reading.borrow(), Some(Err(_))));
        let start = || {
            tracing::debug!("reading the token from the keychain");
            let ((sender, reading), name) = (watch::channel(None), name.to_owned());
            let _ = std::thread::Builder::new().spawn(move || sender.send_replace(Some(keychain::read(&name))));
            (saved_at, reading)
        };
        latest.get_or_insert_with(start).1.clone()
    }
}
