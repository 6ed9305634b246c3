//! What Footbridge keeps on disk and in the keychain.

pub mod activity;
pub mod files;
pub mod keychain;
pub mod paths;
pub mod presence;
pub mod remembered;
pub mod scribe;
pub mod settings;
