//! Saving and clearing a connection's token. Only the `footbridge` program comes here.

use std::time::SystemTime;

use crate::connection::keychain::{self, PROMPT_TIMEOUT};
use crate::connection::settings::Settings;
use crate::connection::token::Token;
use crate::problem::{Note, Problem};
use crate::system::paths::Home;

pub fn save(home: &Home, name: &str, token: Token) -> Result<(), Problem> {
    // Checked first, so that the keychain gets no entry that the settings cannot point to.
    Settings::load(home)?.check_listed(name)?;
    let account = name.to_owned();
    keychain::within(PROMPT_TIMEOUT, move || keychain::save(&account, &token))?;
    mark_saved(home, name, Some(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64))
}

pub fn clear(home: &Home, name: &str) -> Result<Vec<Note>, Problem> {
    if Settings::load(home)?.connection_mut(name)?.token_saved_at.is_none() {
        return Ok(Vec::new());
    }
    let account = name.to_owned();
    let is_cleared = keychain::within(PROMPT_TIMEOUT, move || keychain::clear(&account))?;
    mark_saved(home, name, None)?;
    Ok(Vec::from_iter((!is_cleared).then(|| Note::TokenLeftInKeychain { name: name.to_owned() })))
}

fn mark_saved(home: &Home, name: &str, when: Option<u64>) -> Result<(), Problem> {
    Settings::update(home, |settings| settings.connection_mut(name).map(|saved| saved.token_saved_at = when))
}
