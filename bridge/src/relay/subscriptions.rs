//! What the client has asked to hear about. The bridge holds this itself, so it outlives any session with the app.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use tokio::task::{AbortHandle, spawn_local};
use tokio::time::timeout;

use super::Relay;
use super::call::{Answer, Call, Caller, Fault, Outcome};
use super::link::Live;
use crate::protocol::era::{Era, LogLevel, meta};
use crate::protocol::json::{Object, Raw};
use crate::protocol::lists::List;
use crate::protocol::message::{INVALID_PARAMS, INVALID_REQUEST, Message, error};
use crate::protocol::request::Request;
use crate::protocol::translate::subscribed;

/// For the app to confirm what is set up on the client's behalf. Past it, things go ahead regardless.
const CONFIRMATION_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_LISTENS: usize = 256;

#[derive(Default)]
pub struct Subscriptions {
    /// A handshake client's, from `resources/subscribe` and `logging/setLevel`.
    resources: RefCell<BTreeSet<String>>,
    log_level: Cell<Option<LogLevel>>,
    /// A stateless client's.
    listens: RefCell<Vec<Rc<Listen>>>,
    /// Changes that came before a stateless client was listening.
    missed: RefCell<BTreeSet<List>>,
}

struct Listen {
    caller: RefCell<Option<Caller>>,
    id: Raw,
    lists: Vec<List>,
    resources: Vec<String>,
    is_acknowledged: Cell<bool>,
}

impl Subscriptions {
    pub fn wanted(&self) -> BTreeSet<String> {
        let mut wanted = self.resources.borrow().clone();
        wanted.extend(self.listens.borrow().iter().flat_map(|listen| listen.resources.clone()));
        wanted
    }

    pub fn log_level(&self) -> Option<LogLevel> {
        self.log_level.get()
    }
}

impl Relay {
    pub(super) fn announce(&self, list: List) {
        self.publish_change(list, None);
    }

    pub(super) fn publish_change(&self, list: List, params: Option<&Raw>) {
        if self.introductions.is_done()
            && !self.publish(list.notification(), params, |listen| listen.lists.contains(&list))
        {
            self.subscriptions.missed.borrow_mut().insert(list);
        }
    }

    pub(super) fn publish_update(&self, method: &str, params: Option<&Raw>) {
        let uri = params.and_then(|params| params.member("uri")?.parse::<String>()).unwrap_or_default();
        // An update may name a part of the resource that was subscribed to.
        let covers = |parent: &String| {
            uri.strip_prefix(parent)
                .is_some_and(|rest| rest.is_empty() || parent.ends_with('/') || rest.starts_with(['/', '#', '?']))
        };
        self.publish(method, params, |listen| listen.resources.iter().any(covers));
    }

    /// Whether the client heard it.
    fn publish(&self, method: &str, params: Option<&Raw>, is_wanted: impl Fn(&Listen) -> bool) -> bool {
        let listens = self.subscriptions.listens.borrow();
        let mut hearers: Vec<Option<&Raw>> = listens
            .iter()
            .filter(|listen| listen.is_acknowledged.get() && is_wanted(listen))
            .map(|listen| Some(&listen.id))
            .collect();
        if self.introductions.client_era() == Era::Legacy {
            hearers.push(None);
        }
        hearers.iter().for_each(|id| self.output.send(&Message::notification(method, subscribed(params, *id))));
        !hearers.is_empty()
    }

    pub(super) fn open_listen(&'static self, caller: Caller) {
        if self.subscriptions.listens.borrow().len() >= MAX_LISTENS {
            let refusal =
                error(INVALID_REQUEST, format_args!("Footbridge keeps at most {MAX_LISTENS} subscriptions open."));
            return self.answer(caller, Err(Fault::Error(refusal, Era::Modern)));
        }
        let filter = caller.request.fields.child("notifications");
        let listen = Rc::new(Listen {
            id: caller.id.clone(),
            caller: RefCell::new(Some(caller)),
            lists: List::ANNOUNCED.into_iter().filter(|list| filter.read(list.filter()) == Some(true)).collect(),
            resources: filter.read("resourceSubscriptions").unwrap_or_default(),
            is_acknowledged: Cell::new(false),
        });
        self.subscriptions.listens.borrow_mut().push(listen.clone());
        if listen.resources.is_empty() {
            return self.acknowledge(&listen);
        }
        spawn_local(async move {
            // Subscribing first means that no update after the acknowledgment is missed.
            if let Ok(Ok(live)) = timeout(CONFIRMATION_TIMEOUT, self.connect()).await {
                self.update_subscriptions(&live).await;
            }
            self.acknowledge(&listen);
        });
    }

    fn acknowledge(&self, listen: &Listen) {
        if listen.caller.borrow().is_none() {
            return;
        }
        let agreed = listen.lists.iter().fold(Object::default(), |agreed, list| agreed.with(list.filter(), Raw::TRUE));
        let agreed =
            agreed.with("resourceSubscriptions", (!listen.resources.is_empty()).then(|| Raw::of(&listen.resources)));
        let params = Object::default().with("notifications", agreed.to_raw()).to_raw();
        self.output.send(&Message::notification(
            "notifications/subscriptions/acknowledged",
            subscribed(Some(&params), Some(&listen.id)),
        ));
        listen.is_acknowledged.set(true);
        self.subscriptions.missed.take().into_iter().for_each(|list| self.announce(list));
    }

    pub(super) fn cancel_listen(&'static self, id: &Raw) {
        let cancelled: Vec<_> =
            self.subscriptions.listens.borrow_mut().extract_if(.., |listen| listen.id == *id).collect();
        cancelled.iter().for_each(|listen| drop(listen.caller.take()));
        if let Some(live) = self.link.current().filter(|_| cancelled.iter().any(|listen| !listen.resources.is_empty()))
        {
            spawn_local(async move { self.update_subscriptions(&live).await });
        }
    }

    pub(super) fn close_listens(&self) {
        for caller in self.subscriptions.listens.take().iter().filter_map(|listen| listen.caller.take()) {
            let result = subscribed(None, Some(&caller.id)).unwrap_or(Raw::EMPTY);
            self.answer(caller, Ok(Answer::local(result)));
        }
    }

    /// `resources/subscribe`, or with `is_wanted` false `resources/unsubscribe`.
    pub(super) async fn subscribe(&'static self, call: &Rc<Call>, request: &Request, is_wanted: bool) -> Outcome {
        let missing = || Fault::Error(error(INVALID_PARAMS, "\"uri\" must be a string."), request.era);
        let uri: String = request.fields.read("uri").ok_or_else(missing)?;
        let note = |uris: &mut BTreeSet<String>| if is_wanted { uris.insert(uri.clone()) } else { uris.remove(&uri) };
        if !is_wanted {
            note(&mut self.subscriptions.resources.borrow_mut());
        }
        let live = self.session().await.map_err(Fault::Away)?;
        if live.session.era() == Era::Modern {
            note(&mut self.subscriptions.resources.borrow_mut());
            self.update_subscriptions(&live).await;
            return Ok(Answer::local(Raw::EMPTY));
        }
        let answer = self.forward(call, request, true).await?;
        note(&mut self.subscriptions.resources.borrow_mut());
        if let Some(live) = self.link.current() {
            note(&mut *live.subscribed.lock().await);
        }
        Ok(answer)
    }

    pub(super) async fn set_log_level(&'static self, call: &Rc<Call>, request: &Request) -> Outcome {
        let unknown = || Fault::Error(error(INVALID_PARAMS, "\"level\" is not a log level."), request.era);
        let level: LogLevel = request.fields.read("level").ok_or_else(unknown)?;
        let connected = self.connect().await;
        self.subscriptions.log_level.set(Some(level));
        match connected {
            Ok(live) if live.session.era() == Era::Legacy => self.forward(call, request, true).await,
            _ => Ok(Answer::local(Raw::EMPTY)),
        }
    }

    /// A stateless request names its log level, which a handshake app must be told beforehand.
    pub(super) async fn ensure_log_level(&self, live: &Live, request: &Request) {
        let level = request.meta.read::<LogLevel>(meta::LOG_LEVEL);
        // Other requests may be running, so it is only ever lowered; each request's messages are filtered for it.
        if let Some(level) = level.filter(|level| live.log_level.get().is_none_or(|set| *level < set)) {
            tell_log_level(live, level).await;
        }
    }

    /// Sets a new session up as the client had set up the last. A stateless app learns it all from the listener.
    pub(super) async fn restore_subscriptions(&'static self, live: &Rc<Live>) {
        if live.session.era() == Era::Modern {
            *live.subscribed.lock().await = self.subscriptions.wanted();
            return;
        }
        if let Some(level) = self.subscriptions.log_level() {
            tell_log_level(live, level).await;
        }
        self.update_subscriptions(live).await;
    }

    async fn update_subscriptions(&'static self, live: &Rc<Live>) {
        let mut subscribed = live.subscribed.lock().await;
        let wanted = self.subscriptions.wanted();
        if *subscribed == wanted || live.is_retired() {
            return;
        }
        if live.session.era() == Era::Modern {
            // The old stream stays open until the new one is, so that nothing falls between them.
            let old = self.start_listening(live);
            let _ = timeout(CONFIRMATION_TIMEOUT, live.listen_acknowledged.notified()).await;
            old.inspect(AbortHandle::abort);
        } else {
            let changes = wanted.symmetric_difference(&subscribed).map(|uri| {
                let method = if wanted.contains(uri) { "resources/subscribe" } else { "resources/unsubscribe" };
                tell(live, method, Object::default().with("uri", Raw::of(uri)))
            });
            futures_util::future::join_all(changes).await;
        }
        *subscribed = wanted;
    }
}

async fn tell_log_level(live: &Live, level: LogLevel) {
    if live.session.era() == Era::Legacy {
        tell(live, "logging/setLevel", Object::default().with("level", Raw::of(level))).await;
        live.log_level.set(Some(level));
    }
}

/// A request on the client's behalf, whose failure the client has no way to hear.
async fn tell(live: &Live, method: &str, fields: Object) {
    let _ = timeout(CONFIRMATION_TIMEOUT, live.session.ask(method, fields, &async |_| {})).await;
}
