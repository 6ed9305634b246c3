//! Claude Code and the other clients: each app's rows, and the changes to them.

use std::collections::HashMap;
use std::sync::Mutex;

use footbridge::internal::clients::{self, CLIENTS, Client, Install, Scope, Scopes, Uninstall};
use footbridge::internal::{Environment, Home, Problem, Settings};

use super::bridge::Bridge;
use super::client_rows::{row, rows_of};
use super::stamp::stamp;
use super::sync::locked;
use crate::view::{App, ClientLine, EntryPlace, Preview, ScopeChoice};

pub struct Clients {
    environment: Environment,
    bridge: Bridge,
    /// Some client files run to megabytes, so an app's rows are worked out again only when one of its files changes.
    rows: Mutex<HashMap<String, (String, Vec<ClientLine>)>>,
    /// Why a set-up that had no row to report to failed. Shown until the files change.
    failures: Mutex<HashMap<String, Problem>>,
}

impl Clients {
    pub fn new(environment: &Environment, bridge: Bridge) -> Self {
        Self { environment: environment.clone(), bridge, rows: Mutex::default(), failures: Mutex::default() }
    }

    pub fn rows(&self, app: &App) -> Vec<ClientLine> {
        let files = clients::watched_files(&self.environment, &app.name);
        let now = stamp(&files, app.address.as_ref().map(|address| &address.value));
        let (failure, mut cached) = (locked(&self.failures).remove(&app.name), locked(&self.rows));
        if let Some((_, rows)) = cached.get(&app.name).filter(|(then, _)| *then == now && failure.is_none()) {
            return rows.clone();
        }
        let (mut rows, problem) = match clients::status(&self.environment, &app.name) {
            Ok(statuses) => (statuses.into_iter().flat_map(rows_of).collect(), failure),
            Err(problem) => (vec![row(&CLIENTS[0], None, None)], Some(problem)),
        };
        if let Some(first) = rows.first_mut().filter(|row| row.failure.is_none()) {
            first.failure = problem.map(Into::into);
        }
        cached.insert(app.name.clone(), (now, rows.clone()));
        rows
    }

    /// Connects Claude Code in the usual way, or repairs the entries it has.
    pub fn connect_claude_code(&self, name: &str) {
        let outcome =
            self.claude_code_targets(name).and_then(|all| all.iter().try_for_each(|it| self.connect(name, it, false)));
        if let Err(problem) = outcome {
            locked(&self.failures).insert(name.to_owned(), problem);
        }
    }

    pub fn set_direct(&self, name: &str, direct: bool) -> Result<(), Problem> {
        self.claude_code_targets(name)?
            .into_iter()
            .try_for_each(|it| self.connect(name, &EntryPlace { direct, ..it }, false))
    }

    fn claude_code_targets(&self, name: &str) -> Result<Vec<EntryPlace>, Problem> {
        let status = clients::status(&self.environment, name)?.into_iter().next();
        let rows = status.map(rows_of).unwrap_or_default();
        Ok(rows.into_iter().map(|row| row.target).collect())
    }

    pub fn connect(&self, name: &str, target: &EntryPlace, force: bool) -> Result<(), Problem> {
        let outcome = clients::install(&self.environment, &install(name, target, force)?, self.bridge.program());
        locked(&self.rows).remove(name);
        outcome.map(drop)
    }

    pub fn disconnect(&self, name: &str, target: &EntryPlace) -> Result<(), Problem> {
        let Install { name, client, scope, .. } = install(name, target, false)?;
        clients::uninstall(
            &self.environment,
            &Uninstall { name, client: Some(client), scopes: Scopes::Only(scope), force: false },
        )
        .map(drop)
    }

    pub fn preview(&self, name: &str, target: &EntryPlace) -> Result<Vec<Preview>, Problem> {
        let changes = clients::plan_install(&self.environment, &install(name, target, false)?)?.changes;
        Ok(changes.into_iter().map(|change| Preview { file: change.path, text: change.edits.join("\n") }).collect())
    }

    /// Whatever this cannot repair shows on the client's row.
    pub fn keep_set_up(&self) {
        if Settings::load(&Home::of(&self.environment)).is_ok_and(|settings| settings.keep_claude_set_up) {
            let _ = clients::keep_set_up(&self.environment, self.bridge.program());
        }
    }
}

fn install(name: &str, target: &EntryPlace, force: bool) -> Result<Install, Problem> {
    let scope = match target.scope {
        ScopeChoice::Home => Scope::Home,
        ScopeChoice::User => Scope::User,
        ScopeChoice::Project => Scope::Project(target.project.clone().unwrap_or_default().into()),
    };
    Ok(Install { name: name.to_owned(), client: Client::named(&target.client)?, scope, direct: target.direct, force })
}
