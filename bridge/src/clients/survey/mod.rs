//! What is in effect on this computer, whoever wrote it. Nothing is written, and nothing is contacted.

mod absent;
mod extensions;
mod files;
mod hiding;
mod leads;
mod others;
mod overview;
mod projects;
mod signs;
mod status;

pub use self::leads::{expanded, is_same_app, script_constant};
pub use self::others::ClientEntry;
pub use self::overview::Survey;
pub use self::status::{ClientStatus, EntryStatus};
