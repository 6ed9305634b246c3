//! A `Problem`, and the one button that goes with it.

use std::path::Path;

use footbridge::internal::{Problem, ProblemKind};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub sentence: String,
    pub next_step: String,
    pub remedy: Remedy,
    pub file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Remedy {
    Retry,
    Token,
    Address,
    Certificate,
    Advanced,
    ShowFile,
    /// Overwrite an entry that Footbridge did not write.
    Replace,
}

impl Failure {
    /// For a problem that is put right by opening a file.
    pub fn in_file(problem: Problem, file: &Path) -> Self {
        Self { remedy: Remedy::ShowFile, file: Some(file.display().to_string()), ..problem.into() }
    }
}

impl From<Problem> for Failure {
    fn from(Problem { kind, sentence, next_step }: Problem) -> Self {
        use ProblemKind::*;
        let remedy = match kind {
            BadToken | TokenMissing | TokenRejected => Remedy::Token,
            NoAddress | BadAddress | SecureConnectionFailed | Redirected | NoEndpointThere => Remedy::Address,
            CertificateUntrusted | CertificateChanged => Remedy::Certificate,
            TokenNotLocal => Remedy::Advanced,
            EntryTaken => Remedy::Replace,
            _ => Remedy::Retry,
        };
        Self { sentence, next_step, remedy, file: None }
    }
}
