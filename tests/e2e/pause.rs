//! Nothing but its lists reaches a paused app.

use footbridge_tests::*;

use crate::permissions::{in_both_eras, studio};
use crate::support::*;

#[test]
fn a_pause_stops_the_next_request_of_any_kind_and_leaves_the_lists() {
    in_both_eras(&[], |home, app, client| {
        let tools = client.tool_names();
        home.run(&["pause", "studio"]);
        let before = app.seen().len();
        let words = refusal(client, "echo");
        assert!(words.contains("user has paused studio") && !words.contains('`'), "{words}");
        for method in ["resources/read", "resources/subscribe", "prompts/get", "completion/complete", "anything/else"] {
            assert_mentions(failure_of(&client.request(method, json!({"uri": "a://b", "name": "a"}))), &["paused"]);
        }
        client.send(json!({"method": "notifications/roots/list_changed"}));
        assert_eq!(client.tool_names(), tools);
        let asked: Vec<_> = app.seen().split_off(before).into_iter().filter(|it| it.verb == "POST").collect();
        assert!(asked.iter().all(|it| it.body.contains("tools/list") || it.body.contains("subscriptions/listen")));
        home.run(&["resume", "studio"]);
        client.assert_works();
    });
}

#[test]
fn an_answer_given_during_a_pause_does_not_reach_the_app_even_if_the_settings_are_then_damaged() {
    for is_damaged in [false, true] {
        let (home, app) = studio(&["--access", "no-deletes"]);
        let [(method, params, answer), ..] = questions();
        asking_tool(&app, method, params);
        let mut client = home.serve(&["studio"]);
        client.capabilities = json!({"elicitation": {}});
        let mut client = client.legacy();
        let id = client.begin_call("ask", json!({}));
        let question = client.incoming(method);
        home.run(&["pause"]);
        if is_damaged {
            std::fs::write(home.settings_file(), "{,").unwrap();
        }
        client.answer(&question, answer);
        assert_mentions(&json_of(&client.reply(id))["error"].to_string(), &["paused"]);
    }
}

#[test]
fn pausing_everything_covers_later_bridges_unsaved_presets_and_bare_addresses_but_for_one_that_is_resumed() {
    let (home, app) = studio(&[]);
    home.publish(&app);
    home.run(&["pause"]);
    home.run(&["add", "later", "--endpoint", &app.url()]);
    home.run(&["resume", "Studio"]);
    let mut paused = [home.serve(&["eidograph"]), home.serve(&["later"]), home.bridge(&app)].map(Client::legacy);
    paused.iter_mut().for_each(|client| assert_mentions(&refusal(client, "echo"), &["paused"]));
    home.serve(&["studio"]).legacy().assert_works();
    let status = home.run(&["status", "--json"]).json();
    let states: Vec<_> =
        status["connections"].as_array().unwrap().iter().map(|it| (&it["name"], &it["paused"])).collect();
    assert_eq!(json!(states), json!([["eidograph", true], ["later", true], ["studio", false]]));
    home.run(&["resume"]);
    paused.iter_mut().for_each(Client::assert_works);
}

#[test]
fn a_pause_outlasts_the_loss_of_the_settings() {
    let (home, app) = studio(&[]);
    home.run(&["pause"]);
    std::fs::remove_file(home.settings_file()).unwrap();
    assert_mentions(&refusal(&mut home.serve(&["studio"]).legacy(), "echo"), &["paused"]);
    home.write(home.settings_file(), "{");
    assert_mentions(&refusal(&mut home.bridge(&app).legacy(), "echo"), &["paused"]);
}

#[test]
fn the_first_release_finds_a_rate_limit_of_nothing_for_paused_apps_only_and_resuming_leaves_no_trace() {
    let (home, app) = studio(&["--calls-per-minute", "30"]);
    home.run(&["add", "other", "--endpoint", &app.url()]);
    let before = home.read(home.settings_file());
    let limits = || {
        let settings: Value = serde_json::from_str(&home.read(home.settings_file())).unwrap();
        json!(["studio", "other", "indigo"].map(|name| &settings["connections"][name]["callsPerMinute"]))
    };
    home.run(&["pause", "studio"]);
    assert_eq!(limits(), json!([0, null, null]));
    home.run(&["pause"]);
    assert_eq!(limits(), json!([0, 0, 0]));
    home.run(&["resume"]);
    assert_eq!(home.read(home.settings_file()), before);

    home.run(&["pause", "studio"]);
    home.run(&["set", "studio", "--calls-per-minute", "5"]);
    assert_eq!(limits()[0], 0);
    home.run(&["resume", "studio"]);
    assert_eq!(limits()[0], 5);
}

#[test]
fn pausing_names_what_it_does_not_cover() {
    let (home, app) = studio(&[]);
    home.run(&["install", "studio", "--direct"]);
    home.write(".cursor/mcp.json", json!({"mcpServers": {"my-old-entry": {"url": app.url()}}}).to_string());
    assert_mentions(&home.run(&["pause"]).stderr, &["direct mode", "my-old-entry"]);
    assert_mentions(&home.footbridge(&["pause", "nobody"]).fails().stderr, &["no connection"]);
}
