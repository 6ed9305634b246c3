//! The tray's icon and menu as data, so that they can be compared and tested.

use crate::view::{App, Snapshot, Status};

const MAX_TITLE: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Tray {
    pub look: Look,
    pub items: Vec<MenuLine>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    Empty,
    Ready,
    Waiting,
    Attention,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MenuLine {
    Choice(String, Click),
    Disabled(String),
    Check(String, bool, Click),
    Submenu(String, Vec<MenuLine>),
    Separator,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Click {
    Show(String),
    Connect(String),
    Open,
    StartAtLogin(bool),
    Quit,
}

impl Tray {
    pub fn of(snapshot: &Snapshot) -> Self {
        let line =
            |app: &App| MenuLine::Choice(format!("{}: {}", title(app), label(app)), Click::Show(app.name.clone()));
        let mut items: Vec<MenuLine> = snapshot.apps.iter().map(line).collect();
        if snapshot.failure.is_some() {
            items.push(MenuLine::Choice("Settings cannot be read".into(), Click::Open));
        } else if items.is_empty() {
            items.push(MenuLine::Disabled("No apps found".into()));
        }
        let starts = snapshot.start_at_login;
        items.extend([
            MenuLine::Separator,
            connect_item(&snapshot.apps),
            MenuLine::Choice("Open Footbridge".into(), Click::Open),
            MenuLine::Separator,
            MenuLine::Check("Start at login".into(), starts, Click::StartAtLogin(!starts)),
            MenuLine::Choice("Quit".into(), Click::Quit),
        ]);
        Self { look: Look::of(snapshot), items }
    }
}

impl Look {
    fn of(snapshot: &Snapshot) -> Self {
        let any = |status| snapshot.apps.iter().any(|app| app.status == status);
        if snapshot.failure.is_some() || any(Status::Attention) || snapshot.apps.iter().any(needs_repair) {
            Self::Attention
        } else if any(Status::Ready) {
            Self::Ready
        } else if snapshot.apps.iter().any(|app| app.saved) {
            Self::Waiting
        } else {
            Self::Empty
        }
    }

    pub fn tooltip(self) -> &'static str {
        match self {
            Self::Empty => "Footbridge: Nothing set up",
            Self::Ready => "Footbridge: Ready",
            Self::Waiting => "Footbridge: Waiting for an app",
            Self::Attention => "Footbridge: Needs attention",
        }
    }
}

fn needs_repair(app: &App) -> bool {
    app.clients.iter().any(|client| client.faulty)
}

/// An app that runs is not "Ready" for a client that cannot get to it.
fn label(app: &App) -> &str {
    if app.status != Status::Attention && needs_repair(app) { "Needs repair" } else { &app.label }
}

fn connect_item(apps: &[App]) -> MenuLine {
    let label = "Connect to Claude Code".to_owned();
    let click = |app: &App| Click::Connect(app.name.clone());
    match apps {
        [] => MenuLine::Disabled(label),
        [only] => MenuLine::Choice(label, click(only)),
        several => {
            MenuLine::Submenu(label, several.iter().map(|app| MenuLine::Choice(title(app), click(app))).collect())
        }
    }
}

/// In a menu, a lone `&` marks a shortcut key and a tab starts one.
fn title(app: &App) -> String {
    let mut title: String = app.title.chars().take(MAX_TITLE).collect();
    if title.len() < app.title.len() {
        title.push('…');
    }
    title.replace(char::is_control, " ").replace('&', "&&")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::{ClientLine, ClientState, EntryPlace, ScopeChoice};

    fn tray(apps: &[(&str, Status)]) -> Tray {
        let app = |&(title, status): &(&str, Status)| App {
            name: title.to_lowercase(),
            title: title.into(),
            saved: status != Status::Found,
            status,
            label: status.label().into(),
            ..App::default()
        };
        Tray::of(&Snapshot { apps: apps.iter().map(app).collect(), ..Snapshot::default() })
    }

    #[test]
    fn the_icon_shows_the_state_that_matters_most() {
        use Status::*;
        assert_eq!(tray(&[]).look, Look::Empty);
        assert_eq!(tray(&[("A", Found)]).look, Look::Empty);
        assert_eq!(tray(&[("A", NotRunning), ("B", Found)]).look, Look::Waiting);
        assert_eq!(tray(&[("A", NotRunning), ("B", Ready)]).look, Look::Ready);
        assert_eq!(tray(&[("A", Ready), ("B", Attention)]).look, Look::Attention);
    }

    #[test]
    fn a_client_raises_the_alarm_only_if_it_has_an_entry_that_does_not_work() {
        let with_client = |faulty| {
            let client = ClientLine {
                title: "Cursor".into(),
                target: EntryPlace { client: "cursor".into(), scope: ScopeChoice::User, project: None, direct: false },
                scopes: Vec::new(),
                state: ClientState::Blocked,
                faulty,
                summary: String::new(),
                afterwards: String::new(),
                failure: None,
            };
            let app = App { title: "A".into(), status: Status::Ready, clients: vec![client], ..App::default() };
            Tray::of(&Snapshot { apps: vec![app], ..Snapshot::default() })
        };
        assert_eq!(with_client(false).look, Look::Ready);
        assert_eq!(with_client(true).look, Look::Attention);
        assert_eq!(with_client(true).items[0], MenuLine::Choice("A: Needs repair".into(), Click::Show(String::new())));
    }

    #[test]
    fn connecting_asks_which_app_only_when_there_are_several() {
        let label = || "Connect to Claude Code".to_owned();
        let choice = |title: &str| MenuLine::Choice(title.into(), Click::Connect(title.to_lowercase()));
        assert!(tray(&[]).items.contains(&MenuLine::Disabled(label())));
        assert!(tray(&[("A", Status::Found)]).items.contains(&MenuLine::Choice(label(), Click::Connect("a".into()))));
        let several = tray(&[("A", Status::Found), ("B", Status::Ready)]);
        assert!(several.items.contains(&MenuLine::Submenu(label(), vec![choice("A"), choice("B")])));
    }

    #[test]
    fn an_apps_name_is_only_ever_a_short_line_of_text() {
        let first_line = |title: &str| match tray(&[(title, Status::Ready)]).items.remove(0) {
            MenuLine::Choice(label, _) => label,
            other => panic!("{other:?}"),
        };
        assert_eq!(first_line("R&D\tCtrl+Q"), "R&&D Ctrl+Q: Ready");
        assert_eq!(first_line(&"é".repeat(80)), format!("{}…: Ready", "é".repeat(40)));
    }
}
