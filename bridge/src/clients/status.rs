//! How far each client is set up for a connection.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::change::{APPROVED, REFUSED, wanted_now};
use super::draft::Draft;
use super::entry::{Launch, Mode, quoted, updated};
use super::ledger::{self, Ledger};
use super::table::{CLIENTS, Client, Scope, Site};
use super::{Setup, installed_copy};
use crate::connection::Connection;
use crate::connection::settings::Access;
use crate::problem::Problem;

const ALL_APPROVED: &str = "enableAllProjectMcpServers";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SetupState {
    NotSetUp,
    SetUp,
    NeedsRepair,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClientStatus {
    pub id: &'static str,
    pub title: &'static str,
    pub present: bool,
    pub state: SetupState,
    /// Footbridge's entries for the connection, one a scope.
    pub entries: Vec<EntryStatus>,
    /// What needs repair or, if nothing is set up, what would stop the default set-up.
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EntryStatus {
    #[serde(flatten)]
    pub scope: Scope,
    pub file: String,
    pub direct: bool,
    /// Why it needs repair.
    pub problem: Option<Problem>,
}

impl Setup {
    /// Every client in the table, present or not. Reads files and nothing else.
    pub fn status(&self, name: &str) -> Result<Vec<ClientStatus>, Problem> {
        let (connection, launch) = (self.connection(name)?, Launch::of(&self.environment));
        launch.check()?;
        let draft = Draft::new(Ledger::load(&self.home)?);
        let mut survey = Survey { setup: self, name, connection, launch, draft };
        Ok(CLIENTS.iter().map(|client| survey.client(client)).collect())
    }

    /// The warning for a connection that has guards, and a direct entry that goes around them.
    pub(crate) fn bypassed_guards(&self, name: &str) -> Option<Problem> {
        let connection = self.connection(name).ok()?;
        let saved = &connection.saved;
        let has_limits = saved.calls_per_minute.or(saved.job_after_seconds).is_some();
        if saved.access == Access::Full && saved.deny_tools.is_empty() && !has_limits {
            return None;
        }
        CLIENTS.iter().zip(self.status(name).ok()?).find_map(|(client, status)| {
            let direct = status.entries.into_iter().find(|entry| entry.direct)?;
            let command = self.command(client, &direct.scope, name, Mode::Bridge);
            Some(Problem::guards_bypassed(connection.title(), client.title, &command))
        })
    }

    /// The command that sets up an entry in this place and mode.
    fn command(&self, client: &Client, scope: &Scope, name: &str, mode: Mode) -> String {
        let place = match scope {
            _ if !client.has_scopes => format!(" --client {}", client.id),
            Scope::Home => String::new(),
            Scope::User => " --scope user".to_owned(),
            Scope::Project(folder) => {
                format!(" --project {}", quoted(self.environment.platform, &folder.to_string_lossy()))
            }
        };
        format!("footbridge install {name}{place}{}", if mode == Mode::Direct { " --direct" } else { "" })
    }

    /// The paths whose change can change `status`, apart from the settings and the discovery file.
    pub fn files(&self, name: &str) -> Vec<PathBuf> {
        let ledger = Ledger::load(&self.home).unwrap_or_default();
        let sites = CLIENTS.iter().flat_map(|client| self.sites(client, name, &ledger));
        let theirs = sites.flat_map(|site| site.approvals.into_iter().chain([site.entries]));
        let folders = CLIENTS.iter().map(|client| (client.folder)(&self.environment));
        theirs.chain(folders).chain([ledger::path(&self.home), installed_copy::path(&self.environment)]).collect()
    }
}

struct Survey<'a> {
    setup: &'a Setup,
    name: &'a str,
    connection: Connection,
    launch: Launch,
    draft: Draft,
}

impl Survey<'_> {
    fn client(&mut self, client: &'static Client) -> ClientStatus {
        let default_file = client.site(&self.setup.environment, Scope::Home).entries;
        let (mut entries, mut obstacle) = (Vec::<EntryStatus>::new(), None);
        for site in self.setup.sites(client, self.name, &self.draft.ledger) {
            let file = site.entries.display().to_string();
            let is_recorded = self.draft.ledger.has(self.name, &site);
            let (mode, problem) = match self.draft.entry(client, &site.entries, self.name) {
                _ if entries.iter().any(|entry| entry.file == file) => continue,
                Ok(None) => continue,
                Ok(Some(entry)) => match self.launch.own_mode(&entry, self.name, is_recorded) {
                    Some(mode) => (Some(mode), self.check(client, &site, mode, &entry).err()),
                    None => (None, Some(self.launch.taken(&entry, self.name, &site.entries))),
                },
                Err(problem) => (is_recorded.then_some(Mode::Bridge), Some(problem)),
            };
            if let Some(mode) = mode {
                entries.push(EntryStatus { scope: site.scope, file, direct: mode == Mode::Direct, problem });
            } else if site.entries == default_file {
                obstacle = problem;
            }
        }
        let (state, problem) = match entries.iter().find_map(|entry| entry.problem.clone()) {
            Some(problem) => (SetupState::NeedsRepair, Some(problem)),
            None if entries.is_empty() => (SetupState::NotSetUp, obstacle),
            None => (SetupState::SetUp, None),
        };
        let present = client.is_present(&self.setup.environment) || !entries.is_empty();
        ClientStatus { id: client.id, title: client.title, present, state, entries, problem }
    }

    fn check(&mut self, client: &'static Client, site: &Site, mode: Mode, entry: &Value) -> Result<(), Problem> {
        let name = self.name;
        let command = self.setup.command(client, &site.scope, name, mode);
        let fault = |why: &str| Err(Problem::needs_repair(client.title, why, &command));
        let wanted = wanted_now(&self.launch, client, &self.connection, mode, entry);
        if entry["url"] != wanted["url"] && mode == Mode::Direct {
            return fault("the app has moved to another address");
        } else if updated(entry, &wanted) != *entry {
            return fault("its entry points to another copy of Footbridge");
        } else if client.switch_to_turn_on(entry).is_some() {
            return fault("its entry is switched off");
        } else if self.setup.is_copy_missing() {
            return fault("the copy of Footbridge that it starts is missing");
        } else if let Some(encoding) = self.draft.open(client, &site.entries)?.document.unreadable_encoding() {
            return fault(&format!("its file is saved as {encoding}"));
        }
        let Some(path) = &site.approvals else { return Ok(()) };
        let approvals = self.draft.open(client, path)?;
        if let Some(encoding) = approvals.document.unreadable_encoding() {
            return fault(&format!("{} is saved as {encoding}", path.display()));
        }
        let is_approved = approvals.with(|document| {
            let is_listed = document.lists(APPROVED, name)? || document.setting(ALL_APPROVED)? == Some(true.into());
            Ok(is_listed && !document.lists(REFUSED, name)?)
        })?;
        if is_approved { Ok(()) } else { fault(&format!("\"{name}\" is not approved in {}", path.display())) }
    }
}
