//! Words for what can be wrong on this computer: names, settings, files and the keychain.

use std::fmt::Display;
use std::path::Path;

use super::{Problem, ProblemKind};

impl Problem {
    pub(crate) fn unknown_connection(name: &str) -> Self {
        Self::new(
            ProblemKind::UnknownConnection,
            format!("Footbridge has no connection named \"{name}\"."),
            format!("Open Footbridge and click Add an app, or run `footbridge add {name} --endpoint ADDRESS`."),
        )
    }

    pub(crate) fn connection_exists(name: &str) -> Self {
        Self::new(
            ProblemKind::ConnectionExists,
            format!("There is already a connection named \"{name}\"."),
            format!("Choose another name, or change that one with `footbridge set {name}`."),
        )
    }

    pub(crate) fn no_address(app: &str) -> Self {
        Self::new(
            ProblemKind::NoAddress,
            format!("Footbridge has no address for {app}."),
            "Enter its address under Advanced in Footbridge, or give --endpoint or --discovery-file.",
        )
    }

    pub(crate) fn bad_address(why: impl Display) -> Self {
        Self::new(
            ProblemKind::BadAddress,
            format!("That address cannot be used: {why}."),
            "Enter one such as localhost:8080 or https://example.com/mcp.",
        )
    }

    pub(crate) fn settings_unreadable(path: &Path, why: impl Display) -> Self {
        Self::new(
            ProblemKind::SettingsUnreadable,
            format!("Footbridge cannot read its settings in {}: {why}.", path.display()),
            "The file has been left as it is. Correct it, or move it away to start afresh.",
        )
    }

    pub(crate) fn settings_newer(path: &Path, version: u64) -> Self {
        Self::new(
            ProblemKind::SettingsNewer,
            format!("The settings in {} were saved by a newer Footbridge (format version {version}).", path.display()),
            "The file has been left as it is. Update Footbridge to use it.",
        )
    }

    pub(crate) fn file_unreadable(path: &Path, why: impl Display) -> Self {
        Self::new(
            ProblemKind::FileUnreadable,
            format!("Footbridge cannot read {}: {why}.", path.display()),
            "Check that the file is there and that you are allowed to open it.",
        )
    }

    pub(crate) fn file_unwritable(path: &Path, why: impl Display) -> Self {
        Self::new(
            ProblemKind::FileUnwritable,
            format!("Footbridge cannot write {}: {why}.", path.display()),
            "Check that the disk has room and that you are allowed to change the file, then try again.",
        )
    }

    pub(crate) fn discovery_file_unreadable(app: &str, path: &Path, why: impl Display) -> Self {
        Self::new(
            ProblemKind::DiscoveryFileUnreadable,
            format!("Footbridge cannot read the address of {app} from {}: {why}.", path.display()),
            format!("Try again in a moment. If it keeps happening, restart {app}."),
        )
    }

    pub(crate) fn token_not_local(app: &str, path: &Path, address: &str) -> Self {
        Self::new(
            ProblemKind::TokenNotLocal,
            format!(
                "{} says that {app} is at {address}, which is not this computer, so its access token was not sent.",
                path.display()
            ),
            "If that address is right, choose this discovery file under Advanced in Footbridge (--discovery-file).",
        )
    }

    pub(crate) fn bad_token(why: &str) -> Self {
        Self::new(
            ProblemKind::BadToken,
            format!("That access token cannot be used: {why}."),
            "Copy the token from the app again and paste only the token.",
        )
    }

    pub(crate) fn keychain_unavailable(why: impl Display) -> Self {
        Self::new(
            ProblemKind::KeychainUnavailable,
            format!("Footbridge cannot use this computer's keychain: {why}."),
            "Unlock the keychain and try again, or put the token in the FOOTBRIDGE_TOKEN environment variable.",
        )
    }

    pub(crate) fn token_missing(name: &str) -> Self {
        Self::new(
            ProblemKind::TokenMissing,
            format!("The access token saved for \"{name}\" is no longer in the keychain."),
            format!(
                "Enter it again under Advanced in Footbridge, run `footbridge token set {name}`, or set FOOTBRIDGE_TOKEN."
            ),
        )
    }
}
