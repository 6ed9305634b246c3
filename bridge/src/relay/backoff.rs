//! When to try an app again, unasked, after failing to reach it.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::tokens::Tokens;
use crate::connection::address::is_local;
use crate::connection::{Connection, Location};
use crate::problem::{Problem, ProblemKind};

pub struct Backoff {
    kind: ProblemKind,
    since: Instant,
    latest: Instant,
    app: Rc<Connection>,
    location: Option<Location>,
}

impl Backoff {
    pub fn note(slot: &mut Option<Self>, problem: &Problem, app: Rc<Connection>) {
        let (latest, location) = (Instant::now(), app.locate().ok());
        let same = slot.as_ref().filter(|before| before.kind == problem.kind && before.location == location);
        if same.is_none() {
            tracing::warn!("{problem}");
        }
        *slot =
            Some(Self { kind: problem.kind, since: same.map_or(latest, |before| before.since), latest, app, location });
    }

    /// For how long the app has been taking connections without answering.
    pub fn silent_for(&self) -> Duration {
        if self.kind == ProblemKind::NotAnswering { self.since.elapsed() } else { Duration::ZERO }
    }

    pub fn is_due(&self, app: &Connection, tokens: &Tokens) -> bool {
        let Some(location) = &self.location else { return true };
        self.latest.elapsed() >= pause(self.kind, is_local(&location.url), self.latest - self.since)
            || (self.kind == ProblemKind::KeychainUnavailable && tokens.is_at_hand(&location.token))
            || *app != *self.app
            || app.locate().ok() != self.location
    }
}

fn pause(kind: ProblemKind, is_local: bool, failing_for: Duration) -> Duration {
    let seconds = Duration::from_secs;
    match kind {
        // Each try may show the user a prompt.
        ProblemKind::KeychainUnavailable | ProblemKind::TokenMissing => failing_for.clamp(seconds(30), seconds(3600)),
        // These need the user, and some apps ban an address that keeps failing to sign in.
        ProblemKind::TokenRejected | ProblemKind::CertificateUntrusted | ProblemKind::CertificateChanged => {
            failing_for.clamp(seconds(2), seconds(300))
        }
        ProblemKind::NotRunning if is_local => Duration::ZERO,
        // An app that is starting answers with errors for a while.
        _ if is_local && failing_for < seconds(30) => Duration::ZERO,
        _ => seconds(5),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_app_is_watched_closely_and_a_rejected_token_is_tried_ever_more_rarely() {
        let (minute, hour) = (Duration::from_secs(60), Duration::from_secs(3600));
        assert_eq!(pause(ProblemKind::NotRunning, true, hour), Duration::ZERO);
        assert_eq!(pause(ProblemKind::NotRunning, false, hour), Duration::from_secs(5));
        assert_eq!(pause(ProblemKind::TokenRejected, true, minute), minute);
        assert_eq!(pause(ProblemKind::TokenRejected, true, hour), 5 * minute);
    }
}
