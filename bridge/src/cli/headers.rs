use std::time::Duration;

use serde_json::json;
use url::Url;

use super::{Context, Outcome, print_json};
use crate::connection::address::masked;
use crate::doctor::token_from;
use crate::problem::{Problem, ProblemKind};

/// Where Claude Code says that it will send the headers.
const DESTINATION_VARIABLE: &str = "CLAUDE_CODE_MCP_SERVER_URL";
/// Claude Code waits 10 seconds.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
pub struct Args {
    /// A saved connection or a preset
    name: String,
}

pub fn run(context: &Context, Args { name }: Args) -> Outcome {
    let connection = context.connection(&name)?;
    let location = connection.locate()?;
    // Read as it is: a placeholder here is an unknown destination, not an absent one.
    if let Some(destination) = std::env::var_os(DESTINATION_VARIABLE).filter(|value| !value.is_empty())
        && !Url::parse(&destination.to_string_lossy()).is_ok_and(|url| url.origin() == location.url.origin())
    {
        return Err(Problem::new(
            ProblemKind::TokenNotLocal,
            format!(
                "{} is at {}. Claude Code asked for its access token for another address, so it was not given.",
                connection.title(),
                masked(&location.url)
            ),
            format!("If the app has moved, click Repair in Footbridge, or run `footbridge doctor {name}`."),
        ));
    }
    let token = token_from(&location.token, KEYCHAIN_TIMEOUT)?;
    print_json(&token.map_or_else(|| json!({}), |token| json!({ "Authorization": token.authorization() })));
    Ok(0)
}
