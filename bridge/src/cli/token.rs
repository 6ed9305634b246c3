use std::io::{IsTerminal, Read};

use super::context::{Context, Exit};
use crate::connection::settings::Settings;
use crate::connection::token::{MAX_TOKEN_BYTES, Token};
use crate::manage;
use crate::problem::{BadInput, Problem, TokenFlaw};
use crate::system::text;

#[derive(clap::Subcommand)]
pub enum TokenCommand {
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

pub fn run(context: &Context, command: TokenCommand) -> Exit {
    match command {
        TokenCommand::Set { name, misplaced: Some(_) } => Err(BadInput::TokenAsArgument { name }.into()),
        TokenCommand::Set { name, misplaced: None } => {
            // What stands in the name's place may be the token itself, so it is not repeated.
            Settings::load(&context.home)?
                .check_listed(&name)
                .map_err(|_| Problem::UnknownConnection { name: None })?;
            manage::token::save(&context.home, &name, Token::parse(&read_token(&name)?)?)?;
            context.done(format!("The token for {name} is saved in your keychain."), &[])
        }
        TokenCommand::Clear { name } => {
            context.done(format!("No token is saved for {name} now."), &manage::token::clear(&context.home, &name)?)
        }
    }
}

fn read_token(name: &str) -> Result<String, Problem> {
    let unreadable = |_| Problem::bad_token(TokenFlaw::Unreadable);
    if std::io::stdin().is_terminal() {
        return rpassword::prompt_password(format!("Access token for {name} (stays hidden): ")).map_err(unreadable);
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(4 * MAX_TOKEN_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    text::decode(&bytes).ok_or_else(|| Problem::bad_token(TokenFlaw::NotText))
}
