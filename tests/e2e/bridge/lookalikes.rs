//! Failures that look like a reason to send a call again, or to drop a session, and are not.

use std::sync::atomic::{AtomicUsize, Ordering};

use footbridge_tests::*;

use crate::support::*;

#[test]
fn a_tool_and_a_list_that_fail_alike_about_some_other_session_do_not_run_the_tool_again() {
    let sessionless = Options { sessions: false, ..Options::default() };
    for app in [MockApp::legacy(), MockApp::with(sessionless), MockApp::of(Era::Modern)] {
        let (_home, app, mut client) = connected(app);
        app.tool("save", |x| x.error(200, -32603, "Database session is closed"));
        app.handle("tools/list", |x| x.error(200, -32603, "Database session is closed"));
        assert_mentions(&refusal(&mut client, "save"), &["Database"]);
        assert_eq!(app.calls("save").len(), 1);
    }
}

#[test]
fn a_loss_in_words_that_prove_nothing_costs_one_call_and_renews_the_session() {
    let wordings: [fn(&str) -> String; 2] =
        [|method| format!("\"{method}\" is invalid during session initialization"), |_| "Sitzung abgelaufen".into()];
    for words in wordings {
        let (_home, app, mut client) = connected(MockApp::legacy());
        let lost = app.last("tools/call").header("mcp-session-id").map(str::to_owned);
        app.intercept(move |x| {
            let words = words(x.method());
            (x.header("mcp-session-id") == lost.as_deref()).then(|| x.error(200, -32000, &words)).is_some()
        });
        assert_mentions(&refusal(&mut client, "echo"), &["outcome is unknown"]);
        assert_eq!(app.calls("echo").len(), 2);
        client.assert_works();
    }
}

#[test]
fn a_crash_that_spoils_the_session_renews_it_without_repeating_the_call() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    let spoiled = app.last("tools/call").header("mcp-session-id").map(str::to_owned);
    app.intercept(move |x| (x.header("mcp-session-id") == spoiled.as_deref()).then(|| x.html(500, "Oops")).is_some());
    assert_mentions(&refusal(&mut client, "echo"), &["500", "unknown"]);
    assert_eq!(app.calls("echo").len(), 2);
    client.assert_works();
}

#[test]
fn a_session_that_stays_busy_or_forbidden_for_ever_is_renewed_in_the_end() {
    for status in [401, 403, 413, 503] {
        let (_home, app, mut client) = connected(MockApp::legacy());
        let spoiled = app.last("tools/call").header("mcp-session-id").map(str::to_owned);
        app.intercept(move |x| (x.header("mcp-session-id") == spoiled.as_deref()).then(|| x.status(status)).is_some());
        (0..3).for_each(|_| assert_mentions(&refusal(&mut client, "echo"), &[&status.to_string()]));
        client.assert_works();
    }
}

#[test]
fn a_busy_moment_keeps_the_session() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("busy", |x| x.html(503, "Busy"));
    app.handle("tools/list", |x| x.html(503, "Busy"));
    assert_mentions(&refusal(&mut client, "busy"), &["503"]);
    client.assert_works();
    assert_eq!(app.requests("initialize").len(), 1);
}

#[test]
fn a_302_after_a_call_is_not_a_reason_to_post_it_again() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("order", |x| x.respond(302, &[("Location", "/mcp?done")], ""));
    assert_mentions(&refusal(&mut client, "order"), &["302", "unknown"]);
    assert_eq!(app.calls("order").len(), 1);
}

#[test]
fn a_call_for_input_that_names_none_is_not_a_reason_to_call_again() {
    let (_home, app, mut client) = connected(MockApp::of(Era::Modern));
    app.tool("vague", |x| x.result(json!({"resultType": "input_required"})));
    assert_mentions(&refusal(&mut client, "vague"), &["input"]);
    assert_eq!(app.calls("vague").len(), 1);
}

#[test]
fn an_answer_that_is_not_valid_json_ends_the_call_though_its_stream_stays_open() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("mean", |x| {
        let event = format!("id: 1\ndata: {{\"jsonrpc\":\"2.0\",\"id\":{},\"result\":{{\"mean\":NaN}}}}\n\n", x.id());
        x.open_stream();
        x.chunk(event);
        x.wait_for_close();
    });
    assert_mentions(&refusal(&mut client, "mean"), &["not valid JSON"]);
}

#[test]
fn a_stream_is_not_resumed_at_a_port_that_the_discovery_file_no_longer_names() {
    let (home, app) = (Home::new(), MockApp::with(Options { sessions: false, push: true, ..Options::default() }));
    let file = home.publish(&app);
    app.tool("quit", move |x| {
        x.open_stream();
        x.chunk("id: 1\ndata:\n\n");
        std::fs::remove_file(&file).unwrap();
        x.end_stream();
    });
    assert_mentions(&refusal(&mut home.serve(&["eidograph"]).legacy(), "quit"), &["unknown"]);
    assert!(app.seen().iter().all(|request| request.header("last-event-id").is_none()));
}

#[test]
fn a_list_whose_cursor_goes_in_circles_is_given_up_on() {
    static PAGES: AtomicUsize = AtomicUsize::new(0);
    let app = MockApp::of(Era::Modern);
    app.handle("tools/list", |x| {
        PAGES.fetch_add(1, Ordering::Relaxed);
        x.result(json!({"tools": [], "nextCursor": "again"}));
    });
    connected(app);
    assert_eq!(PAGES.load(Ordering::Relaxed), 2);
}

#[test]
fn a_tool_that_ran_before_a_bare_408_or_a_session_closed_runs_once() {
    let endings: [fn(&mut Exchange); 3] =
        [|x| x.status(408), |x| x.error(200, -32603, "Session closed"), |x| x.refuse(500, -32600, "Session not found")];
    for end in endings {
        let (_home, app, mut client) = connected(MockApp::legacy());
        app.tool("export", end);
        app.handle("tools/list", end);
        refusal(&mut client, "export");
        assert_eq!(app.calls("export").len(), 1);
        client.assert_works();
    }
}

#[test]
fn a_404_under_the_requests_id_is_checked_whatever_its_code() {
    for code in [-32001, -32020, -32021] {
        let (_home, app, mut client) = connected(MockApp::legacy());
        app.tool("export", move |x| x.error(404, code, "No such session"));
        refusal(&mut client, "export");
        assert_eq!(app.calls("export").len(), 1, "{code}");
    }
}

#[test]
fn the_requests_id_counts_in_an_error_of_any_shape() {
    for body in [
        "event: message\ndata: {\"jsonrpc\":\"2.0\",\"id\":@,\"error\":{\"code\":1,\"message\":\"Session closed\"}}\n\n",
        r#"{"jsonrpc":"2.0","id":@,"error":"Session closed"}"#,
        r#"{"jsonrpc":"2.0","id":@,"error":{"code":"E_CLOSED","message":"Session closed"}}"#,
        r#"{"id":@,"message":"Session closed"}"#,
    ] {
        let (_home, app, mut client) = connected(MockApp::legacy());
        app.tool("export", move |x| x.json(400, body.replace('@', &x.id().to_string())));
        assert_mentions(&refusal(&mut client, "export"), &["Session closed"]);
        assert_eq!(app.calls("export").len(), 1, "{body}");
    }
}
