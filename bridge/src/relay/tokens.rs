//! The token in effect, with the keychain read once, off the bridge's thread.

use std::cell::RefCell;
use std::time::Duration;

use tokio::sync::watch;

use crate::connection::keychain;
use crate::connection::token::Token;
use crate::connection::{Connection, TokenSource};
use crate::problem::Problem;

/// A request gives up after this. The read goes on, so a prompt answered later still counts.
const TIMEOUT: Duration = Duration::from_secs(4);

type Reading = watch::Receiver<Option<Result<Token, Problem>>>;

/// The latest read of the keychain, and which saving of the token it was for.
#[derive(Default)]
pub struct Tokens(RefCell<Option<(u64, Reading)>>);

impl Tokens {
    pub async fn get(&self, source: &TokenSource) -> Result<Option<Token>, Problem> {
        let mut reading = match source {
            TokenSource::None => return Ok(None),
            TokenSource::Environment(token) | TokenSource::Published(token) => return Ok(Some(token.clone())),
            TokenSource::Keychain { name, saved_at } => self.reading(name, *saved_at),
        };
        let read = tokio::time::timeout(TIMEOUT, reading.wait_for(Option::is_some)).await;
        read.ok().and_then(|read| read.ok()?.clone()).unwrap_or_else(|| Err(keychain::locked())).map(Some)
    }

    /// Whether `get` would answer without the keychain.
    pub fn is_at_hand(&self, source: &TokenSource) -> bool {
        let TokenSource::Keychain { saved_at, .. } = source else { return true };
        self.0.borrow().as_ref().is_some_and(|(at, reading)| at == saved_at && matches!(*reading.borrow(), Some(Ok(_))))
    }

    /// Whether the keychain has given a token before, which may be out of date by now.
    pub fn was_read(&self) -> bool {
        self.0.borrow().as_ref().is_some_and(|(_, reading)| reading.borrow().is_some())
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
            let ((sender, reading), name) = (watch::channel(None), name.to_owned());
            let _ = std::thread::Builder::new().spawn(move || sender.send_replace(Some(keychain::read(&name))));
            (saved_at, reading)
        };
        latest.get_or_insert_with(start).1.clone()
    }
}
