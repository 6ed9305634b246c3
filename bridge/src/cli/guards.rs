//! The flags of `add` and `set` that say what Claude may do.

use clap::ValueEnum;

use super::warn;
use crate::connection::Connection;
use crate::connection::cache::Cache;
use crate::connection::settings::{Access, ConnectionSettings, Settings};
use crate::problem::{Problem, ProblemKind};
use crate::protocol::lists::List;
use crate::system::environment::{Environment, filled_in};
use crate::system::paths::Home;
use crate::system::text::{excerpt, unquoted};

#[derive(clap::Args)]
#[command(next_help_heading = "Permissions")]
pub struct Guards {
    /// What Claude may do: full, no-deletes or read-only
    #[arg(long, value_name = "LEVEL")]
    access: Option<String>,
    /// Allow a tool whatever the level; may be repeated
    #[arg(long, value_name = "TOOL")]
    allow_tool: Vec<String>,
    /// Block a tool whatever the level; may be repeated
    #[arg(long, value_name = "TOOL")]
    deny_tool: Vec<String>,
    /// Refuse calls beyond this many a minute, counted for each running bridge
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    calls_per_minute: Option<String>,
    /// Turn a call that takes longer than this into a job that Claude checks on
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    job_after: Option<String>,
    /// Whether calls are recorded: on or off
    #[arg(long, value_name = "on|off")]
    activity: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Switch {
    #[default]
    On,
    Off,
}

impl Guards {
    pub fn apply(&self, name: &str, saved: &mut ConnectionSettings, environment: &Environment) -> Result<(), Problem> {
        if let Some(typed) = &self.access {
            saved.access = choice::<Access>("--access", typed)?;
        }
        if let Some(typed) = &self.calls_per_minute {
            saved.calls_per_minute = count("--calls-per-minute", typed)?;
        }
        if let Some(typed) = &self.job_after {
            saved.job_after_seconds = count("--job-after", typed)?;
        }
        if let Some(typed) = &self.activity {
            saved.activity_off = choice::<Switch>("--activity", typed)? == Switch::Off;
        }
        let allowed = add_tools(name, &self.allow_tool, &mut saved.allow_tools);
        let denied = add_tools(name, &self.deny_tool, &mut saved.deny_tools);
        if let Some(tool) = allowed.iter().find(|tool| denied.contains(tool)) {
            let sentence = format!("The tool \"{tool}\" cannot be both allowed and blocked.");
            return Err(Problem::new(ProblemKind::BadInput, sentence, "Give it to only one of the two flags."));
        }
        if !allowed.is_empty() || !denied.is_empty() {
            let offered = offered_tools(name, environment);
            allowed.iter().chain(&denied).try_for_each(|tool| check_tool(name, tool, offered.as_deref()))?;
        }
        saved.allow_tools.retain(|tool| !denied.iter().any(|name| name.eq_ignore_ascii_case(tool)));
        saved.deny_tools.retain(|tool| !allowed.contains(&tool.as_str()));
        Ok(())
    }
}

/// Adds the tools to the list, which an empty value clears, and returns them.
fn add_tools<'a>(connection: &str, typed: &'a [String], list: &mut Vec<String>) -> Vec<&'a str> {
    if typed.iter().any(|typed| value_of(typed).is_none()) {
        list.clear();
    }
    // Claude Code shows a tool under this prefix, and a rule for the longer name would block nothing.
    let prefix = format!("mcp__{connection}__");
    let names = typed
        .iter()
        .flat_map(|names| names.split(','))
        .filter_map(|name| value_of(name.trim().trim_matches(['"', '\''])));
    let tools: Vec<&str> = names.map(|tool| tool.strip_prefix(&prefix).unwrap_or(tool)).collect();
    for tool in &tools {
        if !list.iter().any(|listed| listed == tool) {
            list.push((*tool).to_owned());
        }
    }
    tools
}

/// The names of the app's tools, if it has ever listed them.
fn offered_tools(name: &str, environment: &Environment) -> Option<Vec<String>> {
    let home = Home::of(environment);
    let connection = Connection::named(name, &Settings::load(&home).ok()?, environment).ok()?;
    let tools = Cache::of(&home, &connection).list(List::Tools)?;
    Some(tools.iter().filter_map(|tool| tool.member("name")?.parse()).collect())
}

/// A rule that matches no tool would pass for protection, so it is never saved in silence.
fn check_tool(connection: &str, tool: &str, offered: Option<&[String]>) -> Result<(), Problem> {
    if offered.is_some_and(|offered| offered.iter().any(|name| name == tool)) {
        return Ok(());
    }
    if tool.contains(|c: char| c.is_whitespace() || "*?[]{}|^;".contains(c)) {
        return Err(Problem::new(
            ProblemKind::BadInput,
            format!("\"{}\" is not the name of one tool, and patterns are not understood.", excerpt(tool, 80)),
            "Give each tool's full name, with commas between them, or choose a level with --access.",
        ));
    }
    if offered.is_some() {
        warn(format!("When last seen, {connection} had no tool named \"{tool}\". Check its spelling."));
    }
    Ok(())
}

fn choice<T: ValueEnum + Default>(flag: &str, typed: &str) -> Result<T, Problem> {
    let Some(typed) = value_of(typed) else { return Ok(T::default()) };
    T::from_str(&typed.replace(['_', ' '], "-"), true).map_err(|_| {
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<String> = choices.map(|choice| choice.get_name().to_owned()).collect();
        bad_value(flag, typed, format!("Choose one of {}.", names.join(", ")))
    })
}

fn count(flag: &str, typed: &str) -> Result<Option<u32>, Problem> {
    let Some(typed) = value_of(typed) else { return Ok(None) };
    typed.parse().ok().filter(|count| *count > 0).map(Some).ok_or_else(|| {
        bad_value(flag, typed, format!("Give a whole number from 1 to {}, or {flag} \"\" to turn it off.", u32::MAX))
    })
}

fn value_of(typed: &str) -> Option<&str> {
    filled_in(unquoted(typed))
}

fn bad_value(flag: &str, typed: &str, next_step: String) -> Problem {
    Problem::new(ProblemKind::BadInput, format!("{flag} cannot be \"{}\".", excerpt(typed, 40)), next_step)
}
