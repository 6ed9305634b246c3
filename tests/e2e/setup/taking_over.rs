//! Entries that were set up by hand: listed, taken over and given back.

use super::*;
use crate::support::{refusal, studio, with_token};

const TOKEN: &str = "k3x9w2mq7z41";
const DESKTOP: &str = ".config/Claude/claude_desktop_config.json";

fn remote(url: &str, flags: &[&str]) -> Value {
    json!({"command": "npx", "args": ([&["-y", "mcp-remote", url], flags].concat())})
}

fn http(url: &str, token: &str) -> Value {
    json!({"type": "http", "url": url, "headers": {"Authorization": format!("Bearer {token}")}})
}

fn servers(entries: Value) -> String {
    format!("{:#}\n", json!({ "mcpServers": entries }))
}

/// Without the keyring's own.
fn client_files(home: &Home) -> Vec<(PathBuf, String)> {
    let files = their_files(home).into_iter().filter(|(path, _)| !path.iter().any(|part| part == "keyrings"));
    files.map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned())).collect()
}

fn status(home: &Home) -> Vec<Value> {
    home.run(&["status", "--json"]).json()["connections"].as_array().unwrap().clone()
}

/// One app in four clients, under three names, and in a backup of Footbridge's.
fn in_every_shape(home: &Home, url: &str) {
    let project = home.write("garden/README", "").parent().unwrap().to_str().unwrap().to_owned();
    let local = json!({"mcpServers": {"notes": http(url, TOKEN)}});
    home.write(".claude.json", json!({"firstStartTime": "then", "projects": { project: local }}).to_string());
    let mut hand_made = remote(url, &["--header", "Authorization:${A}"]);
    hand_made["env"] = json!({ "A": format!("Bearer {TOKEN}") });
    home.write(
        DESKTOP,
        servers(json!({"My notes": hand_made, "files": {"command": "files", "args": ["http://127.0.0.1:1/"]}})),
    );
    let cursor = format!("{{\r\n\t// mine\r\n\t\"mcpServers\": {{\"notes\": {}, }}\r\n}}", http(url, TOKEN));
    home.write(".cursor/mcp.json", format!("\u{feff}{cursor}"));
    home.write(".cursor/argv.json", "");
    let tables = format!(
        "[mcp_servers.jotter]\nurl = '{url}'  # mine\ntool_timeout_sec = 9\n\n[other]\na = 1\n\n[mcp_servers.jotter.http_headers]\n"
    );
    home.write(".codex/config.toml", format!("{tables}Authorization = 'Bearer {TOKEN}'\n"));
    ["install", "uninstall"].iter().for_each(|verb| drop(home.run(&[verb, "figma", "--client", "cursor"])));
    home.run(&["remove", "figma"]);
}

#[test]
fn one_app_in_several_clients_becomes_one_connection_and_every_file_gets_its_bytes_back() {
    let (home, app) = (Home::new(), with_token(TOKEN));
    let keyring = Keyring::start(&home);
    in_every_shape(&home, &app.url());
    let before = client_files(&home);
    let listed = home.run(&["import", "--json"]);
    let names: Vec<_> = listed.json()["entries"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect();
    assert_eq!(names, ["notes", "My notes", "notes", "jotter"]);
    let planned = home.run(&["import", "--all", "--dry-run"]).text();
    assert!(!listed.text().contains(TOKEN) && !planned.contains(TOKEN) && app.seen().is_empty());
    assert_eq!((client_files(&home), keyring.count()), (before.clone(), 0));

    home.run(&["import", "--all"]);
    assert_eq!(home.files_containing(TOKEN), Vec::<PathBuf>::new());
    let [connection] = &status(&home)[..] else { panic!("{:?}", status(&home)) };
    assert_eq!(connection["setUpIn"], json!(["claude-code", "claude-desktop", "cursor", "codex"]));
    launch(&home, &entry(&home, DESKTOP, "My notes")).assert_works();
    assert_mentions(&home.read(".codex/config.toml"), &["[mcp_servers.jotter]", "tool_timeout_sec = 9"]);
    let steps = home.run(&["doctor", "notes", "--json"]).json()["steps"].take();
    assert!(steps.as_array().unwrap().iter().all(|step| step["problem"].is_null()), "{steps:#}");
    assert_eq!(home.run(&["import", "--json"]).json()["entries"], json!([]));

    home.run(&["import", "--all", "--undo"]);
    assert_eq!((client_files(&home), keyring.count(), status(&home).len()), (before, 0, 0));
}

#[test]
fn disconnecting_takes_the_entry_out_and_removing_gives_the_users_own_back() {
    let (home, app) = (Home::new(), with_token(TOKEN));
    let keyring = Keyring::start(&home);
    in_every_shape(&home, &app.url());
    let before = read_json(&home, DESKTOP);
    home.run(&["import", "notes", "My notes"]);
    home.run(&["install", "notes", "--client", "claude-desktop"]);
    assert_eq!(entry(&home, DESKTOP, "notes"), Value::Null, "it is there already, under its own name");
    home.run(&["uninstall", "notes", "--client", "claude-desktop"]);
    assert_eq!(entry(&home, DESKTOP, "My notes"), Value::Null);
    assert_mentions(&home.run(&["remove", "--all"]).text(), &["\"My notes\" is back"]);
    assert_eq!((read_json(&home, DESKTOP), keyring.count(), own_folder(&home).exists()), (before, 0, false));
}

/// An app that the user has connected, and has an entry of their own for. Returns the files before and after connecting.
fn connected_twice(home: &Home, app: &MockApp, client: &str) -> [Vec<(PathBuf, String)>; 2] {
    let before = client_files(home);
    home.run(&["add", "studio", "--endpoint", &app.url()]);
    home.run(&["install", "studio", "--client", client, "--scope", "home"]);
    [before, client_files(home)]
}

fn names_in(home: &Home, file: &str) -> Vec<String> {
    read_json(home, file)["mcpServers"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_client_that_was_connected_already_is_left_with_one_entry_for_the_app() {
    for (client, file) in [("claude-code", MCP), ("claude-desktop", DESKTOP)] {
        let (home, app) = (Home::new(), MockApp::legacy());
        home.write(file, servers(json!({"mine": remote(&app.url(), &[])})));
        home.write(APPROVALS, r#"{"enabledMcpjsonServers": ["mine"]}"#);
        let [before, connected] = connected_twice(&home, &app, client);
        home.run(&["import", "mine"]);
        assert_eq!(names_in(&home, file), ["mine"]);
        assert_eq!(read_json(&home, APPROVALS)["enabledMcpjsonServers"], json!(["mine"]));
        launch(&home, &entry(&home, file, "mine")).assert_works();
        home.run(&["import", "mine", "--undo"]);
        assert_eq!(client_files(&home), connected);
        home.run(&["import", "mine"]);
        home.run(&["remove", "studio"]);
        assert_eq!(client_files(&home), before);
    }
}

#[test]
fn footbridges_own_entry_stays_beside_one_that_the_client_would_not_use_everywhere() {
    let app = MockApp::legacy();
    let mine = remote(&app.url(), &[]);
    let switched_off = json!({"url": app.url(), "disabled": true});
    for (client, file, mine, settings) in [
        ("claude-code", MCP, &mine, json!({})),
        ("claude-code", MCP, &mine, json!({"enabledMcpjsonServers": ["mine"], "permissions": {"deny": ["mcp__mine"]}})),
        ("windsurf", ".codeium/windsurf/mcp_config.json", &switched_off, json!({})),
    ] {
        let home = Home::new();
        home.write(file, servers(json!({ "mine": mine })));
        home.write(APPROVALS, settings.to_string());
        connected_twice(&home, &app, client);
        home.run(&["import", "mine"]);
        assert_eq!(names_in(&home, file), ["mine", "studio"], "{client}, {settings}");
    }
}

#[test]
fn a_filter_of_tools_still_holds_and_a_pattern_covers_tools_that_come_later() {
    let (home, app) = (Home::new(), MockApp::legacy());
    app.tool("send_mail", |x| x.text("sent"));
    home.write(MCP, servers(json!({"studio": remote(&app.url(), &["--ignore-tool", "SEND_*"])})));
    home.write(".gemini/settings.json", servers(json!({"studio": {"httpUrl": app.url(), "excludeTools": ["move"]}})));
    home.run(&["import", "studio"]);
    app.tool("send_fax", |x| x.text("sent"));
    let mut client = launch(&home, &entry(&home, MCP, "studio"));
    client.assert_works();
    ["send_mail", "send_fax", "move"]
        .iter()
        .for_each(|tool| assert_mentions(&refusal(&mut client, tool), &["blocked"]));
    assert!(!home.join(APPROVALS).exists(), "taking over approves nothing");
}

#[test]
fn an_entry_with_another_token_is_not_given_the_stronger_one() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let _keyring = Keyring::start(&home);
    home.write(DESKTOP, servers(json!({"house": http(&app.url(), "for-the-owner")})));
    home.write(".cursor/mcp.json", servers(json!({"house": http(&app.url(), "for-a-guest")})));
    assert_mentions(&home.run(&["import", "house"]).text(), &["another token"]);
    launch(&home, &entry(&home, ".cursor/mcp.json", "house")).assert_works();
    assert_eq!(app.last("tools/call").header("authorization"), Some("Bearer for-a-guest"));
}

#[test]
fn entries_with_other_headers_stay_apart_and_start_with_the_same_limits() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let _keyring = Keyring::start(&home);
    let vault = |name: &str| json!({"url": app.url(), "headers": {"X-Vault": name}});
    home.write(
        MCP,
        servers(json!({"open": {"url": app.url()}, "work": vault("correct-horse-battery"), "own": vault("own")})),
    );
    home.run(&["import", "open"]);
    home.run(&["set", "open", "--deny-tool", "move"]);
    home.run(&["import", "work", "own"]);
    for (name, header) in [("open", None), ("work", Some("correct-horse-battery")), ("own", Some("own"))] {
        let mut client = launch(&home, &entry(&home, MCP, name));
        client.assert_works();
        assert_eq!(app.last("tools/call").header("x-vault"), header);
        assert_mentions(&refusal(&mut client, "move"), &["blocked"]);
    }
    assert_eq!(home.files_containing("correct-horse-battery"), Vec::<PathBuf>::new());
}

#[test]
fn an_original_is_kept_while_its_name_is_in_use_and_an_unreadable_file_is_named() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let _keyring = Keyring::start(&home);
    let mut own = remote(&app.url(), &[]);
    own["env"] = json!({"OLD_TOKEN": TOKEN});
    home.write(MCP, servers(json!({"notes": own})));
    home.run(&["import", "notes"]);
    assert_eq!(home.files_containing(TOKEN), Vec::<PathBuf>::new());
    home.write(MCP, servers(json!({"notes": {"command": "another"}})));
    assert_mentions(&home.footbridge(&["import", "notes", "--undo"]).fails().stderr, &["still keeps it"]);
    home.write(MCP, "{\n  oops");
    assert_mentions(&home.run(&["import"]).stderr, &[".mcp.json", "line 2"]);
    home.write(MCP, servers(json!({})));
    home.run(&["import", "notes", "--undo"]);
    assert_eq!(entry(&home, MCP, "notes"), own);
}

#[test]
fn an_app_that_publishes_its_address_is_followed_once_it_is_taken_over() {
    let (home, app, moved) = (Home::new(), with_token(TOKEN), with_token("another"));
    let (_keyring, file) = (Keyring::start(&home), home.data_folder().join("com.example.notes/server.json"));
    home.publish_at(&file, &app, json!({}));
    home.write(MCP, servers(json!({"notes": http(&app.url().replace("127.0.0.1", "localhost"), TOKEN)})));
    home.run(&["import", "notes"]);
    assert_eq!(home.files_containing(TOKEN), std::slice::from_ref(&file));
    home.publish_at(&file, &moved, json!({}));
    launch(&home, &entry(&home, MCP, "notes")).assert_works();
    assert_eq!(moved.calls("echo").len(), 1);
}

#[test]
fn what_cannot_be_honoured_is_left_alone_with_the_reason() {
    let (home, app, closed) = (Home::new(), with_token(TOKEN), MockApp::closed(Options::default()));
    let entries = json!({
        "keychain": http(&app.url(), TOKEN),
        "token": http(&app.url(), "wrong"),
        "running": remote(&closed.url(), &[]),
        "--static-oauth-client-info": remote(&app.url(), &["--static-oauth-client-info", "{}"]),
        "ELSEWHERE": http(&app.url(), "${ELSEWHERE}"),
        "headersHelper": {"type": "http", "url": app.url(), "headersHelper": "theirs"},
    });
    home.write(MCP, servers(entries.clone()));
    let shared = home.write("shop/.mcp.json", servers(json!({"share": remote(&app.url(), &[])})));
    let extensions = json!({"extensions": {"a": {"manifest": {"name": "eidograph", "display_name": "Extensions"}}}});
    home.write(".config/Claude/extensions-installations.json", extensions.to_string());
    let before = client_files(&home);
    let outcome = home.footbridge(&["import", "--all", "--json"]).current_dir(shared.parent().unwrap()).fails().json();
    assert_eq!(outcome["entries"].as_array().unwrap().len(), 8);
    for line in outcome["entries"].as_array().unwrap() {
        assert_mentions(&line["problem"].to_string(), &[line["name"].as_str().unwrap()]);
    }
    assert_eq!((client_files(&home), status(&home).len()), (before, 0));
    assert_eq!(home.files_containing(TOKEN), [home.join(MCP)]);
}

#[test]
fn indigos_own_entry_comes_under_the_permissions_of_its_connection_and_its_script_is_left_alone() {
    let (home, app) = (Home::new(), with_token(TOKEN));
    let _keyring = Keyring::start(&home);
    let constants = format!(
        "INDIGO_HOST = \"localhost\"\nINDIGO_PORT = {}\nINDIGO_MCP_PATH = '/mcp'\nBEARER_TOKEN = \"{TOKEN}\"\n",
        app.port()
    );
    let script = home.write("Scripts/indigo_mcp_proxy.py", constants);
    home.write(MCP, servers(json!({"indigo-mcp": {"command": "python3", "args": [script]}})));
    home.write(APPROVALS, r#"{"enabledMcpjsonServers": ["indigo-mcp"]}"#);
    home.run(&["add", "indigo", "--endpoint", &app.url(), "--deny-tool", "move"]);
    let before = client_files(&home);
    assert_mentions(
        &home.run(&["import", "indigo-mcp"]).text(),
        &["same permissions", "indigo_mcp_proxy.py", "untick Auto-configure Claude Code"],
    );
    let mut client = launch(&home, &entry(&home, MCP, "indigo-mcp"));
    client.assert_works();
    assert_mentions(&refusal(&mut client, "move"), &["blocked"]);
    assert_eq!(home.files_containing(TOKEN), [script]);
    home.run(&["import", "indigo-mcp", "--undo"]);
    assert_eq!((client_files(&home), status(&home).len()), (before, 1));
}

fn taken_from_desktop(home: &Home, app: &MockApp) -> String {
    let original = servers(json!({"notes": http(&app.url(), TOKEN)}));
    home.write(DESKTOP, &original);
    home.run(&["import", "notes"]);
    original
}

#[test]
fn no_command_touches_anything_while_claude_desktop_would_undo_it() {
    let (home, app) = (Home::new(), with_token(TOKEN));
    let keyring = Keyring::start(&home);
    let original = taken_from_desktop(&home, &app);
    let (before, desktop) = ((client_files(&home), keyring.count()), claude_desktop(&home));
    for command in [
        "import notes --undo",
        "remove notes",
        "remove --all",
        "install figma --client claude-desktop",
        "uninstall notes --client claude-desktop",
    ] {
        assert_mentions(&home.footbridge(&Vec::from_iter(command.split(' '))).fails().stderr, &["Quit Claude Desktop"]);
        assert_eq!((client_files(&home), keyring.count()), before);
    }
    drop(desktop);
    home.run(&["remove", "--all"]);
    assert_eq!(home.read(DESKTOP), original);
}

#[test]
fn an_entry_that_came_back_and_was_taken_over_again_is_given_back_as_it_last_was() {
    for later_token in [TOKEN, "n3w9w2mq7z41"] {
        let (home, app) = (Home::new(), with_token(TOKEN));
        let _keyring = Keyring::start(&home);
        taken_from_desktop(&home, &app);
        app.change(|options| options.token = Some(later_token));
        let later = servers(json!({"notes": http(&app.url(), later_token)}));
        home.write(DESKTOP, &later);
        home.run(&["import", "notes"]);
        home.run(&["import", "notes", "--undo"]);
        assert_eq!(home.read(DESKTOP), later);
    }
}

#[test]
fn giving_back_keeps_a_connection_that_has_a_newer_token() {
    let (home, app) = (Home::new(), with_token(TOKEN));
    let _keyring = Keyring::start(&home);
    taken_from_desktop(&home, &app);
    home.footbridge(&["token", "set", "notes"]).stdin("n3w9w2mq7z41").succeeds();
    assert_mentions(&home.run(&["import", "notes", "--undo"]).text(), &["newer token"]);
    assert_mentions(&home.run(&["headers", "notes"]).stdout, &["n3w9w2mq7z41"]);
}

#[test]
fn an_entry_with_its_own_filter_changes_no_other_connection_and_inherits_every_limit_and_pause() {
    let (home, app) = studio(&["--access", "no-deletes", "--calls-per-minute", "9", "--deny-tool", "wipe"]);
    home.run(&["set", "studio", "--preset", "anki"]);
    home.run(&["pause", "studio"]);
    home.write(".gemini/settings.json", servers(json!({"notes": {"httpUrl": app.url(), "excludeTools": ["echo"]}})));
    let before = read_json(&home, home.settings_file())["connections"]["studio"].take();
    home.run(&["import", "notes"]);
    let after = read_json(&home, home.settings_file())["connections"].take();
    assert_eq!((&after["studio"], &after["notes"]["denyTools"]), (&before, &json!(["echo", "wipe"])));
    for field in ["preset", "access", "callsPerMinute", "paused"] {
        assert_eq!(after["notes"][field], before[field]);
    }
}
