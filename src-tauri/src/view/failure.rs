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
        Self { sentence: for_the_window(sentence), next_step: for_the_window(next_step), remedy, file: None }
    }
}

/// Leaves out the asides that the button stands in for: commands, flags and a certificate's fingerprint.
fn for_the_window(mut text: String) -> String {
    const ASIDES: [(&str, &str); 5] = [
        (", or run `", "`"),
        (", run `", "FOOTBRIDGE_TOKEN"),
        (" (--", ")"),
        (" (SHA-256 fingerprint ", ")"),
        (" (its SHA-256 fingerprint ", ")"),
    ];
    for (opening, closing) in ASIDES {
        if let Some((before, rest)) = text.split_once(opening)
            && let Some((_, after)) = rest.split_once(closing)
        {
            text = format!("{before}{after}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_shows_a_problems_words_without_their_commands() {
        let shown = |text: &str| for_the_window(text.to_owned());
        assert_eq!(shown("Enter it here, or run `footbridge token set x`. Look there."), "Enter it here. Look there.");
        assert_eq!(shown("Replace it (--force), or rename it."), "Replace it, or rename it.");
        assert_eq!(shown("It is untrusted (SHA-256 fingerprint AA:BB)."), "It is untrusted.");
        assert_eq!(shown("It was refused (HTTP 401) (--"), "It was refused (HTTP 401) (--");
    }
}
