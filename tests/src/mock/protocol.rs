//! How the mock app behaves when no fault is cued: as strictly as the specification allows.

use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Era, Exchange, INSTRUCTIONS, Listener, Options};
use crate::{MODERN, meta_key};

pub(super) fn serve(x: &mut Exchange) {
    let (options, interceptors) = {
        let mut state = x.app.state();
        state.seen.push(x.request.clone());
        (state.options.clone(), state.interceptors.clone())
    };
    if interceptors.iter().rev().any(|intercept| intercept(x)) {
        return;
    }
    let accepts = |kind| x.header("accept").is_some_and(|accept| accept.contains(kind));
    if options.token.as_ref().is_some_and(|token| x.header("authorization") != Some(&format!("Bearer {token}"))) {
        x.html(401, "<h1>Sign in</h1>");
    } else if options.era == Era::HttpSse {
        serve_2024(x, &options);
    } else if x.path.split('?').next() != Some(options.path) {
        x.html(404, "<h1>No such page</h1>");
    } else if x.verb == "POST" && !(accepts("application/json") && accepts("text/event-stream")) {
        x.refuse(406, -32000, "Accept both JSON and event streams");
    } else if x.verb == "POST" && !x.header("content-type").is_some_and(|kind| kind.starts_with("application/json")) {
        x.refuse(415, -32000, "Send JSON");
    } else if options.era == Era::Modern || (options.era == Era::Dual && x.is_modern()) {
        serve_modern(x, &options);
    } else {
        serve_legacy(x, &options);
    }
}

fn identity() -> Value {
    json!({"name": "mock-app", "version": "1.2.3"})
}

fn handshake(options: &Options, version: &str) -> Value {
    json!({
        "protocolVersion": version, "capabilities": options.capabilities,
        "serverInfo": identity(), "instructions": INSTRUCTIONS,
    })
}

fn serve_legacy(x: &mut Exchange, options: &Options) {
    let session = x.header("mcp-session-id").unwrap_or_default().to_owned();
    if x.method() == "initialize" {
        let session = format!("session-{}", x.app.next_number());
        x.app.state().sessions.insert(session.clone());
        let headers = [("Content-Type", "application/json"), ("Mcp-Session-Id", &session)];
        let body = x.envelope(handshake(options, options.version)).to_string();
        x.respond(200, &headers[..if options.sessions { 2 } else { 1 }], body);
    } else if x.header("mcp-protocol-version").is_some_and(|version| version != options.version) {
        x.refuse(400, -32000, "Bad Request: Unsupported protocol version");
    } else if options.sessions && !x.app.state().sessions.contains(&session) {
        let (status, code, message) = options.lost_session;
        x.refuse(status, code, message);
    } else if x.verb == "DELETE" {
        x.app.state().sessions.remove(&session);
        x.status(200);
    } else if x.header("last-event-id").is_some() {
        x.refuse(400, -32000, "Bad Request: No such event");
    } else if x.verb == "GET" && options.push {
        hold(x, |_| ": listening\n\n".to_owned());
    } else if x.verb != "POST" {
        x.status(405);
    } else if x.method().is_empty() || x.id().is_null() {
        x.status(202);
    } else {
        dispatch(x);
    }
}

fn serve_modern(x: &mut Exchange, options: &Options) {
    let name = match x.method() {
        "tools/call" | "prompts/get" => x.params()["name"].as_str(),
        "resources/read" => x.params()["uri"].as_str(),
        _ => None,
    };
    let headers_agree = x.header("mcp-protocol-version") == Some(MODERN)
        && x.header("mcp-method") == Some(x.method())
        && x.decoded_header("mcp-name").as_deref() == name;
    if x.verb != "POST" {
        x.status(405);
    } else if x.id().is_null() {
        x.status(202);
    } else if x.meta("protocolVersion") != MODERN {
        let requested = if x.is_modern() { x.meta("protocolVersion") } else { &x.params()["protocolVersion"] };
        let data = json!({"supported": [MODERN], "requested": requested});
        x.error_object(400, json!({"code": -32022, "message": "Unsupported protocol version", "data": data}));
    } else if !x.meta("clientCapabilities").is_object() {
        x.error(400, -32602, "The client's capabilities are missing");
    } else if !headers_agree {
        x.error(400, -32020, "The headers do not match the body");
    } else if x.method() == "server/discover" {
        x.result(json!({
            "supportedVersions": [MODERN], "capabilities": options.capabilities, "instructions": INSTRUCTIONS,
            "_meta": {meta_key("serverInfo"): identity()}, "ttlMs": 0, "cacheScope": "private",
        }));
    } else if x.method() == "subscriptions/listen" && options.push {
        let params =
            json!({"_meta": {meta_key("subscriptionId"): x.id()}, "notifications": x.params()["notifications"]});
        x.notify("notifications/subscriptions/acknowledged", params);
        hold(x, |_| ": listening\n\n".to_owned());
    } else {
        dispatch(x);
    }
}

fn serve_2024(x: &mut Exchange, options: &Options) {
    if x.verb == "GET" && x.path == options.path {
        return hold(x, |number| {
            format!("event: endpoint\ndata: {}/messages?stream={number}\n\n", options.endpoint_origin)
        });
    }
    let number = x.path.strip_prefix("/messages?stream=").and_then(|number| number.parse().ok());
    let stream = number.and_then(|number| Some(x.app.state().listeners.get(&number)?.events.clone()));
    if stream.is_none() {
        return x.html(404, "<pre>Nothing here takes that</pre>");
    }
    x.respond(202, &[], "Accepted");
    if x.method().is_empty() || x.id().is_null() {
        return;
    }
    // The connection is free for the next request while the tool runs.
    let (request, app, socket) = (x.request.clone(), x.app.clone(), x.socket.try_clone().unwrap());
    let hello = handshake(options, "2024-11-05");
    std::thread::spawn(move || {
        let wire = &mut std::io::empty();
        let mut x = Exchange { request, app: &app, wire, socket: &socket, streaming: false, detour: stream };
        if x.method() == "initialize" { x.result(hello) } else { dispatch(&mut x) }
    });
}

/// Keeps a stream open for [`super::MockApp::announce`] until either side closes it.
fn hold(x: &mut Exchange, greeting: impl Fn(u64) -> String) {
    let (number, (events, queue)) = (x.app.next_number(), mpsc::channel());
    x.app.state().listeners.insert(number, Listener { request: x.request.clone(), events });
    x.chunk(greeting(number));
    while !x.closes_within(Duration::from_millis(10)) {
        queue.try_iter().for_each(|event| x.chunk(event));
    }
    x.app.state().listeners.remove(&number);
}

fn dispatch(x: &mut Exchange) {
    let (tools, handler) = {
        let state = x.app.state();
        (state.tools.clone(), state.methods.get(x.method()).cloned())
    };
    if let Some(handler) = handler {
        return handler(x);
    }
    let modern = x.is_modern();
    let listing = |kind: &str, items: Value| match modern {
        true => json!({kind: items, "ttlMs": 60_000, "cacheScope": "private"}),
        false => json!({kind: items}),
    };
    match x.method() {
        "tools/list" => x.result(listing("tools", tools.iter().map(|(definition, _)| definition.clone()).collect())),
        "tools/call" => match tools.iter().find(|(definition, _)| definition["name"] == x.params()["name"]) {
            Some((_, run)) => run(x),
            None => x.error(200, -32602, "No such tool"),
        },
        "resources/list" => x.result(listing("resources", json!([{"uri": "mock://plan", "name": "plan"}]))),
        "resources/templates/list" => x.result(listing("resourceTemplates", json!([]))),
        "resources/read" if x.params()["uri"] == "mock://plan" => {
            x.result(listing("contents", json!([{"uri": "mock://plan", "text": "Two rooms"}])));
        }
        "resources/read" => x.error(200, if modern { -32602 } else { -32002 }, "Resource not found"),
        "prompts/list" => x.result(listing("prompts", json!([{"name": "tidy"}]))),
        "prompts/get" => {
            x.result(json!({"messages": [{"role": "user", "content": {"type": "text", "text": "Tidy up"}}]}))
        }
        "ping" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" if !modern => x.result(json!({})),
        _ => x.error(if modern { 404 } else { 200 }, -32601, "Method not found"),
    }
}
