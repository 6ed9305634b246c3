//! A lost session is renewed unseen, and nothing else is taken for one.

use footbridge_tests::*;

use crate::support::*;

pub const WAYS_TO_SAY_IT: [(u16, i64, &str); 6] = [
    (404, -32001, "Session not found"),
    (404, -32600, "Not Found"),
    (400, -32000, "Bad Request: No valid session ID provided"),
    (400, -32000, "Bad Request: Server not initialized"),
    (200, -32600, "Missing or invalid Mcp-Session-Id"),
    (401, -32000, "Unauthorized: Session not found"),
];

#[test]
fn a_lost_session_is_renewed_however_the_app_words_it() {
    for lost_session in WAYS_TO_SAY_IT {
        let (_home, app, mut client) = connected(MockApp::with(Options { lost_session, ..Options::default() }));
        app.forget_sessions();
        let reply = client.call("echo", json!({"text": "renewed"}));
        assert_eq!(reply["result"], text_result("renewed"), "{lost_session:?}");
    }
}

#[test]
fn a_lost_session_reported_by_a_bare_404_is_renewed() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    let lost = app.last("tools/call").header("mcp-session-id").map(str::to_owned);
    app.intercept(move |x| {
        (x.header("mcp-session-id") == lost.as_deref()).then(|| x.html(404, "<p>Gone</p>")).is_some()
    });
    client.assert_works();
}

#[test]
fn calls_that_lose_a_session_together_share_one_new_one() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    let handshakes = app.requests("initialize").len();
    app.forget_sessions();
    let calls: Vec<u64> = (0..40).map(|_| client.begin_call("echo", json!({"text": "shared"}))).collect();
    for call in calls {
        assert_eq!(text_of(&client.reply(call)), "shared");
    }
    assert_eq!(app.requests("initialize").len(), handshakes + 1);
}

#[test]
fn a_tools_own_error_about_a_session_is_passed_on_and_the_tool_is_not_run_again() {
    const WORDS: &str = "Invalid session: the camera's session ID was not found";
    let errors: [fn(&mut Exchange); 5] = [
        |x| x.result(json!({"content": [{"type": "text", "text": WORDS}], "isError": true})),
        |x| x.error(200, -32603, WORDS),
        |x| x.error(200, -32600, WORDS),
        |x| x.error(400, -32000, WORDS),
        |x| x.error(404, -32001, WORDS),
    ];
    for error in errors {
        let (_home, app, mut client) = connected(MockApp::legacy());
        app.tool("snapshot", error);
        assert_mentions(&refusal(&mut client, "snapshot"), &[WORDS]);
        assert_eq!((app.calls("snapshot").len(), app.requests("initialize").len()), (1, 1));
    }
}

#[test]
fn an_app_that_loses_every_session_at_once_gets_an_answer_and_not_a_loop() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.intercept(|x| (x.method() != "initialize").then(|| x.refuse(404, -32001, "Session not found")).is_some());
    assert_mentions(&refusal(&mut client, "echo"), &["session"]);
    assert!(app.requests("initialize").len() <= 6);
}

#[test]
fn a_renewed_session_gets_the_log_level_and_subscriptions_of_the_old_one() {
    let (_home, app, mut client) = connected(pushing(Era::Legacy));
    client.result("logging/setLevel", json!({"level": "warning"}));
    client.result("resources/subscribe", json!({"uri": "mock://plan"}));
    app.forget_sessions();
    client.assert_works();
    let call = app.last("tools/call");
    for (method, field, value) in
        [("logging/setLevel", "level", "warning"), ("resources/subscribe", "uri", "mock://plan")]
    {
        eventually(&format!("{method} is sent again"), || {
            let sent = app.last(method);
            sent.header("mcp-session-id") == call.header("mcp-session-id") && sent.params()[field] == value
        });
    }
}
