//! A client's set-up in the window's words.

use footbridge::internal::clients::{Client, ClientStatus, EntryStatus, Scope};
use footbridge::internal::{Problem, Reader, Remedy};

use crate::view::{ClientLine, ClientState, EntryPlace, ScopeChoice};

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

/// Claude Code always has a row. Another client has one only if it is on this computer.
pub fn rows_of(ClientStatus { client, present, entries, problem, .. }: ClientStatus) -> Vec<ClientLine> {
    if entries.is_empty() && (present || client.has_scopes) {
        return vec![row(client, None, problem)];
    }
    entries.iter().map(|entry| row(client, Some(entry), entry.problem.clone())).collect()
}

pub fn row(client: &Client, entry: Option<&EntryStatus>, problem: Option<Problem>) -> ClientLine {
    let (scope, project, place) = match entry.map_or(&Scope::Home, |entry| &entry.scope) {
        _ if !client.has_scopes => (ScopeChoice::User, None, String::new()),
        Scope::Home => (ScopeChoice::Home, None, " in your home folder".to_owned()),
        Scope::User => (ScopeChoice::User, None, " everywhere".to_owned()),
        Scope::Project(folder) => {
            (ScopeChoice::Project, Some(folder.display().to_string()), format!(" in {}", folder.display()))
        }
    };
    let direct = entry.is_some_and(|entry| entry.direct);
    let (state, summary, failure) = match (entry, problem) {
        (_, Some(problem)) if !matches!(problem.remedy(), Remedy::RepairEntry | Remedy::ReplaceEntry) => {
            (ClientState::Blocked, "Its file needs attention".to_owned(), Some(problem.into()))
        }
        (Some(_), Some(problem)) => (ClientState::NeedsRepair, problem.report(Reader::Window).sentence, None),
        (Some(_), None) => {
            (ClientState::Connected, format!("Connected{place}{}", if direct { ", in direct mode" } else { "" }), None)
        }
        (None, _) => {
            let summary = client.before.map_or("Not set up".to_owned(), |advice| format!("Not set up. {advice}"));
            (ClientState::NotSetUp, summary, None)
        }
    };
    ClientLine {
        title: client.title.to_owned(),
        target: EntryPlace { client: client.id.to_owned(), scope, project, direct },
        scopes: if client.has_scopes {
            vec![ScopeChoice::Home, ScopeChoice::User, ScopeChoice::Project]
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
