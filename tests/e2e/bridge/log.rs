//! `FOOTBRIDGE_LOG`.

use footbridge_tests::*;

use crate::support::*;

fn log_at(level: &str) -> String {
    let (home, app) = (Home::new(), with_token("very-secret"));
    app.tool("fail", |x| x.error(200, -32000, "private words for very-secret"));
    let serve = home.footbridge(&["serve", "--endpoint", &format!("{}?key=private-key", app.url())]);
    let mut client = serve.env("FOOTBRIDGE_TOKEN", "very-secret").env("FOOTBRIDGE_LOG", level).client().legacy();
    client.call("echo", json!({"text": "private text"}));
    app.forget_sessions();
    refusal(&mut client, "fail");
    client.finish();
    client.stderr()
}

#[test]
fn debug_shows_what_is_tried_and_why_but_no_token_and_no_payload() {
    let log = log_at("debug");
    assert_mentions(
        &log,
        &["connecting to http://127.0.0.1", "sending tools/call", "HTTP 404", "resending", "SessionLost"],
    );
    assert!(!log.contains("very-secret") && !log.contains("private"), "{log}");
}

#[test]
fn a_bridge_that_works_says_nothing_unasked_and_names_a_level_that_it_does_not_know() {
    assert_eq!(log_at(""), "");
    assert_mentions(&log_at("loud"), &["FOOTBRIDGE_LOG is ignored"]);
}
