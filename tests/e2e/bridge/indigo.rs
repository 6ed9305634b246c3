//! Indigo's web server and its Claude Bridge plugin, with their quirks.

use footbridge_tests::*;

use crate::support::*;

pub const PLUGIN_PATH: &str = "/message/com.clives.indigoplugin.claudebridge/mcp/";

/// Not started yet. It takes 2025-06-18 alone, says all its refusals with HTTP 200, and answers notifications.
fn indigo(tls: Option<Certificate>) -> MockApp {
    let lost_session = (200, -32600, "Missing or invalid Mcp-Session-Id");
    let app =
        MockApp::closed(Options { path: PLUGIN_PATH, token: Some("api-key"), lost_session, tls, ..Options::default() });
    app.intercept(|x| {
        let version = x.params()["protocolVersion"].as_str().or(x.header("mcp-protocol-version"));
        let is_foreign = version.is_some_and(|version| version != "2025-06-18");
        match x.method() {
            "" => return false,
            _ if x.id().is_null() => x.json(200, "{}"),
            "initialize" if is_foreign => {
                let data = json!({"supported": ["2025-06-18"]});
                x.error_object(200, json!({"code": -32602, "message": "Unsupported protocol version", "data": data}));
            }
            _ if is_foreign => x.error(200, -32600, "Unsupported protocol version"),
            _ => return false,
        }
        true
    });
    app
}

fn serve(home: &Home, address: &str) -> Client {
    home.footbridge(&["serve", "indigo", "--endpoint", address]).env("FOOTBRIDGE_TOKEN", "api-key").client()
}

#[test]
fn a_bare_address_gets_the_plugins_path_and_the_version_comes_from_its_refusal() {
    let (home, app) = (Home::new(), indigo(None));
    app.start();
    for version in BOTH_ERAS {
        for address in [app.origin(), format!("localhost:{}/", app.port()), app.url()] {
            let mut client = serve(&home, &address).speaking(version);
            client.assert_works();
            app.forget_sessions();
            client.assert_works();
        }
    }
    assert_eq!(app.last("initialize").params()["protocolVersion"], "2025-06-18");
    assert!(app.seen().iter().all(|seen| seen.path == PLUGIN_PATH));
}

#[test]
fn its_stream_terminator_and_its_answers_to_notifications_never_reach_the_client() {
    let (home, app) = (Home::new(), indigo(None));
    app.tool("streamed", |x| x.chunk(format!("data: {}\n\ndata: [DONE]\n\n", x.envelope(text_result("whole")))));
    app.start();
    let mut client = serve(&home, &app.origin()).legacy();
    assert_eq!(text_of(&client.call("streamed", json!({}))), "whole");
    client.send(json!({"method": "notifications/roots/list_changed"}));
    app.last("notifications/roots/list_changed");
    client.assert_works();
    assert!(client.finish().iter().all(|message| message["method"] == LIST_CHANGED));
}

#[test]
fn progress_that_it_reports_under_the_requests_id_reaches_the_client_under_its_own_token() {
    let (home, app) = (Home::new(), indigo(None));
    app.tool("audit", |x| {
        x.notify("notifications/progress", json!({"progressToken": x.id(), "progress": 1}));
        x.text("audited");
    });
    app.start();
    let mut client = serve(&home, &app.origin()).legacy();
    client.result("tools/call", json!({"name": "audit", "_meta": {"progressToken": "mine"}}));
    assert_eq!(client.incoming("notifications/progress")["params"]["progressToken"], "mine");
}

#[test]
fn a_call_cancelled_while_it_boots_never_runs() {
    let (home, app) = (Home::new(), indigo(None));
    let mut client = serve(&home, &app.origin()).legacy();
    let call = client.begin_call("unlock", json!({}));
    client.cancel(call);
    client.result("ping", json!({}));
    app.start();
    client.assert_works();
    client.finish();
    assert!(app.calls("unlock").is_empty());
}

#[test]
fn its_https_works_once_its_certificate_is_trusted() {
    let (home, app) = (Home::new(), indigo(Some(Certificate::self_signed())));
    app.start();
    home.run(&["add", "house", "--preset", "indigo", "--endpoint", &app.origin()]);
    home.run(&["trust", "house", "--yes"]);
    home.footbridge(&["serve", "house"]).env("FOOTBRIDGE_TOKEN", "api-key").client().legacy().assert_works();
}

#[test]
fn without_a_key_the_user_is_told_where_to_find_one() {
    let (home, app) =
        (Home::new(), MockApp::with(Options { path: PLUGIN_PATH, token: Some("api-key"), ..Options::default() }));
    let mut client = home.serve(&["indigo", "--endpoint", &app.origin()]).legacy();
    assert_mentions(&refusal(&mut client, "echo"), &["Indigo", "API key"]);
}
