//! Event streams: however they are cut up, left quiet or dropped.

use std::sync::{Arc, Mutex};

use footbridge_tests::*;

use crate::support::*;

#[test]
fn a_stream_that_arrives_a_byte_at_a_time_is_reassembled_whatever_its_line_ends() {
    const TEXT: &str = "Grüße 橋 \u{2028} 🌉";
    let (_home, app, mut client) = connected(MockApp::legacy());
    for end in ["\n", "\r\n", "\r"] {
        app.tool("drip", move |x| {
            let stream = format!(": thinking{end}{end}data:{}{end}{end}", x.envelope(text_result(TEXT)));
            stream.bytes().for_each(|byte| x.chunk([byte]));
        });
        assert_eq!(text_of(&client.call("drip", json!({}))), TEXT, "{end:?}");
    }
}

#[test]
fn a_byte_order_mark_empty_events_and_data_over_several_lines_are_all_read() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("untidy", |x| {
        let data = format!("{:#}", x.envelope(text_result("read"))).replace('\n', "\ndata: ");
        x.chunk(format!("\u{feff}data: {}\n\n", json!({"jsonrpc": "2.0", "method": "notifications/vendor/first"})));
        x.chunk(format!("data:\n\nevent: heartbeat\ndata: tick\n\ndata: {data}\n\n"));
    });
    assert_eq!(text_of(&client.call("untidy", json!({}))), "read");
    client.incoming("notifications/vendor/first");
}

#[test]
fn a_result_is_passed_on_though_its_stream_stays_open() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("linger", |x| {
        x.event(&x.envelope(text_result("early")));
        x.wait_for_close();
    });
    assert_eq!(text_of(&client.call("linger", json!({}))), "early");
}

#[test]
fn a_result_sent_twice_is_passed_on_once() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("stutter", |x| x.chunk(format!("data: {0}\n\ndata: {0}\n\n", x.envelope(text_result("once")))));
    assert_eq!(text_of(&client.call("stutter", json!({}))), "once");
    assert!(client.finish().iter().all(|message| message["method"].is_string()));
}

#[test]
fn a_dropped_stream_is_resumed_from_its_last_event_without_repeating_the_call() {
    let endings: [fn(&mut Exchange); 2] = [|x| x.end_stream(), |x| x.hang_up()];
    for end in endings {
        let (_home, app, mut client) = connected(MockApp::legacy());
        let result = Arc::new(Mutex::new(Value::Null));
        let kept = result.clone();
        app.tool("export", move |x| {
            *kept.lock().unwrap() = x.envelope(text_result("exported"));
            x.chunk("id: e1\nretry: 20\ndata:\n\n");
            end(x);
        });
        app.intercept(move |x| {
            match x.header("last-event-id") {
                Some("e1") => {
                    x.chunk("id: e2\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/vendor/half\"}\n\n")
                }
                Some("e2") => x.event(&result.lock().unwrap()),
                _ => return false,
            }
            true
        });
        assert_eq!(text_of(&client.call("export", json!({}))), "exported");
        client.incoming("notifications/vendor/half");
        let (calls, seen) = (app.calls("export"), app.seen());
        let resumed = seen.iter().find(|seen| seen.header("last-event-id").is_some()).unwrap();
        assert_eq!(calls.len(), 1);
        assert_eq!(
            (resumed.verb.as_str(), resumed.header("mcp-session-id")),
            ("GET", calls[0].header("mcp-session-id"))
        );
    }
}

#[test]
fn a_stream_that_cannot_be_resumed_leaves_the_outcome_unknown() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("export", |x| x.chunk("id: e1\nretry: 20\ndata:\n\n"));
    assert_mentions(&refusal(&mut client, "export"), &["unknown"]);
    assert_eq!(app.calls("export").len(), 1);
}

#[test]
fn the_notification_stream_is_resumed_from_its_last_event() {
    let app = MockApp::legacy();
    app.intercept(|x| {
        match (x.verb.as_str(), x.header("last-event-id")) {
            ("GET", None) => x.chunk("id: n1\nretry: 20\ndata:\n\n"),
            ("GET", Some("n1")) => {
                x.notify("notifications/vendor/missed", json!({}));
                x.wait_for_close();
            }
            _ => return false,
        }
        true
    });
    let (_home, _app, mut client) = connected(app);
    client.incoming("notifications/vendor/missed");
}

#[test]
fn the_notification_stream_is_reopened_after_a_restart_with_no_request_to_prompt_it() {
    for era in [Era::Legacy, Era::Modern, Era::HttpSse] {
        let (_home, app, mut client) = connected(pushing(era));
        eventually("the bridge listens", || !app.listeners().is_empty());
        app.stop();
        app.start();
        eventually("the bridge listens again", || !app.listeners().is_empty());
        client.assert_works();
    }
}
