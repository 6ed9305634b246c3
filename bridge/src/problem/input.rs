//! What the user, or a client, asked for and cannot have as asked.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::explanation::{Explanation, ProblemKind as Kind, Reader, Remedy, Retry};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InputProblem {
    // The name is left out where what was typed may be a secret.
    UnknownConnection { name: Option<String> },
    Removed { name: String },
    ConnectionExists { name: String },
    NameLength { name: String, max: usize, suggestion: String },
    NameCharacters { name: String, suggestion: String },
    NameReserved { name: String, suggestion: String },
    NoAddress { app: String },
    BadAddress(AddressError),
    OnlyAddress { app: String },
    DiscoveryFileUseless { app: String },
    NoServerFound { app: String },
    BadToken { cause: TokenError, variable: Option<String> },
    TokenAsArgument { name: String },
    NoLocalSecret { app: String, hint: String },
    UnknownPreset { id: String, known: Vec<String> },
    UnknownChoice { flag: String, typed: String, choices: Vec<String> },
    NotACount { flag: String, typed: String },
    ToolPattern { tool: String },
    AllowedAndBlocked { tool: String },
    NotAnExtension { file: PathBuf },
    NothingToTrust { address: String },
    TrustDeclined { name: String },
    FingerprintMismatch { fingerprint: String },
    UnknownJob,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AddressError {
    Token,
    ControlCharacter,
    Scheme(String),
    MistypedScheme,
    StrayCharacter(char),
    PortTooHigh,
    NoHost,
    /// The address still has the dots that stand for a secret.
    Shortened,
    Unparsable(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TokenError {
    Placeholder,
    /// The app refuses it, and takes the saved one.
    WorseThanSaved,
    Empty,
    TooLong,
    ControlCharacter,
    NotAscii,
    NotAHeader,
    ReservedHeader,
    NotText,
    Unreadable,
}

impl InputProblem {
    pub(super) fn explain(&self, reader: Reader) -> Explanation {
        let refused = |sentence: String| Explanation::new(Kind::BadInput, Retry::Never, sentence);
        let bad_name = |name: &str, why: &str, suggestion: &str| {
            let sentence = format!("\"{name}\" cannot be a connection's name: {why}.");
            Explanation::new(Kind::BadName, Retry::Never, sentence)
                .next(format!("Choose another, such as {suggestion}."))
        };
        let add_an_app = |name: &str| {
            let command = reader.or_run(format!("footbridge add {name} --endpoint ADDRESS"));
            format!("{} Add an app{command}.", reader.pick("Click", "Open Footbridge and click"))
        };
        match self {
            Self::UnknownConnection { name: Some(name) } => {
                let sentence = format!("Footbridge has no connection named \"{name}\".");
                Explanation::new(Kind::UnknownConnection, Retry::WhenMended, sentence).next(add_an_app(name))
            }
            Self::UnknownConnection { name: None } => {
                Explanation::new(Kind::UnknownConnection, Retry::Never, "Footbridge has no connection of that name.").next(
                    "Run `footbridge token set NAME` with a name that `footbridge status` shows, and paste the token \
                     when asked.",
                )
            }
            // Claude can run commands, so it is told of none that lifts a limit.
            Self::Removed { name } => {
                let sentence = format!("Footbridge has no connection named \"{name}\": it was removed.");
                Explanation::new(Kind::UnknownConnection, Retry::WhenMended, sentence).next(match reader {
                    Reader::Claude | Reader::Record => "The user can click Add an app in Footbridge.".to_owned(),
                    Reader::Terminal | Reader::Window => add_an_app(name),
                })
            }
            Self::ConnectionExists { name } => {
                let sentence = format!("There is already a connection named \"{name}\".");
                let otherwise = reader.pick("", format!(", or change that one with `footbridge set {name}`"));
                Explanation::new(Kind::ConnectionExists, Retry::Never, sentence)
                    .next(format!("Choose another name{otherwise}."))
            }
            Self::NameLength { name, max, suggestion } => {
                bad_name(name, &format!("it must have 1 to {max} characters"), suggestion)
            }
            Self::NameCharacters { name, suggestion } => {
                bad_name(name, "it may hold only letters from A to Z, digits, - and _, and may not start with -", suggestion)
            }
            Self::NameReserved { name, suggestion } => bad_name(name, "Claude Code reserves it", suggestion),
            Self::NoAddress { app } => {
                let flags = reader.pick("", ", or give --endpoint or --discovery-file");
                Explanation::new(Kind::NoAddress, Retry::WhenMended, format!("Footbridge has no address for {app}."))
                    .label("Wrong address")
                    .remedy(Remedy::ChangeAddress)
                    .next(format!("Enter its address{}{flags}.", reader.under_advanced()))
            }
            Self::BadAddress(cause) => {
                let is_technical = matches!(cause, AddressError::Unparsable(_));
                let headline = is_technical.then(|| "That does not look like an address.".to_owned());
                let sentence = format!("That address cannot be used: {cause}.");
                Explanation { headline, ..Explanation::new(Kind::BadAddress, Retry::WhenMended, sentence) }
                    .label("Wrong address")
                    .remedy(Remedy::ChangeAddress)
                    .next("Enter one such as localhost:8080 or https://example.com/mcp.")
            }
            Self::OnlyAddress { app } => refused(format!("Without this, Footbridge would have no way to find {app}."))
                .otherwise(Remedy::GoAhead).next("Enter the new one in its place."),
            Self::DiscoveryFileUseless { app } => {
                refused(format!("That discovery file is not there, or does not lead to {app}."))
                    .otherwise(Remedy::GoAhead).next(format!("Check its path, and that {app} is running."))
            }
            Self::NoServerFound { app } => refused(format!("{app} has no MCP server at any of the usual addresses."))
                .next("If it has one, turn that on in its settings, and paste the address that it shows."),
            Self::BadToken { cause, variable } => {
                let source = variable.as_ref().map(|variable| format!("{variable}: ")).unwrap_or_default();
                let sentence = format!("{source}That access token cannot be used: {cause}.");
                // The box that it was typed into has the app's own word for it.
                let headline = match variable {
                    Some(_) => "The access token that Footbridge was started with cannot be used.".into(),
                    None => format!("That cannot be used: {cause}."),
                };
                Explanation::new(Kind::BadToken, Retry::WhenMended, sentence)
                    .headline(headline)
                    .label("Needs a token")
                    .remedy(Remedy::EnterToken)
                    .next("Copy it from the app again, and paste nothing else with it.")
            }
            Self::TokenAsArgument { name } => {
                refused("A token is not taken as an argument, where other programs could see it.".into())
                    .next(format!("Run `footbridge token set {name}` and paste the token when asked."))
            }
            Self::NoLocalSecret { app, hint } => {
                Explanation::new(Kind::BadToken, Retry::Never, format!("{app} has no local secret on this computer."))
                    .remedy(Remedy::EnterToken)
                    .next(hint)
            }
            Self::UnknownPreset { id, known } => {
                let sentence = format!("This Footbridge has no preset named \"{id}\".");
                Explanation::new(Kind::BadInput, Retry::WhenMended, sentence)
                    .next(format!("Choose one of {}.", known.join(", ")))
            }
            Self::UnknownChoice { flag, typed, choices } => {
                refused(format!("{flag} cannot be \"{typed}\".")).next(format!("Choose one of {}.", choices.join(", ")))
            }
            Self::NotACount { flag, typed } => refused(format!("{flag} cannot be \"{typed}\"."))
                .headline("That number cannot be used.")
                .next(format!("Give a whole number from 1 to {}, or {}turn it off.", u32::MAX, reader.pick("", format!("{flag} \"\" to ")))),
            Self::ToolPattern { tool } => {
                refused(format!("\"{tool}\" is not the name of one tool, and patterns are not understood."))
                    .next("Give each tool's full name, with commas between them, or choose a level with --access.")
            }
            Self::AllowedAndBlocked { tool } => refused(format!("The tool \"{tool}\" cannot be both allowed and blocked."))
                .next("Give it to only one of the two flags."),
            Self::NotAnExtension { file } => {
                refused(format!("Claude Desktop would not take {} for an extension.", file.display()))
                    .headline("Claude Desktop would not open a file of that name.")
                    .next("Choose a name that ends in .mcpb.")
            }
            Self::NothingToTrust { address } => {
                refused(format!("{address} does not use HTTPS, so there is no certificate to trust."))
                    .headline("This app has nothing to trust.")
                    .next("If the app offers HTTPS, enter an address that starts with https://.")
            }
            Self::TrustDeclined { name } => {
                Explanation::new(Kind::CertificateUntrusted, Retry::Never, "It was not trusted.")
                    .next(format!("If it is your app's, run `footbridge trust {name} --yes`."))
            }
            Self::FingerprintMismatch { fingerprint } => {
                let sentence = format!("The certificate has another fingerprint than the one given: {fingerprint}.");
                Explanation::new(Kind::CertificateChanged, Retry::Never, sentence)
                    .remedy(Remedy::ReviewCertificate)
                    .next("Nothing was trusted. Compare it with the one the app shows.")
            }
            Self::UnknownJob => refused(
                "There is no job with that job_id. A result is kept for ten minutes, in the conversation that started it."
                    .into(),
            )
            .next("Check in the app whether the work was done before starting it again."),
        }
    }
}

impl fmt::Display for AddressError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ControlCharacter => f.write_str("it has a line break or another control character inside"),
            Self::Scheme(scheme) => write!(f, "it starts with {scheme}:// instead of http:// or https://"),
            Self::MistypedScheme => f.write_str("its http:// is mistyped or stands twice"),
            Self::StrayCharacter(stray) => write!(f, "the computer's name has a \"{stray}\" in it"),
            Self::PortTooHigh => f.write_str("a port goes up to 65535"),
            Self::Token => f.write_str("it looks like an access token"),
            Self::NoHost => f.write_str("it names no computer"),
            Self::Shortened => f.write_str("it has a … where part of it is left out"),
            Self::Unparsable(why) => f.write_str(why),
        }
    }
}

impl fmt::Display for TokenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Placeholder => "it is only an example of where a token goes",
            Self::WorseThanSaved => "the app refuses it, so the one that works was kept",
            Self::Empty => "it is empty",
            Self::TooLong => "it is longer than 16 KiB",
            Self::ControlCharacter => "it has a line break or another control character inside",
            Self::NotAscii => "it has a character that no token has, such as … or an accented letter",
            Self::NotAHeader => "it is not clear which part of it is the token",
            Self::ReservedHeader => "it sets a header that Footbridge must set itself",
            Self::NotText => "it is not text",
            Self::Unreadable => "it could not be read",
        })
    }
}
