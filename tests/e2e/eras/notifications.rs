//! List changes, resource subscriptions and log messages, across the eras.

use footbridge_tests::*;

use crate::support::*;

const UPDATED: &str = "notifications/resources/updated";
const LOG: &str = "notifications/message";

fn subscription_of(notification: &Value) -> &Value {
    &notification["params"]["_meta"][meta_key("subscriptionId")]
}

/// Waits until what the app is asked to report includes the plan, or no longer does.
#[track_caller]
fn await_plan_watched(app: &MockApp, era: Era, is_watched: bool) {
    if era == Era::Legacy {
        let method = if is_watched { "resources/subscribe" } else { "resources/unsubscribe" };
        return assert_eq!(app.last(method).params()["uri"], "mock://plan");
    }
    eventually("the app's subscription follows the client's", || {
        let listeners = app.listeners();
        listeners.len() == 1 && listeners[0].body.contains("mock://plan") == is_watched
    });
}

fn chatty(era: Era) -> MockApp {
    let app = MockApp::of(era);
    app.tool("chatter", |x| {
        for level in ["debug", "error"] {
            x.notify(LOG, json!({"level": level, "data": "noted"}));
        }
        x.text("said");
    });
    app
}

fn logged_levels(client: &mut Client) -> Vec<Value> {
    client.drain().iter().filter(|message| message["method"] == LOG).map(|log| log["params"]["level"].clone()).collect()
}

#[test]
fn a_legacy_client_hears_a_modern_apps_list_changes() {
    let (_home, app, mut client) = connected(pushing(Era::Modern));
    let filter = app.last("subscriptions/listen").params()["notifications"].clone();
    for kind in ["tools", "prompts", "resources"] {
        assert_eq!(filter[format!("{kind}ListChanged")], true);
        let method = format!("notifications/{kind}/list_changed");
        client.drain();
        app.announce(&method, json!({}));
        client.incoming(&method);
    }
    assert!(!client.stdout().contains("subscription"), "{}", client.stdout());
}

#[test]
fn a_modern_client_hears_what_it_asked_for_under_each_subscriptions_id() {
    for era in [Era::Legacy, Era::Modern, Era::HttpSse] {
        let (_home, app, mut client) = connected_as(MODERN, pushing(era));
        let tools = client.listen(json!({"toolsListChanged": true}));
        let prompts = client.listen(json!({"promptsListChanged": true}));
        for kind in ["resources", "tools", "prompts"] {
            app.announce(&format!("notifications/{kind}/list_changed"), json!({}));
        }
        assert_eq!(subscription_of(&client.incoming(LIST_CHANGED)), tools);
        assert_eq!(subscription_of(&client.incoming("notifications/prompts/list_changed")), prompts);
        assert!(!client.stdout().contains("resources/list_changed"));
    }
}

#[test]
fn a_cancelled_subscription_hears_no_more() {
    let (_home, app, mut client) = connected_as(MODERN, pushing(Era::Legacy));
    let cancelled = client.listen(json!({"toolsListChanged": true}));
    client.cancel(cancelled);
    let kept = client.listen(json!({"toolsListChanged": true}));
    client.drain();
    app.announce(LIST_CHANGED, json!({}));
    assert_eq!(subscription_of(&client.incoming(LIST_CHANGED)), kept);
    let rest = client.finish();
    assert!(rest.iter().all(|message| subscription_of(message) != cancelled && message["id"] != cancelled), "{rest:?}");
    assert!(rest.iter().any(|message| message["id"] == kept), "the open subscription was not ended: {rest:?}");
}

#[test]
fn a_modern_client_hears_of_the_apps_arrival_though_the_app_announces_nothing() {
    for era in [Era::Legacy, Era::Modern] {
        let (home, app) = (Home::new(), MockApp::closed(Options { era, ..Options::default() }));
        let mut client = home.bridge(&app).modern();
        let subscription = client.listen(json!({"toolsListChanged": true}));
        client.request("tools/list", json!({}));
        app.start();
        assert_eq!(subscription_of(&client.incoming(LIST_CHANGED)), subscription);
        assert_eq!(client.tool_names(), ["echo"]);
    }
}

#[test]
fn a_legacy_client_subscribes_to_a_resource_of_either_app() {
    for era in [Era::Legacy, Era::Modern] {
        let (_home, app, mut client) = connected(pushing(era));
        client.result("resources/subscribe", json!({"uri": "mock://plan"}));
        await_plan_watched(&app, era, true);
        app.announce(UPDATED, json!({"uri": "mock://plan"}));
        assert_eq!(client.incoming(UPDATED)["params"]["uri"], "mock://plan");
        client.result("resources/unsubscribe", json!({"uri": "mock://plan"}));
        await_plan_watched(&app, era, false);
    }
}

#[test]
fn a_modern_client_subscribes_to_a_resource_of_either_app() {
    for era in [Era::Legacy, Era::Modern] {
        let (_home, app, mut client) = connected_as(MODERN, pushing(era));
        let subscription = client.listen(json!({"resourceSubscriptions": ["mock://plan"]}));
        await_plan_watched(&app, era, true);
        app.announce(UPDATED, json!({"uri": "mock://other"}));
        app.announce(UPDATED, json!({"uri": "mock://plan"}));
        let update = client.incoming(UPDATED);
        assert_eq!((&update["params"]["uri"], subscription_of(&update)), (&json!("mock://plan"), &json!(subscription)));
        client.cancel(subscription);
        await_plan_watched(&app, era, false);
    }
}

#[test]
fn a_legacy_clients_log_level_goes_with_each_request_to_a_modern_app() {
    let (_home, app, mut client) = connected(chatty(Era::Modern));
    assert_eq!(client.result("logging/setLevel", json!({"level": "debug"})), json!({}));
    client.call("chatter", json!({}));
    assert_eq!(app.last("tools/call").meta("logLevel"), "debug");
    assert_eq!(logged_levels(&mut client), ["debug", "error"]);
    assert!(app.requests("logging/setLevel").is_empty());
}

#[test]
fn a_modern_client_gets_a_legacy_apps_logs_only_at_the_level_each_request_asks_for() {
    let (_home, app, mut client) = connected_as(MODERN, chatty(Era::Legacy));
    for (level, heard) in [(Some("warning"), &["error"][..]), (None, &[]), (Some("debug"), &["debug", "error"])] {
        let meta = level.map_or(json!({}), |level| json!({meta_key("logLevel"): level}));
        client.result("tools/call", json!({"name": "chatter", "_meta": meta}));
        assert_eq!(logged_levels(&mut client), heard, "{level:?}");
    }
    assert_eq!(app.last("logging/setLevel").params()["level"], "debug");
}
