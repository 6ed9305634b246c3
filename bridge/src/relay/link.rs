//! Having a session with the app: starting one for all who wait, and noticing when there is a new app to start one with.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, Notify, watch};
use tokio::task::{AbortHandle, spawn_local};
use tokio::time::{sleep, timeout};

use super::Relay;
use super::backoff::Backoff;
use crate::connection::Connection;
use crate::connection::address::masked;
use crate::problem::{Problem, ProblemKind};
use crate::protocol::era::LogLevel;
use crate::protocol::message::Message;
use crate::upstream::{Failure, Session, Target};

/// How long a request waits for a handshake, and how long a first handshake may take.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_HANDSHAKE: Duration = Duration::from_secs(30);
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(30);
const BOOT_POLL: Duration = Duration::from_millis(250);
/// Time for an app to finish writing its discovery file.
const REREAD_PAUSE: Duration = Duration::from_millis(40);

type Connected = Result<Rc<Live>, Problem>;

/// A session, and what the relay has set up in it.
pub struct Live {
    pub session: Session,
    pub listener: RefCell<Option<AbortHandle>>,
    pub listen_acknowledged: Notify,
    pub probed: Cell<Option<Instant>>,
    pub subscribed: Mutex<BTreeSet<String>>,
    pub log_level: Cell<Option<LogLevel>>,
    is_retired: Cell<bool>,
}

impl Live {
    pub async fn deliver(&self, message: &Message) -> Result<(), Failure> {
        timeout(DELIVERY_TIMEOUT, self.session.deliver(message)).await.unwrap_or(Err(Failure::CutOff))
    }

    pub fn is_retired(&self) -> bool {
        self.is_retired.get()
    }
}

struct Attempt {
    target: Target,
    outcome: watch::Receiver<Option<Connected>>,
}

pub struct Link {
    started: Instant,
    current: RefCell<Option<Rc<Live>>>,
    attempt: RefCell<Option<Attempt>>,
    backoff: RefCell<Option<Backoff>>,
    has_connected: Cell<bool>,
    is_looking: Cell<bool>,
}

impl Default for Link {
    fn default() -> Self {
        let (current, attempt, backoff) = Default::default();
        Self {
            started: Instant::now(),
            current,
            attempt,
            backoff,
            has_connected: Cell::new(false),
            is_looking: Cell::new(false),
        }
    }
}

impl Link {
    pub fn has_connected(&self) -> bool {
        self.has_connected.get()
    }

    pub fn current(&self) -> Option<Rc<Live>> {
        self.current.borrow().clone()
    }
}

impl Relay {
    /// A session for a request. Just after a boot, this waits for an app that is known to start slowly.
    pub(super) async fn session(&'static self) -> Connected {
        loop {
            let is_booting = self.link.started.elapsed() < self.config.last_known().preset.boot_wait;
            match self.connect().await {
                Err(Problem { kind: ProblemKind::NotRunning | ProblemKind::NotAnswering, .. }) if is_booting => {
                    sleep(BOOT_POLL).await
                }
                connected => return connected,
            }
        }
    }

    /// The session with the app wherever it is now, started if need be.
    pub(super) async fn connect(&'static self) -> Connected {
        let (was_under_way, had_token) = (self.link.attempt.borrow().is_some(), self.tokens.was_read());
        let mut connected = self.connect_once().await;
        if let Err(problem) = &connected {
            let may_have_changed = match problem.kind {
                // That attempt may have begun a moment before the app did.
                ProblemKind::NotRunning => was_under_way,
                ProblemKind::TokenRejected => had_token,
                ProblemKind::DiscoveryFileUnreadable => {
                    sleep(REREAD_PAUSE).await;
                    true
                }
                _ => false,
            };
            if may_have_changed {
                connected = self.connect_once().await;
            }
        }
        match &connected {
            Ok(_) => {
                self.link.backoff.take();
                self.announce_return();
            }
            Err(problem) => {
                self.catalog.note_absence();
                Backoff::note(&mut self.link.backoff.borrow_mut(), problem, self.config.last_known());
            }
        }
        connected
    }

    /// Where the app is now, and with which token.
    pub(super) async fn target(&'static self) -> Result<(Rc<Connection>, Target), Problem> {
        let app = self.app()?;
        let location = app.locate().inspect_err(|problem| {
            if let Some(live) = self.link.current().filter(|_| problem.kind == ProblemKind::NotRunning) {
                self.retire(&live);
            }
        })?;
        let target = Target::new(&app, &location, self.tokens.get(&location.token).await?);
        Ok((app, target))
    }

    async fn connect_once(&'static self) -> Connected {
        let (app, target) = self.target().await?;
        match self.link.current() {
            Some(live) if *live.session.target() == target => return Ok(live),
            Some(_) => self.start_afresh(),
            None => {}
        }
        let not_answering = Problem::not_answering(&app, &masked(&target.url));
        let mut outcome = self.attempt(app, target);
        let finished = timeout(HANDSHAKE_TIMEOUT, outcome.wait_for(Option::is_some)).await;
        finished.ok().and_then(|outcome| outcome.ok()?.clone()).unwrap_or(Err(not_answering))
    }

    /// Joins the handshake under way, or starts one. It runs by itself, so no cancelled request can cut it short.
    fn attempt(&'static self, app: Rc<Connection>, target: Target) -> watch::Receiver<Option<Connected>> {
        if let Some(attempt) = self.link.attempt.borrow().as_ref().filter(|attempt| attempt.target == target) {
            return attempt.outcome.clone();
        }
        let (sender, outcome) = watch::channel(None);
        self.link.attempt.replace(Some(Attempt { target: target.clone(), outcome: outcome.clone() }));
        let ours = outcome.clone();
        spawn_local(async move {
            let connected = self.open(app, target).await;
            let is_wanted =
                self.link.attempt.borrow_mut().take_if(|attempt| attempt.outcome.same_channel(&ours)).is_some();
            match &connected {
                Ok(live) if is_wanted => self.adopt(live),
                Ok(live) => self.retire_and_end(live.clone()),
                Err(problem) if problem.kind == ProblemKind::TokenRejected => self.tokens.invalidate(),
                Err(_) => {}
            }
            sender.send_replace(Some(connected));
        });
        outcome
    }

    async fn open(&'static self, app: Rc<Connection>, target: Target) -> Connected {
        let client = self.introductions.client();
        let remembered = self.remembered(&app);
        // An app that is merely slow gets longer each time.
        let silent_for = self.link.backoff.borrow().as_ref().map_or(Duration::ZERO, Backoff::silent_for);
        let limit = (HANDSHAKE_TIMEOUT + silent_for).min(MAX_HANDSHAKE);
        // What an earlier bridge found out spares this one a probe. Later sessions probe, since the app has restarted.
        let lacking = (!self.link.has_connected.get())
            .then(|| remembered.lacking())
            .flatten()
            .filter(|(era, _)| *era == client.era);
        let first = if lacking.is_some() { client.era.other() } else { client.era };
        let mut session = Session::open(app.clone(), target.clone(), &client, first, limit).await?;
        if lacking.is_some_and(|(_, info)| session.era() == first && session.identity.info != info) {
            let _ = timeout(HANDSHAKE_TIMEOUT, session.end()).await;
            session = Session::open(app, target, &client, client.era, limit).await?;
        }
        let (identity, lacks) = (session.identity.clone(), session.lacks);
        self.worker.later(move || remembered.save_session(&identity, lacks));
        let (listener, listen_acknowledged, probed, subscribed, log_level, is_retired) = Default::default();
        let live = Rc::new(Live { session, listener, listen_acknowledged, probed, subscribed, log_level, is_retired });
        self.start_listening(&live);
        self.restore_subscriptions(&live).await;
        Ok(live)
    }

    fn adopt(&'static self, live: &Rc<Live>) {
        if live.is_retired() {
            return;
        }
        self.link.current.replace(Some(live.clone()));
        self.introductions.note_app(&live.session.identity);
        self.definitions.forget();
        if !self.announce_return() && self.link.has_connected.get() {
            self.compare_lists();
        }
        self.link.has_connected.set(true);
    }

    /// Stops using a session that the app no longer has. Calls still running in it carry on.
    pub(super) fn retire(&self, live: &Rc<Live>) {
        live.is_retired.set(true);
        self.link.current.borrow_mut().take_if(|current| Rc::ptr_eq(current, live));
        live.listener.take().inspect(AbortHandle::abort);
        live.session.stop_listening();
        self.withdraw_questions(live);
    }

    /// Stops using a session that the app may still have, and ends it once the calls running in it are done.
    pub(super) fn retire_and_end(&'static self, live: Rc<Live>) {
        if live.is_retired.replace(true) {
            return;
        }
        self.link.current.borrow_mut().take_if(|current| Rc::ptr_eq(current, &live));
        spawn_local(async move {
            sleep(REREAD_PAUSE).await;
            while !self.calls.matching(|call| call.is_running_in(&live)).is_empty() {
                sleep(BOOT_POLL).await;
            }
            self.retire(&live);
            let _ = timeout(HANDSHAKE_TIMEOUT, live.session.end()).await;
        });
    }

    /// Makes the next request start a new session.
    pub(super) fn start_afresh(&'static self) {
        self.link.attempt.take();
        self.link.current().into_iter().for_each(|live| self.retire_and_end(live));
    }

    pub(super) async fn end_session(&self) {
        if let Some(live) = self.link.current() {
            self.retire(&live);
            live.session.end().await;
        }
    }

    /// Notices changed settings, and an app that has come, gone or moved, without being asked.
    pub(super) fn look_for_the_app(&'static self) {
        let Ok(app) = self.app() else { return };
        let is_due = self.link.backoff.borrow().as_ref().is_none_or(|backoff| backoff.is_due(&app, &self.tokens));
        if is_due && self.introductions.is_done() && !self.link.is_looking.replace(true) {
            spawn_local(async move {
                self.check_on_a_silent_app().await;
                let _ = self.connect().await;
                self.link.is_looking.set(false);
            });
        }
    }
}
