//! Whatever comes back in place of an answer, the client gets one clear answer and no action runs twice.

use footbridge_tests::*;

use crate::support::*;

#[track_caller]
fn check(fault: fn(&mut Exchange), words: &[&str]) -> String {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("toggle", fault);
    let reply = client.call("toggle", json!({}));
    assert_mentions(failure_of(&reply), words);
    client.assert_works();
    assert_eq!(app.calls("toggle").len(), 1, "the action was sent again");
    assert!(client.finish().iter().all(|message| message["method"].is_string()), "a stray answer was passed on");
    failure_of(&reply).to_owned()
}

#[test]
fn an_html_page_is_named_by_its_status_and_not_pasted_whole() {
    let words =
        check(|x| x.html(502, &format!("<html><h1>Bad Gateway</h1>{}</html>", "<p>x</p>".repeat(9000))), &["502"]);
    assert!(words.len() < 1000, "{words}");
    check(|x| x.html(200, "<html>Welcome</html>"), &["unknown"]);
}

#[test]
fn json_that_is_not_json_rpc_is_quoted() {
    check(|x| x.json(503, r#"{"error":"Still warming up"}"#), &["503", "Still warming up"]);
    check(|x| x.json(200, r#"{"ok":true}"#), &["unknown"]);
}

#[test]
fn an_empty_reply_leaves_the_outcome_unknown() {
    check(|x| x.status(200), &["unknown"]);
    check(|x| x.status(204), &["unknown"]);
}

#[test]
fn an_error_without_our_id_becomes_the_answer() {
    check(|x| x.refuse(500, -32603, "The database is locked"), &["The database is locked"]);
    check(|x| x.json(200, r#"{"jsonrpc":"2.0","error":{"code":-32603,"message":"No id here"}}"#), &["No id here"]);
}

#[test]
fn a_result_for_some_other_request_is_not_taken_for_ours() {
    check(|x| x.json(200, r#"{"jsonrpc":"2.0","id":"someone-else","result":{"content":[]}}"#), &["unknown"]);
}

#[test]
fn a_stream_that_just_ends_leaves_the_outcome_unknown() {
    check(|x| x.chunk(": nearly there\n\n"), &["unknown"]);
    check(|x| x.chunk("data: {\"jsonrpc\":\"2.0\",\"res"), &["unknown"]);
}

#[test]
fn a_connection_cut_at_any_point_leaves_the_outcome_unknown() {
    check(|x| x.hang_up(), &["unknown"]);
    check(cut_in_mid_body, &["unknown"]);
    check(cut_in_mid_stream, &["unknown"]);
}

pub fn cut_in_mid_body(x: &mut Exchange) {
    x.write("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 900\r\n\r\n{\"jsonrpc\":");
    x.hang_up();
}

pub fn cut_in_mid_stream(x: &mut Exchange) {
    x.chunk(": working\n\n");
    x.hang_up();
}

#[test]
fn bytes_that_are_not_http_or_not_text_leave_the_outcome_unknown() {
    check(|x| x.write("SSH-2.0-Something\r\n\r\n"), &["unknown"]);
    check(|x| x.json(200, b"\xff\xfe\x00\x01"), &["unknown"]);
}

#[test]
fn a_list_or_a_read_that_is_cut_off_is_asked_for_again() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    for method in ["tools/list", "resources/read", "prompts/list"] {
        app.once(method, |x| x.hang_up());
        client.result(method, json!({"uri": "mock://plan"}));
        assert!(app.requests(method).len() >= 2, "{method}");
    }
}

#[test]
fn a_read_that_is_always_cut_off_is_given_up_on() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.handle("resources/read", |x| x.hang_up());
    assert!(client.request("resources/read", json!({"uri": "mock://plan"}))["error"].is_object());
    assert!(app.requests("resources/read").len() <= 5);
}

#[test]
fn an_unknown_method_that_is_cut_off_may_be_an_action_and_is_not_sent_again() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.handle("vendor/launch", |x| x.hang_up());
    assert_mentions(failure_of(&client.request("vendor/launch", json!({}))), &["unknown"]);
    assert_eq!(app.requests("vendor/launch").len(), 1);
}

#[test]
fn an_idle_connection_that_the_app_closed_goes_unnoticed() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    for _ in 0..5 {
        app.close_connections();
        // The close is already in the bridge's socket, and this gives it a turn to look.
        client.result("ping", json!({}));
        client.assert_works();
    }
}

#[test]
fn an_app_that_quits_in_mid_call_leaves_the_outcome_unknown_and_is_not_asked_again() {
    for era in [Era::Legacy, Era::Modern, Era::HttpSse] {
        let (_home, app, mut client) = connected(MockApp::of(era));
        slow_tool(&app);
        let call = begin_slow_call(&app, &mut client);
        app.stop();
        app.start();
        assert_mentions(failure_of(&client.reply(call)), &["unknown"]);
        recovers(&mut client);
        assert_eq!(app.calls("slow").len(), 1, "{era:?}");
    }
}

#[test]
fn a_web_server_that_is_not_an_mcp_endpoint_is_called_that() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let mut client = home.serve(&["--endpoint", &format!("{}/elsewhere", app.origin())]).legacy();
    assert_mentions(&refusal(&mut client, "echo"), &["404", "address"]);
}
