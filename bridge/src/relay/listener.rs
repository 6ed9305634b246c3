//! Keeping open the stream on which the app speaks unprompted.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tokio::task::{AbortHandle, spawn_blocking, spawn_local};

use super::Relay;
use super::link::Live;
use crate::connection::Finder;
use crate::connection::address::{is_local, is_loopback};
use crate::protocol::era::Era;
use crate::protocol::json::{Object, Raw};
use crate::protocol::lists::List;
use crate::protocol::sse::ResumePoint;
use crate::upstream::Failure;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// A stream that lasted this long was working, and is reopened promptly.
const HEALTHY_LIFE: Duration = Duration::from_secs(1);
const PROBE_INTERVAL: Duration = Duration::from_millis(900);

impl Relay {
    /// Returns the listener that this one replaces, for the caller to stop.
    pub(super) fn start_listening(&'static self, live: &Rc<Live>) -> Option<AbortHandle> {
        live.listener.replace(Some(spawn_local(self.keep_listening(live.clone())).abort_handle()))
    }

    async fn keep_listening(&'static self, live: Rc<Live>) {
        let (mut resume_point, mut pause, mut has_opened) = (ResumePoint::default(), FIRST_PAUSE, false);
        loop {
            let (began, has_heard) = (Instant::now(), Cell::new(false));
            let hear = async |message| {
                has_heard.set(true);
                self.hear(&live, None, message).await;
            };
            let ended = match (live.session.era(), self.listen_filter(&live)) {
                (Era::Legacy, _) => live.session.listen(&mut resume_point, &hear).await,
                (Era::Modern, Some(filter)) => live
                    .session
                    .ask("subscriptions/listen", Object::default().with_child("notifications", &filter), &hear)
                    .await
                    .map(drop),
                (Era::Modern, None) => return,
            };
            has_opened |= ended.is_ok() || has_heard.get();
            match ended {
                // The watch takes over from here, and finds out whether the app is gone or has restarted.
                Err(Failure::NotSent(_)) => return self.retire(&live),
                Err(Failure::Refused(refusal)) if has_opened => {
                    if live.session.is_lost(&refusal).await {
                        return if refusal.is_from_the_door() {
                            self.retire(&live)
                        } else {
                            self.retire_and_end(live.clone())
                        };
                    }
                    // The app may only have forgotten the place to resume from.
                    resume_point.last_id = None;
                }
                // The app offers no such stream.
                Err(Failure::Refused(refusal)) if refusal.status < 500 || refusal.status == 501 => return,
                Err(Failure::Final(_)) => return,
                _ => {}
            }
            let was_healthy = began.elapsed() > HEALTHY_LIFE;
            pause = if was_healthy { FIRST_PAUSE } else { (pause * 2).min(MAX_PAUSE) };
            tokio::time::sleep(resume_point.retry.unwrap_or_default().clamp(pause, MAX_PAUSE)).await;
            // With no session to lose, a broken stream is the only sign of a quick restart.
            if has_opened && !live.session.is_stateful() {
                self.definitions.forget();
                self.compare_lists();
            }
        }
    }

    /// An app with neither a stream nor a discovery file gives no sign of quitting, so its port is tried now and then.
    pub(super) async fn check_on_a_silent_app(&'static self) {
        let Some(live) = self.link.current() else { return };
        let (app, url) = (live.session.app(), &live.session.target().url);
        let is_silent = live.listener.borrow().as_ref().is_none_or(AbortHandle::is_finished)
            && matches!(app.finder, Some((Finder::Address(_), _)));
        // A server on HTTPS logs each bare connection as an error.
        let is_fit = is_silent && is_local(url) && url.scheme() == "http";
        let interval = if is_loopback(url) { PROBE_INTERVAL } else { 5 * PROBE_INTERVAL };
        let last = live.probed.get().unwrap_or_else(Instant::now);
        let is_due =
            is_fit && last.elapsed() >= interval && self.calls.matching(|call| call.is_running_in(&live)).is_empty();
        live.probed.set(Some(if is_due { Instant::now() } else { last }));
        let Some(app) = is_due.then(|| app.clone()) else { return };
        if let Ok(Err(_)) = spawn_blocking(move || app.probe()).await {
            self.retire(&live);
        }
    }

    /// What to ask a stateless app for. `None` if it has nothing to announce.
    fn listen_filter(&self, live: &Live) -> Option<Object> {
        let resources = self.subscriptions.wanted();
        let announces = |list: &List| live.session.identity.offers_feature(list.capability(), "listChanged");
        if resources.is_empty() && !List::ANNOUNCED.iter().any(announces) {
            return None;
        }
        let filter =
            List::ANNOUNCED.into_iter().fold(Object::default(), |filter, list| filter.with(list.filter(), Raw::TRUE));
        Some(filter.with("resourceSubscriptions", (!resources.is_empty()).then(|| Raw::of(resources))))
    }
}
