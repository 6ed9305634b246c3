//! Words for what can be wrong with a client's files.

use std::path::Path;

use super::{Problem, ProblemKind};

impl Problem {
    pub(crate) fn client_file_broken(client: &str, path: &Path, line: usize, why: &str) -> Self {
        Self::new(
            ProblemKind::ClientFileBroken,
            format!("{} has a mistake on line {line} that {client} cannot read: {why}.", path.display()),
            "Footbridge has left the file as it is. Correct that line, then try again.",
        )
    }

    pub(crate) fn entry_taken(name: &str, path: &Path) -> Self {
        Self::new(
            ProblemKind::EntryTaken,
            format!("{} already has an entry named \"{name}\" that is not Footbridge's.", path.display()),
            "Replace it (--force), or give this connection another name. Disconnecting brings the old entry back.",
        )
    }

    pub(crate) fn needs_repair(client: &str, why: &str, command: &str) -> Self {
        Self::new(
            ProblemKind::NeedsRepair,
            format!("The set-up of {client} needs repair: {why}."),
            format!("Click Repair in Footbridge, or run `{command}`."),
        )
    }

    pub(crate) fn guards_bypassed(app: &str, client: &str, command: &str) -> Self {
        Self::new(
            ProblemKind::GuardsBypassed,
            format!("The permissions and limits for {app} do nothing in {client}, which is connected in direct mode."),
            format!("Turn direct mode off in Footbridge, or run `{command}`."),
        )
    }

    pub(crate) fn not_set_up(app: &str, name: &str) -> Self {
        Self::new(
            ProblemKind::NotSetUp,
            format!("No client is set up to use {app} yet."),
            format!("Click Connect in Footbridge, or run `footbridge install {name}`."),
        )
    }

    pub(crate) fn file_busy(path: &Path) -> Self {
        Self::new(
            ProblemKind::FileUnwritable,
            format!("Another program keeps changing {}, so Footbridge has left it as it is.", path.display()),
            "Quit that program, then try again.",
        )
    }

    pub(crate) fn only_for_claude_code(what: &str, client: &str) -> Self {
        Self::new(
            ProblemKind::BadInput,
            format!("{what} can be chosen only for Claude Code, not for {client}."),
            "Try again without it.",
        )
    }

    pub(crate) fn address_holds_secret(app: &str) -> Self {
        Self::new(
            ProblemKind::BadAddress,
            format!("The address of {app} may hold a secret, which direct mode would write to Claude Code's files."),
            "Connect without direct mode, or save the secret as the access token instead.",
        )
    }
}
