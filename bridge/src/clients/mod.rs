//! Setting clients up: plan a change, then apply it.
//!
//! Other people's files are edited, never rewritten. All of them are parsed before any is written.

pub mod bundle;
mod change;
mod draft;
mod edit;
mod entry;
pub mod installed_copy;
mod ledger;
mod plan;
mod status;
mod table;
#[cfg(test)]
mod tests;
mod upkeep;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use self::change::DIRECT_MODE_GIVES_UP;
use self::change::{Change, Prepared};
#[cfg(fuzzing)]
pub use self::edit::{Document, Format, Syntax, Traces};
use self::ledger::Ledger;
pub use self::plan::{Action, FileChange, Plan};
pub use self::status::{ClientStatus, EntryStatus, SetupState};
use self::table::Site;
pub use self::table::{CLIENTS, Client, Scope};
use self::write::{Attempt, ClientLock};
use crate::connection::Connection;
use crate::connection::name::check_name;
use crate::connection::settings::Settings;
use crate::problem::{Problem, ProblemKind};
use crate::system::environment::Environment;
use crate::system::paths::Home;

/// How often a change is worked out afresh because another program wrote one of its files meanwhile.
const MAX_ATTEMPTS: usize = 5;

#[derive(Clone, Debug)]
pub struct Install {
    pub name: String,
    pub client: &'static Client,
    /// For a client without scopes, `Home` and `User` are the same.
    pub scope: Scope,
    pub direct: bool,
    /// Replace someone else's entry of the same name.
    pub force: bool,
}

#[derive(Clone, Debug)]
pub struct Uninstall {
    pub name: String,
    /// `None` for every client.
    pub client: Option<&'static Client>,
    pub scopes: Scopes,
    /// Remove the entry even if it is someone else's.
    pub force: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scopes {
    All,
    AllButProjects,
    Only(Scope),
}

/// Every method blocks, on files and locks.
#[derive(Clone)]
pub struct Setup {
    environment: Environment,
    home: Home,
}

impl Setup {
    pub fn new(environment: &Environment) -> Self {
        Self { environment: environment.clone(), home: Home::of(environment) }
    }

    pub fn plan_install(&self, request: &Install) -> Result<Plan, Problem> {
        let mut plan = self.prepare(&|change| change.install(request))?.plan;
        self.mention_copy(&mut plan, self.is_copy_missing());
        Ok(plan)
    }

    fn is_copy_missing(&self) -> bool {
        !installed_copy::can_run(&installed_copy::path(&self.environment))
    }

    /// A plan without changes means "set up already", which is untrue while the entry has nothing to start.
    fn mention_copy(&self, plan: &mut Plan, is_missing: bool) {
        if is_missing && plan.changes.is_empty() {
            let path = installed_copy::path(&self.environment).display().to_string();
            let edits = vec!["Put back the copy of Footbridge that the entry starts.".to_owned()];
            plan.changes.push(FileChange { path, action: Action::Create, edits });
        }
    }

    /// `bridge` is the `footbridge` program of this release, from which the installed copy is made.
    pub fn install(&self, request: &Install, bridge: &Path) -> Result<Plan, Problem> {
        // A request that would be refused copies and saves nothing.
        self.plan_install(request)?;
        let was_missing = self.is_copy_missing();
        self.refresh_copy(bridge)?;
        let mut plan = self.apply(&|change| change.install(request))?;
        self.mention_copy(&mut plan, was_missing);
        // From now on a preset is listed with the saved connections.
        Settings::update(&self.home, |settings| settings.connection_mut(&request.name).map(drop))?;
        Ok(plan)
    }

    pub fn plan_uninstall(&self, request: &Uninstall) -> Result<Plan, Problem> {
        Ok(self.prepare(&|change| self.remove_entries(change, request))?.plan)
    }

    pub fn uninstall(&self, request: &Uninstall) -> Result<Plan, Problem> {
        self.apply(&|change| self.remove_entries(change, request))
    }

    /// Makes the installed copy equal to `bridge`, unless it is newer. Returns whether it changed.
    pub fn refresh_copy(&self, bridge: &Path) -> Result<bool, Problem> {
        let _lock = Ledger::lock(&self.home)?;
        installed_copy::refresh(&self.environment, bridge)
    }

    fn remove_entries(&self, change: &mut Change, request: &Uninstall) -> Result<(), Problem> {
        let name = &request.name;
        check_name(name)?;
        for client in CLIENTS.iter().filter(|client| request.client.is_none_or(|only| only.id == client.id)) {
            let mut sites = self.sites(client, name, &change.draft.ledger);
            if let Scopes::Only(scope) = &request.scopes {
                let asked = self.resolved(client, scope)?;
                sites.retain(|site| site.scope == asked.scope);
                sites.extend(Some(asked).filter(|asked| !sites.contains(asked)));
            }
            for site in sites {
                if let (Scope::Project(folder), Scopes::AllButProjects) = (&site.scope, &request.scopes) {
                    change.note(format!("It stays set up for the project {} (--project).", folder.display()));
                    continue;
                }
                // A broken file that Footbridge never wrote to is no reason to leave the other entries.
                let is_a_guess = !matches!(request.scopes, Scopes::Only(_)) && !change.draft.ledger.has(name, &site);
                match change.draft.entry(client, &site.entries, name) {
                    Err(problem) if is_a_guess => change.note(problem.to_string()),
                    _ => change.uninstall(client, &site, name, request.force)?,
                }
            }
        }
        Ok(())
    }

    fn prepare(&self, work: &dyn Fn(&mut Change) -> Result<(), Problem>) -> Result<Prepared, Problem> {
        let mut change = Change::begin(self)?;
        work(&mut change)?;
        change.finish()
    }

    fn apply(&self, work: &dyn Fn(&mut Change) -> Result<(), Problem>) -> Result<Plan, Problem> {
        let _lock = Ledger::lock(&self.home)?;
        let (mut their_locks, mut attempts) = (BTreeMap::new(), 1);
        loop {
            let prepared = self.prepare(work)?;
            for file in &prepared.locked {
                if !their_locks.contains_key(file) {
                    their_locks.insert(file.clone(), ClientLock::take(file)?);
                }
            }
            let is_recorded = prepared.ledger == Ledger::load(&self.home)?;
            let record = || if is_recorded { Ok(()) } else { prepared.ledger.save(&self.home) };
            match write::replace_all(&self.home, &prepared.replacements, record)? {
                Attempt::Done => return Ok(prepared.plan),
                Attempt::Outdated(file) if attempts == MAX_ATTEMPTS => return Err(Problem::file_busy(&file)),
                Attempt::Outdated(_) => attempts += 1,
            }
        }
    }

    /// A saved connection or a preset: one that a client can name without any variable.
    pub(crate) fn connection(&self, name: &str) -> Result<Connection, Problem> {
        let mut settings = Settings::load(&self.home)?;
        check_name(name)?;
        settings.connection_mut(name)?;
        Connection::named(name, &settings, &self.environment)
    }

    /// Everywhere that a client may have an entry for the connection, recorded places first.
    fn sites(&self, client: &Client, name: &str, ledger: &Ledger) -> Vec<Site> {
        let mut sites: Vec<Site> =
            ledger.sites_of(name).iter().filter(|site| site.client == client.id).cloned().collect();
        let usual: Vec<Site> = client.usual_sites(&self.environment);
        sites.extend(usual.into_iter().filter(|site| !ledger.sites_of(name).contains(site)));
        sites
    }

    /// Where to install.
    fn site(&self, client: &Client, scope: &Scope) -> Result<Site, Problem> {
        match scope {
            Scope::Project(folder) if !folder.is_dir() || folder.to_str().is_none() => Err(Problem::new(
                ProblemKind::BadInput,
                format!("{} is not a folder that Footbridge can use.", folder.display()),
                "Choose the folder of an existing project.",
            )),
            _ => self.resolved(client, scope),
        }
    }

    /// One site for a project, however its path is spelled.
    fn resolved(&self, client: &Client, scope: &Scope) -> Result<Site, Problem> {
        // On Windows the canonical form starts with `\\?\`, which is no path to show.
        let real = |folder: &Path| match folder.canonicalize() {
            Ok(real) if cfg!(unix) => real,
            _ => folder.components().collect::<PathBuf>(),
        };
        let scope = match scope {
            Scope::Project(_) if !client.has_scopes => {
                return Err(Problem::only_for_claude_code("A project", client.title));
            }
            Scope::Project(folder) if real(folder) == real(&self.environment.home) => Scope::Home,
            Scope::Project(folder) => Scope::Project(real(folder)),
            other => other.clone(),
        };
        Ok(client.site(&self.environment, scope))
    }
}
