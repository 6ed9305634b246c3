//! Apps on the HTTP+SSE transport of 2024.

use footbridge_tests::*;

use crate::support::*;

fn sse_app() -> MockApp {
    MockApp::with(Options { era: Era::HttpSse, path: "/sse", ..Options::default() })
}

#[test]
fn it_is_tried_when_a_post_is_refused_as_the_specification_says() {
    for status in [400, 404, 405] {
        let app = sse_app();
        app.intercept(move |x| (x.verb == "POST" && x.path == "/sse").then(|| x.status(status)).is_some());
        let (_home, app, _client) = connected(app);
        assert_eq!(app.seen()[0].verb, "POST");
        assert!(app.last("tools/call").path.starts_with("/messages?stream="));
    }
}

#[test]
fn calls_share_its_one_stream_without_waiting_on_each_other() {
    let (_home, app, mut client) = connected(sse_app());
    let gate = slow_tool(&app);
    let slow = begin_slow_call(&app, &mut client);
    client.assert_works();
    gate.open();
    assert_eq!(text_of(&client.reply(slow)), "done");
    assert_eq!(app.listeners().len(), 1);
}

#[test]
fn its_token_goes_with_the_stream_and_with_every_message() {
    let (home, app) = (Home::new(), sse_app());
    app.change(|options| options.token = Some("old-key"));
    home.footbridge(&["serve", "--endpoint", &app.url()])
        .env("FOOTBRIDGE_TOKEN", "old-key")
        .client()
        .legacy()
        .assert_works();
}

#[test]
fn a_message_address_on_another_origin_is_refused() {
    let (home, app, other) = (Home::new(), sse_app(), MockApp::legacy());
    let event = format!("event: endpoint\ndata: {}\n\n", other.url());
    app.intercept(move |x| {
        x.verb == "GET" && {
            x.chunk(&event);
            x.wait_for_close()
        }
    });
    let mut client =
        home.footbridge(&["serve", "--endpoint", &app.url()]).env("FOOTBRIDGE_TOKEN", "own").client().legacy();
    refusal(&mut client, "echo");
    assert!(other.seen().is_empty());
}

#[test]
fn an_error_without_an_id_goes_to_the_call_that_is_left_over() {
    let (_home, app, mut client) = connected(sse_app());
    let gate = slow_tool(&app);
    app.tool("vague", |x| x.event(&json!({"jsonrpc": "2.0", "error": {"code": -32602, "message": "No idea"}})));
    let slow = begin_slow_call(&app, &mut client);
    let vague = client.begin_call("vague", json!({}));
    client.assert_works();
    gate.open();
    assert_eq!(text_of(&client.reply(slow)), "done");
    assert_eq!(failure_of(&client.reply(vague)), "No idea");
}
