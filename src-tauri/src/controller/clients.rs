//! Claude Code and the other clients: a row for each entry, and the changes to them.

use std::collections::HashMap;
use std::path::PathBuf;

use footbridge::internal::{
    CLIENTS, Client, ClientStatus, EntryStatus, Install, Problem, ProblemKind, Scope, Scopes, Settings, Setup,
    Uninstall, clients_using,
};

use super::stamp::stamp;
use super::{Controller, locked};
use crate::view::{self, App, ClientState, Failure, Preview, Target};

/// Some client files run to megabytes, so an app's rows are worked out again only when one of its files changes.
#[derive(Default)]
pub struct Cache {
    rows: HashMap<String, (String, Vec<view::Client>)>,
    /// Why a set-up that had no row to report to failed. Shown until the files change.
    failures: HashMap<String, Problem>,
}

impl Controller {
    fn setup(&self) -> Setup {
        Setup::new(&self.environment)
    }

    pub(super) fn clients(&self, app: &App, cache: &mut Cache) -> Vec<view::Client> {
        let files = self.setup().files(&app.name);
        let now = stamp(&files, app.address.as_ref().map(|address| &address.value));
        let failure = cache.failures.remove(&app.name);
        if let Some((_, rows)) = cache.rows.get(&app.name).filter(|(then, _)| *then == now && failure.is_none()) {
            return rows.clone();
        }
        let (mut rows, problem) = match self.setup().status(&app.name) {
            Ok(statuses) => {
                (CLIENTS.iter().zip(statuses).flat_map(|(client, it)| rows_of(client, it, &files)).collect(), failure)
            }
            Err(problem) => (vec![row(&CLIENTS[0], None, None, &files)], Some(problem)),
        };
        if let Some(first) = rows.first_mut().filter(|row| row.failure.is_none()) {
            first.failure = problem.map(Failure::from);
        }
        cache.rows.insert(app.name.clone(), (now, rows.clone()));
        rows
    }

    pub(super) fn used_by(&self, name: &str) -> Vec<String> {
        clients_using(&self.home, name).iter().map(|client| client_title(client)).collect()
    }

    /// Connects Claude Code in the usual way, or repairs the entries it has.
    pub(super) fn connect_claude_code(&self, name: &str) {
        let outcome =
            self.claude_code_targets(name).and_then(|all| all.iter().try_for_each(|it| self.connect(name, it, false)));
        if let Err(problem) = outcome {
            locked(&self.state).clients.failures.insert(name.to_owned(), problem);
        }
    }

    pub(super) fn set_direct(&self, name: &str, direct: bool) -> Result<(), Problem> {
        self.claude_code_targets(name)?
            .into_iter()
            .try_for_each(|it| self.connect(name, &Target { direct, ..it }, false))
    }

    fn claude_code_targets(&self, name: &str) -> Result<Vec<Target>, Problem> {
        let status = self.setup().status(name)?.into_iter().next();
        let rows = status.map(|status| rows_of(&CLIENTS[0], status, &[])).unwrap_or_default();
        Ok(rows.into_iter().map(|row| row.target).collect())
    }

    pub(super) fn connect(&self, name: &str, target: &Target, force: bool) -> Result<(), Problem> {
        let outcome = self.setup().install(&install(name, target, force)?, self.bridge.program());
        locked(&self.state).clients.rows.remove(name);
        outcome.map(drop)
    }

    pub(super) fn disconnect(&self, name: &str, target: &Target) -> Result<(), Problem> {
        let Install { name, client, scope, .. } = install(name, target, false)?;
        self.setup()
            .uninstall(&Uninstall { name, client: Some(client), scopes: Scopes::Only(scope), force: false })
            .map(drop)
    }

    pub fn preview(&self, name: &str, target: &Target) -> Result<Vec<Preview>, Problem> {
        let changes = self.setup().plan_install(&install(name, target, false)?)?.changes;
        Ok(changes.into_iter().map(|change| Preview { file: change.path, text: change.edits.join("\n") }).collect())
    }

    /// Whatever this cannot repair shows on the client's row.
    pub(super) fn keep_set_up(&self) {
        if Settings::load(&self.home).is_ok_and(|settings| settings.keep_claude_set_up)
            && let Err(problem) = self.setup().keep_set_up(self.bridge.program())
        {
            eprintln!("{}", footbridge::internal::printable(&problem.to_string()));
        }
    }
}

/// A client as people know it, from the name it gave the bridge.
pub fn client_title(name: &str) -> String {
    match Client::named(name) {
        Ok(client) => client.title,
        Err(_) if name == "claude-ai" => "Claude Desktop",
        Err(_) if name.is_empty() => "A client",
        Err(_) => name,
    }
    .to_owned()
}

fn install(name: &str, target: &Target, force: bool) -> Result<Install, Problem> {
    let scope = match target.scope {
        view::Scope::Home => Scope::Home,
        view::Scope::User => Scope::User,
        view::Scope::Project => Scope::Project(target.project.clone().unwrap_or_default().into()),
    };
    Ok(Install { name: name.to_owned(), client: Client::named(&target.client)?, scope, direct: target.direct, force })
}

/// Claude Code always has a row. Another client has one only if it is on this computer.
fn rows_of(client: &Client, status: ClientStatus, files: &[PathBuf]) -> Vec<view::Client> {
    if status.entries.is_empty() && (status.present || client.has_scopes) {
        return vec![row(client, None, status.problem, files)];
    }
    status.entries.iter().map(|entry| row(client, Some(entry), entry.problem.clone(), files)).collect()
}

fn row(client: &Client, entry: Option<&EntryStatus>, problem: Option<Problem>, files: &[PathBuf]) -> view::Client {
    let (scope, project, place) = match entry.map_or(&Scope::Home, |entry| &entry.scope) {
        _ if !client.has_scopes => (view::Scope::User, None, String::new()),
        Scope::Home => (view::Scope::Home, None, " in your home folder".to_owned()),
        Scope::User => (view::Scope::User, None, " everywhere".to_owned()),
        Scope::Project(folder) => {
            (view::Scope::Project, Some(folder.display().to_string()), format!(" in {}", folder.display()))
        }
    };
    let direct = entry.is_some_and(|entry| entry.direct);
    let (state, summary, failure) = match (entry, problem) {
        (_, Some(problem)) if !matches!(problem.kind, ProblemKind::NeedsRepair | ProblemKind::EntryTaken) => {
            (ClientState::Blocked, "Its file needs attention".to_owned(), Some(in_its_file(problem, files)))
        }
        (Some(_), Some(problem)) => (ClientState::NeedsRepair, problem.sentence, None),
        (Some(_), None) => {
            (ClientState::Connected, format!("Connected{place}{}", if direct { ", in direct mode" } else { "" }), None)
        }
        (None, _) => {
            let summary = client.before.map_or("Not set up".to_owned(), |advice| format!("Not set up. {advice}"));
            (ClientState::NotSetUp, summary, None)
        }
    };
    view::Client {
        title: client.title.to_owned(),
        target: Target { client: client.id.to_owned(), scope, project, direct },
        scopes: if client.has_scopes {
            vec![view::Scope::Home, view::Scope::User, view::Scope::Project]
        } else {
            vec![scope]
        },
        state,
        faulty: entry.is_some() && state != ClientState::Connected,
        summary,
        afterwards: client.after.to_owned(),
        failure,
    }
}

fn in_its_file(problem: Problem, files: &[PathBuf]) -> Failure {
    let named = files.iter().filter(|file| file.is_file() && problem.sentence.contains(&*file.to_string_lossy()));
    match named.max_by_key(|file| file.as_os_str().len()) {
        Some(file) => Failure::in_file(problem, file),
        None => problem.into(),
    }
}
