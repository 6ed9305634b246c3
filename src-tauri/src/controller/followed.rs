//! One saved app's health, as the tray app drives it. A probe or a check runs on a short-lived thread of its own.

use super::bridge::Bridge;
use super::event::{Checked, Event, Events, Probe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;
use std::time::Instant;

use footbridge::internal::AppProblem;
use footbridge::internal::Connection;
use footbridge::internal::ConnectionSettings;
use footbridge::internal::Home;
use footbridge::internal::Location;
use footbridge::internal::Prober;
use footbridge::internal::Problem;
use footbridge::internal::Rejections;
use footbridge::internal::Remedy;
use footbridge::internal::health::{self, Check, Health, Presence, Reports, Schedule};
use footbridge::internal::is_local;

const PROBE_INTERVAL: Duration = Duration::from_millis(2900);
/// For an app on the internet, and for one that logs each refused certificate.
const SPARING_INTERVAL: Duration = Duration::from_secs(30);
/// A window may be focused many times a minute, and each check opens a session.
const MIN_CHECK_INTERVAL: Duration = Duration::from_secs(3);

pub struct Followed {
    pub connection: Connection,
    pub tool_count: Option<usize>,
    health: Health,
    reports: Reports,
    /// Where something last answered a probe.
    location: Option<Location>,
    /// It changes whenever what is under way no longer applies.
    round: u64,
    /// `None` while a probe has it.
    prober: Option<Prober>,
    probe_at: Instant,
    /// Until when the app is left alone, unless it moves.
    spared: Option<(Instant, Location)>,
    is_checking: bool,
    checked_at: Option<Instant>,
    /// The user has asked for the next check, so it may offer a refused token again, or make the keychain prompt.
    is_asked: bool,
    /// Tells `status` what the last check found wrong.
    published: Option<(Presence, Problem)>,
    /// What the user has been notified of since the app last worked.
    told: Vec<Problem>,
}

impl Followed {
    pub fn new(connection: Connection) -> Self {
        Self {
            connection,
            tool_count: None,
            health: Health::new(Schedule::TRAY),
            reports: Reports::default(),
            location: None,
            round: next_round(),
            prober: Some(Prober::default()),
            probe_at: Instant::now(),
            spared: None,
            is_checking: false,
            checked_at: None,
            is_asked: false,
            published: None,
            told: Vec::new(),
        }
    }

    /// `None` while it is being found out.
    pub fn verdict(&self) -> Option<Result<(), Problem>> {
        self.health.verdict()
    }

    pub fn own_verdict(&self) -> Option<Result<(), Problem>> {
        self.health.own_verdict()
    }

    /// Takes the connection as the settings have it now. Permissions have no bearing on what is known.
    pub fn update(&mut self, new: Connection) {
        let way = |app: &Connection| {
            let ConnectionSettings { token_saved_at, sign_in, trusted_certificate, .. } = app.saved.clone();
            (app.preset.id, app.title().to_owned(), app.finder.clone(), token_saved_at, sign_in, trusted_certificate)
        };
        if way(&new) != way(&self.connection) {
            *self = Self::new(new);
        } else if std::mem::replace(&mut self.connection, new).saved.trusted_peers
            != self.connection.saved.trusted_peers
            && matches!(self.health.own_verdict(), Some(Err(_)))
        {
            self.mark_stale();
        }
    }

    /// What has stopped Claude and only the user can mend, once for each cause.
    pub fn news(&mut self) -> Option<Problem> {
        if self.verdict() == Some(Ok(())) {
            self.told.clear();
        }
        let needs_user = |problem: &&Problem| {
            matches!(problem, Problem::App(AppProblem::OtherProgram { .. }))
                || matches!(problem.remedy(), Remedy::SignIn | Remedy::EnterToken)
        };
        let met = self.reports.bridges.iter().filter_map(|met| met.as_ref().err()).find(needs_user)?;
        let is_news =
            self.verdict().is_some_and(|verdict| verdict.is_err()) && !self.told.iter().any(|told| told.is_like(met));
        self.told.extend(is_news.then(|| met.clone()));
        is_news.then(|| met.clone())
    }

    pub fn is_server_off(&self) -> bool {
        matches!(self.verdict(), Some(Err(Problem::App(AppProblem::ServerOff { .. }))))
    }

    pub fn probe_soon(&mut self) {
        self.probe_at = Instant::now();
    }

    /// Has the app checked for real. The old verdict stands until there is a new one.
    pub fn mark_stale(&mut self) {
        let wait = self.checked_at.map_or(Duration::ZERO, |at| MIN_CHECK_INTERVAL.saturating_sub(at.elapsed()));
        self.step(health::Event::Stale(wait));
        (self.spared, self.probe_at) = (None, Instant::now());
    }

    pub fn keep_checking(&mut self) {
        if !self.is_checking && self.checked_at.is_none_or(|at| at.elapsed() >= MIN_CHECK_INTERVAL) {
            self.mark_stale();
        }
    }

    pub fn recheck(&mut self) {
        self.reset();
        (self.is_asked, self.spared, self.probe_at) = (true, None, Instant::now());
    }

    pub fn probe_if_due(&mut self, home: &Home, events: &Events) {
        let Some(mut prober) = self.prober.take_if(|_| self.probe_at <= Instant::now()) else { return };
        self.probe_at = Instant::now() + PROBE_INTERVAL;
        let is_check_due = self.location.is_some() && self.health.due(Instant::now()) > Check::Port;
        let spared_at =
            self.spared.clone().filter(|(until, _)| Instant::now() < *until && !is_check_due).map(|(_, at)| at);
        let (home, app, events, round) = (home.clone(), self.connection.clone(), events.clone(), self.round);
        thread::spawn(move || {
            let is_spared = spared_at.is_some() && app.locate().ok() == spared_at;
            let answer = (!is_spared).then(|| prober.probe(&app));
            answer
                .iter()
                .filter_map(|answer| answer.as_ref().err())
                .for_each(|met| Rejections::forget_if_quit(&home, &app, met));
            let probe = Probe { prober, reports: Reports { tray: None, ..Reports::read(&home, &app) }, answer };
            events.post(Event::Probed { name: app.name().unwrap_or_default().to_owned(), round, probe: probe.into() });
        });
    }

    /// Returns whether the window would now show something else.
    pub fn probed(
        &mut self,
        round: u64,
        Probe { prober, reports, answer }: Probe,
        bridge: &Bridge,
        events: &Events,
    ) -> bool {
        self.prober = Some(prober);
        if round != self.round {
            self.probe_soon();
            return false;
        }
        let before = (self.verdict(), std::mem::replace(&mut self.reports, reports.clone()));
        self.step(health::Event::Reported(reports));
        if let Some(answer) = answer {
            // The user's click does not cover a check that comes much later.
            self.is_asked &= answer.is_ok();
            let is_refused = answer.as_ref().is_err_and(|problem| problem.remedy() == Remedy::ReviewCertificate);
            let spared = self.connection.locate().ok().filter(|at| is_refused || !is_local(&at.url));
            self.spared = spared.map(|at| (Instant::now() + SPARING_INTERVAL, at));
            if std::mem::replace(&mut self.location, answer.clone().ok()).is_some_and(|former| Ok(former) != answer) {
                self.reset();
            }
            self.step(health::Event::Checked(Check::Port, answer.map(drop)));
            self.check_if_due(bridge, events);
        }
        before != (self.verdict(), self.reports.clone())
    }

    pub fn checked(&mut self, round: Option<u64>, outcome: Checked) {
        if round.is_some_and(|round| round != self.round) {
            return;
        }
        (self.round, self.is_checking, self.checked_at) = (next_round(), false, Some(Instant::now()));
        self.tool_count = outcome.clone().ok().flatten();
        self.step(health::Event::Checked(Check::Request, outcome.map(drop)));
    }

    /// `status` makes no real check of its own, so it is told what ours has found.
    pub fn publish(&mut self, home: &Home) {
        let found = self.health.own_verdict().and_then(Result::err).filter(|_| self.location.is_some());
        if found.as_ref() == self.published.as_ref().map(|(_, problem)| problem) {
            return;
        }
        self.published = None;
        self.published = found.and_then(|problem| {
            let presence = Presence::of_tray(home, self.connection.name()?).ok()?;
            presence.report(&Err(problem.clone())).ok().map(|()| (presence, problem))
        });
    }

    fn check_if_due(&mut self, bridge: &Bridge, events: &Events) {
        if self.is_checking || self.location.is_none() || self.health.due(Instant::now()) == Check::Port {
            return;
        }
        self.is_checking = true;
        let (name, is_asked) =
            (self.connection.name().unwrap_or_default().to_owned(), std::mem::take(&mut self.is_asked));
        let (bridge, events, round) = (bridge.clone(), events.clone(), Some(self.round));
        thread::spawn(move || {
            events.post(Event::Checked { outcome: bridge.doctor(&name, is_asked, drop), name, round })
        });
    }

    fn reset(&mut self) {
        (self.round, self.is_checking) = (next_round(), false);
        self.step(health::Event::Reset);
    }

    fn step(&mut self, event: health::Event) {
        self.health.step(event, Instant::now());
    }
}

fn next_round() -> u64 {
    static ROUNDS: AtomicU64 = AtomicU64::new(0);
    ROUNDS.fetch_add(1, Ordering::Relaxed)
}
