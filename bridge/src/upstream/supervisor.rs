//! Having a session with the app: opening one for all who wait, renewing it, and noticing when the app comes and goes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::{spawn_blocking, spawn_local};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::backoff::Backoff;
use super::credentials::{Credential, Credentials};
use super::event::{Event, Events, Reporter};
use super::failure::{Failure, Refusal};
use super::handshake::Handshake;
use super::http::{Http, Login, rejection};
use super::listener::{Finding, Listener};
use super::rejections::Rejections;
use super::session::Session;
use super::target::Target;
use super::timeouts::Timeouts;
use crate::connection::address::{is_local, is_loopback, masked};
use crate::connection::cache::Cache;
use crate::connection::config::Config;
use crate::connection::probe::probe;
use crate::connection::token::Token;
use crate::connection::{Connection, Finder};
use crate::problem::{Problem, ProblemKind, Reader};
use crate::protocol::era::{Era, LogLevel};
use crate::protocol::identity::ClientIdentity;
use crate::system::text::excerpt;

const END_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);
/// A pause that the app asks for is waited out if it is no longer than this.
const MAX_UNSEEN_WAIT: Duration = Duration::from_secs(5);
const DRAIN_INTERVAL: Duration = Duration::from_millis(100);
/// Time for an app to finish writing its discovery file.
const REREAD_DELAY: Duration = Duration::from_millis(40);
const PROBE_INTERVAL: Duration = Duration::from_millis(900);

type Connected = Result<Rc<Session>, Problem>;

/// Who wants the app. Only the user's wish offers it a credential that it has rejected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// A tool call, or a test that the user ran.
    User,
    Background,
}

pub struct Upstream {
    config: Rc<Config>,
    cache: Rc<Cache>,
    timeouts: Timeouts,
    credentials: Credentials,
    rejections: Rc<Rejections>,
    reporter: Reporter,
    wishes: RefCell<Wishes>,
    link: RefCell<LinkState>,
    is_polling: Cell<bool>,
}

/// What each new session is told of the client.
#[derive(Default)]
struct Wishes {
    client: ClientIdentity,
    resources: BTreeSet<String>,
    log_level: Option<LogLevel>,
}

#[derive(Default)]
struct LinkState {
    current: Option<Rc<Listener>>,
    opening: Option<Opening>,
    backoff: Option<Backoff>,
    /// A pause that the app asked for in place of a handshake.
    retry_at: Option<(Target, Instant)>,
    probed_at: Option<Instant>,
    has_connected: bool,
}

/// A handshake, or a trial of a rejected credential, that is under way.
struct Opening {
    with: (Target, Credential),
    outcome: watch::Receiver<Option<Connected>>,
}

impl Upstream {
    pub fn new(config: Rc<Config>, cache: Rc<Cache>, timeouts: Timeouts) -> (Rc<Self>, Events) {
        let ((reporter, events), rejections) = (Reporter::new(), Rc::new(Rejections::new(&config.home)));
        let (credentials, wishes, link, is_polling) = Default::default();
        (Rc::new(Self { config, cache, timeouts, credentials, rejections, reporter, wishes, link, is_polling }), events)
    }

    pub fn current(&self) -> Option<Rc<Session>> {
        self.listener().map(|listener| listener.session.clone())
    }

    pub fn is_current(&self, session: &Rc<Session>) -> bool {
        self.link.borrow().current.as_ref().is_some_and(|listener| Rc::ptr_eq(&listener.session, session))
    }

    pub fn has_connected(&self) -> bool {
        self.link.borrow().has_connected
    }

    /// Whether connecting would have to wait for the keychain, which may show a prompt.
    pub fn needs_keychain(&self) -> bool {
        let location = self.config.current().and_then(|app| app.locate());
        location.is_ok_and(|location| !self.credentials.is_cached(&location.token))
    }

    pub fn known_token(&self) -> Option<Token> {
        self.credentials.known(&self.config.last_known())
    }

    /// Says who the client is. Unless the app hears that with each request anyway, it takes a new session.
    pub fn introduce(self: &Rc<Self>, client: ClientIdentity) {
        let before = std::mem::replace(&mut self.wishes.borrow_mut().client, client.clone());
        let is_modern = before.era == Era::Modern && client.era == Era::Modern;
        if before != client && !(is_modern && self.current().is_some_and(|session| session.era() == Era::Modern)) {
            self.start_afresh();
        }
    }

    pub fn log_level(&self) -> Option<LogLevel> {
        self.wishes.borrow().log_level
    }

    /// For this session's requests if the app is modern, and for later sessions.
    pub fn set_log_level(&self, level: LogLevel) {
        self.wishes.borrow_mut().log_level = Some(level);
    }

    /// Has the app report on exactly these resources, in this session and later ones.
    pub async fn subscribe(&self, resources: BTreeSet<String>) {
        self.wishes.borrow_mut().resources = resources;
        if let Some(listener) = self.listener() {
            listener.subscribe(|| self.wishes.borrow().resources.clone()).await;
        }
    }

    /// The client's own request has subscribed to a resource, or unsubscribed, so the app need not be told again.
    pub async fn note_subscribed(&self, uri: &str, is_subscribed: bool) {
        if let Some(listener) = self.listener() {
            listener.note_subscribed(uri, is_subscribed).await;
        }
    }

    /// The session with the app wherever it is now, opened if need be.
    pub async fn connect(self: &Rc<Self>, trigger: Trigger) -> Connected {
        let was_opening = self.link.borrow().opening.is_some();
        let connected = match self.connect_once(trigger).await {
            // That handshake may have begun a moment before the app did.
            Err(problem) if was_opening && problem.kind() == ProblemKind::NotRunning => {
                self.connect_once(trigger).await
            }
            Err(Problem::AppBusy { .. }) => self.connect_once(trigger).await,
            // This sends nothing unless there is another credential by now.
            Err(Problem::TokenRejected { .. }) => self.connect_once(Trigger::Background).await,
            Err(Problem::DiscoveryFileUnreadable { .. }) => {
                sleep(REREAD_DELAY).await;
                self.connect_once(trigger).await
            }
            connected => connected,
        };
        match &connected {
            Ok(_) => self.note_success(),
            Err(problem) => self.note_failure(problem.clone()),
        }
        connected
    }

    /// Notices changed settings, and an app that has come, gone or moved, without being asked.
    pub fn poll(self: &Rc<Self>) {
        let app = match self.config.current() {
            Ok(app) => app,
            Err(Problem::UnknownConnection { .. }) => return self.start_afresh(),
            Err(_) => return,
        };
        let is_due = self.link.borrow().backoff.as_ref().is_none_or(|backoff| {
            backoff.is_due(&app)
                || (backoff.problem.kind() == ProblemKind::KeychainUnavailable && !self.needs_keychain())
        });
        if is_due && !self.is_polling.replace(true) {
            let this = self.clone();
            spawn_local(async move {
                this.probe_if_silent(app).await;
                let _ = this.connect(Trigger::Background).await;
                this.is_polling.set(false);
            });
        }
    }

    /// Ends the session, for good.
    pub async fn close(&self) {
        if let Some(session) = self.current() {
            self.drop_session(&session);
            session.end().await;
        }
    }

    /// As `close`, after a check that must leave the app as usable as it was.
    pub async fn close_after_check(&self) {
        if let Some(session) = self.current().filter(|session| !session.is_shared.get()) {
            let (http, client) = (session.transport.http.clone(), session.client.clone());
            let is_welcome = http.check_welcome().await.is_ok();
            session.is_shared.set(
                is_welcome && Handshake { http, client: &client, cache: &self.cache }.is_the_only_one(&session).await,
            );
        }
        self.close().await;
    }

    /// Stops using a session that the app no longer has. Calls still running in it carry on.
    pub(super) fn drop_session(&self, session: &Rc<Session>) {
        if let Some(listener) = self.take_current(session) {
            tracing::debug!("the session is over");
            listener.stop();
            self.reporter.report(Event::SessionEnded(session.clone()));
        }
    }

    /// Stops using a session that the app may still have, and ends it once the calls running in it are done.
    pub(super) fn retire_session(self: &Rc<Self>, session: &Rc<Session>) {
        let Some(listener) = self.take_current(session) else { return };
        tracing::debug!("the session is being replaced");
        let this = self.clone();
        spawn_local(async move {
            let session = &listener.session;
            sleep(DRAIN_INTERVAL).await;
            while session.is_busy()
                || this.link.borrow().opening.is_some() && this.current().is_none() && session.is_stateful()
            {
                sleep(DRAIN_INTERVAL).await;
            }
            listener.stop();
            this.reporter.report(Event::SessionEnded(session.clone()));
            // With an app that opens only one session, its successor is the same one.
            if !this.current().is_some_and(|next| next.is_shared.get()) {
                let _ = timeout(END_TIMEOUT, session.end()).await;
            }
        });
    }

    /// Reads the credential afresh after a 401, and tells whether it differs from the one that was `sent`.
    pub(super) async fn has_other_credential(&self, sent: &Login) -> bool {
        self.credentials.invalidate();
        self.locate().await.is_ok_and(|(_, _, credential)| credential != sent.credential)
    }

    /// Keeps every bridge from offering this credential again unasked. The session stays, for the next one.
    pub(super) fn note_rejection(&self, sent: &Login, refusal: &Refusal) -> Problem {
        self.rejections.add(&sent.offer, &refusal.reply());
        let problem = rejection(&self.config.last_known(), &sent.credential, refusal.reply());
        self.note_failure(problem.clone());
        problem
    }

    pub(super) fn cache(&self) -> &Cache {
        &self.cache
    }

    pub(super) fn reporter(&self) -> &Reporter {
        &self.reporter
    }

    async fn connect_once(self: &Rc<Self>, trigger: Trigger) -> Connected {
        let began = Instant::now();
        loop {
            let (app, target, credential) = self.locate().await?;
            let session = self.session_for(&target, &credential);
            match self.retry_at(&target, session.as_deref()) {
                Some(at) if at > began + MAX_UNSEEN_WAIT => return Err(busy_until(&app, at)),
                Some(at) => {
                    sleep_until(at).await;
                    continue;
                }
                None => {}
            }
            if let Some(session) = session.clone().filter(|_| trigger == Trigger::User && !self.is_rejected()) {
                return Ok(session);
            }
            match (self.rejections.find(&self.rejections.offer(&app, &target, &credential)), trigger, &session) {
                (Some(reply), Trigger::Background, _) => return Err(rejection(&app, &credential, reply)),
                (None, _, Some(session)) => return Ok(session.clone()),
                _ => {}
            }
            let not_answering = Problem::NotAnswering { app: app.facts(), address: masked(&target.url) };
            let mut outcome = self.open(app, target, credential, session);
            let Ok(opened) = timeout(self.timeouts.handshake, outcome.wait_for(Option::is_some)).await else {
                return Err(not_answering);
            };
            // With no outcome, the handshake was overtaken by a change.
            if let Some(connected) = opened.ok().and_then(|outcome| outcome.clone()) {
                return connected;
            }
        }
    }

    /// Where the app is now, and with which credential.
    async fn locate(&self) -> Result<(Rc<Connection>, Target, Credential), Problem> {
        let app = self.config.current()?;
        let location = app.locate().inspect_err(|problem| {
            if let Some(session) = self.current().filter(|_| problem.kind() == ProblemKind::NotRunning) {
                self.drop_session(&session);
            }
        })?;
        let (target, credential) =
            (Target::new(&app, &location), self.credentials.get(&location.token, self.timeouts.keychain).await?);
        Ok((app, target, credential))
    }

    /// The current session, with this credential, unless it is with another target.
    fn session_for(self: &Rc<Self>, target: &Target, credential: &Credential) -> Option<Rc<Session>> {
        let session = self.current()?;
        let http = session.http();
        if http.target != *target || !http.suits(credential) {
            self.start_afresh();
            return None;
        }
        if http.login().credential != *credential {
            tracing::debug!("the credential has changed; the session goes on with the new one");
            http.replace_credential(credential.clone());
            session.invalidate_tools();
            self.listen_again();
            self.reporter.report(Event::ListsMayHaveChanged);
        }
        Some(session)
    }

    fn retry_at(&self, target: &Target, session: Option<&Session>) -> Option<Instant> {
        let link = self.link.borrow();
        let of_handshake = link.retry_at.as_ref().filter(|(its, at)| its == target && *at > Instant::now());
        session.and_then(|session| session.http().retry_at()).or(of_handshake.map(|(_, at)| *at))
    }

    /// Joins the handshake under way, or starts one. It runs by itself, so no cancelled request can cut it short.
    /// With a `session` it is only a trial of a rejected credential, so that many calls make one failed login.
    fn open(
        self: &Rc<Self>,
        app: Rc<Connection>,
        target: Target,
        credential: Credential,
        session: Option<Rc<Session>>,
    ) -> watch::Receiver<Option<Connected>> {
        let with = (target.clone(), credential.clone());
        if let Some(opening) = self.link.borrow().opening.as_ref().filter(|opening| opening.with == with) {
            return opening.outcome.clone();
        }
        let (sender, outcome) = watch::channel(None);
        self.link.borrow_mut().opening = Some(Opening { with, outcome: outcome.clone() });
        let (this, ours) = (self.clone(), outcome.clone());
        spawn_local(async move {
            let is_new = session.is_none();
            let connected = match session {
                Some(session) => this.try_credential(session).await,
                None => this.shake_hands(app, target, credential).await,
            };
            let is_wanted = this.link.borrow_mut().opening.take_if(|it| it.outcome.same_channel(&ours)).is_some();
            match &connected {
                Ok(session) if is_new && is_wanted => this.adopt(session).await,
                Ok(session) if is_new => drop(timeout(END_TIMEOUT, session.end()).await),
                _ => {}
            }
            if is_wanted {
                sender.send_replace(Some(connected));
            }
        });
        outcome
    }

    async fn shake_hands(&self, app: Rc<Connection>, target: Target, credential: Credential) -> Connected {
        let http = Rc::new(Http::new(app, target.clone(), credential, self.rejections.clone())?);
        let client = self.wishes.borrow().client.clone();
        // An app that is merely slow gets longer each time.
        let silent_for = self.link.borrow().backoff.as_ref().map_or(Duration::ZERO, Backoff::silent_for);
        let limit = (self.timeouts.handshake + silent_for).min(MAX_HANDSHAKE_TIMEOUT);
        // What an earlier bridge found out spares this one a probe. Later sessions probe, since the app has restarted.
        let handshake = Handshake { http: http.clone(), client: &client, cache: &self.cache };
        let opened = handshake.run(!self.has_connected(), limit).await;
        match &opened {
            Ok(_) => http.note_accepted(),
            Err(Problem::AppBusy { retry_in_seconds, .. }) => {
                let stated = Instant::now() + Duration::from_secs(*retry_in_seconds);
                self.link.borrow_mut().retry_at = Some((target, http.retry_at().unwrap_or(stated)));
            }
            Err(Problem::TokenRejected { .. }) => {
                self.rejections.add(&http.login().offer, &Refusal { status: 401, ..Refusal::default() }.reply());
                self.credentials.invalidate();
            }
            Err(Problem::Forbidden { reply, .. }) => self.rejections.add(&http.login().offer, reply),
            Err(_) => {}
        }
        opened.map(Rc::new)
    }

    async fn try_credential(&self, session: Rc<Session>) -> Connected {
        let sent = session.http().login();
        match session.probe().await {
            Some(Err(Failure::Refused(refusal))) if refusal.rejects_credential() || refusal.status == 403 => {
                self.credentials.invalidate();
                Err(self.note_rejection(&sent, &refusal))
            }
            _ => {
                session.http().note_accepted();
                Ok(session)
            }
        }
    }

    /// Takes a new session into use, and sets it up as the client had set up the last.
    async fn adopt(self: &Rc<Self>, session: &Rc<Session>) {
        tracing::debug!("connected, in protocol version {}", excerpt(&session.version, 20));
        let (this, its) = (Rc::downgrade(self), Rc::downgrade(session));
        let on_finding = move |finding| match (this.upgrade().zip(its.upgrade()), finding) {
            (Some((this, session)), Finding::SessionLost) => this.drop_session(&session),
            (Some((this, session)), Finding::SessionBroken) => this.retire_session(&session),
            (Some((this, _)), Finding::Rejected(sent, refusal)) => {
                this.credentials.invalidate();
                this.note_rejection(&sent, &refusal);
            }
            (None, _) => {}
        };
        let listener =
            Listener::start(session.clone(), &self.wishes.borrow().resources, self.reporter.clone(), on_finding);
        {
            let mut link = self.link.borrow_mut();
            (link.current, link.backoff, link.has_connected) = (Some(listener.clone()), None, true);
        }
        self.reporter.report(Event::Connected(session.clone()));
        if let Some(level) = self.log_level() {
            session.lower_log_level(level).await;
        }
        listener.subscribe(|| self.wishes.borrow().resources.clone()).await;
    }

    fn note_success(&self) {
        if self.link.borrow_mut().backoff.take().is_some() {
            self.listen_again();
            self.reporter.report(Event::Recovered);
        }
    }

    fn note_failure(&self, problem: Problem) {
        let before = self.link.borrow_mut().backoff.take();
        let (backoff, is_new) = Backoff::after(before, problem.clone(), self.config.last_known());
        self.link.borrow_mut().backoff = Some(backoff);
        if is_new {
            tracing::warn!("{}", problem.report(Reader::Record));
            self.reporter.report(Event::Unavailable(problem));
        }
    }

    fn is_rejected(&self) -> bool {
        self.link.borrow().backoff.as_ref().is_some_and(|backoff| backoff.problem.kind() == ProblemKind::TokenRejected)
    }

    /// The stream may have been refused along with the credential.
    fn listen_again(&self) {
        if let Some(listener) = self.listener().filter(|listener| !listener.is_listening()) {
            listener.listen(&self.wishes.borrow().resources);
        }
    }

    /// An app with neither a stream nor a discovery file gives no sign of quitting, so its port is tried now and then.
    async fn probe_if_silent(&self, app: Rc<Connection>) {
        let listener = self.listener();
        let is_silent = listener.as_ref().map_or(self.is_rejected(), |it| !it.is_listening() && !it.session.is_busy());
        let has_address = matches!(app.finder, Some((Finder::Address(_), _)));
        let Some(url) = (is_silent && has_address).then(|| app.locate().ok()).flatten().map(|at| at.url) else {
            return;
        };
        let interval = if is_loopback(&url) { PROBE_INTERVAL } else { 5 * PROBE_INTERVAL };
        let last = *self.link.borrow_mut().probed_at.get_or_insert_with(Instant::now);
        // A server on HTTPS logs each bare connection as an error.
        if !is_local(&url) || url.scheme() != "http" || last.elapsed() < interval {
            return;
        }
        self.link.borrow_mut().probed_at = Some(Instant::now());
        let probed = Connection::clone(&app);
        let Ok(Err(problem)) = spawn_blocking(move || probe(&probed)).await else { return };
        listener.inspect(|listener| self.drop_session(&listener.session));
        // The next process of the app has rejected nothing yet.
        if self.is_rejected() && matches!(problem, Problem::NotRunning { .. }) {
            Rejections::forget(&self.config.home, app.name());
        }
    }

    /// Makes the next request open a new session.
    fn start_afresh(self: &Rc<Self>) {
        self.link.borrow_mut().opening = None;
        self.current().inspect(|session| self.retire_session(session));
    }

    fn listener(&self) -> Option<Rc<Listener>> {
        self.link.borrow().current.clone()
    }

    fn take_current(&self, session: &Rc<Session>) -> Option<Rc<Listener>> {
        self.link.borrow_mut().current.take_if(|listener| Rc::ptr_eq(&listener.session, session))
    }
}

pub(super) fn busy_until(app: &Connection, at: Instant) -> Problem {
    let retry_in_seconds = at.saturating_duration_since(Instant::now()).as_secs_f64().ceil().max(1.0) as u64;
    Problem::AppBusy { app: app.facts(), retry_in_seconds }
}
