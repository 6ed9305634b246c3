//! A conversation with an app, in whichever era and transport it speaks.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::event_stream::{Arrival, messages_in};
use super::http_sse::SharedStream;
use super::wire::Wire;
use super::{Failure, Refusal, Target};
use crate::connection::Connection;
use crate::connection::address::masked;
use crate::problem::Problem;
use crate::protocol::era::{Era, LogLevel};
use crate::protocol::headers::{self, ParamHeader};
use crate::protocol::identity::{ClientIdentity, Identity};
use crate::protocol::json::{Object, Raw};
use crate::protocol::lists::List;
use crate::protocol::malformed::MAX_MESSAGE_BYTES;
use crate::protocol::message::{METHOD_NOT_FOUND, Message};
use crate::protocol::request::Request;
use crate::protocol::sse::ResumePoint;
use crate::protocol::translate;

const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
const LIST_TIMEOUT: Duration = Duration::from_secs(25);
const MAX_PAGES: usize = 2000;

/// The bridge numbers all it sends, so that nobody's ids collide and no peer has to repeat an odd one exactly.
pub fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub struct Session {
    pub(super) wire: Wire,
    pub(super) shared_stream: Option<SharedStream>,
    pub client: ClientIdentity,
    pub identity: Identity,
    pub version: String,
    /// The era that the app was offered first and turned down.
    pub lacks: Option<Era>,
}

impl Session {
    pub fn era(&self) -> Era {
        self.identity.era
    }

    pub fn app(&self) -> &Connection {
        &self.wire.http.app
    }

    pub fn target(&self) -> &Target {
        &self.wire.http.target
    }

    /// Whether the app would notice, and say, that it had forgotten this conversation.
    pub fn is_stateful(&self) -> bool {
        self.wire.session_id.borrow().is_some() || self.shared_stream.is_some()
    }

    /// Sends a request in the app's era. The result is in that era too.
    pub async fn request(
        &self,
        id: u64,
        request: &Request,
        mirrors: &[ParamHeader],
        log_level: Option<LogLevel>,
        hear: &impl AsyncFn(Message),
    ) -> Result<Raw, Failure> {
        let params = translate::params(request, self.era(), &self.client, log_level);
        let message = Message::Request { id: Raw::of(id), method: request.method.clone(), params };
        match (&self.shared_stream, self.era()) {
            (Some(stream), _) => stream.request(&self.wire, id, &message).await,
            (None, Era::Legacy) => self.wire.request(id, &message, Vec::new(), hear).await,
            (None, Era::Modern) => self.wire.request(id, &message, headers::of_request(request, mirrors), hear).await,
        }
    }

    /// One of the bridge's own requests.
    pub async fn ask(&self, method: &str, fields: Object, hear: &impl AsyncFn(Message)) -> Result<Raw, Failure> {
        self.request(next_id(), &Request::own(method, fields), &[], None, hear).await
    }

    /// Sends a notification or a response, neither of which the stateless era has over HTTP.
    pub async fn deliver(&self, message: &Message) -> Result<(), Failure> {
        let is_unwanted = self.app().preset.bare_requests && matches!(message, Message::Notification { .. });
        if self.era() == Era::Modern || is_unwanted {
            return Ok(());
        }
        self.wire.deliver(message, Vec::new()).await
    }

    /// A whole list, page by page.
    pub async fn list(&self, list: List, hear: &impl AsyncFn(Message)) -> Result<Vec<Raw>, Failure> {
        let unexpected = |what| Failure::Final(Problem::unexpected_reply(self.app(), what));
        let pages = async {
            let (mut items, mut cursor, mut cursors, mut size) = (Vec::new(), None, HashSet::new(), 0);
            for _ in 0..MAX_PAGES {
                let result = match self.ask(list.method(), Object::default().with("cursor", cursor), hear).await {
                    Err(Failure::Refused(refusal)) if self.is_not_offered(list, refusal.code()) => return Ok(items),
                    other => other?,
                };
                let page = list.page(&result).ok_or_else(|| unexpected("its list has the wrong shape"))?;
                items.extend(page.items);
                let Some(next) = page.next else { return Ok(items) };
                size += result.bytes().len();
                cursor = Some(Raw::of(&next));
                if size > MAX_MESSAGE_BYTES || !cursors.insert(next) {
                    break;
                }
            }
            Err(unexpected("its list never ends"))
        };
        let silent = |_| Err(Failure::Final(Problem::not_answering(self.app(), &masked(&self.target().url))));
        tokio::time::timeout(LIST_TIMEOUT, pages).await.unwrap_or_else(silent)
    }

    /// Whether an error to a list only means that the app has none of that kind.
    pub fn is_not_offered(&self, list: List, code: Option<i64>) -> bool {
        code == Some(METHOD_NOT_FOUND) && (list != List::Tools || !self.identity.offers(list.capability()))
    }

    /// Whether a refusal means that the app no longer knows this session.
    ///
    /// Apps word that in many ways, and a tool's own error may use the same words. What tells them apart is whether a
    /// harmless request is now refused alike.
    pub async fn is_lost(&self, refusal: &Refusal) -> bool {
        if refusal.is_about_the_request() {
            return false;
        }
        match self.probe().await {
            Some(Ok(_)) => false,
            Some(Err(Failure::Refused(again))) if refusal.is_like(&again) => true,
            // With no second opinion, only the wording of the specification and the SDKs is believed.
            _ => self.is_stateful() && refusal.is_from_the_door() && refusal.mentions_session(),
        }
    }

    pub async fn takes_requests(&self) -> bool {
        match self.probe().await {
            Some(Err(Failure::Refused(refusal))) => refusal.code() == Some(METHOD_NOT_FOUND),
            outcome => outcome.is_some_and(|outcome| outcome.is_ok()),
        }
    }

    /// Not `ping`, which some apps answer without looking at the session.
    async fn probe(&self) -> Option<Result<Raw, Failure>> {
        tokio::time::timeout(PROBE_TIMEOUT, self.ask(List::Tools.method(), Object::default(), &async |_| {})).await.ok()
    }

    /// Hears what a handshake-era app says unprompted, until its stream ends.
    pub async fn listen(&self, resume_point: &mut ResumePoint, hear: &impl AsyncFn(Message)) -> Result<(), Failure> {
        if let Some(stream) = &self.shared_stream {
            stream.pump(&self.wire, hear).await;
            return Err(Failure::NotSent(Problem::cut_off(self.app())));
        }
        let mut stream = self.wire.open_stream(resume_point.clone()).await?;
        while let Some(arrival) = stream.next().await {
            let Arrival::Event(event) = arrival else { continue };
            for message in messages_in(event) {
                match message {
                    Ok(message) => hear(message).await,
                    Err(malformed) => self.wire.refuse(&malformed).await,
                }
            }
        }
        resume_point.clone_from(stream.resume_point());
        Ok(())
    }

    /// Gives up on answers that only `listen` could have brought.
    pub fn stop_listening(&self) {
        self.shared_stream.iter().for_each(SharedStream::close);
    }

    pub async fn end(&self) {
        self.wire.end_session().await;
    }

    /// The words for a failure that is not a JSON-RPC error to pass on.
    pub fn problem_of(&self, failure: Failure) -> Problem {
        match failure {
            Failure::NotSent(problem) | Failure::Final(problem) => problem,
            Failure::CutOff => Problem::cut_off(self.app()),
            Failure::Refused(refusal @ Refusal { status: 401 | 403, .. }) => self.wire.http.access_problem(&refusal),
            Failure::Refused(refusal) => Problem::unexpected_reply(self.app(), refusal),
        }
    }
}
