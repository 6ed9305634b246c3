//! Finding out which era the app speaks, and finding out again.

use footbridge_tests::*;

use crate::support::*;

#[test]
fn an_app_of_both_eras_is_spoken_to_in_the_clients() {
    for version in BOTH_ERAS {
        let (_home, app, _client) = connected_as(version, MockApp::of(Era::Dual));
        assert!(app.seen().iter().all(|seen| seen.is_modern() == (version == MODERN)), "{version}");
    }
}

#[test]
fn a_legacy_app_is_recognised_however_it_refuses_the_probe() {
    let refusals: [fn(&mut Exchange); 8] = [
        |x| x.refuse(400, -32000, "Bad Request: No valid session ID provided"),
        |x| x.error(200, -32600, "Missing or invalid Mcp-Session-Id"),
        |x| x.error(200, -32601, "Method not found"),
        |x| x.json(200, r#"{"jsonrpc":"2.0","error":{"code":-32600,"message":"Who are you?"}}"#),
        |x| x.status(400),
        |x| x.html(422, "Unexpected message, expect initialize request"),
        |x| x.html(500, "<h1>KeyError</h1>"),
        |x| x.json(200, json!({"jsonrpc": "2.0", "id": x.id(), "result": {}}).to_string()),
    ];
    for refuse in refusals {
        let app = MockApp::legacy();
        app.intercept(move |x| x.is_modern().then(|| refuse(x)).is_some());
        let (_home, app, _client) = connected_as(MODERN, app);
        assert_eq!(app.calls("echo").len(), 1);
    }
}

#[test]
fn a_modern_app_is_recognised_however_it_refuses_the_handshake() {
    let refusals: [fn(&mut Exchange); 4] = [
        |x| x.error(404, -32601, "Method not found"),
        |x| x.refuse(400, -32020, "The Mcp-Method header is missing"),
        |x| x.error(400, -32602, "_meta is missing"),
        |x| x.status(400),
    ];
    for refuse in refusals {
        let app = MockApp::of(Era::Modern);
        app.intercept(move |x| (!x.is_modern()).then(|| refuse(x)).is_some());
        let (_home, app, _client) = connected(app);
        assert_eq!(app.calls("echo").len(), 1);
    }
}

#[test]
fn the_era_is_found_out_once_and_not_for_every_request() {
    for (version, era, probe) in [(MODERN, Era::Legacy, "server/discover"), (LEGACY, Era::Modern, "initialize")] {
        let (_home, app, mut client) = connected_as(version, MockApp::of(era));
        let probes = app.requests(probe).len();
        (0..5).for_each(|_| client.assert_works());
        assert_eq!(app.requests(probe).len(), probes);
    }
}

#[test]
fn an_app_that_changes_era_in_mid_conversation_keeps_working() {
    for version in BOTH_ERAS {
        let (_home, app, mut client) = connected_as(version, MockApp::legacy());
        for era in [Era::Modern, Era::Legacy, Era::HttpSse, Era::Dual, Era::Modern] {
            app.stop();
            app.change(|options| options.era = era);
            app.start();
            client.request("ping", json!({}));
            assert_eq!(
                client.call("echo", json!({"text": "x"}))["result"]["content"][0]["text"],
                "x",
                "{version}, {era:?}"
            );
        }
    }
}

#[test]
fn a_404_to_a_call_that_carried_no_session_proves_nothing_but_the_next_call_finds_the_new_era() {
    for version in BOTH_ERAS {
        let (_home, app, mut client) = connected_as(version, MockApp::of(Era::Modern));
        app.change(|options| options.era = Era::HttpSse);
        assert_mentions(&refusal(&mut client, "echo"), &["404", "unknown"]);
        assert_eq!(app.calls("echo").len(), 2);
        client.assert_works();
    }
}

#[test]
fn an_app_that_changed_era_since_the_last_run_is_not_held_to_the_old_one() {
    for version in BOTH_ERAS {
        for (before, after) in [(Era::Legacy, Era::Modern), (Era::Modern, Era::Legacy)] {
            let (home, app, mut client) = connected_as(version, MockApp::of(before));
            client.finish();
            app.change(|options| options.era = after);
            home.bridge(&app).speaking(version).assert_works();
        }
    }
}

#[test]
fn a_modern_apps_refusals_of_one_request_pass_unchanged_and_change_no_era() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::of(Era::Dual));
    assert_eq!(client.request("vendor/unknown", json!({}))["error"]["code"], -32601);
    let error = json!({"code": -32021, "message": "Needs tasks", "data": {"requiredCapabilities": {"tasks": {}}}});
    let sent = error.clone();
    app.tool("fussy", move |x| x.error_object(400, sent.clone()));
    assert_eq!(client.call("fussy", json!({}))["error"], error);
    assert_eq!(app.calls("fussy").len(), 1);
    assert!(app.requests("initialize").is_empty());
}

#[test]
fn a_later_bridge_remembers_the_era_and_does_not_probe() {
    let (home, app, mut first) = connected_as(MODERN, MockApp::legacy());
    eventually("the app is remembered", || !home.files_containing("mock-app").is_empty());
    first.finish();
    let probes = app.requests("server/discover").len();
    home.bridge(&app).modern().assert_works();
    assert_eq!(app.requests("server/discover").len(), probes);
}

#[test]
fn a_legacy_app_that_meets_the_probe_with_silence_is_recognised() {
    let app = MockApp::legacy();
    app.intercept(|x| x.is_modern() && x.wait_for_close());
    let home = Home::new();
    recovers(&mut home.bridge(&app).modern());
}
