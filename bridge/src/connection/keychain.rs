//! Tokens in the operating system's keychain. Only the `footbridge` binary comes here: macOS grants access per program.

use std::sync::mpsc;
use std::time::Duration;

use keyring::{Entry, Error};

use super::token::Token;
use crate::problem::{KeychainFault, Problem};

const SERVICE: &str = "footbridge";
/// Long enough to type the keychain's password into its prompt.
pub const PROMPT_TIMEOUT: Duration = Duration::from_secs(30);

/// Blocks for as long as a locked keychain shows its prompt.
pub fn read(name: &str) -> Result<Token, Problem> {
    match Entry::new(SERVICE, name).and_then(|entry| entry.get_password()) {
        Ok(text) => Token::parse(&text),
        Err(Error::NoEntry) => Err(Problem::TokenMissing { name: name.to_owned() }),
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
    std::thread::Builder::new()
        .spawn(move || sender.send(call()))
        .map_err(|error| Problem::CannotStart { why: error.to_string() })?;
    receiver.recv_timeout(timeout).unwrap_or_else(|_| Err(locked()))
}

pub fn locked() -> Problem {
    Problem::KeychainUnavailable(KeychainFault::Locked)
}

fn unavailable(error: Error) -> Problem {
    Problem::KeychainUnavailable(match error {
        Error::NoDefaultStore => KeychainFault::Absent,
        Error::NoStorageAccess(_) => KeychainFault::Locked,
        other => KeychainFault::Other(other.to_string()),
    })
}
