//! Footbridge connects Claude to the apps on a person's computer or home network.
//!
//! The supported interface is the `footbridge` command line. `docs/architecture.md` has the code map.

mod activity;
mod cli;
mod clients;
mod connection;
mod doctor;
#[cfg(fuzzing)]
pub mod fuzzing;
mod guard;
mod problem;
mod protocol;
mod relay;
mod system;
mod upstream;

#[doc(hidden)]
pub use cli::run;

/// What the tray app shares with the bridge. The two are released together; this is no interface for other programs.
#[doc(hidden)]
pub mod internal {
    pub use crate::activity::{
        Entry as ActivityEntry, Outcome, clear as clear_activity, file as activity_file, read as read_activity,
    };
    pub use crate::clients::bundle::write_bundle;
    pub use crate::clients::{
        Action, CLIENTS, Client, ClientStatus, DIRECT_MODE_GIVES_UP, EntryStatus, FileChange, Install, Plan, Scope,
        Scopes, Setup, SetupState, Uninstall,
    };
    pub use crate::connection::address::{is_local, masked, parse_address};
    pub use crate::connection::cache::{cached_tools, cached_tools_file};
    pub use crate::connection::discovery::{Discovered, Published, discover_apps};
    pub use crate::connection::local_secret::find_local_secret;
    pub use crate::connection::name::{check_name, suggest_name};
    pub use crate::connection::presence::clients_using;
    pub use crate::connection::preset::{GENERIC, PRESETS, Preset, TokenNeed};
    pub use crate::connection::settings::{Access, ConnectionSettings, Settings};
    pub use crate::connection::token::Token;
    pub use crate::connection::{Connection, Finder, Location, Overrides, Source, TokenSource};
    pub use crate::doctor::{Link, Step, Verdict};
    pub use crate::guard::access::{Decision, Rules, switch_tool};
    pub use crate::problem::{Problem, ProblemKind};
    pub use crate::system::environment::{Environment, Platform};
    pub use crate::system::paths::Home;
    pub use crate::system::text::printable;
}
