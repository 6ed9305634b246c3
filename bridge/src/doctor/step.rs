//! One link of the chain, as the command line prints it and the window reads it.

use serde::{Deserialize, Serialize};

use crate::problem::Problem;

/// In the order in which they are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Link {
    Settings,
    DiscoveryFile,
    Address,
    Tls,
    Token,
    Handshake,
    Tools,
    Clients,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    /// It does not apply to this connection, or a later link broke before it could be judged.
    Skipped,
    /// The app works, but something else wants doing.
    Warning,
    /// The last step: nothing after it was checked.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub id: Link,
    pub title: String,
    pub outcome: Verdict,
    /// What was found. With a problem, this is its sentence.
    pub detail: String,
    pub problem: Option<Problem>,
    /// Only on the step that counts them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_count: Option<usize>,
}

impl Step {
    pub(super) fn new(id: Link, outcome: Verdict, detail: impl Into<String>) -> Self {
        let title = match id {
            Link::Settings => "Settings",
            Link::DiscoveryFile => "Discovery file",
            Link::Address => "Address",
            Link::Tls => "Secure connection",
            Link::Token => "Access token",
            Link::Handshake => "Handshake",
            Link::Tools => "Tools",
            Link::Clients => "Clients",
        };
        Self { id, title: title.to_owned(), outcome, detail: detail.into(), problem: None, tool_count: None }
    }

    pub(super) fn with_problem(id: Link, outcome: Verdict, problem: Problem) -> Self {
        let step = Self::new(id, outcome, &problem.sentence);
        Self { problem: Some(problem), ..step }
    }
}
