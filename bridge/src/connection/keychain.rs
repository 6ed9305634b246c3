//! Tokens in the operating system's keychain. Only the `footbridge` binary comes here: macOS grants access per program.

use std::sync::mpsc;
use std::time::Duration;

use keyring::{Entry, Error};

use crate::connection::token::Token;
use crate::problem::Problem;

const SERVICE: &str = "footbridge";

/// Blocks for as long as a locked keychain shows its prompt.
pub fn read(name: &str) -> Result<Token, Problem> {
    match Entry::new(SERVICE, name).and_then(|entry| entry.get_password()) {
        Ok(text) => Token::parse(&text),
        Err(Error::NoEntry) => Err(Problem::token_missing(name)),
        Err(error) => Err(unavailable(error)),
    }
}

pub fn save(name: &str, token: &Token) -> Result<(), Problem> {
    Entry::new(SERVICE, name).and_then(|entry| entry.set_password(token.expose())).map_err(unavailable)
}

/// False if there is no keychain to clear it from.
pub fn clear(name: &str) -> Result<bool, Problem> {
    match Entry::new(SERVICE, name).and_then(|entry| entry.delete_credential()) {
        Ok(()) | Err(Error::NoEntry) => Ok(true),
        Err(Error::NoDefaultStore) => Ok(false),
        Err(error) => Err(unavailable(error)),
    }
}

/// Runs one of the calls above, giving up on a prompt that nobody answers.
pub fn within<T: Send + 'static>(
    timeout: Duration,
    call: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(call())).map_err(Problem::keychain_unavailable)?;
    receiver.recv_timeout(timeout).unwrap_or_else(|_| Err(locked()))
}

pub fn locked() -> Problem {
    Problem::keychain_unavailable("it is locked, or is waiting for your permission")
}

fn unavailable(error: Error) -> Problem {
    match error {
        Error::NoDefaultStore => {
            Problem::keychain_unavailable("there is none, or it was not running when Footbridge started")
        }
        Error::NoStorageAccess(_) => locked(),
        other => Problem::keychain_unavailable(other),
    }
}
