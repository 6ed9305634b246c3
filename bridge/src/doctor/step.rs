//! One link of the chain, as the command line prints it and the window reads it.

use serde::{Deserialize, Serialize};

use crate::problem::{Problem, Reader};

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
pub struct Step {
    pub id: Link,
    pub outcome: Verdict,
    /// What was found, unless there is a problem.
    finding: String,
    pub problem: Option<Problem>,
    /// Only on the step that counts them.
    pub tool_count: Option<usize>,
}

impl Step {
    pub(super) fn new(id: Link, outcome: Verdict, finding: impl Into<String>) -> Self {
        Self { id, outcome, finding: finding.into(), problem: None, tool_count: None }
    }

    pub(super) fn with_problem(id: Link, outcome: Verdict, problem: Problem) -> Self {
        Self { problem: Some(problem), ..Self::new(id, outcome, "") }
    }

    pub(super) fn with_tool_count(self, count: usize) -> Self {
        Self { tool_count: Some(count), ..self }
    }

    pub fn title(&self) -> &'static str {
        match self.id {
            Link::Settings => "Settings",
            Link::DiscoveryFile => "Discovery file",
            Link::Address => "Address",
            Link::Tls => "Secure connection",
            Link::Token => "Access token",
            Link::Handshake => "Handshake",
            Link::Tools => "Tools",
            Link::Clients => "Clients",
        }
    }

    pub fn detail(&self, reader: Reader) -> String {
        self.problem.as_ref().map_or_else(|| self.finding.clone(), |problem| problem.report(reader).sentence)
    }
}
