//! What one era allows and the other does not: each is made to work, or withheld.

use footbridge_tests::*;

use crate::support::*;

#[test]
fn a_legacy_client_gets_no_output_schema_or_structured_content_that_is_not_an_object() {
    for (version, is_kept) in [(LEGACY, false), (MODERN, true)] {
        let (_home, app, mut client) = connected_as(version, MockApp::of(Era::Modern));
        let tool = json!({"name": "count", "outputSchema": {"type": "array"}});
        app.define(tool, |x| x.result(json!({"content": [], "structuredContent": [1, 2]})));
        assert_eq!(client.result("tools/list", json!({}))["tools"][1]["outputSchema"].is_object(), is_kept);
        let reply = client.call("count", json!({}));
        assert_eq!(reply["result"]["structuredContent"].is_array(), is_kept);
        assert!(is_kept || text_of(&reply) == "[1,2]");
    }
}

#[test]
fn an_empty_cursor_ends_a_legacy_list_and_does_not_end_a_modern_one() {
    for (era, pages) in [(Era::Legacy, 1), (Era::Modern, 2)] {
        for version in BOTH_ERAS {
            let (_home, app, mut client) = connected_as(version, MockApp::of(era));
            app.handle("prompts/list", |x| match x.params()["cursor"].as_str() {
                None => x.result(json!({"prompts": [{"name": "one"}], "nextCursor": "", "cacheScope": "public"})),
                Some("") => x.result(json!({"prompts": [{"name": "two", "title": 2}], "cacheScope": "public"})),
                Some(other) => panic!("{other}"),
            });
            let mut read = vec![client.result("prompts/list", json!({}))];
            // As clients of each era read a cursor.
            let next = read[0]["nextCursor"].as_str().filter(|cursor| version == MODERN || !cursor.is_empty());
            read.extend(next.map(|cursor| json!({"cursor": cursor})).map(|page| client.result("prompts/list", page)));
            assert_eq!(read.len(), pages, "{era:?} to {version}");
            assert!(read.iter().all(|page| page["cacheScope"] == read[0]["cacheScope"]), "{read:?}");
        }
    }
}

#[test]
fn a_page_to_open_first_reaches_a_modern_client_in_words() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::legacy());
    let data = json!({"elicitations": [{"mode": "url", "url": "https://example.com/pair", "elicitationId": "1"}]});
    app.tool("pair", move |x| x.error_object(200, json!({"code": -32042, "message": "Pair first", "data": data})));
    let reply = client.call("pair", json!({}));
    assert_eq!(reply["error"]["code"], -32603);
    assert_mentions(failure_of(&reply), &["Pair first", "open https://example.com/pair"]);
}

#[test]
fn a_nested_capability_that_appears_later_reaches_a_legacy_app() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::legacy());
    client.capabilities["sampling"] = json!({"tools": {}});
    client.assert_works();
    assert_eq!(app.last("initialize").params()["capabilities"]["sampling"], json!({"tools": {}}));
}

#[test]
fn news_of_tasks_is_not_promised_and_a_tool_that_needs_a_task_is_withheld_across_eras() {
    for (version, tools) in [(LEGACY, &["echo", "render"][..]), (MODERN, &["echo"])] {
        let (_home, app, mut client) = connected_as(version, MockApp::legacy());
        app.define(json!({"name": "render", "execution": {"taskSupport": "required"}}), |x| x.text("started"));
        assert_eq!(client.tool_names(), tools);
    }
    let (_home, _app, mut client) = connected_as(MODERN, MockApp::of(Era::Modern));
    client.begin("subscriptions/listen", json!({"notifications": {"taskIds": ["1"], "toolsListChanged": true}}));
    let agreed = client.incoming("notifications/subscriptions/acknowledged");
    assert_eq!(agreed["params"]["notifications"], json!({"toolsListChanged": true}));
}
