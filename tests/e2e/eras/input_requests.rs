//! Questions in mid-call: requests of the app's own in the legacy era, `input_required` results in the modern.

use footbridge_tests::*;

use crate::support::*;

const STATE: &str = "opaque \"state\" ✓";

/// A modern app whose `ask` tool wants `requests` answered, and then gives back the answers as JSON text.
fn modern_app_asking(requests: Value) -> MockApp {
    let app = MockApp::of(Era::Modern);
    app.tool("ask", move |x| match x.params()["requestState"] == STATE {
        true => x.text(&x.params()["inputResponses"].to_string()),
        false => x.result(json!({"resultType": "input_required", "inputRequests": requests, "requestState": STATE})),
    });
    app
}

fn roots_wanted() -> Value {
    json!({"where": {"method": "roots/list"}})
}

fn legacy_app_asking_for_roots() -> MockApp {
    let app = MockApp::legacy();
    asking_tool(&app, "roots/list", json!({}));
    app
}

/// Sends `ask` again, as a modern client does, with `answer` to everything that `interim` asked.
fn retry(client: &mut Client, interim: &Value, answer: &Value) -> Value {
    assert_eq!(interim["result"]["resultType"], "input_required", "{interim}");
    let keys = interim["result"]["inputRequests"].as_object().unwrap().keys();
    let responses: Value = keys.map(|key| (key.clone(), answer.clone())).collect();
    let state = &interim["result"]["requestState"];
    client.request(
        "tools/call",
        json!({"name": "ask", "arguments": {}, "inputResponses": responses, "requestState": state}),
    )
}

fn errors_sent_to(app: &MockApp) -> usize {
    app.seen().iter().filter(|seen| seen.message["error"].is_object()).count()
}

#[test]
fn a_legacy_client_answers_all_of_a_modern_apps_questions() {
    let requests = questions().map(|(method, params, _)| (method, json!({"method": method, "params": params})));
    let (_home, app, mut client) = connected(modern_app_asking(Value::from_iter(requests)));
    let call = client.begin_call("ask", json!({"about": "lamps"}));
    for _ in questions() {
        let question = client.take("a question", |message| message["method"].is_string() && !message["id"].is_null());
        let (_, params, answer) = questions().into_iter().find(|(method, ..)| question["method"] == *method).unwrap();
        assert_eq!(question["params"], params);
        client.answer(&question, answer);
    }
    assert_eq!(json_of(&client.reply(call)), Value::from_iter(questions().map(|(method, _, answer)| (method, answer))));
    let [first, second] = &app.calls("ask")[..] else { panic!("{:?}", app.calls("ask")) };
    assert_ne!(first.id(), second.id());
    assert_eq!(first.arguments(), second.arguments());
}

#[test]
fn a_modern_apps_question_passes_to_a_modern_client_as_it_is() {
    let (_home, _app, mut client) = connected_as(MODERN, modern_app_asking(roots_wanted()));
    let interim = client.call("ask", json!({}));
    assert_eq!(
        (&interim["result"]["inputRequests"], &interim["result"]["requestState"]),
        (&roots_wanted(), &json!(STATE))
    );
    assert_eq!(json_of(&retry(&mut client, &interim, &json!({"roots": []}))), json!({"where": {"roots": []}}));
}

#[test]
fn a_legacy_client_that_refuses_a_modern_apps_question_gets_a_failure() {
    let (_home, app, mut client) = connected(modern_app_asking(roots_wanted()));
    let call = client.begin_call("ask", json!({}));
    let question = client.incoming("roots/list");
    client.send(json!({"id": question["id"], "error": {"code": -32601, "message": "Method not found"}}));
    assert_mentions(failure_of(&client.reply(call)), &["question"]);
    assert_eq!(app.calls("ask").len(), 1);
}

#[test]
fn a_modern_app_that_never_stops_asking_is_given_up_on() {
    let (_home, app, mut client) = connected(MockApp::of(Era::Modern));
    app.tool("ask", |x| x.result(json!({"resultType": "input_required", "inputRequests": roots_wanted()})));
    let call = client.begin_call("ask", json!({}));
    for _ in 0..64 {
        let question = client.incoming("roots/list");
        client.answer(&question, json!({"roots": []}));
    }
    assert_mentions(failure_of(&client.reply(call)), &["64 rounds"]);
}

#[test]
fn a_result_in_the_last_round_counts() {
    let (_home, app, mut client) = connected(MockApp::of(Era::Modern));
    let rounds = std::sync::Mutex::new(0..64);
    app.tool("ask", move |x| match rounds.lock().unwrap().next() {
        Some(_) => x.result(json!({"resultType": "input_required", "inputRequests": roots_wanted()})),
        None => x.text("done"),
    });
    let call = client.begin_call("ask", json!({}));
    for _ in 0..64 {
        let question = client.incoming("roots/list");
        client.answer(&question, json!({"roots": []}));
    }
    assert_eq!(text_of(&client.reply(call)), "done");
}

#[test]
fn a_modern_app_that_only_asks_to_be_called_again_is_called_again() {
    let (_home, app, mut client) = connected(modern_app_asking(json!({})));
    assert_eq!(json_of(&client.call("ask", json!({}))), Value::Null);
    assert_eq!(app.calls("ask").len(), 2);
}

#[test]
fn a_modern_client_answers_a_legacy_apps_question_and_the_tool_runs_once() {
    for era in [Era::Legacy, Era::HttpSse] {
        for (method, params, answer) in questions() {
            let (_home, app, mut client) = connected_as(MODERN, MockApp::of(era));
            asking_tool(&app, method, params.clone());
            let interim = client.call("ask", json!({}));
            let asked: Vec<&Value> = interim["result"]["inputRequests"].as_object().unwrap().values().collect();
            assert_eq!(asked, [&json!({"method": method, "params": params})]);
            client.assert_works();
            let reply = retry(&mut client, &interim, &answer);
            assert_eq!((&json_of(&reply)["result"], &reply["result"]["resultType"]), (&answer, &json!("complete")));
            assert_eq!(app.calls("ask").len(), 1);
        }
    }
}

#[test]
fn a_legacy_app_may_ask_a_modern_client_several_times_in_one_call() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::legacy());
    app.tool("ask", |x| {
        let answers = [0, 1].map(|_| x.ask("roots/list", json!({}))["result"]["round"].clone());
        x.text(&json!(answers).to_string());
    });
    let first = client.call("ask", json!({}));
    let second = retry(&mut client, &first, &json!({"roots": [], "round": 1}));
    assert_eq!(json_of(&retry(&mut client, &second, &json!({"roots": [], "round": 2}))), json!([1, 2]));
    assert_eq!(app.calls("ask").len(), 1);
}

#[test]
fn a_retry_that_is_sent_twice_does_not_run_the_tool_again() {
    let (_home, app, mut client) = connected_as(MODERN, legacy_app_asking_for_roots());
    let interim = client.call("ask", json!({}));
    text_of(&retry(&mut client, &interim, &json!({"roots": []})));
    failure_of(&retry(&mut client, &interim, &json!({"roots": []})));
    assert_eq!(app.calls("ask").len(), 1);
}

#[test]
fn a_retry_after_the_app_has_restarted_is_a_failure_and_runs_nothing() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::legacy());
    app.tool("ask", |x| {
        x.event(&json!({"jsonrpc": "2.0", "id": 0, "method": "roots/list"}));
        x.wait_for_close();
    });
    let interim = client.call("ask", json!({}));
    app.stop();
    app.start();
    failure_of(&retry(&mut client, &interim, &json!({"roots": []})));
    assert_eq!(app.calls("ask").len(), 1);
}

#[test]
fn only_so_many_calls_are_parked_and_the_app_is_told_of_each_one_dropped() {
    const ASKED: usize = 100;
    let (_home, app, mut client) = connected_as(MODERN, MockApp::legacy());
    app.tool("ask", |x| {
        x.event(&json!({"jsonrpc": "2.0", "id": format!("for-{}", x.id()), "method": "roots/list"}));
        x.wait_for_close();
    });
    app.intercept(|x| x.message["error"].is_object().then(|| x.status(202)).is_some());
    for _ in 0..ASKED {
        client.begin_call("ask", json!({}));
    }
    eventually("the app hears that questions were dropped", || errors_sent_to(&app) >= ASKED - 64);
    client.assert_works();
}

#[test]
fn a_question_that_no_call_can_carry_to_a_modern_client_gets_an_error() {
    let (_home, app, mut client) = connected_as(MODERN, pushing(Era::Legacy));
    app.push(json!({"jsonrpc": "2.0", "id": "between-calls", "method": "roots/list"}));
    eventually("the app gets an error", || errors_sent_to(&app) == 1);
    assert!(client.drain().iter().all(|message| message["method"] != "roots/list"));
}

#[test]
fn a_question_that_a_modern_client_cannot_take_gets_an_error() {
    let (_home, app, mut client) = connected_as(MODERN, legacy_app_asking_for_roots());
    client.capabilities = json!({"elicitation": {}});
    assert!(json_of(&client.call("ask", json!({})))["error"].is_object());
    asking_tool(&app, "vendor/question", json!({}));
    assert!(json_of(&client.call("ask", json!({})))["error"].is_object());
}

#[test]
fn a_legacy_apps_ping_is_answered_without_troubling_a_modern_client() {
    let (_home, app, mut client) = connected_as(MODERN, MockApp::legacy());
    asking_tool(&app, "ping", json!({}));
    assert_eq!(json_of(&client.call("ask", json!({})))["result"], json!({}));
}

#[test]
fn an_answer_reaches_the_app_even_if_the_call_that_carried_its_question_has_ended() {
    let (_home, app, mut client) = connected_as(MODERN, pushing(Era::Legacy));
    eventually("the stream is open", || !app.listeners().is_empty());
    let gate = slow_tool(&app);
    let carrier = begin_slow_call(&app, &mut client);
    app.push(json!({"jsonrpc": "2.0", "id": "q", "method": "roots/list"}));
    let interim = client.reply(carrier)["result"].clone();
    gate.open();
    client.assert_works();
    let responses = json!({interim["inputRequests"].as_object().unwrap().keys().next().unwrap(): {"roots": []}});
    let again = json!({"name": "slow", "inputResponses": responses, "requestState": interim["requestState"]});
    assert_eq!(text_of(&client.request("tools/call", again)), "done");
    eventually("the app has the answer", || {
        app.seen().iter().any(|seen| seen.message["result"] == json!({"roots": []}))
    });
}

#[test]
fn a_question_is_withdrawn_from_a_legacy_client_when_its_call_is_cut_off() {
    let (_home, app, mut client) = connected(MockApp::legacy());
    app.tool("ask", |x| {
        x.open_stream();
        x.event(&json!({"jsonrpc": "2.0", "id": "q", "method": "roots/list"}));
        x.end_stream();
    });
    client.begin_call("ask", json!({}));
    let question = client.incoming("roots/list");
    assert_eq!(client.incoming("notifications/cancelled")["params"]["requestId"], question["id"]);
}

#[test]
fn the_rate_limit_counts_a_call_once_however_many_rounds_it_takes() {
    let (home, app) = (Home::new(), modern_app_asking(roots_wanted()));
    home.run(&["add", "demo", "--endpoint", &app.url(), "--calls-per-minute", "1"]);
    let mut client = home.serve(&["demo"]).modern();
    let interim = client.call("ask", json!({}));
    assert_mentions(text_of(&retry(&mut client, &interim, &json!({"roots": []}))), &["roots"]);
    assert_mentions(failure_of(&retry(&mut client, &interim, &json!({"roots": []}))), &["retry"]);
}
