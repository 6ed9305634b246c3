//! Streamable HTTP: a POST for each message, answered by JSON or by a stream.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use bytes::Bytes;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Response};
use url::Url;

use super::event_stream::{Arrival, EventStream, messages_in};
use super::http::Http;
use super::{Failure, Refusal};
use crate::problem::Problem;
use crate::protocol::buffer::MessageBuffer;
use crate::protocol::json::Raw;
use crate::protocol::malformed::MAX_MESSAGE_BYTES;
use crate::protocol::malformed::{Flaw, Malformed};
use crate::protocol::message::{self, Message, own_id, words_of};
use crate::protocol::sse::ResumePoint;
use crate::system::text::{excerpt, without_markup};

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const ERROR_BODY_TIMEOUT: Duration = Duration::from_secs(3);
const RESUME_PAUSE: Duration = Duration::from_millis(200);
const MAX_RESUME_PAUSE: Duration = Duration::from_secs(60);
const MAX_FRUITLESS_RESUMES: u32 = 4;
const QUOTED_CHARACTERS: usize = 240;

pub struct Wire {
    pub http: Http,
    /// Where the greeting ended up, after any redirects.
    pub url: RefCell<Url>,
    pub version: Option<HeaderValue>,
    pub session_id: RefCell<Option<HeaderValue>>,
    /// Only that era has sessions, and streams that can be taken up again.
    pub is_handshake_era: bool,
}

impl Wire {
    pub fn new(http: Http, url: Url) -> Self {
        Self { http, url: RefCell::new(url), version: None, session_id: RefCell::default(), is_handshake_era: true }
    }

    /// Sends a request and returns its result. Whatever else the app says on the way goes to `hear`.
    pub async fn request(
        &self,
        id: u64,
        message: &Message,
        headers: Vec<(String, String)>,
        hear: &impl AsyncFn(Message),
    ) -> Result<Raw, Failure> {
        let response = self.post(message, headers).await?;
        if is_greeting(message) && response.status().is_success() {
            self.url.replace(response.url().clone());
            self.session_id.replace(response.headers().get(SESSION_ID).filter(|_| self.is_handshake_era).cloned());
        }
        if EventStream::is_one(&response) {
            return self.follow(id, EventStream::new(response, ResumePoint::default()), hear).await;
        }
        let status = response.status().as_u16();
        let body = self.body_of(response).await?;
        for message in message::parse(&body) {
            if let Some(outcome) = self.sort(id, status, message, hear).await {
                return outcome;
            }
        }
        Err(self.not_json_rpc(status, &body))
    }

    /// Sends a message that has no answer.
    pub async fn deliver(&self, message: &Message, headers: Vec<(String, String)>) -> Result<(), Failure> {
        self.check_still_there()?;
        let response = self.post(message, headers).await?;
        if response.status().is_success() {
            EventStream::new(response, ResumePoint::default()).release();
            return Ok(());
        }
        Err(self.refusal_of(response).await)
    }

    /// Opens the stream on which the app speaks unprompted, or takes up a broken one.
    pub async fn open_stream(&self, resume_point: ResumePoint) -> Result<EventStream, Failure> {
        self.check_still_there()?;
        let mut headers = self.headers("text/event-stream");
        if let Some(id) = resume_point.last_id.as_ref().and_then(|id| HeaderValue::from_bytes(id).ok()) {
            headers.insert("last-event-id", id);
        }
        let response = self.http.send(Method::GET, self.url(), headers, None, true).await?;
        if EventStream::is_one(&response) {
            Ok(EventStream::new(response, resume_point))
        } else {
            Err(self.refusal_of(response).await)
        }
    }

    pub async fn end_session(&self) {
        if self.session_id.borrow().is_some() && self.check_still_there().is_ok() {
            let _ = self.http.send(Method::DELETE, self.url(), self.headers("*/*"), None, true).await;
        }
    }

    /// Answers a request of the app's that cannot be passed on.
    pub async fn refuse(&self, malformed: &Malformed) {
        if let Some(id) = malformed.id.clone().filter(|_| malformed.is_request) {
            let refusal = Message::response(id, Err(malformed.error()));
            let _ = tokio::time::timeout(ERROR_BODY_TIMEOUT, self.deliver(&refusal, Vec::new())).await;
        }
    }

    pub fn url(&self) -> Url {
        self.url.borrow().clone()
    }

    /// A request has just looked the app up. Anything sent later in its wake must look again.
    fn check_still_there(&self) -> Result<(), Failure> {
        if self.http.has_moved_away() {
            Err(Failure::NotSent(Problem::not_running(&self.http.app, None)))
        } else {
            Ok(())
        }
    }

    async fn post(&self, message: &Message, extra: Vec<(String, String)>) -> Result<Response, Failure> {
        let mut headers = self.headers("application/json, text/event-stream");
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for (name, value) in extra {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
                let _ = headers.try_insert(name, value);
            }
        }
        self.http.send(Method::POST, self.url(), headers, Some(message.to_bytes()), is_greeting(message)).await
    }

    fn headers(&self, accept: &'static str) -> HeaderMap {
        let mut headers = HeaderMap::with_capacity(8);
        headers.insert(ACCEPT, HeaderValue::from_static(accept));
        headers.extend(self.version.clone().map(|version| (VERSION, version)));
        headers.extend(self.session_id.borrow().clone().map(|id| (SESSION_ID, id)));
        headers
    }

    /// Reads a request's stream up to its answer, taking the stream up again for as long as that leads somewhere.
    async fn follow(&self, id: u64, mut stream: EventStream, hear: &impl AsyncFn(Message)) -> Result<Raw, Failure> {
        let mut fruitless = 0;
        loop {
            let (opened, before) = (Instant::now(), stream.resume_point().last_id.clone());
            while let Some(arrival) = stream.next().await {
                let Arrival::Event(event) = arrival else { return Err(self.too_large(Flaw::TooLarge)) };
                for message in messages_in(event) {
                    // What a stream ends on may just have been cut short, and can be fetched again.
                    if let Err(Malformed {
                        id: Some(its),
                        is_request: false,
                        flaw: flaw @ (Flaw::NotJson { .. } | Flaw::NotJsonRpc),
                    }) = &message
                        && own_id(its) == Some(id)
                        && !stream.has_ended()
                    {
                        return Err(Failure::Final(Problem::unexpected_reply(
                            &self.http.app,
                            format_args!("it is {flaw}"),
                        )));
                    }
                    if let Some(outcome) = self.sort(id, 200, message, hear).await {
                        stream.release();
                        return outcome;
                    }
                }
            }
            let resume_point = stream.resume_point().clone();
            if resume_point.last_id != before || opened.elapsed() > Duration::from_secs(1) {
                fruitless = 0;
            }
            stream = loop {
                fruitless += 1;
                if !self.is_handshake_era || resume_point.last_id.is_none() || fruitless > MAX_FRUITLESS_RESUMES {
                    return Err(Failure::CutOff);
                }
                tokio::time::sleep(resume_point.retry.unwrap_or(RESUME_PAUSE * fruitless).min(MAX_RESUME_PAUSE)).await;
                match self.open_stream(resume_point.clone()).await {
                    Ok(stream) => break stream,
                    // 409: the app has not yet noticed that the old stream is gone.
                    Err(Failure::Refused(refusal)) if refusal.is_client_error() && refusal.status != 409 => {
                        return Err(Failure::CutOff);
                    }
                    Err(_) => {}
                }
            };
        }
    }

    /// The outcome of request `id`, if this message settles it.
    async fn sort(
        &self,
        id: u64,
        status: u16,
        message: Result<Message, Malformed>,
        hear: &impl AsyncFn(Message),
    ) -> Option<Result<Raw, Failure>> {
        let is_ours = |other: &Option<Raw>| other.as_ref().and_then(own_id) == Some(id);
        match message {
            Ok(Message::Response { id, reply: Ok(result) }) => is_ours(&id).then_some(Ok(result)),
            // An error can be about no other request here, whatever id it has.
            Ok(Message::Response { id, reply: Err(error) }) => Some(Err(self.refusal(status, error, is_ours(&id)))),
            Ok(message) => {
                hear(message).await;
                None
            }
            Err(Malformed { flaw: flaw @ (Flaw::TooLarge | Flaw::TooDeep), .. }) => Some(Err(self.too_large(flaw))),
            Err(malformed) => {
                self.refuse(&malformed).await;
                None
            }
        }
    }

    async fn body_of(&self, mut response: Response) -> Result<Bytes, Failure> {
        let (size, is_success) = (response.content_length().unwrap_or(0), response.status().is_success());
        if size > MAX_MESSAGE_BYTES as u64 {
            return Err(self.too_large(Flaw::TooLarge));
        }
        let mut body = MessageBuffer::expecting(size as usize);
        let read = async {
            while !body.has_overflowed() {
                let Some(chunk) = response.chunk().await.map_err(|_| Failure::CutOff)? else { break };
                body.push(&chunk);
            }
            Ok::<(), Failure>(())
        };
        if is_success {
            read.await?;
        } else {
            // The status says enough, so an error page is not waited for.
            let _ = tokio::time::timeout(ERROR_BODY_TIMEOUT, read).await;
        }
        body.take().map_err(|malformed| self.too_large(malformed.flaw))
    }

    async fn refusal_of(&self, response: Response) -> Failure {
        let status = response.status().as_u16();
        let body = tokio::time::timeout(ERROR_BODY_TIMEOUT, self.body_of(response))
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default();
        match message::parse(&body).pop() {
            Some(Ok(Message::Response { reply: Err(error), .. })) => self.refusal(status, error, false),
            _ => self.not_json_rpc(status, &body),
        }
    }

    pub fn refusal(&self, status: u16, error: Raw, has_our_id: bool) -> Failure {
        let words = excerpt(&self.http.scrubbed(&words_of(&error)), QUOTED_CHARACTERS);
        let error = error.with_strings(|text| self.http.scrubbed(text));
        Failure::Refused(Refusal { status, error: Some(error), has_our_id, words })
    }

    fn not_json_rpc(&self, status: u16, body: &[u8]) -> Failure {
        let start = self.http.scrubbed(&String::from_utf8_lossy(&body[..body.len().min(64 * 1024)]));
        let words = excerpt(&without_markup(&start), QUOTED_CHARACTERS);
        Failure::Refused(Refusal { status, error: None, has_our_id: false, words })
    }

    pub fn too_large(&self, flaw: Flaw) -> Failure {
        Failure::Final(Problem::reply_too_large(&self.http.app, flaw))
    }
}

fn is_greeting(message: &Message) -> bool {
    matches!(message, Message::Request { method, .. } if method == "initialize" || method == "server/discover")
}
