//! Meeting the client, and introducing the app to it whether or not the app is there.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Relay;
use super::call::{Answer, Outcome};
use crate::connection::Connection;
use crate::connection::presence::Presence;
use crate::problem::Problem;
use crate::protocol::era::Era;
use crate::protocol::identity::{ClientIdentity, Identity};
use crate::protocol::json::{Object, Raw};
use crate::protocol::request::Request;

/// How long a greeting waits for the app's own words.
const GREETING_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Introductions {
    client: RefCell<ClientIdentity>,
    client_name: RefCell<Option<String>>,
    has_initialized: Cell<bool>,
    is_done: Cell<bool>,
    app_info: RefCell<Option<Raw>>,
    presence: Arc<Mutex<Option<Presence>>>,
}

impl Introductions {
    pub fn client(&self) -> ClientIdentity {
        self.client.borrow().clone()
    }

    pub fn client_era(&self) -> Era {
        self.client.borrow().era
    }

    pub fn client_name(&self) -> String {
        self.client_name.borrow().clone().unwrap_or_default()
    }

    /// Whether the client is past its greeting. Until then the bridge says nothing, and looks for no app, unasked.
    pub fn is_done(&self) -> bool {
        self.is_done.get()
    }

    pub fn note_app(&self, identity: &Identity) {
        self.app_info.replace(Some(identity.info.clone()));
    }
}

impl Relay {
    /// Learns from a request who the client is. The app is told anew if there is more to tell.
    pub(super) fn meet(&'static self, request: &Request) {
        let state = &self.introductions;
        let is_initialize = request.method == "initialize";
        if !is_initialize && request.method != "server/discover" {
            state.is_done.set(true);
        }
        // A client that has shaken hands stays what it said it was.
        if !is_initialize && (request.era == Era::Legacy || state.has_initialized.get()) {
            return;
        }
        state.has_initialized.set(is_initialize);
        let (known, mut client) = (state.client(), ClientIdentity::of(request));
        if state.client_name.borrow().is_none() {
            self.announce_presence(client.name());
        }
        if !is_initialize && known.era == Era::Modern {
            // A stateless client may declare other capabilities each time; a session must have them all.
            let add = |all: Object, (name, value): (&str, &Raw)| all.with_default(name, value.clone());
            client = ClientIdentity {
                capabilities: client.capabilities.members().fold(known.capabilities.clone(), add),
                ..known.clone()
            };
        }
        if client != known {
            let is_told_each_time =
                known.era == client.era && self.link.current().is_some_and(|live| live.session.era() == Era::Modern);
            state.client.replace(client);
            if is_initialize || !is_told_each_time {
                self.start_afresh();
            }
        }
    }

    pub(super) async fn greet(&'static self, request: &Request) -> Outcome {
        let location = self.app().and_then(|app| app.locate());
        // The keychain may prompt, and a client gives its handshake little time.
        let needs_keychain = location.is_ok_and(|location| !self.tokens.is_at_hand(&location.token));
        let connected =
            if needs_keychain { None } else { tokio::time::timeout(GREETING_TIMEOUT, self.connect()).await.ok() };
        let identity = match connected {
            Some(Ok(live)) => live.session.identity.clone(),
            failed => {
                if !needs_keychain {
                    self.catalog.note_absence();
                }
                let app = self.config.last_known();
                let assume =
                    || Identity::assumed(app.title(), Some(&stand_in_instructions(&app, failed.and_then(Result::err))));
                self.remembered(&app).identity().unwrap_or_else(assume)
            }
        };
        self.introductions.note_app(&identity);
        self.introductions.is_done.set(true);
        self.catalog.note_declared(&identity);
        Ok(Answer::local(identity.greeting(request)))
    }

    pub(super) fn app_info(&self) -> Raw {
        let known = self.introductions.app_info.borrow().clone();
        known.unwrap_or_else(|| Identity::assumed(self.config.last_known().title(), None).info)
    }

    fn announce_presence(&self, client: String) {
        self.introductions.client_name.replace(Some(client.clone()));
        let Some(name) = self.config.last_known().name().map(str::to_owned) else { return };
        let (home, slot) = (self.config.home.clone(), self.introductions.presence.clone());
        self.worker
            .later(move || drop(slot.lock().map(|mut slot| *slot = Presence::announce(&home, &name, &client).ok())));
    }

    pub(super) fn withdraw_presence(&self) {
        let slot = self.introductions.presence.clone();
        self.worker.later(move || drop(slot.lock().map(|mut slot| slot.take())));
    }
}

/// The model never sees an error to `tools/list`, but it does see instructions.
fn stand_in_instructions(app: &Connection, problem: Option<Problem>) -> String {
    let advice = problem.map_or_else(|| app.how_to_start(), |problem| problem.to_string());
    format!(
        "Footbridge connects you to an app on the user's computer or network. Its tools appear once it can be reached. \
         If the user needs them and they are missing, tell the user this: {advice}"
    )
}
