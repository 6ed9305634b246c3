//! The headers that mirror a 2026 request.

use footbridge_tests::*;

use crate::support::*;

fn tool_with(name: &str, properties: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

fn mirrored(kind: &str, header: &str) -> Value {
    json!({"type": kind, "x-mcp-header": header})
}

#[test]
fn a_request_carries_its_version_method_and_name_and_no_session() {
    for version in BOTH_ERAS {
        let (_home, app, mut client) = connected_as(version, MockApp::of(Era::Modern));
        client.result("resources/read", json!({"uri": "mock://plan"}));
        client.result("prompts/get", json!({"name": "tidy"}));
        client.result("prompts/list", json!({}));
        let names = [
            ("tools/call", Some("echo")),
            ("resources/read", Some("mock://plan")),
            ("prompts/get", Some("tidy")),
            ("prompts/list", None),
        ];
        for (method, name) in names {
            let request = app.last(method);
            let headers =
                ["mcp-protocol-version", "mcp-method", "mcp-name", "mcp-session-id"].map(|name| request.header(name));
            assert_eq!(headers, [Some(MODERN), Some(method), name, None]);
        }
    }
}

#[test]
fn a_name_that_a_header_cannot_hold_is_wrapped_in_base64() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::of(Era::Modern));
    for name in ["Tür öffnen", "a\r\nX-Smuggled: yes", " padded ", "=?base64?bm8=?="] {
        app.tool(name, |x| x.text("reached"));
        assert_eq!(text_of(&client.call(name, json!({}))), "reached");
        let call = app.last("tools/call");
        assert!(call.header("mcp-name").unwrap().starts_with("=?base64?"), "{name:?}");
        assert_eq!(call.header("x-smuggled"), None);
    }
}

#[test]
fn annotated_arguments_are_mirrored_for_clients_of_both_eras() {
    for version in BOTH_ERAS {
        let app = MockApp::of(Era::Modern);
        let properties = json!({
            "room": mirrored("string", "Room"), "floor": mirrored("integer", "Floor"), "lit": mirrored("boolean", "Lit"),
            "owner": {"type": "object", "properties": {"name": mirrored("string", "Owner")}},
            "absent": mirrored("string", "Absent"), "null": mirrored("string", "Null"), "plain": {"type": "string"},
        });
        app.define(tool_with("visit", properties), |x| x.text("visited"));
        let (_home, app, mut client) = connected_as(version, app);
        client.tool_names();
        let arguments =
            json!({"room": "hall", "floor": -1, "lit": false, "owner": {"name": "Zoë"}, "null": null, "plain": "x"});
        client.call("visit", arguments);
        let mut headers = app.last("tools/call").headers;
        headers.retain(|name, _| name.starts_with("mcp-param-"));
        let expected = json!({
            "mcp-param-room": "hall", "mcp-param-floor": "-1", "mcp-param-lit": "false", "mcp-param-owner": "=?base64?Wm/Dqw==?=",
        });
        assert_eq!(json!(headers), expected);
    }
}

#[test]
fn a_tool_that_was_never_listed_or_has_changed_since_still_gets_its_headers() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::of(Era::Modern));
    for header in ["Room", "Place"] {
        app.define(tool_with("visit", json!({"room": mirrored("string", header)})), move |x| {
            match x.header(&format!("mcp-param-{}", header.to_lowercase())) {
                Some("hall") => x.text("visited"),
                _ => x.error(400, -32020, "A header is missing"),
            }
        });
        assert_eq!(text_of(&client.call("visit", json!({"room": "hall"}))), "visited");
    }
}

#[test]
fn a_header_mismatch_that_a_fresh_list_does_not_cure_is_passed_on() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::of(Era::Modern));
    app.tool("visit", |x| x.error(400, -32020, "Never satisfied"));
    assert_eq!(client.call("visit", json!({}))["error"]["code"], -32020);
    assert!(app.calls("visit").len() <= 2);
}

#[test]
fn tools_with_invalid_annotations_are_left_out_for_a_modern_app_only() {
    let invalid = [
        json!({"a": mirrored("string", "")}),
        json!({"a": mirrored("string", "Two Words")}),
        json!({"a": mirrored("string", "Line\nBreak")}),
        json!({"a": mirrored("string", "Größe")}),
        json!({"a": {"type": "string", "x-mcp-header": 5}}),
        json!({"a": mirrored("number", "A")}),
        json!({"a": mirrored("object", "A")}),
        json!({"a": mirrored("string", "Same"), "b": mirrored("string", "SAME")}),
        json!({"a": {"type": "array", "items": mirrored("string", "A")}}),
        json!({"a": {"anyOf": [mirrored("string", "A")]}}),
    ];
    for (era, listed) in [(Era::Modern, 2), (Era::Legacy, 2 + invalid.len())] {
        let app = MockApp::of(era);
        app.define(
            tool_with("valid", json!({"a": mirrored("string", "A"), "x-mcp-header": {"type": "string"}})),
            |x| x.text(""),
        );
        for (n, properties) in invalid.iter().enumerate() {
            app.define(tool_with(&format!("invalid-{n}"), properties.clone()), |x| x.text(""));
        }
        let (_home, _app, mut client) = connected_as(MODERN, app);
        let names = client.tool_names();
        assert_eq!((&names[..2], names.len()), (&["echo", "valid"].map(String::from)[..], listed), "{names:?}");
    }
}
