//! The clients Footbridge can set up, one row each, and where each keeps its files.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::edit::{Format, Syntax};
use crate::problem::{BadInput, Problem};
use crate::system::environment::{Environment, Platform};

#[derive(Debug)]
pub struct Client {
    pub id: &'static str,
    pub title: &'static str,
    /// It offers a choice of scope, and direct mode. Every other client has only `Scope::User`.
    pub has_scopes: bool,
    /// What to do before its files change.
    pub before: Option<&'static str>,
    /// What to do for a change to take effect.
    pub after: &'static str,
    /// The client's own folder. If it exists, so does the client.
    pub(super) folder: fn(&Environment) -> PathBuf,
    /// In that folder.
    file: &'static str,
    pub(super) format: Format,
    /// The member of the file that holds the entries.
    pub(super) key: &'static str,
    /// Its entries state their `type`.
    pub(super) typed: bool,
    /// The field of an entry that switches it off, and the value that does so.
    off_switch: Option<(&'static str, bool)>,
}

const PLAIN: Client = Client {
    id: "",
    title: "",
    has_scopes: false,
    before: None,
    after: "",
    folder: |environment| environment.home.clone(),
    file: "mcp.json",
    format: Format { syntax: Syntax::Json, reads_bom: false },
    key: "mcpServers",
    typed: false,
    off_switch: None,
};

pub static CLIENTS: &[Client] = &[
    Client {
        id: "claude-code",
        title: "Claude Code",
        has_scopes: true,
        after: "If Claude Code is open, restart it.",
        folder: |environment| moved_by(environment, "CLAUDE_CONFIG_DIR", ".claude"),
        file: "settings.json",
        format: Format { syntax: Syntax::Json, reads_bom: true },
        typed: true,
        ..PLAIN
    },
    Client {
        id: "claude-desktop",
        title: "Claude Desktop",
        before: Some("Quit Claude Desktop first: it overwrites changes that are made while it runs."),
        after: "Open Claude Desktop. If it was open during this change, quit it and make the change again.",
        folder: |environment| store_folder(environment).unwrap_or_else(|| environment.config_folder().join("Claude")),
        file: "claude_desktop_config.json",
        ..PLAIN
    },
    Client {
        id: "cursor",
        title: "Cursor",
        after: "If Cursor is open, restart it.",
        folder: |environment| environment.home.join(".cursor"),
        format: Format { syntax: Syntax::JsonWithCommentsAndTrailingCommas, reads_bom: true },
        ..PLAIN
    },
    Client {
        id: "vscode",
        title: "VS Code",
        after: "If VS Code is open, restart it, and trust the server when it asks.",
        folder: |environment| environment.config_folder().join("Code").join("User"),
        format: Format { syntax: Syntax::JsonWithCommentsAndTrailingCommas, reads_bom: true },
        key: "servers",
        typed: true,
        ..PLAIN
    },
    Client {
        id: "gemini-cli",
        title: "Gemini CLI",
        after: "If Gemini CLI is open, restart it.",
        folder: |environment| environment.home.join(".gemini"),
        file: "settings.json",
        format: Format { syntax: Syntax::JsonWithComments, reads_bom: false },
        ..PLAIN
    },
    Client {
        id: "windsurf",
        title: "Windsurf",
        after: "If Windsurf is open, restart it.",
        folder: |environment| environment.home.join(".codeium").join("windsurf"),
        file: "mcp_config.json",
        off_switch: Some(("disabled", true)),
        ..PLAIN
    },
    Client {
        id: "codex",
        title: "Codex",
        after: "If Codex is open, restart it.",
        folder: |environment| moved_by(environment, "CODEX_HOME", ".codex"),
        file: "config.toml",
        format: Format { syntax: Syntax::Toml, reads_bom: true },
        key: "mcp_servers",
        off_switch: Some(("enabled", false)),
        ..PLAIN
    },
];

/// In which folders a client sees an entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "scope", content = "project", rename_all = "kebab-case")]
pub enum Scope {
    /// Those under the home folder.
    Home,
    /// All of them.
    User,
    Project(PathBuf),
}

/// The files that make up one client's set-up in one scope.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Site {
    pub client: String,
    #[serde(flatten)]
    pub scope: Scope,
    pub entries: PathBuf,
    /// Where the user's consent to start an entry is kept, if the client wants one.
    pub approvals: Option<PathBuf>,
}

impl Client {
    /// Takes an id or a title, however it is spaced or capitalised.
    pub fn named(name: &str) -> Result<&'static Self, Problem> {
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
        CLIENTS.iter().find(|client| letters(client.id) == letters(name)).ok_or_else(|| {
            let known = CLIENTS.iter().map(|client| client.id.to_owned()).collect();
            BadInput::UnknownClient { name: name.to_owned(), known }.into()
        })
    }

    pub fn is_present(&self, environment: &Environment) -> bool {
        (self.folder)(environment).is_dir() || self.site(environment, Scope::User).entries.is_file()
    }

    /// If the entry is switched off: the field, and the value that switches it on.
    pub(super) fn switch_to_turn_on(&self, entry: &Value) -> Option<(&'static str, bool)> {
        self.off_switch.filter(|(field, off)| entry[field] == *off).map(|(field, off)| (field, !off))
    }

    /// The sites that can be found without being told of a project, the default first.
    pub(super) fn usual_sites(&self, environment: &Environment) -> Vec<Site> {
        let scopes = self.has_scopes.then_some(Scope::Home).into_iter().chain([Scope::User]);
        scopes.map(|scope| self.site(environment, scope)).collect()
    }

    pub(super) fn site(&self, environment: &Environment, scope: Scope) -> Site {
        let folder = (self.folder)(environment);
        let own_file = folder.join(self.file);
        let (scope, entries, approvals) = match &scope {
            _ if !self.has_scopes => (Scope::User, own_file, None),
            Scope::Home => (scope, environment.home.join(".mcp.json"), Some(own_file)),
            Scope::Project(project) => {
                (scope.clone(), project.join(".mcp.json"), Some(project.join(".claude").join("settings.local.json")))
            }
            Scope::User => {
                let older = Some(folder.join(".config.json")).filter(|file| file.exists());
                let usual = || moved_by(environment, "CLAUDE_CONFIG_DIR", "").join(".claude.json");
                (scope, older.unwrap_or_else(usual), None)
            }
        };
        Site { client: self.id.to_owned(), scope, entries, approvals }
    }
}

fn moved_by(environment: &Environment, variable: &str, default: &str) -> PathBuf {
    environment.variable(variable).map_or_else(|| environment.home.join(default), |path| environment.typed_path(path))
}

/// The Microsoft Store gives an app a private copy of `%APPDATA%`.
fn store_folder(environment: &Environment) -> Option<PathBuf> {
    if environment.platform != Platform::Windows {
        return None;
    }
    let packages = fs::read_dir(environment.local_data_folder().join("Packages")).ok()?.flatten();
    packages
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache").join("Roaming").join("Claude"))
        .filter(|folder| folder.is_dir())
        .min()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Platform::{Linux, MacOs, Windows};

    fn file(client: &str, environment: &Environment) -> PathBuf {
        Client::named(client).unwrap().site(environment, Scope::User).entries
    }

    #[test]
    fn each_client_has_its_file_on_each_system() {
        for (platform, config) in
            [(Linux, ".config"), (MacOs, "Library/Application Support"), (Windows, "AppData/Roaming")]
        {
            let environment = Environment::new(platform, "/ada", &[]);
            let expected = [
                ".claude.json",
                &format!("{config}/Claude/claude_desktop_config.json"),
                ".cursor/mcp.json",
                &format!("{config}/Code/User/mcp.json"),
                ".gemini/settings.json",
                ".codeium/windsurf/mcp_config.json",
                ".codex/config.toml",
            ];
            let found: Vec<PathBuf> = CLIENTS.iter().map(|client| file(client.id, &environment)).collect();
            assert_eq!(found, expected.map(|path| environment.home.join(path)));
        }
    }

    #[test]
    fn the_microsoft_store_copy_of_claude_desktop_comes_first() {
        let home = tempfile::tempdir().unwrap();
        let store = home.path().join("AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude");
        fs::create_dir_all(&store).unwrap();
        fs::create_dir_all(home.path().join("AppData/Roaming/Claude")).unwrap();
        let found = file("Claude Desktop", &Environment::new(Windows, home.path(), &[]));
        assert_eq!(found, store.join("claude_desktop_config.json"));
    }

    #[test]
    fn claude_code_follows_its_variable_and_prefers_its_older_file() {
        let moved = tempfile::tempdir().unwrap();
        let environment = Environment::new(Linux, "/ada", &[("CLAUDE_CONFIG_DIR", moved.path().to_str().unwrap())]);
        assert_eq!(CLIENTS[0].site(&environment, Scope::Home).approvals, Some(moved.path().join("settings.json")));
        assert_eq!(file("claude-code", &environment), moved.path().join(".claude.json"));
        fs::write(moved.path().join(".config.json"), "{}").unwrap();
        assert_eq!(file("claude-code", &environment), moved.path().join(".config.json"));
    }
}
