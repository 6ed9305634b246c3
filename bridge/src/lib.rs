//! Footbridge connects Claude to the apps on a person's computer or home network.
//!
//! The supported interface is the `footbridge` command line. `docs/architecture.md` has the code map.

mod activity;
mod cli;
mod clients;
mod connection;
mod doctor;
mod finding;
#[cfg(fuzzing)]
pub mod fuzzing;
mod guard;
mod manage;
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
    pub mod activity {
        pub use crate::activity::{CallOutcome, Entry, clear, file, read};
    }
    pub mod clients {
        pub use crate::clients::{
            CLIENTS, Client, ClientStatus, EntryStatus, Install, Ledger, Scope, Scopes, Survey, Unhide, Uninstall,
            install, keep_set_up, plan_install, refresh_copy, uninstall, write_bundle,
        };
    }
    pub mod finding {
        pub use crate::finding::{
            ByHand, FoundBy, Listening, Offer, Probed, Recipe, listening, offers, other_programs, read_paste,
            set_up_by_hand,
        };
    }
    pub mod manage {
        pub use crate::manage::{
            Edit, KnownTool, Originals, SeenTools, add, allowed_beyond_level, change, change_with_care, gaps_in_pause,
            known_tools, known_tools_file, restore, set_paused, shown_address, undo_add,
        };
    }
    pub use crate::connection::address::{is_local, is_loopback, masked, parse_address};
    pub use crate::connection::local_secret::find_local_secret;
    pub use crate::connection::name::suggest_name;
    pub use crate::connection::presence::{clients_using, folder as presence_folder};
    pub use crate::connection::preset::{GENERIC, PRESETS, Preset, TokenNeed};
    pub use crate::connection::settings::{ConnectionSettings, Settings};
    pub use crate::connection::title;
    pub use crate::connection::token::Token;
    #[cfg(unix)]
    pub use crate::connection::tunnel_host::Tunnels;
    pub use crate::connection::{Connection, Finder, Location, Overrides, Source, TokenSource};
    pub use crate::doctor::{Reports, Step, Verdict};
    pub use crate::guard::access::Rules;
    pub use crate::guard::kind::{Kind, Nature};
    pub use crate::problem::{
        Access, AppFacts, BadInput, Decision, EntryFault, HiddenBy, Note, Problem, ProblemKind, Reader, Remedy,
        SignInNeed, TokenOrigin, Unfit, UpdateFault,
    };
    pub use crate::system::environment::{Environment, Platform};
    pub use crate::system::files::{Stamp, write_private};
    pub use crate::system::paths::Home;
    pub use crate::upstream::oauth::Challenges;
    pub use crate::upstream::{Prober, Rejections};
}
