//! Working out an installation or a removal. Nothing is written here.

use std::path::PathBuf;

use serde_json::Value;

use super::draft::Draft;
use super::edit::sample;
use super::entry::{Launch, Mode, updated};
use super::ledger::Ledger;
use super::plan::Plan;
use super::request::Install;
use super::sites;
use super::table::{Client, Scope, Site};
use super::write::Replacement;
use crate::connection::address::masked;
use crate::connection::{Connection, Source};
use crate::problem::{BadInput, Problem};
use crate::system::environment::Environment;
use crate::system::paths::Home;

pub const APPROVED: &str = "enabledMcpjsonServers";
pub const REFUSED: &str = "disabledMcpjsonServers";

const DIRECT_MODE_GIVES_UP: &str = "In direct mode Claude Code talks to the app itself. It gives up Footbridge's \
    guards (permissions, limits and activity), following the app to a new port, pinned certificates, and waiting for \
    the app: start the app before Claude Code.";

pub struct Change<'a> {
    environment: &'a Environment,
    pub launch: Launch,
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
    pub opened: Vec<PathBuf>,
}

impl<'a> Change<'a> {
    pub fn begin(environment: &'a Environment) -> Result<Self, Problem> {
        let (launch, draft) = (Launch::of(environment), Draft::new(Ledger::load(&Home::of(environment))?));
        Ok(Self { environment, launch, draft, plan: Plan::default(), locked: Vec::new() })
    }

    pub fn finish(self) -> Result<Prepared, Problem> {
        let opened = self.draft.opened();
        let (replacements, changes, ledger) = self.draft.finish()?;
        Ok(Prepared { plan: Plan { changes, ..self.plan }, replacements, ledger, locked: self.locked, opened })
    }

    pub fn note(&mut self, note: impl Into<String>) {
        push_new(&mut self.plan.notes, note.into());
    }

    pub fn install(&mut self, request: &Install) -> Result<(), Problem> {
        let Install { name, client, .. } = request;
        let connection = Connection::listed(name, self.environment)?;
        let site = sites::for_installing(self.environment, client, &request.scope)?;
        let mut wanted = match request.direct {
            true if !client.has_scopes => {
                return Err(BadInput::DirectModeElsewhere { client: client.title.into() }.into());
            }
            true => self.launch.direct_entry(name, &direct_address(&connection)?),
            false => self.launch.bridge_entry(client, name),
        };
        if let Some((field, on)) =
            self.own_entry(client, &site, name)?.and_then(|(own, _)| client.switch_to_turn_on(&own))
        {
            wanted[field] = on.into();
        }
        let is_new = self.put_entry(client, &site, name, &wanted, request.force)?;
        self.approve(client, &site, name, is_new)?;
        self.draft.ledger.record(name, &site);
        self.explain(request, &site, &connection);
        Ok(())
    }

    /// The entry at the site, unless it is someone else's.
    pub fn own_entry(
        &mut self,
        client: &'static Client,
        site: &Site,
        name: &str,
    ) -> Result<Option<(Value, Mode)>, Problem> {
        let entry = self.draft.entry(client, &site.entries, name)?.unwrap_or_default();
        Ok(self.launch.own_mode(&entry, name, self.draft.ledger.has(name, site)).map(|mode| (entry, mode)))
    }

    /// Returns whether Footbridge had written no entry there before.
    pub fn put_entry(
        &mut self,
        client: &'static Client,
        site: &Site,
        name: &str,
        wanted: &Value,
        force: bool,
    ) -> Result<bool, Problem> {
        self.launch.check()?;
        let own = self.own_entry(client, site, name)?;
        let is_ours = own.is_some();
        let is_by_hand =
            own.is_some_and(|(own, _)| !self.draft.ledger.has(name, site) && !self.launch.is_named_in(&own));
        let file = self.draft.open(client, &site.entries)?;
        let existing = file.with(|document| document.entry(client.key, name))?;
        let (entry, edit) = match &existing {
            None => (wanted.clone(), "Add this to"),
            Some(existing) if is_by_hand => {
                (updated(existing, wanted), "Until you uninstall, set these fields of the entry that you wrote in")
            }
            Some(existing) if is_ours => (updated(existing, wanted), "Update this in"),
            Some(_) if force => (wanted.clone(), "Put this in place of the entry of the same name in"),
            Some(existing) => return Err(self.launch.taken(existing, name, &site.entries)),
        };
        let is_current = existing.as_ref() == Some(&entry);
        if is_current && file.document.unreadable_encoding().is_none() {
            return Ok(false);
        }
        file.make_readable();
        if !is_current {
            file.with(|document| match is_by_hand {
                true => document.adopt_entry(client.key, name, &entry),
                false => document.put_entry(client.key, name, &entry, existing.is_some() && !is_ours),
            })?;
            file.describe(format!(
                "{edit} {}:\n{}",
                client.key,
                sample(client.format.syntax, client.key, name, wanted)
            ));
        }
        self.touched(client, site);
        Ok(!is_ours || is_by_hand)
    }

    fn approve(&mut self, client: &'static Client, site: &Site, name: &str, is_new: bool) -> Result<(), Problem> {
        let Some(path) = &site.approvals else { return Ok(()) };
        // With a record, an approval that is there already is Footbridge's own.
        let is_first = is_new && !self.draft.ledger.has(name, site);
        let file = self.draft.open(client, path)?;
        let mut changed = file.document.unreadable_encoding().is_some();
        file.make_readable();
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
        let is_recorded = self.draft.ledger.has(name, site);
        let is_ours = self.own_entry(client, site, name)?.is_some();
        let exists = self.draft.entry(client, &site.entries, name)?.is_some();
        self.draft.ledger.forget(name, site);
        let file = self.draft.open(client, &site.entries)?;
        if is_ours || (exists && force) {
            let edit = match file.with(|document| document.remove_entry(client.key, name))? {
                true => "Bring back the entry that Footbridge replaced in",
                false => "Remove from",
            };
            file.describe(format!("{edit} {}: \"{name}\"", client.key));
            self.touched(client, site);
        } else {
            file.document.forget_entry(client.key, name);
            if exists {
                let path = site.entries.display();
                self.note(format!("The entry \"{name}\" in {path} is not Footbridge's, so it stays."));
            }
            // With a record, the approval is Footbridge's, and must not pass to whatever has the name now.
            if !is_recorded {
                return Ok(());
            }
        }
        let Some(path) = &site.approvals else { return Ok(()) };
        let file = self.draft.open(client, path)?;
        for (list, listed, edit) in [(REFUSED, false, "Put back in"), (APPROVED, true, "Remove from")] {
            if file.with(|document| document.undo_listing(list, name, listed))? {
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
        let (client, environment) = (request.client, self.environment);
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
        // The usual sites go from the nearest to the widest, and a nearer entry hides a wider one.
        for wider in client.usual_sites(environment).iter().rev().take_while(|wider| wider.scope != site.scope) {
            if let Ok(Some(_)) = self.draft.entry(client, &wider.entries, &request.name)
                && let Ok(None) = self.own_entry(client, wider, &request.name)
            {
                self.note(format!(
                    "{} has another entry named \"{}\". In the folders that this covers, Footbridge's hides it. To use \
                     both, give this connection another name.",
                    wider.entries.display(),
                    request.name
                ));
            }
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
        return Err(Problem::AddressHoldsSecret { app: connection.title().to_owned() });
    }
    Ok(url.into())
}

pub fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
