//! Real apps bend HTTP and the specification. What works without a bridge works through it.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use footbridge_tests::*;

use crate::support::*;

fn answer(x: &Exchange) -> String {
    x.envelope(text_result("read")).to_string()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn an_answer_is_read_however_it_is_packed_or_labelled() {
    const JSON: (&str, &str) = ("Content-Type", "application/json");
    const STREAM: (&str, &str) = ("Content-Type", "text/event-stream");
    let answers: [fn(&mut Exchange); 7] = [
        |x| x.respond(200, &[JSON, ("Content-Encoding", "gzip")], gzip(&answer(x))),
        |x| x.respond(200, &[STREAM, ("Content-Encoding", "gzip")], gzip(&format!("data: {}\n\n", answer(x)))),
        |x| {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(answer(x).as_bytes()).unwrap();
            x.respond(200, &[JSON, ("Content-Encoding", "deflate")], encoder.finish().unwrap());
        },
        |x| x.respond(200, &[STREAM], answer(x)),
        |x| x.respond(200, &[JSON], format!("event: message\ndata: {}\n\n", answer(x))),
        |x| x.html(200, &answer(x)),
        |x| x.respond(200, &[], answer(x)),
    ];
    let (_home, app, mut client) = connected(MockApp::legacy());
    for (index, answer) in answers.into_iter().enumerate() {
        app.tool("odd", answer);
        assert_eq!(text_of(&client.call("odd", json!({}))), "read", "answer {index}");
    }
}

#[test]
fn a_small_answer_that_unpacks_past_the_limit_is_refused() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    let packed = gzip(&format!(r#"{{"a":"{}"}}"#, "x".repeat(65 << 20)));
    app.tool("huge", move |x| x.respond(200, &[("Content-Encoding", "gzip")], &packed));
    assert_mentions(&refusal(&mut client, "huge"), &["64 MiB"]);
}

#[test]
fn a_byte_that_is_not_utf8_costs_only_itself() {
    let latin1 = |x: &Exchange| answer(x).replace("read", "café").chars().map(|c| c as u8).collect::<Vec<_>>();
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("whole", move |x| x.json(200, latin1(x)));
    app.tool("streamed", move |x| x.chunk([&b"data: "[..], &latin1(x), b"\n\n"].concat()));
    for tool in ["whole", "streamed"] {
        assert_eq!(text_of(&client.call(tool, json!({}))), "caf\u{fffd}");
    }
}

#[test]
fn a_balancers_cookie_comes_back_to_its_origin_only_and_is_not_written_down() {
    let (home, first, second) = (Home::new(), MockApp::legacy(), MockApp::legacy());
    first.tool("route", |x| x.respond(200, &[("Set-Cookie", "route=node-a; Path=/")], answer(x)));
    home.run(&["add", "studio", "--endpoint", &first.url()]);
    let mut client = home.serve(&["studio"]).legacy();
    client.call("route", json!({}));
    client.assert_works();
    assert_eq!(first.last("tools/call").header("cookie"), Some("route=node-a"));
    home.run(&["set", "studio", "--endpoint", &second.url()]);
    client.assert_works();
    client.finish();
    assert!(second.seen().iter().all(|seen| seen.header("cookie").is_none()));
    assert!(home.files_containing("node-a").is_empty());
}

#[test]
fn header_names_have_their_capitals() {
    let (_home, app, _client) = connected(MockApp::legacy());
    let spelled = app.last("tools/call").header_names;
    for name in ["Content-Length", "Content-Type", "Accept", "Mcp-Session-Id"] {
        assert!(spelled.iter().any(|spelled| spelled == name), "{spelled:?}");
    }
}

#[test]
fn an_answer_on_the_shared_stream_after_a_202_is_delivered() {
    let (_home, app, mut client) = connected(pushing(Era::Legacy));
    app.tool("deferred", |x| x.status(202));
    let call = client.begin_call("deferred", json!({}));
    let id = wait_for("the app has the call", || app.calls("deferred").pop()).id().clone();
    app.push(json!({"jsonrpc": "2.0", "id": id, "result": text_result("later")}));
    assert_eq!(text_of(&client.reply(call)), "later");
}

#[test]
fn an_app_that_greets_only_once_serves_every_bridge_also_after_the_doctor() {
    for sessions in [true, false] {
        let (home, app) = (Home::new(), MockApp::with(Options { sessions, ..Options::default() }));
        let greetings = AtomicUsize::new(0);
        app.intercept(move |x| {
            let is_again = x.method() == "initialize" && greetings.fetch_add(1, Ordering::SeqCst) > 0;
            is_again.then(|| x.refuse(400, -32600, "Invalid Request: Server already initialized")).is_some()
        });
        home.run(&["add", "studio", "--endpoint", &app.url()]);
        home.run(&["doctor", "studio"]);
        for version in BOTH_ERAS {
            let mut client = home.serve(&["studio"]).speaking(version);
            client.assert_works();
            client.finish();
        }
        home.run(&["doctor", "studio"]);
    }
}

#[test]
fn the_first_bridge_leaves_the_one_session_of_such_an_app_for_the_next() {
    for words in ["Server already initialized", "Session already exists", "Cannot re-initialize"] {
        let (home, app) = (Home::new(), MockApp::legacy());
        let greetings = AtomicUsize::new(0);
        app.intercept(move |x| {
            let is_again = x.method() == "initialize" && greetings.fetch_add(1, Ordering::SeqCst) > 0;
            is_again.then(|| x.refuse(400, -32600, words)).is_some()
        });
        for _ in 0..2 {
            let mut client = home.bridge(&app).legacy();
            client.assert_works();
            client.finish();
        }
    }
}

#[test]
fn a_balancer_may_redirect_to_the_same_address_to_set_its_cookie() {
    let app = MockApp::legacy();
    let headers = [("Location", "/mcp"), ("Set-Cookie", "route=a; Path=/")];
    app.intercept(move |x| x.header("cookie").is_none().then(|| x.respond(307, &headers, "")).is_some());
    connected(app);
}

#[test]
fn a_host_name_refused_in_mid_session_is_named_as_such() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.once("tools/call", |x| x.status(421));
    assert_mentions(&refusal(&mut client, "echo"), &["host name"]);
}

#[test]
fn an_endpoint_event_in_answer_to_a_post_means_the_transport_of_2024() {
    let app = MockApp::of(Era::HttpSse);
    app.intercept(|x| {
        (x.verb == "POST" && x.path == "/mcp").then(|| x.chunk("event: endpoint\ndata: /messages\n\n")).is_some()
    });
    connected(app);
}

#[test]
fn an_endpoint_event_may_name_the_app_by_its_bind_address_or_another_loopback_name() {
    for host in ["0.0.0.0", "localhost", "[::1]"] {
        let app = MockApp::closed(Options { era: Era::HttpSse, ..Options::default() });
        let origin = format!("http://{host}:{}", app.port());
        app.change(|options| options.endpoint_origin = origin);
        app.start();
        connected(app);
    }
}

#[test]
fn a_slash_redirect_that_drops_to_http_stays_on_https() {
    let options = Options { tls: Some(Certificate::self_signed()), path: "/mcp/", ..Options::default() };
    let (home, app) = (Home::new(), MockApp::with(options));
    let plain = app.url().replace("https", "http");
    app.intercept(move |x| (x.path == "/mcp").then(|| x.respond(307, &[("Location", &plain)], "")).is_some());
    app.tool("away", |x| x.respond(307, &[("Location", "http://elsewhere.invalid/mcp")], ""));
    home.run(&["add", "studio", "--endpoint", &format!("{}/mcp", app.origin())]);
    home.run(&["trust", "studio", "--yes"]);
    let mut client = home.serve(&["studio"]).legacy();
    client.assert_works();
    let words = refusal(&mut client, "away");
    assert!(words.contains("unencrypted") && !words.contains("http://"), "{words}");
}

#[test]
fn a_malformed_tool_or_a_null_cursor_does_not_cost_the_list_and_the_doctor_names_the_tool() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let sound = json!({"name": "sound", "inputSchema": {"type": "object"}});
    let tools = json!([
        sound, {"name": "bare"}, {"name": "scalar", "inputSchema": {"type": "string"}}, null,
    ]);
    app.handle("tools/list", move |x| x.result(json!({"tools": tools, "nextCursor": null})));
    home.run(&["add", "studio", "--endpoint", &app.url()]);
    let listing = home.serve(&["studio"]).legacy().result("tools/list", json!({}));
    assert_eq!(listing, json!({"tools": [sound, {"name": "bare", "inputSchema": {"type": "object"}}]}));
    assert_mentions(
        &home.run(&["doctor", "studio"]).stdout,
        &[r#"mends "bare""#, r#"leaves out "scalar", "number 4""#],
    );
}

#[test]
fn a_refused_host_name_is_named_as_such() {
    for (status, words) in [(403, "Invalid Host header: nas.local"), (421, ""), (400, "Invalid host header")] {
        let (home, app) = (Home::new(), MockApp::legacy());
        app.intercept(move |x| {
            x.html(status, words);
            true
        });
        let said = refusal(&mut home.bridge(&app).legacy(), "echo");
        assert!(said.contains("under this host name") && !said.contains("token"), "{said}");
    }
}

#[test]
fn a_wanted_client_certificate_is_named_as_such() {
    let home = Home::new();
    let certificate = Certificate::wanting_one_from_clients();
    let app = MockApp::with(Options { tls: Some(certificate.clone()), ..Options::default() });
    let saved = json!({"endpoint": app.url(), "trustedCertificate": certificate.as_pinned()});
    home.write(home.settings_file(), json!({"connections": {"studio": saved}}).to_string());
    assert_mentions(&refusal(&mut home.serve(&["studio"]).legacy(), "echo"), &["wants a client certificate"]);
}
