//! The one way to add, change and remove a connection, for the command line and the tray app alike.

mod edit;
mod lifecycle;
pub mod token;
mod tools;

pub use self::edit::{Edit, shown_address};
pub use self::lifecycle::{Removed, add, change, remove, undo_add};
pub use self::tools::{KnownTool, known_tools, known_tools_file};
