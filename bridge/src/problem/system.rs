//! What is wrong on this computer: Footbridge's own files, the keychain, and the tray app's chores.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::explanation::{Explanation, ProblemKind as Kind, Reader, Remedy, Retry, names};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SystemProblem {
    NoHomeFolder,
    SettingsUnreadable { file: PathBuf, why: String },
    SettingsDamaged { file: PathBuf, why: String, is_json: bool, way_out: WayOut },
    // The last good settings stand in for the file.
    SettingsMissing { file: PathBuf },
    NothingToRestore,
    SettingsNewer { file: PathBuf, version: u64 },
    UnknownSettings { file: PathBuf, fields: Vec<String> },
    FileUnreadable { file: PathBuf, why: String },
    FileUnwritable { file: PathBuf, why: String },
    FileBusy { file: PathBuf },
    KeychainUnavailable(KeychainError),
    TokenMissing { name: String },
    // A removal stopped at these apps, whose entries are gone and whose tokens are not.
    TokensNotRemoved { apps: Vec<String>, cause: KeychainError },
    OutdatedBridge,
    CannotStart { why: String },
    BridgeUnrunnable { program: PathBuf, why: String },
    NoBrowser { address: String },
    LoginItem { why: String },
    NotInApplications,
    UpdateFailed(UpdateError),
}

/// What can be done about a damaged file of Footbridge's own, short of correcting it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WayOut {
    Restore,
    /// There are no last good settings.
    StartAfresh,
    /// The file is the ledger, which can be begun again.
    NewLedger,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeychainError {
    Absent,
    Locked,
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UpdateError {
    NoFeed,
    CutShort,
    NotGenuine,
    NotInstalled(String),
}

impl SystemProblem {
    pub(super) fn explain(&self, reader: Reader) -> Explanation {
        let settings = |sentence: String| Explanation::new(Kind::SettingsUnreadable, Retry::WhenMended, sentence);
        let unreadable =
            |file: &PathBuf, why| format!("Footbridge cannot read its settings in {}: {why}.", file.display());
        let not_updated = |sentence: &str| Explanation::new(Kind::UpdateFailed, Retry::Never, sentence);
        match self {
            Self::NoHomeFolder => {
                settings("Footbridge cannot find your home folder, so it has nowhere to keep its settings.".into())
                    .next(reader.pick("Log in again, then open Footbridge.", "Set HOME to a full path."))
            }
            Self::SettingsUnreadable { file, why } => settings(unreadable(file, why))
                .headline("Footbridge cannot read its settings.")
                .remedy(Remedy::CorrectFile(file.clone()))
                .next("Try again in a moment. If it keeps happening, check that you may open the file."),
            Self::SettingsDamaged { file, why, way_out, .. } => {
                way_out.advise(settings(unreadable(file, why)), reader).headline(match way_out {
                    WayOut::NewLedger => "Footbridge's record of its changes is damaged.",
                    WayOut::Restore | WayOut::StartAfresh => "Footbridge's settings are damaged.",
                })
            }
            Self::SettingsMissing { file } => {
                let sentence =
                    format!("{} is missing, so Footbridge goes by the last good copy of its settings.", file.display());
                WayOut::Restore
                    .advise(settings(sentence), reader)
                    .headline("Footbridge's settings are missing. Your limits still hold.")
            }
            Self::NothingToRestore => {
                WayOut::StartAfresh.advise(settings("Footbridge has no earlier copy of its settings.".into()), reader)
            }
            Self::SettingsNewer { file, version } => {
                let path = file.display();
                let sentence =
                    format!("The settings in {path} were saved by a newer Footbridge (format version {version}).");
                Explanation::new(Kind::SettingsNewer, Retry::WhenMended, sentence)
                    .headline("These settings were saved by a newer Footbridge.")
                    .remedy(Remedy::CorrectFile(file.clone()))
                    .next("The file has been left as it is. Update Footbridge to use it.")
            }
            Self::UnknownSettings { file, fields } => {
                let (path, fields) = (file.display(), names(fields));
                let sentence = format!("{path} has settings that Footbridge does not know, and so ignores: {fields}.");
                Explanation::new(Kind::BadInput, Retry::WhenMended, sentence)
                    .headline("Some settings are unknown to this Footbridge.")
                    .remedy(Remedy::CorrectFile(file.clone()))
                    .next("If you wrote them, check their spelling. Otherwise update Footbridge.")
            }
            Self::FileUnreadable { file, why } => {
                let sentence = format!("Footbridge cannot read {}: {why}.", file.display());
                Explanation::new(Kind::FileUnreadable, Retry::Backoff, sentence)
                    .headline("Footbridge cannot read a file that it needs.")
                    .remedy(Remedy::CorrectFile(file.clone()))
                    .next("Check that the file is there and that you are allowed to open it.")
            }
            Self::FileUnwritable { file, why } => {
                let sentence = format!("Footbridge cannot write {}: {why}.", file.display());
                Explanation::new(Kind::FileUnwritable, Retry::Backoff, sentence)
                    .headline("Footbridge cannot save the change.")
                    .next("Check that the disk has room and that you are allowed to change the file, then try again.")
            }
            Self::FileBusy { file } => {
                let sentence =
                    format!("Another program is busy with {}, so Footbridge has left it as it is.", file.display());
                Explanation::new(Kind::FileUnwritable, Retry::Backoff, sentence)
                    .headline("Another program is busy with a file that Footbridge needs.")
                    .next("Try again in a moment, or quit that program.")
            }
            Self::KeychainUnavailable(cause) => {
                let sentence = format!("Footbridge cannot use this computer's keychain: {cause}.");
                let is_technical = matches!(cause, KeychainError::Other(_));
                let headline = is_technical.then(|| "Footbridge cannot use this computer's keychain.".to_owned());
                Explanation { headline, ..Explanation::new(Kind::KeychainUnavailable, Retry::WhenUnlocked, sentence) }
                    .label("Needs the keychain")
                    .next(cause.next_step(reader, cfg!(target_os = "macos")))
            }
            Self::TokenMissing { name } => {
                let sentence = format!("The access token saved for \"{name}\" is no longer in the keychain.");
                let otherwise =
                    reader.pick("", format!(", run `footbridge token set {name}`, or set FOOTBRIDGE_TOKEN"));
                Explanation::new(Kind::TokenMissing, Retry::Backoff, sentence)
                    .label("Needs a token")
                    .remedy(Remedy::EnterToken)
                    .next(format!("Enter it again{}{otherwise}.", reader.under_advanced()))
            }
            Self::TokensNotRemoved { apps, cause } => {
                let apps = names(apps);
                let sentence = format!(
                    "The removal is not finished. The keychain cannot be used ({cause}), so it still holds the access \
                     token of {apps}."
                );
                Explanation::new(Kind::KeychainUnavailable, Retry::Never, sentence)
                    .headline(format!("The keychain still holds the access token of {apps}."))
                    .next(
                        "Claude is disconnected, and only the token and its settings are left. Unlock the keychain, \
                         then try again.",
                    )
            }
            Self::OutdatedBridge => {
                let sentence = "A Claude that is open still uses the earlier version of Footbridge.";
                Explanation::new(Kind::NotAnswering, Retry::WhenMended, sentence)
                    .headline("Restart Claude to finish the update.")
                    .label("Restart Claude")
                    .next(reader.pick(
                        "Until then it runs the earlier Footbridge, which cannot use your apps.",
                        "Restart Claude, so that it starts this version.",
                    ))
            }
            Self::CannotStart { why } => {
                Explanation::new(Kind::ShuttingDown, Retry::Backoff, format!("Footbridge could not start: {why}."))
                    .headline("A part of Footbridge could not start.")
                    .next("Close some programs and try again.")
            }
            Self::BridgeUnrunnable { program, why } => {
                let sentence = format!("Footbridge could not run its own program, {}: {why}.", program.display());
                Explanation::new(Kind::FileUnreadable, Retry::Backoff, sentence)
                    .headline("A part of Footbridge could not start.")
                    .next("Try again. If it keeps happening, install Footbridge again.")
            }
            Self::NoBrowser { address } => {
                Explanation::new(Kind::FileUnreadable, Retry::Never, "Footbridge cannot open your browser.")
                    .next(format!("Open {address} yourself."))
            }
            Self::LoginItem { why } => {
                let sentence = format!("Footbridge cannot change whether it starts at login: {why}.");
                Explanation::new(Kind::FileUnwritable, Retry::Never, sentence)
                    .headline("Footbridge cannot change whether it starts at login.")
                    .next("Try again, or change it in your computer's own list of login items.")
            }
            Self::NotInApplications => {
                let sentence = "Footbridge is running from its disk image, or from where it was downloaded.";
                Explanation::new(Kind::FileUnwritable, Retry::Never, sentence)
                    .next("Drag it to the Applications folder, and open it from there.")
            }
            Self::UpdateFailed(UpdateError::NoFeed) => not_updated("Footbridge could not look for an update.")
                .next("Check your internet connection, then try again."),
            Self::UpdateFailed(UpdateError::CutShort) => not_updated("The update could not be downloaded whole.")
                .next("Check your internet connection, then try again."),
            Self::UpdateFailed(UpdateError::NotGenuine) => {
                not_updated("That update is not signed by the makers of Footbridge.")
                    .next("It was not installed, and nothing has changed. Try again another day.")
            }
            Self::UpdateFailed(UpdateError::NotInstalled(why)) => {
                not_updated(&format!("The update could not be installed: {why}."))
                    .headline("The update could not be installed.")
                    .next("Try again, and give your computer's password if it asks.")
            }
        }
    }
}

impl WayOut {
    fn advise(self, explanation: Explanation, reader: Reader) -> Explanation {
        let (click, or_run) = (reader.click("Restore"), reader.or_run("footbridge restore"));
        match self {
            Self::Restore => explanation
                .remedy(Remedy::Restore)
                .otherwise(Remedy::StartAfresh)
                .next(format!("{click} to get the last good settings back{or_run}.")),
            Self::NewLedger => explanation
                .remedy(Remedy::Restore)
                .otherwise(Remedy::StartAfresh)
                .next(format!("{click} to begin that record again{or_run}. Your apps stay connected.")),
            Self::StartAfresh => explanation.remedy(Remedy::StartAfresh).next(format!(
                "Correct the file, or give up your apps and add them again: {}{}.",
                reader.pick("click Start afresh", "click Start afresh in Footbridge"),
                if reader == Reader::Terminal { reader.or_run("footbridge remove --all") } else { String::new() }
            )),
        }
    }
}

impl KeychainError {
    /// On macOS a prompt is waiting, and any other answer than Always Allow brings it back at the next start.
    pub(super) fn next_step(&self, reader: Reader, is_macos: bool) -> String {
        if is_macos && *self != Self::Absent {
            return "When macOS asks for your password, enter it and click Always Allow. Then try again.".into();
        }
        let variable = reader.pick("", ", or put the token in the FOOTBRIDGE_TOKEN environment variable");
        format!("Unlock the keychain and try again{variable}.")
    }
}

impl fmt::Display for KeychainError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Absent => "there is none, or it was not running when Footbridge started",
            Self::Locked => "it is locked, or is waiting for your permission",
            Self::Other(why) => why,
        })
    }
}
