//! The one failure type. Claude, the command line, the tray and the window all show its words.

mod app;
mod clients;
mod setup;

use std::fmt;

use serde::{Deserialize, Serialize};

/// What went wrong, as far as choosing the next step goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    UnknownConnection,
    ConnectionExists,
    BadName,
    BadInput,
    NoAddress,
    BadAddress,
    SettingsUnreadable,
    SettingsNewer,
    FileUnreadable,
    FileUnwritable,
    ClientFileBroken,
    EntryTaken,
    NeedsRepair,
    GuardsBypassed,
    NotSetUp,
    DiscoveryFileUnreadable,
    TokenNotLocal,
    BadToken,
    KeychainUnavailable,
    TokenMissing,
    TokenRejected,
    NotRunning,
    NotAnswering,
    LocalNetworkDenied,
    CertificateUntrusted,
    CertificateChanged,
    SecureConnectionFailed,
    Redirected,
    NoEndpointThere,
    HandshakeRefused,
    UnexpectedReply,
    CutOff,
    TooLarge,
    ToolBlocked,
    RateLimited,
    QuestionUnanswered,
    ShuttingDown,
}

/// A failure in plain words, with what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub kind: ProblemKind,
    pub sentence: String,
    pub next_step: String,
}

impl Problem {
    pub fn new(kind: ProblemKind, sentence: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { kind, sentence: sentence.into(), next_step: next_step.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.sentence, self.next_step)
    }
}

impl std::error::Error for Problem {}
