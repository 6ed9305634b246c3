//! Finding out what an app speaks, and starting a session in it.

use std::rc::Rc;
use std::time::Duration;

use reqwest::header::HeaderValue;
use tokio::time::timeout;
use url::Url;

use super::http::Http;
use super::http_sse::SharedStream;
use super::wire::Wire;
use super::{Failure, Refusal, Session, Target};
use crate::connection::address::{masked, second_guess};
use crate::connection::{Connection, Finder};
use crate::problem::{Problem, ProblemKind};
use crate::protocol::era::{Era, LEGACY_VERSIONS, MODERN_VERSION};
use crate::protocol::identity::{ClientIdentity, Identity};
use crate::protocol::json::Object;
use crate::protocol::message::{INVALID_PARAMS, METHOD_NOT_FOUND, Message, UNSUPPORTED_VERSION};

/// An app of the handshake era may meet a method it does not know with silence.
const PROBE_TIMEOUT: Duration = Duration::from_secs(2);

impl Session {
    /// Offers the app the era `first`, then the other one, then the transport of 2024.
    pub async fn open(
        app: Rc<Connection>,
        target: Target,
        client: &ClientIdentity,
        first: Era,
        limit: Duration,
    ) -> Result<Self, Problem> {
        let http = Http::new(app.clone(), target.clone())?;
        let at = |url| Opening { http: &http, url, client };
        let open = async {
            let opened = at(target.url.clone()).open(first).await;
            if let (Err(Problem { kind: ProblemKind::NoEndpointThere, .. }), Some((Finder::Address(typed), _))) =
                (&opened, &app.finder)
                && let Some(url) = second_guess(typed, app.preset)
            {
                return at(url).open(first).await.or(opened);
            }
            opened
        };
        timeout(limit, open).await.unwrap_or_else(|_| Err(Problem::not_answering(&app, &masked(&target.url))))
    }
}

struct Opening<'a> {
    http: &'a Http,
    url: Url,
    client: &'a ClientIdentity,
}

impl Opening<'_> {
    async fn open(&self, first: Era) -> Result<Session, Problem> {
        if self.http.app.preset.bare_requests {
            return match self.initialize(self.session(Era::Legacy)).await {
                // Such an app keeps no state, so its tools work even if it has no use for a handshake.
                Err(Failure::Refused(refusal)) if matches!(refusal.code(), Some(METHOD_NOT_FOUND | INVALID_PARAMS)) => {
                    Ok(self.session(Era::Legacy))
                }
                other => other.map_err(|failure| self.problem_of(failure)),
            };
        }
        let mut stateless = None;
        if first == Era::Modern {
            stateless = match timeout(PROBE_TIMEOUT, self.discover()).await {
                Ok(outcome) => Some(self.worth_another_try(outcome)?),
                Err(_) => None,
            };
        }
        let stateless = match stateless {
            Some(Ok(session)) => return Ok(session),
            Some(Err(failure)) => Some(failure),
            None => None,
        };
        let handshake = match self.worth_another_try(self.initialize(self.session(Era::Legacy)).await)? {
            Ok(session) => return Ok(Session { lacks: lacking(Era::Modern, stateless.as_ref()), ..session }),
            Err(failure) => failure,
        };
        let stateless = match stateless {
            Some(failure) => failure,
            None => match self.worth_another_try(self.discover().await)? {
                Ok(session) => return Ok(Session { lacks: lacking(Era::Legacy, Some(&handshake)), ..session }),
                Err(failure) => failure,
            },
        };
        self.last_resorts(handshake, stateless).await.map_err(|failure| self.problem_of(failure))
    }

    async fn last_resorts(&self, handshake: Failure, stateless: Failure) -> Result<Session, Failure> {
        let (Failure::Refused(old), Failure::Refused(new)) = (&handshake, &stateless) else { return Err(handshake) };
        let wants_stateless = old.is_stateless() || old.code() == Some(METHOD_NOT_FOUND);
        if wants_stateless && new.has_our_id && new.code() == Some(METHOD_NOT_FOUND) {
            return Ok(self.session(Era::Modern));
        }
        if wants_stateless {
            return Err(stateless);
        }
        if matches!(old.status, 400 | 404 | 405) && !new.is_stateless() {
            let mut session = self.session(Era::Legacy);
            if let Ok(Some(stream)) = timeout(PROBE_TIMEOUT, SharedStream::open(&mut session.wire)).await {
                session.shared_stream = Some(stream?);
                return self.initialize(session).await;
            }
        }
        Err(handshake)
    }

    /// Stops at a failure that another era would meet too.
    fn worth_another_try(&self, outcome: Result<Session, Failure>) -> Result<Result<Session, Failure>, Problem> {
        match outcome {
            Err(
                failure @ (Failure::NotSent(_) | Failure::Final(_) | Failure::Refused(Refusal { status: 401, .. })),
            ) => Err(self.problem_of(failure)),
            other => Ok(other),
        }
    }

    async fn discover(&self) -> Result<Session, Failure> {
        let mut session = self.session(Era::Modern);
        let ask = async || session.ask("server/discover", Object::default(), &async |_| {}).await;
        let names_ours =
            |versions: Option<Vec<String>>| versions.is_some_and(|all| all.iter().any(|one| one == MODERN_VERSION));
        let result = match ask().await {
            Err(Failure::Refused(refusal))
                if refusal.code() == Some(UNSUPPORTED_VERSION) && names_ours(refusal.supported_versions()) =>
            {
                ask().await
            }
            other => other,
        };
        let result = result?.object().unwrap_or_default();
        if !names_ours(result.read("supportedVersions")) {
            let words = format!("it does not speak protocol version {MODERN_VERSION} or any before it");
            return Err(Failure::Refused(Refusal { status: 200, error: None, has_our_id: true, words }));
        }
        session.identity = Identity::read(Era::Modern, &result, self.http.app.title());
        Ok(session)
    }

    async fn initialize(&self, mut session: Session) -> Result<Session, Failure> {
        let mut tried = vec![self.client.legacy_version.to_owned()];
        let (result, offered) = loop {
            let offered = tried[tried.len() - 1].clone();
            let ask = session.ask("initialize", self.client.initialize_params(&offered), &async |_| {});
            let refusal = match session.pumping(ask).await {
                Ok(result) => break (result.object().unwrap_or_default(), offered),
                Err(Failure::Refused(refusal)) => refusal,
                Err(failure) => return Err(failure),
            };
            tried.push(next_version(&refusal, &tried).ok_or(Failure::Refused(refusal))?);
        };
        session.identity = Identity::read(Era::Legacy, &result, self.http.app.title());
        session.version = result.read("protocolVersion").unwrap_or(offered);
        if !self.http.app.preset.bare_requests {
            session.wire.version = HeaderValue::from_str(&session.version).ok();
        }
        // Whether the app took it shows in the next request.
        let _ =
            timeout(PROBE_TIMEOUT, session.deliver(&Message::notification("notifications/initialized", None))).await;
        Ok(session)
    }

    /// A session in which nothing has been said yet.
    fn session(&self, era: Era) -> Session {
        let mut wire = Wire::new(self.http.clone(), self.url.clone());
        let mut version = self.client.legacy_version;
        if era == Era::Modern {
            version = MODERN_VERSION;
            wire.version = Some(HeaderValue::from_static(version));
            wire.is_handshake_era = false;
        }
        let identity = Identity { era, ..Identity::assumed(self.http.app.title(), None) };
        Session {
            wire,
            shared_stream: None,
            client: self.client.clone(),
            identity,
            version: version.to_owned(),
            lacks: None,
        }
    }

    fn problem_of(&self, failure: Failure) -> Problem {
        let (app, address) = (&self.http.app, masked(&self.url));
        match failure {
            Failure::NotSent(problem) | Failure::Final(problem) => problem,
            Failure::CutOff => Problem::not_answering(app, &address),
            Failure::Refused(refusal) => match (refusal.status, &refusal.error) {
                (401 | 403, _) => self.http.access_problem(&refusal),
                (200..300 | 404 | 405, None) if !refusal.has_our_id => {
                    Problem::no_endpoint_there(app, &address, refusal)
                }
                _ => Problem::handshake_refused(app, refusal),
            },
        }
    }
}

impl Session {
    /// Awaits a request while nobody else is listening, which the transport of 2024 needs somebody to do.
    pub(super) async fn pumping<T>(&self, request: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let Some(stream) = &self.shared_stream else { return request.await };
        let pump = async {
            stream.pump(&self.wire, &async |_| {}).await;
            std::future::pending().await
        };
        tokio::select! {
            outcome = request => outcome,
            never = pump => never,
        }
    }
}

/// The newest handshake version not yet offered, among those that a refusal lists or hints at.
fn next_version(refusal: &Refusal, tried: &[String]) -> Option<String> {
    let is_about_version =
        refusal.error.is_some() && !refusal.is_stateless() && refusal.words.to_lowercase().contains("version");
    let guesses = || is_about_version.then(|| LEGACY_VERSIONS.map(str::to_owned).to_vec());
    let candidates = refusal.supported_versions().or_else(guesses).filter(|_| tried.len() < LEGACY_VERSIONS.len())?;
    candidates.into_iter().filter(|version| version.as_str() < MODERN_VERSION && !tried.contains(version)).max()
}

/// A server error or a broken connection may pass, and proves nothing about the app.
fn lacking(era: Era, failure: Option<&Failure>) -> Option<Era> {
    matches!(failure, Some(Failure::Refused(refusal)) if refusal.status < 500).then_some(era)
}
