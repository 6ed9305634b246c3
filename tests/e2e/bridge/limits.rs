//! Input that is malformed, too large or too deep gets a clear error, and the bridge carries on.

use footbridge_tests::*;

use crate::support::*;

const MIB: usize = 1 << 20;

fn next_error(client: &mut Client) -> Value {
    client.take("an error", |message| message["error"].is_object() || message["result"]["isError"] == true)
}

fn call_line(tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":"raw","method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
    ) + "\n"
}

fn nested(depth: usize) -> String {
    format!(r#"{{"deep":{}{}}}"#, "[".repeat(depth), "]".repeat(depth))
}

#[track_caller]
fn assert_memory_was_bounded(client: &Client) {
    if cfg!(target_os = "linux") {
        assert!(client.process.peak_mib() < 200, "{} MiB", client.process.peak_mib());
    }
}

#[test]
fn a_line_that_is_not_a_request_gets_the_error_json_rpc_names() {
    let (_home, _app, mut client) = connected(MockApp::legacy());
    let lines: [(&[u8], i64); 8] = [
        (b"hello", -32700),
        (br#"{"jsonrpc":"2.0","id":5,"method":"#, -32700),
        (b"{\"jsonrpc\":\"2.0\",\"id\":5,\"method\":\"\xff\"}", -32700),
        (b"42", -32600),
        (b"[]", -32600),
        (b"{}", -32600),
        (br#"{"jsonrpc":"2.0","id":"x","method":7}"#, -32600),
        (br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, -32600),
    ];
    for (line, code) in lines {
        client.write([line, b"\n"].concat());
        assert_eq!(next_error(&mut client)["error"]["code"], code, "{}", String::from_utf8_lossy(line));
        client.assert_works();
    }
}

#[test]
fn a_byte_order_mark_blank_lines_and_windows_line_ends_change_nothing() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let mut client = home.bridge(&app);
    client.write("\u{feff}{\"jsonrpc\":\"2.0\",\"id\":\"first\",\"method\":\"ping\"}\r\n\r\n \t\n");
    client.write(call_line("echo", r#"{"text":"same"}"#).replace('\n', "\r\n"));
    assert_eq!(client.reply("first")["result"], json!({}));
    assert_eq!(text_of(&client.reply("raw")), "same");
    assert!(client.finish().iter().all(|message| message["error"].is_null()));
}

#[test]
fn an_answer_to_a_question_nobody_asked_is_dropped() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    client.send(json!({"id": "unasked", "result": {}}));
    client.cancel(4040);
    client.assert_works();
    assert!(client.finish().iter().all(|message| message["method"].is_string()));
    assert!(app.seen().iter().all(|seen| seen.id() != "unasked" && seen.method() != "notifications/cancelled"));
}

#[test]
fn a_message_just_under_the_limit_crosses_whole_in_both_directions() {
    let (_home, _app, mut client) = connected(MockApp::legacy());
    client.timeout *= 6;
    let text = "0123456789abcdef".repeat(63 * MIB / 16);
    client.write(call_line("echo", &format!(r#"{{"text":"{text}"}}"#)));
    assert!(text_of(&client.reply("raw")) == text);
}

#[test]
fn a_request_past_the_limit_is_refused_under_its_own_id_in_bounded_memory() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    let line = call_line("store", r#"{"text":"|"}"#);
    let ((head, tail), filler) = (line.split_once('|').unwrap(), "x".repeat(MIB));
    client.write(head);
    (0..300).for_each(|_| client.write(&filler));
    client.write(tail);
    assert_mentions(failure_of(&client.reply("raw")), &["64 MiB"]);
    client.assert_works();
    assert!(app.calls("store").is_empty());
    assert_memory_was_bounded(&client);
}

#[test]
fn an_answer_past_the_limit_is_refused_in_bounded_memory_however_it_comes() {
    let floods = [
        ("application/json\r\nContent-Length: 400000000", "{\"a\":\"", ""),
        ("application/json", "{\"a\":\"", ""),
        ("text/event-stream", "data: {\"a\":\"", ""),
        ("text/event-stream", "data: ", "\ndata: "),
    ];
    let (_home, app, mut client) = connected(MockApp::legacy());
    client.timeout *= 6;
    for (kind, opening, between) in floods {
        app.tool("flood", move |x| {
            x.write(format!("HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\n\r\n{opening}"));
            let filler = "x".repeat(MIB) + between;
            (0..300).for_each(|_| x.write(&filler));
            x.hang_up();
        });
        assert_mentions(&refusal(&mut client, "flood"), &["64 MiB"]);
        client.assert_works();
    }
    assert_eq!(app.calls("flood").len(), floods.len());
    assert_memory_was_bounded(&client);
}

#[test]
fn deep_nesting_crosses_and_absurd_nesting_is_refused() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    client.write(call_line("echo", &nested(400)));
    assert_eq!(text_of(&client.reply("raw")), "");
    assert!(app.last("tools/call").body.contains(&nested(400)));

    client.write(call_line("store", &nested(200_000)));
    assert_mentions(failure_of(&client.reply("raw")), &["512"]);
    client.write("[".repeat(200_000) + "\n");
    next_error(&mut client);
    assert!(app.calls("store").is_empty());

    app.tool("dig", |x| x.json(200, format!(r#"{{"jsonrpc":"2.0","id":{},"result":{}}}"#, x.id(), nested(200_000))));
    assert_mentions(&refusal(&mut client, "dig"), &["512"]);
    client.assert_works();
}

#[test]
fn brackets_inside_text_are_not_nesting() {
    let (_home, _app, mut client) = connected(MockApp::legacy());
    let text = r#"\"[{"#.repeat(2000);
    assert_eq!(text_of(&client.call("echo", json!({"text": text}))), text);
}

#[test]
fn a_batch_past_the_limit_is_refused_whole() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    client.write(format!("[{}]\n", vec![call_line("store", "{}").trim_end(); 1001].join(",")));
    assert_mentions(failure_of(&next_error(&mut client)), &["batch"]);
    client.assert_works();
    assert!(app.calls("store").is_empty());
}
