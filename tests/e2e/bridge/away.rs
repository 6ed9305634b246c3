//! The app is closed, comes and goes; the client's conversation carries on.

use footbridge_tests::*;

use crate::support::*;

/// A home in which a bridge has seen all the app's lists, and the app has quit since.
fn after_a_first_run(version: &str, app: MockApp) -> (Home, MockApp) {
    let (home, app, mut client) = connected_as(version, app);
    for list in ["tools/list", "prompts/list", "resources/list"] {
        client.result(list, json!({}));
    }
    client.finish();
    app.stop();
    (home, app)
}

#[test]
fn the_handshake_succeeds_and_a_call_says_what_to_open() {
    let (home, app) = (Home::new(), MockApp::closed(Options::default()));
    let mut client = home.bridge(&app);
    assert_eq!(client.initialize(LEGACY)["capabilities"]["tools"]["listChanged"], true);
    assert_eq!(client.result("ping", json!({})), json!({}));
    let reply = client.call("echo", json!({}));
    assert_eq!(reply["result"]["isError"], true);
    assert_mentions(failure_of(&reply), &["not running", "turn on", &app.port().to_string()]);
    app.start();
    client.assert_works();
}

#[test]
fn its_arrival_is_announced() {
    let (home, app) = (Home::new(), MockApp::closed(Options::default()));
    let mut client = home.bridge(&app).legacy();
    assert!(client.request("tools/list", json!({}))["error"].is_object());
    app.start();
    client.incoming(LIST_CHANGED);
    assert_eq!(client.tool_names(), ["echo"]);
}

#[test]
fn an_app_that_quits_and_returns_with_new_tools_is_announced_and_reached() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    client.tool_names();
    app.stop();
    refusal(&mut client, "echo");
    assert_eq!(client.tool_names(), ["echo"]);
    client.drain();
    app.tool("added", |x| x.text("new"));
    app.start();
    client.incoming(LIST_CHANGED);
    assert_eq!(client.tool_names(), ["echo", "added"]);
    client.assert_works();
}

#[test]
fn its_identity_and_lists_are_remembered_for_a_later_client_of_either_era() {
    for (first, era) in [(LEGACY, Era::Legacy), (MODERN, Era::Modern)] {
        let (home, app) = after_a_first_run(first, MockApp::of(era));
        for version in BOTH_ERAS {
            let mut client = home.bridge(&app);
            let hello = if version == MODERN { client.discover() } else { client.initialize(version) };
            assert_eq!(hello["instructions"], INSTRUCTIONS);
            assert_mentions(&hello.to_string(), &["mock-app"]);
            assert_eq!(client.tool_names(), ["echo"]);
            assert_eq!(client.result("prompts/list", json!({}))["prompts"][0]["name"], "tidy");
            let resources = client.result("resources/list", json!({}));
            assert_eq!(resources["resources"][0]["uri"], "mock://plan");
            assert!(version == LEGACY || resources["resultType"] == "complete", "{resources}");
            assert_mentions(&refusal(&mut client, "echo"), &["not running"]);
        }
    }
}

#[test]
fn every_page_of_a_list_is_remembered() {
    let all_pages = |client: &mut Client| {
        let (mut names, mut params) = (Vec::new(), json!({}));
        loop {
            let page = client.result("tools/list", params);
            names.extend(page["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()));
            let Some(cursor) = page["nextCursor"].as_str() else { return names };
            params = json!({"cursor": cursor});
        }
    };
    let (home, app, mut client) = connected(MockApp::legacy());
    app.handle("tools/list", |x| match x.params()["cursor"].is_null() {
        true => x.result(json!({"tools": [{"name": "one", "inputSchema": {}}], "nextCursor": "more"})),
        false => x.result(json!({"tools": [{"name": "two", "inputSchema": {}}]})),
    });
    assert_eq!(all_pages(&mut client), ["one", "two"]);
    client.finish();
    app.stop();
    assert_eq!(all_pages(&mut home.bridge(&app).legacy()), ["one", "two"]);
}

#[test]
fn one_apps_tools_are_never_offered_as_anothers() {
    let (home, _app) = after_a_first_run(LEGACY, MockApp::legacy());
    let other = MockApp::closed(Options::default());
    assert!(home.bridge(&other).legacy().request("tools/list", json!({}))["error"].is_object());
}

#[test]
fn a_damaged_memory_counts_as_none() {
    let (home, app) = after_a_first_run(LEGACY, MockApp::legacy());
    let memories = home.files_containing("inputSchema");
    assert!(!memories.is_empty());
    for memory in memories {
        home.write(memory, "{\"version\":1,\"to");
    }
    let mut client = home.bridge(&app).legacy();
    assert_mentions(failure_of(&client.request("tools/list", json!({}))), &["not running"]);
    app.start();
    assert_eq!(client.tool_names(), ["echo"]);
}

#[test]
fn having_nowhere_to_remember_things_does_not_stop_the_relay() {
    let (home, app) = (Home::new(), MockApp::legacy());
    home.write(home.data_folder().join("footbridge"), "a file where the folder should be");
    let serve = home.footbridge(&["serve", "--endpoint", &app.url()]);
    let mut client = serve.env("XDG_CONFIG_HOME", home.join("config")).client().legacy();
    assert_eq!(client.tool_names(), ["echo"]);
    client.assert_works();
}

#[test]
fn a_frozen_apps_tools_come_from_memory_and_a_difference_is_announced_when_it_thaws() {
    let (home, app, mut client) = connected(MockApp::legacy());
    client.tool_names();
    eventually("the list is remembered", || !home.files_containing("inputSchema").is_empty());
    let gate = Gate::default();
    let frozen = gate.clone();
    app.intercept(move |_| {
        frozen.wait();
        false
    });
    assert_eq!(client.tool_names(), ["echo"]);
    client.drain();
    app.tool("added", |x| x.text("ok"));
    gate.open();
    client.incoming(LIST_CHANGED);
}

#[test]
fn an_app_with_no_stream_is_seen_to_quit_and_return_without_a_request() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.stop();
    eventually("its absence is noticed", || client.stderr().contains("not running"));
    client.drain();
    app.start();
    client.incoming(LIST_CHANGED);
}
