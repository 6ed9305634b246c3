//! The command line: one file a command.

mod activity;
mod add;
mod bundle;
mod changes;
mod doctor;
mod guards;
mod headers;
mod install;
mod remove;
mod serve;
mod set;
mod status;
mod token;
mod trust;
mod uninstall;

use std::fmt::Display;
use std::io::Write;

use clap::{Parser, Subcommand};
use serde::Serialize;

use crate::connection::Connection;
use crate::connection::settings::Settings;
use crate::problem::Problem;
use crate::system::environment::Environment;
use crate::system::paths::Home;
use crate::system::text::printable;

/// Connects Claude to the apps on your computer or home network.
#[derive(Parser)]
#[command(name = "footbridge", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the outcome, or the problem, as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Be the bridge: MCP on standard input and output, the app on the other side
    Serve(serve::Args),
    /// Save a connection to an app
    Add(add::Args),
    /// Change a connection; an empty value clears a setting
    Set(set::Args),
    /// Delete a connection, with its token and its entries in clients
    Remove(remove::Args),
    /// Set Claude Code, or another client, up to use a connection
    Install(install::Args),
    /// Take a connection out of a client's files
    Uninstall(install::Args),
    /// Write a Claude Desktop extension for a connection
    Bundle(bundle::Args),
    /// Print a connection's Authorization header as JSON, for Claude Code's direct mode
    Headers(headers::Args),
    /// Check a connection step by step; the report holds nothing secret
    Doctor(doctor::Args),
    /// Show every connection in a line
    Status,
    /// Show the recent calls to an app
    Activity(activity::Args),
    /// Keep an app's access token in the keychain
    #[command(subcommand)]
    Token(token::Command),
    /// Show a self-signed certificate's fingerprint and pin it for one connection
    Trust(trust::Args),
}

/// What every command works with.
struct Context {
    environment: Environment,
    home: Home,
    json: bool,
}

/// A command's exit code, or what stopped it.
type Outcome = Result<i32, Problem>;

/// Runs the command line and returns its exit code.
pub fn run() -> i32 {
    let cli = Cli::parse();
    let environment = Environment::current();
    let context = Context { home: Home::of(&environment), environment, json: cli.json };
    let outcome = match cli.command {
        Command::Serve(args) => serve::run(&context, args),
        Command::Trust(args) => trust::run(&context, args),
        Command::Add(args) => add::run(&context, args),
        Command::Set(args) => set::run(&context, args),
        Command::Remove(args) => remove::run(&context, args),
        Command::Install(args) => install::run(&context, args),
        Command::Uninstall(args) => uninstall::run(&context, args),
        Command::Bundle(args) => bundle::run(&context, args),
        Command::Headers(args) => headers::run(&context, args),
        Command::Doctor(args) => doctor::run(&context, args),
        Command::Status => status::run(&context),
        Command::Activity(args) => activity::run(&context, args),
        Command::Token(command) => token::run(&context, command),
    };
    outcome.unwrap_or_else(|problem| {
        if context.json {
            print_json(&problem);
        } else {
            warn(&problem.sentence);
            warn(&problem.next_step);
        }
        1
    })
}

impl Context {
    fn connection(&self, name: &str) -> Result<Connection, Problem> {
        Connection::named(name, &Settings::load(&self.home)?, &self.environment)
    }

    /// Ends a command that has only success to report.
    fn done(&self, message: impl Display) -> Outcome {
        if self.json {
            print_json(&serde_json::json!({ "message": message.to_string() }));
        } else {
            say(message);
        }
        Ok(0)
    }
}

// These ignore a closed pipe, where `println!` would panic.

/// Prints one line for a person. Control characters in it never reach the terminal.
fn say(line: impl Display) {
    let _ = writeln!(std::io::stdout(), "{}", printable(&line.to_string()));
}

fn warn(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", printable(&line.to_string()));
}

fn print_json(value: &impl Serialize) {
    if let Ok(line) = serde_json::to_string(value) {
        let _ = writeln!(std::io::stdout(), "{line}");
    }
}
