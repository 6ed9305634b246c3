//! The ways a request to an app ends without a result, told apart by whether it may have run.

use std::fmt;

use crate::problem::Problem;
use crate::protocol::json::Raw;
use crate::protocol::message::{
    HEADER_MISMATCH, INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, MISSING_CAPABILITY, RESOURCE_NOT_FOUND,
    UNSUPPORTED_VERSION, code_of,
};

#[derive(Clone, Debug)]
pub enum Failure {
    /// No byte of the request reached the app.
    NotSent(Problem),
    /// The app answered, but not with a result.
    Refused(Refusal),
    /// The connection broke; the request may have run.
    CutOff,
    /// Trying again would end the same way.
    Final(Problem),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub status: u16,
    /// The JSON-RPC error, if there was one.
    pub error: Option<Raw>,
    pub has_our_id: bool,
    /// The start of what the app said, fit to be shown.
    pub words: String,
}

impl Refusal {
    pub fn code(&self) -> Option<i64> {
        self.error.as_ref().and_then(code_of)
    }

    pub fn mentions_session(&self) -> bool {
        let words = self.words.to_lowercase();
        ["session", "initializ", "initialis", "handshake"].iter().any(|word| words.contains(word))
    }

    /// Whether only an app of the stateless era would say this.
    pub fn is_stateless(&self) -> bool {
        matches!(self.code(), Some(HEADER_MISMATCH | MISSING_CAPABILITY | UNSUPPORTED_VERSION))
    }

    /// Whether it is about this one request or this one moment, and so says nothing of the session.
    pub fn is_about_the_request(&self) -> bool {
        let is_specific =
            matches!(self.code(), Some(METHOD_NOT_FOUND | INVALID_PARAMS | RESOURCE_NOT_FOUND | MISSING_CAPABILITY));
        let is_passing = matches!(self.status, 413 | 429 | 502..=504);
        (is_passing || (self.has_our_id && is_specific)) && !self.mentions_session()
    }

    /// Whether HTTP or the specification itself says that the request was turned away before anything ran.
    pub fn is_from_the_door(&self) -> bool {
        (self.is_client_error() && !self.has_our_id) || self.code() == Some(UNSUPPORTED_VERSION)
    }

    /// Whether it may as well be a failure part-way through the request, with nothing to say otherwise.
    pub fn reads_as_a_crash(&self) -> bool {
        !self.mentions_session() && (self.status >= 500 || self.code() == Some(INTERNAL_ERROR))
    }

    pub fn is_client_error(&self) -> bool {
        (400..500).contains(&self.status)
    }

    /// Whether two requests were refused for one reason.
    pub fn is_like(&self, other: &Self) -> bool {
        // The words may quote a request's id or the time.
        let letters = |refusal: &Self| refusal.words.replace(|c: char| c.is_ascii_digit(), "");
        let say_the_same = letters(self) == letters(other) || (self.mentions_session() && other.mentions_session());
        let is_door = self.is_client_error() && !other.is_about_the_request();
        self.status == other.status && (is_door || (self.code() == other.code() && say_the_same))
    }

    /// The versions that the app says it would take.
    pub fn supported_versions(&self) -> Option<Vec<String>> {
        self.error.as_ref()?.member("data")?.member("supported")?.parse()
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.words.as_str() {
            "" => write!(f, "HTTP {} with an empty body", self.status),
            words => write!(f, "HTTP {}: {words}", self.status),
        }
    }
}
