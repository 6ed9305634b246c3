//! Working out an installation or a removal. Nothing is written here.

use std::path::PathBuf;

use serde_json::Value;

use super::draft::Draft;
use super::edit::sample;
use super::entry::{Launch, Mode, mode_of, updated};
use super::ledger::Ledger;
use super::plan::Plan;
use super::table::{Client, Scope, Site};
use super::write::Replacement;
use super::{Install, Setup};
use crate::connection::address::masked;
use crate::connection::{Connection, Source};
use crate::problem::Problem;

pub const APPROVED: &str = "enabledMcpjsonServers";
pub const REFUSED: &str = "disabledMcpjsonServers";

pub const DIRECT_MODE_GIVES_UP: &str = "In direct mode Claude Code talks to the app itself. It gives up Footbridge's \
    guards (permissions, limits and activity), following the app to a new port, pinned certificates, and waiting for \
    the app: start the app before Claude Code.";

pub struct Change<'a> {
    setup: &'a Setup,
    pub draft: Draft,
    plan: Plan,
    /// Files that their client changes under a lock of its own.
    locked: Vec<PathBuf>,
}

/// A change that is ready to be written.
pub struct Prepared {
    pub plan: Plan,
    pub replacements: Vec<Replacement>,
    pub ledger: Ledger,
    pub locked: Vec<PathBuf>,
}

impl<'a> Change<'a> {
    pub fn begin(setup: &'a Setup) -> Result<Self, Problem> {
        Ok(Self { setup, draft: Draft::new(Ledger::load(&setup.home)?), plan: Plan::default(), locked: Vec::new() })
    }

    pub fn finish(self) -> Result<Prepared, Problem> {
        let (replacements, changes, ledger) = self.draft.finish()?;
        Ok(Prepared { plan: Plan { changes, ..self.plan }, replacements, ledger, locked: self.locked })
    }

    pub fn note(&mut self, note: impl Into<String>) {
        push_new(&mut self.plan.notes, note.into());
    }

    pub fn install(&mut self, request: &Install) -> Result<(), Problem> {
        let Install { name, client, .. } = request;
        let connection = self.setup.connection(name)?;
        let site = self.setup.site(client, &request.scope)?;
        let launch = Launch::of(&self.setup.environment)?;
        let wanted = match request.direct {
            true if !client.has_scopes => return Err(Problem::only_for_claude_code("Direct mode", client.title)),
            true => launch.direct_entry(name, &direct_address(&connection)?),
            false => launch.bridge_entry(client, name),
        };
        let is_new = self.put_entry(client, &site, name, &wanted, request.force)?;
        self.approve(client, &site, name, is_new)?;
        self.draft.ledger.record(name, &site);
        self.explain(request, &site, &connection);
        Ok(())
    }

    /// Returns whether Footbridge had no entry there before.
    pub fn put_entry(
        &mut self,
        client: &'static Client,
        site: &Site,
        name: &str,
        wanted: &Value,
        force: bool,
    ) -> Result<bool, Problem> {
        let file = self.draft.open(client, &site.entries)?;
        let existing = file.with(|document| document.entry(client.key, name))?;
        let is_ours = existing.as_ref().is_some_and(|entry| mode_of(entry, name).is_some());
        let (entry, edit) = match &existing {
            None => (wanted.clone(), "Add this to"),
            Some(existing) if is_ours => (updated(existing, wanted), "Update this in"),
            Some(_) if force => (wanted.clone(), "Put this in place of the entry of the same name in"),
            Some(_) => return Err(Problem::entry_taken(name, &site.entries)),
        };
        let is_current = existing.as_ref() == Some(&entry);
        if is_current && file.document.unreadable_encoding().is_none() {
            return Ok(false);
        }
        file.make_readable();
        if !is_current {
            file.with(|document| document.put_entry(client.key, name, &entry, existing.is_some() && !is_ours))?;
            file.describe(format!(
                "{edit} {}:\n{}",
                client.key,
                sample(client.format.syntax, client.key, name, wanted)
            ));
        }
        self.touched(client, site);
        Ok(!is_ours)
    }

    fn approve(&mut self, client: &'static Client, site: &Site, name: &str, is_new: bool) -> Result<(), Problem> {
        let Some(path) = &site.approvals else { return Ok(()) };
        // With a record, an approval that is there already is Footbridge's own.
        let is_first = is_new && !self.draft.ledger.sites_of(name).contains(site);
        let file = self.draft.open(client, path)?;
        file.make_readable();
        let mut changed = false;
        for (list, listed, edit) in [(APPROVED, true, "Add to"), (REFUSED, false, "Remove from")] {
            if is_first {
                file.with(|document| document.remember_listing(list, name))?;
            }
            if file.with(|document| document.set_listed(list, name, listed))? {
                file.describe(format!("{edit} {list}: \"{name}\""));
                changed = true;
            }
        }
        if changed {
            self.touched(client, site);
        }
        Ok(())
    }

    pub fn uninstall(&mut self, client: &'static Client, site: &Site, name: &str, force: bool) -> Result<(), Problem> {
        let is_recorded = self.draft.ledger.sites_of(name).contains(site);
        let existing = self.draft.entry(client, &site.entries, name)?;
        self.draft.ledger.forget(name, site);
        match existing {
            Some(entry) if mode_of(&entry, name).is_none() && !force => {
                let path = site.entries.display();
                self.note(format!("The entry \"{name}\" in {path} is not Footbridge's, so it stays."));
                return Ok(());
            }
            Some(_) => {
                let file = self.draft.open(client, &site.entries)?;
                let edit = match file.with(|document| document.remove_entry(client.key, name))? {
                    true => "Bring back the entry that Footbridge replaced in",
                    false => "Remove from",
                };
                file.describe(format!("{edit} {}: \"{name}\"", client.key));
                self.touched(client, site);
            }
            None if !is_recorded => return Ok(()),
            None => {}
        }
        let Some(path) = &site.approvals else { return Ok(()) };
        let file = self.draft.open(client, path)?;
        for (list, listed, edit) in [(REFUSED, true, "Put back in"), (APPROVED, false, "Remove from")] {
            if file.document.was_listed(list, name) == listed
                && file.with(|document| document.set_listed(list, name, listed))?
            {
                file.describe(format!("{edit} {list}: \"{name}\""));
            }
        }
        Ok(())
    }

    fn touched(&mut self, client: &Client, site: &Site) {
        client.before.into_iter().for_each(|advice| push_new(&mut self.plan.before, advice.to_owned()));
        push_new(&mut self.plan.after, client.after.to_owned());
        if client.has_scopes && site.scope == Scope::User {
            push_new(&mut self.locked, site.entries.clone());
        }
    }

    fn explain(&mut self, request: &Install, site: &Site, connection: &Connection) {
        let (client, environment) = (request.client, &self.setup.environment);
        match &site.scope {
            _ if !client.has_scopes => {}
            Scope::Home => self.note(format!(
                "This covers folders under your home folder, {}. For other folders, choose every folder (--scope user).",
                environment.home.display()
            )),
            Scope::User => self.note("This covers every folder."),
            Scope::Project(folder) => {
                self.note(format!("This covers {}, once you have told Claude Code to trust it.", folder.display()));
            }
        }
        let nearer = client.site(environment, Scope::Home).entries;
        if site.scope == Scope::User
            && nearer != site.entries
            && let Ok(Some(_)) = self.draft.entry(client, &nearer, &request.name)
        {
            self.note(format!("Under your home folder, the entry of this name in {} comes first.", nearer.display()));
        }
        if request.direct {
            self.note(DIRECT_MODE_GIVES_UP);
            if site.scope != Scope::User {
                self.note(
                    "Claude Code fetches the access token only in folders that you have told it to trust. Choose every \
                     folder (--scope user) to avoid that.",
                );
            }
        }
        if !client.is_present(environment) {
            self.note(format!(
                "{} was not found on this computer. The entry will be there when it starts.",
                client.title
            ));
        }
        if connection.token_variable().is_some() || matches!(connection.finder, Some((_, Source::Environment))) {
            self.note(format!(
                "An address or token in an environment variable is not written down, so {} may not get it. Save it \
                 with `footbridge set {1}` or `footbridge token set {1}`.",
                client.title, request.name
            ));
        }
    }
}

/// The entry that Footbridge would write today in place of one of its own.
pub fn wanted_now(launch: &Launch, client: &Client, connection: &Connection, mode: Mode, existing: &Value) -> Value {
    let name = connection.name().unwrap_or_default();
    match mode {
        Mode::Bridge => launch.bridge_entry(client, name),
        // While the app is closed, its last address is the best there is.
        Mode::Direct => match direct_address(connection) {
            Ok(address) => launch.direct_entry(name, &address),
            Err(_) => launch.direct_entry(name, existing["url"].as_str().unwrap_or_default()),
        },
    }
}

fn direct_address(connection: &Connection) -> Result<String, Problem> {
    let url = connection.locate()?.url;
    if masked(&url) != url.as_str() {
        return Err(Problem::address_holds_secret(connection.title()));
    }
    Ok(url.into())
}

fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
