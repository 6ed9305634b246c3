//! Why an app does not let Footbridge in, and why signing in to it failed.

use serde::{Deserialize, Serialize};

use super::explanation::{AppFacts, Explanation, ProblemKind as Kind, Reader, Remedy, Retry};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HttpReply {
    pub status: u16,
    /// The start of what the app said, without secrets.
    pub excerpt: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sign_in: Option<SignInNeed>,
}

/// Where the token that an app wants would have to be put.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TokenOrigin {
    Variable(String),
    /// A flag or variable leads away from the address that the saved token belongs to.
    Diverted,
    Keychain,
    SignIn(SignInNeed),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SignInNeed {
    First,
    Again,
    /// The sign-in lacks a scope that a request needs.
    MoreAccess,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SignInError {
    NotOffered,
    /// The server registers no clients by itself.
    NeedsClient,
    /// The client id that was given belongs to another server than the app now names.
    OtherIssuer,
    NoPkce,
    UnsafeAddress(String),
    WrongResource,
    WrongIssuer,
    /// The server's error code.
    Declined(String),
    TimedOut,
    /// What the server said.
    Refused(String),
    ServerAway(String),
}

impl HttpReply {
    pub(super) fn quoted(&self, reader: Reader) -> String {
        let status = self.status;
        match self.excerpt.as_str() {
            _ if reader == Reader::Record => format!("HTTP {status}"),
            "" => format!("HTTP {status} with an empty body"),
            words => format!("HTTP {status}: {words}"),
        }
    }
}

impl TokenOrigin {
    /// Explains a 401. A credential that was refused is on record, and no try offers it again unasked.
    pub(super) fn explain(&self, app: &AppFacts, was_sent: bool, reader: Reader) -> Explanation {
        let word = &app.token_word;
        let enter = match (self, &app.name) {
            (Self::SignIn(need), _) => return need.explain(app, reader),
            (Self::Variable(variable), _) => {
                format!("Correct the token in {variable}, or in the extension's settings.")
            }
            (Self::Diverted, _) => {
                "A saved token goes only to the saved address. For this one, put the token in FOOTBRIDGE_TOKEN.".into()
            }
            (Self::Keychain, Some(_)) => {
                let what = reader.pick(word, "token");
                format!("Enter the {what}{}{}.", reader.under_advanced(), reader.or_run(app.command("token set")))
            }
            (Self::Keychain, None) => "Put the token in the FOOTBRIDGE_TOKEN environment variable.".into(),
        };
        let what = if was_sent { "did not accept the access token" } else { "needs an access token" };
        let in_its_words = if was_sent { "did not accept the" } else { "needs its" };
        let (refused, needed) =
            if word.ends_with("key") { ("Key refused", "Needs a key") } else { ("Token refused", "Needs a token") };
        let next_step = format!("{enter} {}", app.token_hint);
        let rejected = Explanation::new(Kind::TokenRejected, Retry::WhenMended, format!("{app} {what} (HTTP 401)."))
            .headline(format!("{app} {in_its_words} {word}."))
            .remedy(Remedy::EnterToken);
        if was_sent {
            rejected.label(refused).otherwise(Remedy::TryAgain).next(next_step)
        } else if app.name.is_none() || !(app.signs_in || (app.is_unknown && reader != Reader::Window)) {
            rejected.label(needed).next(next_step)
        } else {
            let command = reader.pick("", format!(" (`{}`)", app.command("login")));
            let next_step = format!("{next_step} If it has none, sign in instead{command}.");
            rejected.label(needed).otherwise(Remedy::SignIn).next(next_step)
        }
    }
}

impl SignInNeed {
    fn explain(self, app: &AppFacts, reader: Reader) -> Explanation {
        let who = if reader == Reader::Claude { "The user needs" } else { "You need" };
        let why = match self {
            Self::First => "",
            Self::Again => " again",
            Self::MoreAccess => " again, to allow more than before",
        };
        let next_step = match &app.name {
            Some(name) => reader.pick(
                "It takes a moment in your browser, and Footbridge then stays signed in.",
                format!(
                    "Open Footbridge and click Sign in, or run `footbridge login {name}`. Nothing needs restarting."
                ),
            ),
            None => {
                "Save the app with `footbridge add NAME --endpoint ADDRESS`, then run `footbridge login NAME`.".into()
            }
        };
        Explanation::new(Kind::TokenRejected, Retry::WhenMended, format!("{who} to sign in to {app}{why}."))
            .label("Sign in")
            .remedy(Remedy::SignIn)
            .next(next_step)
    }
}

impl SignInError {
    pub(super) fn explain(&self, app: &AppFacts, reader: Reader) -> Explanation {
        let failed = |sentence: String| {
            Explanation::new(Kind::SignInFailed, Retry::Backoff, sentence).label("Cannot renew sign-in")
        };
        let needs_client = |sentence| {
            let how = reader.pick("enter it here", "give it with --client-id");
            failed(sentence).remedy(Remedy::GiveClientId).next(format!("Create one in its settings, and {how}."))
        };
        let not_safe = |sentence| {
            failed(sentence).next("Nothing was sent to it. Check the app's address, or use an access token instead.")
        };
        match self {
            Self::NotOffered => failed(format!("{app} does not offer signing in with a browser."))
                .remedy(Remedy::EnterToken)
                .next(format!("Use an access token instead. {}", app.token_hint)),
            Self::NeedsClient => {
                needs_client(format!("{app} lets you sign in only with a client ID that it has given out."))
            }
            Self::OtherIssuer => needs_client(format!(
                "{app} has moved to another sign-in service, where your client ID does not apply."
            )),
            Self::NoPkce => {
                not_safe(format!("The sign-in service of {app} lacks a protection that Footbridge requires (PKCE)."))
                    .headline(format!("Signing in to {app} would not be safe."))
            }
            Self::UnsafeAddress(address) => {
                not_safe(format!("{app} wants you to sign in at {address}, which is not safe for it."))
                    .headline(format!("Signing in to {app} would not be safe."))
            }
            Self::WrongResource => not_safe(format!("{app} describes the sign-in of another address than its own.")),
            Self::WrongIssuer => {
                not_safe(format!("The answer did not come from the sign-in service that {app} names."))
            }
            Self::Declined(code) => failed(format!("The sign-in to {app} was declined ({code})."))
                .headline(format!("The sign-in to {app} was declined."))
                .next("Try again."),
            Self::TimedOut => failed("The sign-in was not finished within ten minutes.".into()).next("Try again."),
            Self::Refused(words) => failed(format!("The sign-in service of {app} refused ({words})."))
                .headline(format!("The sign-in service of {app} refused."))
                .next("Try again."),
            Self::ServerAway(why) => failed(format!("The sign-in service of {app} does not answer ({why})."))
                .headline(format!("The sign-in service of {app} does not answer."))
                .next("Try again in a moment. An earlier sign-in is not lost."),
        }
    }
}

impl HttpReply {
    /// Some apps answer 403 while their MCP server is off, whatever the token.
    pub fn says_server_is_off(&self) -> bool {
        let words = self.excerpt.to_lowercase();
        let is_off = ["disabled", "not enabled", "turned off"].iter().any(|off| words.contains(off));
        self.status == 403 && is_off && (words.contains("mcp") || words.contains("server"))
    }
}
