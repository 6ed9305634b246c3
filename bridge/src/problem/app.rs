//! Words for what can go wrong between the bridge and an app.

use std::fmt::Display;

use super::{Problem, ProblemKind};
use crate::connection::Connection;

const CHECK_THE_ADDRESS: &str = "Check the address under Advanced in Footbridge.";

impl Problem {
    pub(crate) fn not_running(app: &Connection, address: Option<&str>) -> Self {
        let title = app.title();
        let sentence = match address {
            Some(address) => format!("{title} is not running at {address}, or its server is turned off."),
            None => format!("{title} is not running, or its server is turned off."),
        };
        Self::new(ProblemKind::NotRunning, sentence, app.how_to_start())
    }

    pub(crate) fn unreachable(app: &Connection, address: &str, why: impl Display) -> Self {
        Self::new(
            ProblemKind::NotRunning,
            format!("{} cannot be reached at {address}: {why}.", app.title()),
            format!("Check that its computer is on and that the address is right. {}", app.how_to_start()),
        )
    }

    pub(crate) fn local_network_denied(app: &Connection, address: &str) -> Self {
        Self::new(
            ProblemKind::LocalNetworkDenied,
            format!(
                "{} cannot be reached at {address}. macOS may be keeping Claude off your local network.",
                app.title()
            ),
            "Open System Settings › Privacy & Security › Local Network, turn on Footbridge and Claude (or your \
             terminal), and restart Claude. If they are on already, check that the other computer is on.",
        )
    }

    pub(crate) fn not_answering(app: &Connection, address: &str) -> Self {
        let title = app.title();
        Self::new(
            ProblemKind::NotAnswering,
            format!("{title} does not answer at {address}."),
            format!("See whether {title} is busy or waiting on a dialog, then try again. If not, restart it."),
        )
    }

    pub(crate) fn token_rejected(app: &Connection, sent_one: bool, reply: impl Display) -> Self {
        let title = app.title();
        let sentence = if sent_one {
            format!("{title} did not accept the access token ({reply}).")
        } else {
            format!("{title} needs an access token ({reply}).")
        };
        Self::new(ProblemKind::TokenRejected, sentence, app.how_to_fix_token())
    }

    pub(crate) fn certificate_untrusted(app: &Connection, fingerprint: &str) -> Self {
        Self::new(
            ProblemKind::CertificateUntrusted,
            format!(
                "{} uses a self-signed or otherwise untrusted certificate (SHA-256 fingerprint {fingerprint}).",
                app.title()
            ),
            how_to_trust(app),
        )
    }

    pub(crate) fn certificate_changed(app: &Connection, fingerprint: &str) -> Self {
        Self::new(
            ProblemKind::CertificateChanged,
            format!(
                "The certificate of {} has changed since you trusted it (its SHA-256 fingerprint is now {fingerprint}).",
                app.title()
            ),
            how_to_trust(app),
        )
    }

    pub(crate) fn secure_connection_failed(app: &Connection, address: &str, why: impl Display) -> Self {
        Self::new(
            ProblemKind::SecureConnectionFailed,
            format!("No secure connection could be made to {} at {address}: {why}.", app.title()),
            "If the app does not use HTTPS, start its address with http:// under Advanced in Footbridge.",
        )
    }

    pub(crate) fn redirected(app: &Connection, to: &str) -> Self {
        Self::new(
            ProblemKind::Redirected,
            format!("{} answered with a redirect to {to}, which Footbridge did not follow.", app.title()),
            "If that address is right, enter it under Advanced in Footbridge.",
        )
    }

    pub(crate) fn no_endpoint_there(app: &Connection, address: &str, reply: impl Display) -> Self {
        Self::new(
            ProblemKind::NoEndpointThere,
            format!("Something is running at {address}, but it is not the MCP server of {} ({reply}).", app.title()),
            format!("{} {CHECK_THE_ADDRESS}", app.how_to_start()),
        )
    }

    pub(crate) fn handshake_refused(app: &Connection, reply: impl Display) -> Self {
        let title = app.title();
        Self::new(
            ProblemKind::HandshakeRefused,
            format!("{title} refused to start a conversation ({reply})."),
            format!("Try again in a moment. If it keeps happening, restart or update {title}."),
        )
    }

    pub(crate) fn name_refused(app: &Connection, reply: impl Display) -> Self {
        let title = app.title();
        Self::new(
            ProblemKind::NoEndpointThere,
            format!("{title} does not let itself be reached under this address ({reply})."),
            format!("Enter the address exactly as {title} shows it, or allow this one in its settings."),
        )
    }

    pub(crate) fn unexpected_reply(app: &Connection, reply: impl Display) -> Self {
        let title = app.title();
        Self::new(
            ProblemKind::UnexpectedReply,
            format!("{title} did not give a proper answer ({reply})."),
            format!("If this was an action, its outcome is unknown: check in {title} before trying again."),
        )
    }

    pub(crate) fn cut_off(app: &Connection) -> Self {
        let title = app.title();
        Self::new(
            ProblemKind::CutOff,
            format!("The connection to {title} ended before it answered, so the outcome is unknown."),
            format!("The request may have run. Check in {title} before trying again."),
        )
    }

    pub(crate) fn reply_too_large(app: &Connection, limit: impl Display) -> Self {
        Self::new(
            ProblemKind::TooLarge,
            format!("The answer from {} is too large to pass on: it is {limit}.", app.title()),
            "The request itself may have run. Ask for less at a time.",
        )
    }

    pub(crate) fn tools_unknown(app: &Connection, why: &str) -> Self {
        let title = app.title();
        Self::new(
            ProblemKind::ToolBlocked,
            format!(
                "This call was not run: Footbridge must check it against the user's permissions, and {title} did not list its tools. {why}"
            ),
            format!("Try again in a moment. If it keeps happening, restart {title}."),
        )
    }

    /// The same problem without what it quotes of a reply's body, which may hold a result or repeat a secret.
    pub(crate) fn without_the_apps_words(&self) -> Self {
        let status = self.sentence.split_once("(HTTP ").and_then(|(before, rest)| Some((before, rest.get(..3)?)));
        let sentence =
            status.map_or_else(|| self.sentence.clone(), |(before, status)| format!("{before}(HTTP {status})."));
        Self { sentence, ..self.clone() }
    }

    pub(crate) fn unusable_tool(app: &Connection, tool: &str, why: impl Display) -> Self {
        let title = app.title();
        Self::new(
            ProblemKind::UnexpectedReply,
            format!("The tool \"{tool}\" of {title} cannot be used: {why}."),
            format!("Update {title}, or tell its makers."),
        )
    }

    pub(crate) fn question_unanswered(app: &Connection, why: impl Display) -> Self {
        let title = app.title();
        Self::new(
            ProblemKind::QuestionUnanswered,
            format!("{title} asked a question that could not be answered: {why}."),
            format!("Check in {title} how far the request got before trying again."),
        )
    }

    pub(crate) fn bug() -> Self {
        Self::new(
            ProblemKind::CutOff,
            "Footbridge failed while handling this request, so the outcome is unknown.",
            "Check in the app before trying again, and please report this as a bug.",
        )
    }

    pub(crate) fn shutting_down() -> Self {
        Self::new(
            ProblemKind::ShuttingDown,
            "Footbridge was closed before the app answered, so the outcome is unknown.",
            "Check in the app before trying again.",
        )
    }
}

fn how_to_trust(app: &Connection) -> String {
    match app.name() {
        Some(name) => {
            format!("If it is yours, trust it under Advanced in Footbridge, or run `footbridge trust {name}`.")
        }
        None => "If it is yours, save the connection with `footbridge add NAME --endpoint ADDRESS`, then run \
                 `footbridge trust NAME`."
            .to_owned(),
    }
}
