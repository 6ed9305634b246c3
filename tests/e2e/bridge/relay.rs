//! Messages cross whole, unchanged and without waiting on each other.

use footbridge_tests::*;

use crate::support::*;

#[test]
fn tools_resources_and_prompts_pass() {
    let (_home, _app, mut client) = connected(MockApp::legacy());
    assert_eq!(client.tool_names(), ["echo"]);
    assert_eq!(client.result("resources/list", json!({}))["resources"][0]["uri"], "mock://plan");
    assert_eq!(client.result("resources/read", json!({"uri": "mock://plan"}))["contents"][0]["text"], "Two rooms");
    assert_eq!(client.result("prompts/list", json!({}))["prompts"][0]["name"], "tidy");
    assert_eq!(client.result("prompts/get", json!({"name": "tidy"}))["messages"][0]["content"]["text"], "Tidy up");
}

#[test]
fn methods_the_bridge_has_never_heard_of_pass() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.handle("vendor/measure", |x| x.result(json!({"asked": x.params()})));
    assert_eq!(client.result("vendor/measure", json!({"wall": 3})), json!({"asked": {"wall": 3}}));
    client.send(json!({"method": "notifications/vendor/moved", "params": {"to": 4}}));
    assert_eq!(app.last("notifications/vendor/moved").params(), &json!({"to": 4}));
}

#[test]
fn a_list_is_relayed_page_by_page() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.handle("tools/list", |x| match x.params()["cursor"].as_str() {
        None => x.result(json!({"tools": [{"name": "first", "inputSchema": {}}], "nextCursor": "two"})),
        Some(cursor) => x.result(json!({"tools": [{"name": cursor, "inputSchema": {}}]})),
    });
    assert_eq!(client.result("tools/list", json!({}))["nextCursor"], "two");
    assert_eq!(client.result("tools/list", json!({"cursor": "two"}))["tools"][0]["name"], "two");
}

#[test]
fn arguments_are_never_coerced_to_fit_the_schema() {
    let app = MockApp::legacy();
    let schema = json!({"type": "object", "properties": {"code": {"type": "integer"}, "rooms": {"type": "array"}}});
    app.define(json!({"name": "unlock", "inputSchema": schema}), |x| x.text("open"));
    let (_home, app, mut client) = connected(app);
    client.tool_names();
    let arguments = json!({"code": "0042", "rooms": "[1, 2]", "on": "true", "nothing": null});
    client.call("unlock", arguments.clone());
    assert_eq!(app.calls("unlock")[0].arguments(), &arguments);
}

#[test]
fn every_kind_of_id_comes_back_as_it_was_written() {
    let (_home, _app, mut client) = connected(MockApp::legacy());
    for id in [r#""a \"b\" ü""#, r#""""#, r#""1""#, "0", "-7", "9007199254740993", "123456789012345678901234567890"] {
        let params = json!({"name": "echo", "arguments": {"text": id}});
        client.write(format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"tools/call\",\"params\":{params}}}\n"));
        client.take("the reply", |message| message["result"]["content"][0]["text"] == id);
        assert!(client.stdout().contains(&format!("\"id\":{id}")), "{id} was rewritten");
    }
}

#[test]
fn an_apps_error_keeps_its_code_and_data_whatever_the_http_status() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    let error = json!({"code": -31000, "message": "The lamp is unplugged", "data": {"lamp": 7}});
    for status in [200, 400, 500] {
        let sent = error.clone();
        app.tool("dim", move |x| x.error_object(status, sent.clone()));
        assert_eq!(client.call("dim", json!({}))["error"], error, "HTTP {status}");
    }
}

#[test]
fn a_reply_spread_over_lines_becomes_one_line() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("pretty", |x| x.json(200, format!("{:#}\n", x.envelope(text_result("up\r\ndown"))).replace('\n', "\r\n")));
    assert_eq!(text_of(&client.call("pretty", json!({}))), "up\r\ndown");
    assert!(!client.stdout().contains('\r'));
}

#[test]
fn a_slow_call_holds_up_no_other() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    let gate = slow_tool(&app);
    let slow = begin_slow_call(&app, &mut client);
    client.assert_works();
    gate.open();
    assert_eq!(text_of(&client.reply(slow)), "done");
}

#[test]
fn hundreds_of_calls_at_once_each_get_their_own_answer() {
    let (_home, _app, mut client) = connected(MockApp::legacy());
    let calls: Vec<_> = (0..300).map(|n| (n, client.begin_call("echo", json!({"text": n.to_string()})))).collect();
    for (n, id) in calls {
        assert_eq!(text_of(&client.reply(id)), n.to_string());
    }
}

#[test]
fn a_batch_is_answered_a_line_each() {
    let (_home, _app, mut client) = connected(MockApp::legacy());
    let call = |id| {
        let params = json!({"name": "echo", "arguments": {"text": id}});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})
    };
    client.write(format!("{}\n", json!([call("left"), call("right")])));
    for id in ["left", "right"] {
        assert_eq!(text_of(&client.reply(id)), id);
    }
}

#[test]
fn progress_arrives_while_the_call_still_runs() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    let gate = Gate::default();
    let held = gate.clone();
    app.tool("render", move |x| {
        x.notify(
            "notifications/progress",
            json!({"progressToken": x.params()["_meta"]["progressToken"], "progress": 1}),
        );
        held.wait();
        x.text("rendered");
    });
    let call = client.begin("tools/call", json!({"name": "render", "_meta": {"progressToken": "bar"}}));
    assert_eq!(client.incoming("notifications/progress")["params"], json!({"progressToken": "bar", "progress": 1}));
    gate.open();
    assert_eq!(text_of(&client.reply(call)), "rendered");
}

#[test]
fn a_cancellation_names_the_call_as_the_app_knows_it_and_no_answer_follows() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    let gate = slow_tool(&app);
    let call = begin_slow_call(&app, &mut client);
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": call, "reason": "Too slow"}}));
    let cancelled = app.last("notifications/cancelled");
    assert_eq!(cancelled.params(), &json!({"requestId": app.calls("slow")[0].id(), "reason": "Too slow"}));
    gate.open();
    client.assert_works();
    assert!(client.finish().iter().all(|message| message["id"] != call));
}

#[test]
fn the_app_can_ask_for_input_a_completion_and_the_roots_in_mid_call() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    for (method, params, answer) in questions() {
        asking_tool(&app, method, params.clone());
        let call = client.begin_call("ask", json!({}));
        let question = client.incoming(method);
        assert_eq!(question["params"], params);
        client.answer(&question, answer.clone());
        assert_eq!(json_of(&client.reply(call))["result"], answer);
    }
}

#[test]
fn a_question_the_client_refuses_comes_back_to_the_app_as_that_error() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    asking_tool(&app, "roots/list", json!({}));
    let call = client.begin_call("ask", json!({}));
    let (question, error) = (client.incoming("roots/list"), json!({"code": -1, "message": "Not today"}));
    client.send(json!({"id": question["id"], "error": error}));
    assert_eq!(json_of(&client.reply(call))["error"], error);
}

#[test]
fn a_question_the_app_withdraws_is_withdrawn_under_the_id_the_client_knows() {
    let (_home, app, mut client) = connected(pushing(Era::Legacy));
    app.push(json!({"jsonrpc": "2.0", "id": "app-side", "method": "roots/list"}));
    let question = client.incoming("roots/list");
    app.announce("notifications/cancelled", json!({"requestId": "app-side"}));
    assert_eq!(client.incoming("notifications/cancelled")["params"]["requestId"], question["id"]);
}

#[test]
fn what_the_app_says_between_calls_reaches_the_client() {
    let (_home, app, mut client) = connected(pushing(Era::Legacy));
    assert_eq!(client.tool_names(), ["echo"]);
    client.drain();
    app.tool("added", |x| x.text("new"));
    app.announce(LIST_CHANGED, json!({}));
    client.incoming(LIST_CHANGED);
    assert_eq!(client.tool_names(), ["echo", "added"]);

    app.push(json!({"jsonrpc": "2.0", "id": "between", "method": "roots/list"}));
    let question = client.incoming("roots/list");
    client.answer(&question, json!({"roots": []}));
    let answer = wait_for("the app is answered", || app.seen().into_iter().find(|seen| seen.id() == "between"));
    assert_eq!(answer.message["result"], json!({"roots": []}));
}
