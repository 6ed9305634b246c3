//! An HTTP response read as server-sent events.

use reqwest::Response;
use reqwest::header::CONTENT_TYPE;

use crate::protocol::malformed::Malformed;
use crate::protocol::message::{self, Message};
use crate::protocol::sse::{Event, Parser, ResumePoint};

pub struct EventStream {
    /// `None` once it has ended, cleanly or not.
    response: Option<Response>,
    parser: Parser,
}

pub enum Arrival {
    Event(Event),
    /// The event being read has passed the size limit. Reading on skips to its end.
    Overflow,
}

impl EventStream {
    pub fn is_one(response: &Response) -> bool {
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.as_bytes().get(..17));
        response.status().is_success() && kind.is_some_and(|kind| kind.eq_ignore_ascii_case(b"text/event-stream"))
    }

    pub fn new(response: Response, resume_point: ResumePoint) -> Self {
        let mut parser = Parser::default();
        parser.resume_point = resume_point;
        Self { response: Some(response), parser }
    }

    pub fn resume_point(&self) -> &ResumePoint {
        &self.parser.resume_point
    }

    pub fn has_ended(&self) -> bool {
        self.response.is_none()
    }

    /// Loses nothing if it is cancelled.
    pub async fn next(&mut self) -> Option<Arrival> {
        loop {
            if let Some(event) = self.parser.events.pop_front() {
                return Some(Arrival::Event(event));
            }
            let had_overflowed = self.parser.has_overflowed();
            match self.response.as_mut()?.chunk().await {
                Ok(Some(chunk)) => self.parser.feed(&chunk),
                Ok(None) | Err(_) => {
                    self.response = None;
                    self.parser.finish();
                }
            }
            if self.parser.has_overflowed() && !had_overflowed && self.parser.events.is_empty() {
                return Some(Arrival::Overflow);
            }
        }
    }

    /// Lets the stream run out in the background, so that its connection can be used again.
    pub fn release(self) {
        let Some(mut response) = self.response else { return };
        let run_out = async move { while let Ok(Some(_)) = response.chunk().await {} };
        tokio::spawn(tokio::time::timeout(std::time::Duration::from_secs(1), run_out));
    }
}

pub fn messages_in(event: Event) -> Vec<Result<Message, Malformed>> {
    match event.data {
        _ if !matches!(event.name.as_str(), "" | "message" | "error") => Vec::new(),
        Ok(data) => message::parse(&data),
        Err(malformed) => vec![Err(malformed)],
    }
}
