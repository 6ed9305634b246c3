//! How far each client is set up for a connection.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::change::{APPROVED, REFUSED, wanted_now};
use super::draft::Draft;
use super::entry::{Launch, Mode, mode_of, updated};
use super::ledger::{self, Ledger};
use super::table::{CLIENTS, Client, Scope, Site};
use super::{Setup, lasting};
use crate::connection::Connection;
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
        let (connection, launch) = (self.connection(name)?, Launch::of(&self.environment)?);
        let draft = Draft::new(Ledger::load(&self.home)?);
        let mut survey = Survey { setup: self, name, connection, launch, draft };
        Ok(CLIENTS.iter().map(|client| survey.client(client)).collect())
    }

    /// The paths whose change can change `status`, apart from the settings and the discovery file.
    pub fn files(&self, name: &str) -> Vec<PathBuf> {
        let ledger = Ledger::load(&self.home).unwrap_or_default();
        let sites = CLIENTS.iter().flat_map(|client| self.sites(client, name, &ledger));
        let theirs = sites.flat_map(|site| site.approvals.into_iter().chain([site.entries]));
        let folders = CLIENTS.iter().map(|client| (client.folder)(&self.environment));
        theirs.chain(folders).chain([ledger::path(&self.home), lasting::path(&self.environment)]).collect()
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
            let is_recorded = self.draft.ledger.sites_of(self.name).contains(&site);
            let (mode, problem) = match self.draft.entry(client, &site.entries, self.name) {
                _ if entries.iter().any(|entry| entry.file == file) => continue,
                Ok(None) => continue,
                Ok(Some(entry)) => match mode_of(&entry, self.name) {
                    Some(mode) => (Some(mode), self.check(client, &site, mode, &entry).err()),
                    None => (None, Some(Problem::entry_taken(self.name, &site.entries))),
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
        let fault = |why: &str| Err(Problem::needs_repair(client.title, why, &command(client, site, name, mode)));
        let wanted = wanted_now(&self.launch, client, &self.connection, mode, entry);
        if entry["url"] != wanted["url"] && mode == Mode::Direct {
            return fault("the app has moved to another address");
        } else if updated(entry, &wanted) != *entry {
            return fault("its entry points to another copy of Footbridge");
        } else if !lasting::can_run(&lasting::path(&self.setup.environment)) {
            return fault("the copy of Footbridge that it starts is missing");
        } else if let Some(encoding) = self.draft.open(client, &site.entries)?.document.unreadable_encoding() {
            return fault(&format!("its file is saved as {encoding}"));
        }
        let Some(path) = &site.approvals else { return Ok(()) };
        let is_approved = self.draft.open(client, path)?.with(|document| {
            let is_listed = document.lists(APPROVED, name)? || document.setting(ALL_APPROVED)? == Some(true.into());
            Ok(is_listed && !document.lists(REFUSED, name)?)
        })?;
        if is_approved { Ok(()) } else { fault(&format!("\"{name}\" is not approved in {}", path.display())) }
    }
}

/// The command that sets the same entry up again.
fn command(client: &Client, site: &Site, name: &str, mode: Mode) -> String {
    let place = match &site.scope {
        _ if !client.has_scopes => format!(" --client {}", client.id),
        Scope::Home => String::new(),
        Scope::User => " --scope user".to_owned(),
        Scope::Project(folder) => format!(" --project \"{}\"", folder.display()),
    };
    format!("footbridge install {name}{place}{}", if mode == Mode::Direct { " --direct" } else { "" })
}
