//! What follows from a problem: whether to try again, what to click, and what to say to whom.

use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub struct Explanation {
    pub kind: ProblemKind,
    pub retry: Retry,
    pub severity: Severity,
    pub remedy: Remedy,
    /// A second way out, which the window offers as a lesser button.
    pub otherwise: Option<Remedy>,
    /// A word or two for the sidebar and the tray menu.
    pub label: &'static str,
    /// Plainer words for the window, where the sentence has a path, an address, a code or a parser's message.
    pub headline: Option<String>,
    pub sentence: String,
    pub next_step: String,
}

/// Whether and when Footbridge tries the app again unasked. A tool call, a test or a changed setting tries at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    /// Nothing listens, so a try costs the app nothing.
    WhenListening,
    /// The try would stop before it reached the app, for as long as the cause lasts.
    WhenMended,
    /// A try asks the keychain whether it is open, which shows no prompt.
    WhenUnlocked,
    /// Each try is a request or a look through the system's tables, so they come ever more rarely.
    Backoff,
    /// The app has named the time.
    After(Duration),
    /// The problem is with one command or one call, and says nothing of the app.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// An everyday state that passes by itself.
    Calm,
    NeedsAttention,
}

/// The one thing to do about a problem. The window makes a button of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The user does something elsewhere, or waits.
    TryAgain,
    /// The app has a page on which to turn its server on.
    OpenPage,
    EnterToken,
    ChangeAddress,
    ChooseDiscoveryFile,
    ReviewCertificate,
    TrustPeer,
    CorrectFile(PathBuf),
    Restore,
    StartAfresh,
    ReplaceEntry,
    /// The window asked before a risky change.
    GoAhead,
    RepairEntry,
    ChooseProject,
    SaveExtension,
    Unhide,
    TakeOver(String),
    TurnDirectModeOff,
    ChangePermissions,
    Resume,
    SignIn,
    GiveClientId,
}

/// Whom the words are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Claude,
    Terminal,
    /// The window names no command or variable, and has a button for the remedy.
    Window,
    /// The activity record gets nothing of what an app said, which may hold a result.
    Record,
}

/// The app that a problem is about. It prints as its title.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppFacts {
    pub title: String,
    /// `None` for a bridge that was given only an address.
    pub name: Option<String>,
    pub how_to_start: String,
    /// The app's own word for a token, and where the user finds one.
    pub token_word: String,
    pub token_hint: String,
    pub bans: bool,
    /// Its preset knows of a sign-in.
    pub signs_in: bool,
    /// It has no preset, so it may have a sign-in that it does not name.
    pub is_unknown: bool,
    pub twin_advice: String,
}

pub type About = Box<AppFacts>;

/// A problem as `--json` output and the activity record have it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub kind: ProblemKind,
    pub sentence: String,
    pub next_step: String,
}

/// A problem's family, for JSON output alone. No code branches on it.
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
    SignInFailed,
    NotRunning,
    NotAnswering,
    UnknownPeer,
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
    Paused,
    QuestionUnanswered,
    ShuttingDown,
    UpdateFailed,
}

impl Explanation {
    pub(super) fn new(kind: ProblemKind, retry: Retry, sentence: impl Into<String>) -> Self {
        Self {
            kind,
            retry,
            severity: Severity::NeedsAttention,
            remedy: Remedy::TryAgain,
            otherwise: None,
            label: "Needs attention",
            headline: None,
            sentence: sentence.into(),
            next_step: String::new(),
        }
    }

    pub(super) fn next(self, next_step: impl Into<String>) -> Self {
        Self { next_step: next_step.into(), ..self }
    }

    pub(super) fn headline(self, headline: impl Into<String>) -> Self {
        Self { headline: Some(headline.into()), ..self }
    }

    pub(super) fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy, ..self }
    }

    pub(super) fn otherwise(self, remedy: Remedy) -> Self {
        Self { otherwise: Some(remedy), ..self }
    }

    pub(super) fn label(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    pub(super) fn calm(self, label: &'static str) -> Self {
        Self { label, severity: Severity::Calm, ..self }
    }
}

impl Reader {
    pub(super) fn pick(self, window: impl Into<String>, others: impl Into<String>) -> String {
        if self == Self::Window { window.into() } else { others.into() }
    }

    pub(super) fn click(self, button: &str) -> String {
        format!("Click {button}{}", self.pick("", " in Footbridge"))
    }

    pub(super) fn or_run(self, command: impl fmt::Display) -> String {
        self.pick("", format!(", or run `{command}`"))
    }

    /// The window's button asks on the spot, so its user is sent nowhere.
    pub(super) fn under_advanced(self) -> String {
        self.pick("", " under Advanced in Footbridge")
    }
}

impl AppFacts {
    pub(super) fn restart(&self) -> String {
        format!("Try again in a moment. If it keeps happening, restart or update {self}.")
    }

    pub(super) fn command(&self, verb: &str) -> String {
        format!("footbridge {verb} {}", self.name.as_deref().unwrap_or("NAME"))
    }
}

impl fmt::Display for AppFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.sentence, self.next_step)
    }
}

pub fn count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, in quotes.
pub fn names(names: &[String]) -> String {
    const MAX_NAMED: usize = 10;
    let named = names.iter().take(MAX_NAMED).map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ");
    if names.len() > MAX_NAMED { format!("{named} and {} more", names.len() - MAX_NAMED) } else { named }
}

/// How the commands in advice begin. Only the Linux package puts `footbridge` on `PATH`.
static COMMAND: OnceLock<String> = OnceLock::new();

/// Called once, as the program starts, if its bare name would not run.
pub fn set_command(command: String) {
    let _ = COMMAND.set(command);
}

pub fn with_command(advice: String) -> String {
    match COMMAND.get() {
        Some(command) => advice.replace("`footbridge ", &format!("`{command} ")),
        None => advice,
    }
}
