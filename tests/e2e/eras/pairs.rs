//! All four pairs, and what is translated between them.

use footbridge_tests::*;

use crate::support::*;

fn for_every_pair(check: impl Fn(&str, MockApp, Client)) {
    for version in BOTH_ERAS {
        for era in [Era::Legacy, Era::Modern, Era::HttpSse] {
            eprintln!("a {version} client and a {era:?} app");
            let (_home, app, client) = connected_as(version, MockApp::of(era));
            check(version, app, client);
        }
    }
}

#[test]
fn every_pair_lists_reads_and_calls() {
    for_every_pair(|_, _app, mut client| {
        assert_eq!(client.tool_names(), ["echo"]);
        assert_eq!(client.result("resources/read", json!({"uri": "mock://plan"}))["contents"][0]["text"], "Two rooms");
        assert_eq!(client.result("prompts/get", json!({"name": "tidy"}))["messages"][0]["role"], "user");
    });
}

#[test]
fn payloads_keep_their_bytes_in_every_pair() {
    const PAYLOAD: &str = r#"{"z":98765432109876543210987, "a":2.50,"e":-1E+2,"s":"\u00e9\/","twice":1,"twice":2}"#;
    for_every_pair(|version, app, mut client| {
        app.tool("exact", |x| {
            let reply = x.envelope(json!({"content": [], "structuredContent": "@", "_meta": {"vendor/x": "@"}}));
            x.chunk(format!("data: {}\n\n", reply.to_string().replace("\"@\"", PAYLOAD)));
        });
        let mut meta = json!({"vendor/trace": "@"});
        if version == MODERN {
            meta[meta_key("protocolVersion")] = json!(MODERN);
            meta[meta_key("clientCapabilities")] = client.capabilities.clone();
        }
        let params = json!({"name": "exact", "arguments": "@", "vendor/extra": "@", "_meta": meta});
        let request = json!({"jsonrpc": "2.0", "id": "exact", "method": "tools/call", "params": params});
        client.write(request.to_string().replace("\"@\"", PAYLOAD) + "\n");
        client.reply("exact");
        assert_eq!(app.calls("exact")[0].body.matches(PAYLOAD).count(), 3);
        assert_eq!(client.stdout().matches(PAYLOAD).count(), 2);
    });
}

#[test]
fn progress_and_errors_cross_in_every_pair() {
    for_every_pair(|_, app, mut client| {
        let error = json!({"code": -31999, "message": "Out of paper", "data": {"tray": 2}});
        let sent = error.clone();
        app.tool("print", move |x| {
            x.notify(
                "notifications/progress",
                json!({"progressToken": x.params()["_meta"]["progressToken"], "progress": 1}),
            );
            x.error_object(200, sent.clone());
        });
        assert_eq!(
            client.request("tools/call", json!({"name": "print", "_meta": {"progressToken": 77}}))["error"],
            error
        );
        assert_eq!(client.incoming("notifications/progress")["params"]["progressToken"], 77);
    });
}

#[test]
fn a_missing_resource_has_the_code_of_the_clients_era() {
    for_every_pair(|version, _app, mut client| {
        let code = if version == MODERN { -32602 } else { -32002 };
        assert_eq!(client.request("resources/read", json!({"uri": "mock://nothing"}))["error"]["code"], code);
        assert_eq!(client.call("no-such-tool", json!({}))["error"]["code"], -32602);
    });
}

#[test]
fn a_modern_client_gets_a_legacy_apps_results_in_the_modern_shape() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::legacy());
    for method in ["tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read"] {
        let result = client.result(method, json!({"uri": "mock://plan"}));
        assert_eq!((&result["resultType"], &result["cacheScope"]), (&json!("complete"), &json!("private")), "{method}");
        assert!(result["ttlMs"].is_u64(), "{method}");
    }
    let result = client.result("tools/call", json!({"name": "echo"}));
    assert_eq!(result["resultType"], "complete");
    assert_eq!(result["_meta"][meta_key("serverInfo")]["name"], "mock-app");
    assert!(!app.last("tools/call").body.contains("io.modelcontextprotocol/"));
    assert_eq!(app.last("initialize").params()["capabilities"], client.capabilities);
}

#[test]
fn a_modern_app_gets_a_legacy_clients_requests_in_the_modern_shape() {
    let (_home, app, mut client) = connected(MockApp::of(Era::Modern));
    let call = app.last("tools/call");
    assert_eq!(call.meta("clientCapabilities"), &client.capabilities);
    assert!(call.meta("clientInfo")["name"].is_string());
    assert_eq!(client.result("ping", json!({})), json!({}));
    client.send(json!({"id": "bare", "method": "tools/list"}));
    assert_eq!(client.reply("bare")["result"]["tools"][0]["name"], "echo");
    client.finish();
    assert!(app.seen().iter().all(|seen| seen.verb == "POST" && seen.method() != "ping"));
}

#[test]
fn a_modern_apps_own_cache_hints_reach_a_modern_client() {
    let (_home, _app, mut client) = connected_as(MODERN, MockApp::of(Era::Modern));
    assert_eq!(client.result("tools/list", json!({}))["ttlMs"], 60_000);
}

#[test]
fn discover_is_answered_by_the_bridge_for_an_app_of_any_era_or_none() {
    for era in [Era::Legacy, Era::Modern, Era::HttpSse] {
        let (_home, _app, mut client) = connected_as(MODERN, MockApp::of(era));
        let hello = client.discover();
        assert!(hello["supportedVersions"].as_array().unwrap().contains(&json!(MODERN)));
        assert_eq!((&hello["resultType"], &hello["instructions"]), (&json!("complete"), &json!(INSTRUCTIONS)));
        assert_eq!(hello["_meta"][meta_key("serverInfo")]["name"], "mock-app");
    }
    let (home, closed) = (Home::new(), MockApp::closed(Options::default()));
    let mut client = home.bridge(&closed);
    assert_eq!(client.discover()["capabilities"]["tools"]["listChanged"], true);
    assert_eq!(client.call("echo", json!({}))["result"]["resultType"], "complete");
}

#[test]
fn an_unsupported_version_is_refused_with_the_versions_to_retry() {
    let (_home, _app, mut client) = connected_as(MODERN, MockApp::of(Era::Dual));
    for method in ["server/discover", "tools/list"] {
        let reply = client.request(method, json!({"_meta": {meta_key("protocolVersion"): "2040-01-01"}}));
        assert_eq!(
            (&reply["error"]["code"], &reply["error"]["data"]["requested"]),
            (&json!(-32022), &json!("2040-01-01"))
        );
        assert!(reply["error"]["data"]["supported"].as_array().unwrap().contains(&json!(MODERN)));
    }
    client.assert_works();
}

#[test]
fn a_client_that_gives_up_on_discover_and_sends_initialize_is_served_in_the_legacy_era() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let mut client = home.bridge(&app);
    let meta = json!({meta_key("protocolVersion"): MODERN, meta_key("clientCapabilities"): {}});
    client.begin("server/discover", json!({"_meta": meta}));
    client.initialize(LEGACY);
    assert_eq!(client.call("echo", json!({"text": "old"}))["result"], text_result("old"));
    assert_eq!(app.last("initialize").params()["capabilities"], client.capabilities);
}

#[test]
fn cancelling_closes_a_modern_apps_stream_and_notifies_a_legacy_app() {
    for version in BOTH_ERAS {
        let (_home, app, mut client) = connected_as(version, MockApp::of(Era::Modern));
        let (closed, is_closed) = std::sync::mpsc::channel();
        app.tool("slow", move |x| {
            x.open_stream();
            closed.send(x.wait_for_close()).unwrap();
        });
        let call = begin_slow_call(&app, &mut client);
        client.cancel(call);
        assert_eq!(is_closed.recv_timeout(TIMEOUT), Ok(true));
        assert!(client.finish().iter().all(|message| message["id"] != call));
        assert!(app.requests("notifications/cancelled").is_empty());
    }
    let (_home, app, mut client) = connected_as(MODERN, MockApp::legacy());
    slow_tool(&app);
    let call = begin_slow_call(&app, &mut client);
    client.cancel(call);
    assert_eq!(&app.last("notifications/cancelled").params()["requestId"], app.calls("slow")[0].id());
}
