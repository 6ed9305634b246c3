use std::io::{IsTerminal, Read};
use std::time::{Duration, SystemTime};

use super::{Context, Outcome, warn};
use crate::connection::keychain;
use crate::connection::settings::Settings;
use crate::connection::token::{MAX_TOKEN_BYTES, Token};
use crate::problem::{Problem, ProblemKind};
use crate::system::text;

/// Long enough to type the keychain's password into its prompt.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save a token, read from standard input or a hidden prompt
    Set {
        /// A saved connection or a preset
        name: String,
        // Caught here because clap's own refusal would print the token.
        #[arg(hide = true, allow_hyphen_values = true)]
        misplaced: Option<String>,
    },
    /// Delete the saved token
    Clear {
        /// A saved connection or a preset
        name: String,
    },
}

pub fn run(context: &Context, command: Command) -> Outcome {
    match command {
        Command::Set { name, misplaced: Some(_) } => Err(Problem::new(
            ProblemKind::BadInput,
            "A token is not taken as an argument, where other programs could see it.",
            format!("Run `footbridge token set {name}` and paste the token when asked."),
        )),
        Command::Set { name, misplaced: None } => {
            set(context, &name)?;
            context.done(format!("The token for {name} is saved in your keychain."))
        }
        Command::Clear { name } => {
            if Settings::load(&context.home)?.connection_mut(&name)?.token_saved_at.is_some() {
                clear(context, &name)?;
            }
            context.done(format!("No token is saved for {name} now."))
        }
    }
}

fn set(context: &Context, name: &str) -> Result<(), Problem> {
    // Checked first, so that the keychain gets no entry that the settings cannot point to.
    // What stands in the name's place may be the token itself, so it is not repeated.
    Settings::load(&context.home)?.connection_mut(name).map_err(|problem| {
        let next_step = "Run `footbridge token set NAME` with a name that `footbridge status` shows, and paste the token when asked.";
        Problem::new(problem.kind, "Footbridge has no connection of that name.", next_step)
    })?;
    let (account, token) = (name.to_owned(), Token::parse(&read_token(name)?)?);
    keychain::within(KEYCHAIN_TIMEOUT, move || keychain::save(&account, &token))?;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
    mark_saved(context, name, Some(now))
}

pub fn clear(context: &Context, name: &str) -> Result<(), Problem> {
    let account = name.to_owned();
    if !keychain::within(KEYCHAIN_TIMEOUT, move || keychain::clear(&account))? {
        warn("No keychain could be reached. Footbridge stops using the token, but the keychain may still hold it.");
    }
    mark_saved(context, name, None)
}

fn mark_saved(context: &Context, name: &str, when: Option<u64>) -> Result<(), Problem> {
    Settings::update(&context.home, |settings| {
        settings.connection_mut(name)?.token_saved_at = when;
        Ok(())
    })
}

fn read_token(name: &str) -> Result<String, Problem> {
    let unreadable = |_| Problem::bad_token("it could not be read");
    if std::io::stdin().is_terminal() {
        return rpassword::prompt_password(format!("Access token for {name} (stays hidden): ")).map_err(unreadable);
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(4 * MAX_TOKEN_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    text::decode(&bytes).ok_or_else(|| Problem::bad_token("it is not text"))
}
