//! Ready shows exactly when a call through the client's entry succeeds.

#![cfg(target_os = "linux")]

use footbridge_tests::eventually;
use footbridge_tests::{Client as Caller, Keyring, Value, json};

use super::*;
use crate::controller::event::Event;

#[derive(Clone, Copy, Debug, PartialEq)]
enum AppIs {
    Running,
    Closed,
    Failing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum TokenIs {
    Unneeded,
    Right,
    Wrong,
    Missing,
    LockedAway,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ClientIs {
    Connected,
    NotInstalled,
    NotConnected,
    Unapproved,
    SwitchedOff,
    Shadowed,
    WithoutItsProgram,
}

fn arrange_client(home: &Home, client: ClientIs) {
    if client != ClientIs::NotConnected {
        home.run(&["install", "studio", "--scope", "home"]);
    }
    let project = match client {
        ClientIs::NotInstalled => return,
        ClientIs::SwitchedOff => json!({ "disabledMcpServers": ["studio"] }),
        ClientIs::Shadowed => json!({ "mcpServers": { "studio": { "command": "/gone", "args": [] } } }),
        _ => json!({}),
    };
    home.write(".claude.json", json!({ "projects": { home.path().to_str().unwrap(): project } }).to_string());
    match client {
        ClientIs::Unapproved => drop(home.write(".claude/settings.json", "{}")),
        ClientIs::WithoutItsProgram => fs::remove_file(home.data_folder().join("footbridge/bin/footbridge")).unwrap(),
        _ => {}
    }
}

/// Claude Code, as it starts in the home folder: it chooses an entry, runs it and calls a tool.
fn call_succeeds(home: &Home) -> bool {
    let read = |file| fs::read(home.join(file)).map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap());
    let (state, approved) =
        (read(".claude.json"), read(".claude/settings.json")["enabledMcpjsonServers"][0] == "studio");
    let project = &state["projects"][home.path().to_str().unwrap()];
    let shared = approved.then(|| read(".mcp.json")["mcpServers"]["studio"].take());
    let entry = project["mcpServers"].get("studio").cloned().or(shared).unwrap_or_default();
    let program = entry["command"].as_str().filter(|program| std::path::Path::new(program).exists());
    let Some(program) = program.filter(|_| !state.is_null() && project["disabledMcpServers"][0] != "studio") else {
        return false;
    };
    let mut command = home.command(program);
    command.args(entry["args"].as_array().unwrap().iter().filter_map(Value::as_str));
    Caller::spawn(command).legacy().call("echo", json!({ "text": "hi" }))["result"]["content"][0]["text"] == "hi"
}

fn check(app_is: AppIs, token: TokenIs, client: ClientIs) -> bool {
    let app = MockApp::with(Options { token: (token != TokenIs::Unneeded).then_some("right"), ..Options::default() });
    let home = Home::new();
    // Starting would put the program back.
    home.write(home.settings_file(), r#"{"keepClaudeSetUp": false}"#);
    home.run(&["add", "studio", "--endpoint", &app.url()]);
    let keyring = (!matches!(token, TokenIs::Unneeded | TokenIs::Missing)).then(|| Keyring::start(&home));
    if keyring.is_some() {
        home.footbridge(&["token", "set", "studio"])
            .stdin(if token == TokenIs::Wrong { "wrong" } else { "right" })
            .succeeds();
    }
    keyring.iter().filter(|_| token == TokenIs::LockedAway).for_each(Keyring::lock);
    arrange_client(&home, client);
    match app_is {
        AppIs::Running => {}
        AppIs::Closed => app.stop(),
        AppIs::Failing => app.intercept(|exchange| {
            exchange.html(500, "Oops");
            true
        }),
    }
    let (_controller, desktop) = start(&home);
    let is_judged = |app: &&App| app.to_app.status != Status::Checking;
    let shown = wait_for("it is judged", || locked(&desktop.shown).last()?.apps.iter().find(is_judged).cloned());
    let succeeds = call_succeeds(&home);
    assert_eq!(shown.status == Status::Ready, succeeds, "{app_is:?}, {token:?}, {client:?}: {}", shown.label);
    succeeds
}

/// Returns in how many of the cases the call succeeded.
fn cross(app: AppIs) -> usize {
    use {ClientIs::*, TokenIs::*};
    let clients = [Connected, NotInstalled, NotConnected, Unapproved, SwitchedOff, Shadowed, WithoutItsProgram];
    let cases =
        [Unneeded, Right, Wrong, Missing, LockedAway].into_iter().flat_map(|it| clients.map(|client| (it, client)));
    cases.filter(|(token, client)| check(app, *token, *client)).count()
}

#[test]
fn a_running_app_is_ready_only_with_a_token_that_it_takes_and_an_entry_in_effect() {
    assert_eq!(cross(AppIs::Running), 2);
}

#[test]
fn a_closed_app_is_never_ready() {
    assert_eq!(cross(AppIs::Closed), 0);
}

#[test]
fn a_failing_app_is_never_ready() {
    assert_eq!(cross(AppIs::Failing), 0);
}

#[test]
fn with_the_window_closed_the_light_follows_a_bridges_report_and_the_clients_files() {
    let app = MockApp::legacy();
    let world = World::with_studio(&app);
    world.shows("it lacks Claude", |app| app.label == "Not connected");
    world.controller.act("studio", AppAction::Adopt).unwrap();
    world.shows("it is ready", |app| app.status == Status::Ready);

    let mut claude = world.home.serve(&["studio"]).legacy();
    claude.assert_works();
    app.change(|options| options.token = Some("now-wanted"));
    claude.call("echo", json!({}));
    world.shows("the refusal shows", |app| app.label == "Needs a token");
    app.change(|options| options.token = None);
    claude.assert_works();
    world.shows("the success clears it", |app| app.status == Status::Ready);

    claude.finish();
    world.home.write("etc/claude-code/managed-settings.json", r#"{"allowedMcpServers": []}"#);
    world.shows("the entry is hidden", |app| app.label == "Hidden from Claude");
}

#[test]
fn a_bridge_from_before_an_update_is_a_break_on_claudes_side_until_it_ends() {
    let app = MockApp::legacy();
    let world = World::connected(&app);
    let mark = std::fs::File::open(world.home.write(".local/share/footbridge/presence/studio/1.client", "claude-code"));
    let mark = mark.unwrap();
    mark.lock_shared().unwrap();
    world.controller.post(Event::WindowFocused);
    let shown = world.shows("it is outdated", |app| app.label == "Restart Claude" && app.to_app.label == "Running");
    assert_eq!(shown.to_claude.label, "Restart Claude");
    drop(mark);
    world.shows("it is ready again", |app| app.status == Status::Ready);
}

#[test]
fn focusing_the_window_finds_a_server_that_was_switched_off_behind_its_port_and_that_clears_by_itself() {
    let app = MockApp::legacy();
    let world = World::connected(&app);
    app.change(|options| options.path = "/elsewhere");
    world.controller.post(Event::WindowFocused);
    world.shows("it has been checked", |app| app.label == "Server not found");
    eventually("status agrees", || world.state(&["status"], "/connections/0/state") == "needs-attention");
    assert_eq!(world.state(&["doctor", "studio"], "/state"), "needs-attention");
    app.change(|options| options.path = "/mcp");
    world.shows("it is ready again", |app| app.status == Status::Ready);
    assert_eq!(world.state(&["status"], "/connections/0/state"), "running");
}

#[test]
fn a_changed_key_costs_one_failed_login_however_often_the_window_is_focused() {
    let app = MockApp::legacy();
    let world = World::connected(&app);
    app.change(|options| options.token = Some("new"));
    let before = app.seen().len();
    world.controller.post(Event::WindowFocused);
    world.shows("it is refused", |app| app.label == "Needs a token");
    (0..3).for_each(|_| drop(world.home.footbridge(&["doctor", "studio", "--unasked"]).fails()));
    assert_eq!(app.seen().len(), before + 1);
}

#[test]
fn an_entry_that_goes_round_a_limit_needs_attention_and_one_button_mends_it() {
    let app = MockApp::legacy();
    let world = World::connected(&app);
    world.home.run(&["add", "second-vault", "--endpoint", &app.url()]);
    world.home.run(&["install", "second-vault"]);
    world.home.run(&["pause", "studio"]);
    world.shows("our own other entry is no way round", |app| app.label == "Paused");
    world.home.run(&["remove", "second-vault"]);
    world.home.write(".cursor/mcp.json", json!({"mcpServers": {"theirs": {"url": app.url()}}}).to_string());
    let problem = world.shows("it is bypassed", |app| app.label == "Limits bypassed").problem.unwrap();
    assert_eq!(
        (problem.remedy, world.state(&["status"], "/connections/0/state")),
        (Button::TakeOver, json!("needs-attention"))
    );
    world.controller.take_over(&problem.subject.unwrap()).unwrap();
    world.shows("the pause holds again", |app| app.label == "Paused");
}

#[test]
fn an_app_with_no_tool_allowed_is_not_ready() {
    let app = MockApp::legacy();
    let world = World::connected(&app);
    world.home.run(&["set", "studio", "--deny-tool", "echo"]);
    world.shows("it says so", |app| app.label == "No tool allowed" && app.status == Status::Attention);
}

#[test]
fn a_project_is_remembered_after_disconnect_and_one_that_has_gone_is_not_replaced_by_everywhere() {
    let app = MockApp::legacy();
    let world = World::with_studio(&app);
    let project = world.home.write("garden/README", "").with_file_name("");
    world.home.run(&["install", "studio", "--project", "garden"]);
    let target = world.shows("it is ready", |app| app.status == Status::Ready).clients[0].target.clone();
    world.controller.act("studio", AppAction::Disconnect { target }).unwrap();
    world.controller.act("studio", AppAction::Adopt).unwrap();
    assert!(project.join(".mcp.json").exists());
    fs::remove_dir_all(project).unwrap();
    let row = world.shows("it needs repair", |app| app.label == "Needs repair").clients[0].clone();
    assert_eq!(row.problem.unwrap().remedy, Button::ChooseProject);
    world.controller.act("studio", AppAction::Adopt).unwrap();
    assert!(!world.home.join(".claude.json").exists());
}

#[test]
fn pause_all_is_there_and_works_whichever_of_footbridges_files_is_missing_or_damaged() {
    let app = MockApp::legacy();
    for (file, damage) in [("settings", None), ("settings", Some("{")), ("clients", Some("{"))] {
        let world = World::connected(&app);
        let mut claude = world.home.serve(&["studio"]).legacy();
        let file = if file == "settings" {
            world.home.settings_file()
        } else {
            world.home.data_folder().join("footbridge/clients.json")
        };
        damage.map_or_else(|| fs::remove_file(&file), |text| fs::write(&file, text)).unwrap();
        world.controller.refresh();
        assert!(locked(&world.desktop.shown).last().is_some_and(|shown| shown.can_pause && shown.problem.is_some()));
        world.controller.set_paused(None, true).unwrap();
        footbridge_tests::assert_mentions(&claude.call("echo", json!({})).to_string(), &["paused"]);
    }
}
