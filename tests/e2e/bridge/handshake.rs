//! The bridge answers the client's handshake itself and makes its own with the app.

use footbridge_tests::*;

use crate::support::*;

#[test]
fn a_running_app_introduces_itself() {
    let app = MockApp::legacy();
    // An overloaded machine can miss the second that the app is given.
    let hello = wait_for("the app's own identity is given", || {
        Some(Home::new().bridge(&app).initialize(LEGACY)).filter(|hello| hello["serverInfo"]["name"] == "mock-app")
    });
    assert_eq!(hello["serverInfo"]["version"], "1.2.3");
    assert_eq!(hello["instructions"], INSTRUCTIONS);
    assert_eq!(hello["capabilities"]["resources"]["subscribe"], true);
    assert!(hello["capabilities"]["logging"].is_object());
}

#[test]
fn list_changes_are_promised_even_if_the_app_promises_none() {
    let capabilities = json!({"tools": {"listChanged": false}, "prompts": {}, "resources": {}});
    let (home, app, _first) = connected(MockApp::with(Options { capabilities, ..Options::default() }));
    let hello = home.bridge(&app).initialize(LEGACY);
    for kind in ["tools", "prompts", "resources"] {
        assert_eq!(hello["capabilities"][kind]["listChanged"], true, "{kind}");
    }
}

#[test]
fn each_side_gets_the_version_it_speaks() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", LEGACY] {
        let (home, app) = (Home::new(), MockApp::legacy());
        let mut client = home.bridge(&app);
        assert_eq!(client.initialize(version)["protocolVersion"], version);
        client.assert_works();
        assert_eq!(app.last("tools/call").header("mcp-protocol-version"), Some("2025-06-18"));
    }
}

#[test]
fn the_app_is_told_what_the_client_can_do_and_that_the_handshake_is_over() {
    let (_home, app, client) = connected(MockApp::legacy());
    assert_eq!(app.last("initialize").params()["capabilities"], client.capabilities);
    let methods: Vec<String> = app.seen().iter().map(|seen| seen.method().to_owned()).collect();
    let position = |method| methods.iter().position(|seen| seen == method).unwrap();
    assert!(position("notifications/initialized") < position("tools/call"), "{methods:?}");
    assert_eq!(app.requests("notifications/initialized").len(), app.requests("initialize").len());
}

#[test]
fn an_app_that_hangs_holds_up_neither_the_handshake_nor_a_ping() {
    let (home, app, gate) = (Home::new(), MockApp::legacy(), Gate::default());
    let held = gate.clone();
    app.intercept(move |_| {
        held.wait();
        false
    });
    let mut client = home.bridge(&app).legacy();
    assert_eq!(client.result("ping", json!({})), json!({}));
    home.bridge(&app).discover();
    gate.open();
    recovers(&mut client);
    assert!(app.requests("ping").is_empty());
}

#[test]
fn requests_sent_without_waiting_for_the_handshake_are_served() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let mut client = home.bridge(&app);
    let hello = client.begin("initialize", json!({"protocolVersion": LEGACY, "capabilities": {"roots": {}}}));
    client.assert_works();
    assert_eq!(client.reply(hello)["result"]["protocolVersion"], LEGACY);
    assert_eq!(app.last("initialize").params()["capabilities"], json!({"roots": {}}));
}

#[test]
fn an_app_that_refuses_the_handshake_is_quoted() {
    let (home, app) = (Home::new(), MockApp::legacy());
    app.intercept(|x| {
        x.error(200, -32603, "No project is open");
        true
    });
    assert_mentions(&refusal(&mut home.bridge(&app).legacy(), "echo"), &["No project is open"]);
}
