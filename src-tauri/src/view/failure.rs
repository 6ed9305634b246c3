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
        // These buttons ask on the spot, so there is nowhere to send the user.
        let asks_here = matches!(remedy, Remedy::Token | Remedy::Address | Remedy::Certificate);
        let next_step =
            next_step.replace(" under Advanced in Footbridge", if asks_here { "" } else { " under Advanced" });
        Self { sentence: for_the_window(sentence), next_step: for_the_window(next_step), remedy, file: None }
    }
}

/// Leaves out the asides that are for the command line, and a certificate's fingerprint, which has its own dialog.
fn for_the_window(mut text: String) -> String {
    const ASIDES: [(&str, &str); 7] = [
        (", or run `", "`"),
        (", run `", "FOOTBRIDGE_TOKEN"),
        (", or give --", "--discovery-file"),
        (", or give this connection", "another name"),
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

    #[test]
    fn the_next_step_names_only_what_the_window_offers() {
        let next = |kind, text: &str| Failure::from(Problem::new(kind, "", text)).next_step;
        let no_address = "Enter its address under Advanced in Footbridge, or give --endpoint or --discovery-file.";
        assert_eq!(next(ProblemKind::NoAddress, no_address), "Enter its address.");
        assert_eq!(
            next(ProblemKind::TokenNotLocal, "Pick it under Advanced in Footbridge."),
            "Pick it under Advanced."
        );
        let taken = "Replace it (--force), or give this connection another name.";
        assert_eq!(next(ProblemKind::EntryTaken, taken), "Replace it.");
    }
}
