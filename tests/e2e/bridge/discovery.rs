//! Apps that are found through a file they publish, as Eidograph is.

use footbridge_tests::*;

use crate::support::*;

const SETTING: &str = "MCP / REST server";

fn eidograph(token: Option<&'static str>) -> MockApp {
    MockApp::with(Options { sessions: false, token, ..Options::default() })
}

fn serve(home: &Home, variables: &[(&str, &str)]) -> Client {
    let run = home.footbridge(&["serve", "eidograph"]);
    variables.iter().fold(run, |run, (name, value)| run.env(name, value)).client().legacy()
}

#[test]
fn the_published_address_and_token_serve_clients_of_both_eras() {
    let (home, app) = (Home::new(), eidograph(Some("published-token")));
    let file = home.publish(&app);
    for version in BOTH_ERAS {
        let mut client = home.serve(&["eidograph"]).speaking(version);
        assert_eq!(client.tool_names(), ["echo"]);
        client.assert_works();
        client.finish();
    }
    assert_eq!(home.files_containing("published-token"), [file]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_file_is_looked_for_in_xdg_data_home() {
    let (home, app) = (Home::new(), eidograph(None));
    home.publish_at("elsewhere/eidograph.metaphor.projects/server.json", &app, json!({}));
    serve(&home, &[("XDG_DATA_HOME", home.join("elsewhere").to_str().unwrap())]).assert_works();
}

#[test]
fn a_new_token_or_port_applies_to_the_very_next_request() {
    let (home, first, second) = (Home::new(), eidograph(Some("one")), eidograph(Some("three")));
    home.publish(&first);
    let mut client = serve(&home, &[]);
    client.assert_works();
    first.change(|options| options.token = Some("two"));
    home.publish(&first);
    client.assert_works();
    home.publish(&second);
    client.assert_works();
    assert_eq!((first.calls("echo").len(), second.calls("echo").len()), (2, 1));
    assert!(!authorizations(&first).contains(&"Bearer three".to_owned()));
    assert!(authorizations(&second).iter().all(|sent| sent == "Bearer three"));
}

#[test]
fn eidograph_gets_no_version_header_probe_ping_or_lifecycle_notification() {
    let (home, app) = (Home::new(), eidograph(None));
    home.publish(&app);
    for version in BOTH_ERAS {
        let mut client = home.serve(&["eidograph"]).speaking(version);
        client.request("ping", json!({}));
        client.assert_works();
        client.finish();
    }
    for seen in app.seen() {
        assert_eq!(seen.header("mcp-protocol-version"), None, "{seen:?}");
        assert!(!["server/discover", "ping", "notifications/initialized"].contains(&seen.method()), "{seen:?}");
    }
}

#[test]
fn with_no_file_the_preset_introduces_the_app_and_the_setting_is_named() {
    let home = Home::new();
    let mut client = home.serve(&["eidograph"]);
    let hello = client.initialize("2025-03-26");
    assert_eq!(hello["protocolVersion"], "2025-03-26");
    assert_mentions(&hello["serverInfo"].to_string(), &["Eidograph"]);
    assert_eq!(client.result("ping", json!({})), json!({}));
    assert_mentions(client.request("tools/list", json!({}))["error"]["message"].as_str().unwrap(), &[SETTING]);
    assert_mentions(&refusal(&mut client, "echo"), &["Open Eidograph", SETTING]);
}

#[test]
fn the_file_appearing_is_announced_and_its_removal_means_closed() {
    let (home, app) = (Home::new(), eidograph(None));
    let mut client = serve(&home, &[]);
    client.request("tools/list", json!({}));
    let file = home.publish(&app);
    client.incoming(LIST_CHANGED);
    assert_eq!(client.tool_names(), ["echo"]);

    std::fs::remove_file(file).unwrap();
    assert_mentions(&refusal(&mut client, "echo"), &[SETTING]);
    client.finish();
    let mut later = home.serve(&["eidograph"]);
    assert_eq!(later.initialize(LEGACY)["instructions"], INSTRUCTIONS);
    assert_eq!(later.tool_names(), ["echo"]);
    assert!(app.calls("echo").is_empty());
}

#[test]
fn an_address_override_leaves_the_file_and_its_token_unread() {
    let (home, published, chosen) = (Home::new(), eidograph(Some("published-token")), eidograph(None));
    home.publish(&published);
    for variable in ["EIDOGRAPH_ENDPOINT", "FOOTBRIDGE_ENDPOINT"] {
        for address in [chosen.origin(), chosen.origin() + "/", chosen.url(), format!(" 127.0.0.1:{} ", chosen.port())]
        {
            serve(&home, &[(variable, &address)]).assert_works();
        }
    }
    assert!(published.seen().is_empty());
    assert!(authorizations(&chosen).is_empty());
}

#[test]
fn a_token_override_replaces_the_published_one() {
    let (home, app) = (Home::new(), eidograph(Some("chosen")));
    home.publish_at(home.eidograph_file(), &app, json!({"token": "published"}));
    serve(&home, &[("EIDOGRAPH_TOKEN", "chosen")]).assert_works();
    serve(&home, &[("FOOTBRIDGE_TOKEN", "chosen")]).assert_works();
}

#[test]
fn a_chosen_file_may_be_anywhere_and_name_a_process_of_another_system() {
    let (home, app) = (Home::new(), eidograph(Some("from-afar")));
    let file = home.publish_at("Other Computer/Übersicht/server.json", &app, json!({"pid": finished_pid()}));
    let file = file.to_str().unwrap();
    serve(&home, &[("EIDOGRAPH_DISCOVERY_FILE", file)]).assert_works();
    serve(&home, &[("FOOTBRIDGE_DISCOVERY_FILE", file)]).assert_works();
    home.serve(&["--discovery-file", file]).legacy().assert_works();
    home.run(&["add", "afar", "--discovery-file", "Other Computer/Übersicht/server.json"]);
    home.footbridge(&["serve", "afar"]).current_dir(home.join("Other Computer")).client().legacy().assert_works();
}

#[test]
fn blank_and_unfilled_overrides_count_as_unset() {
    let (home, app) = (Home::new(), eidograph(Some("published")));
    home.publish(&app);
    for nothing in ["", "  ", "${user_config.value}"] {
        for prefix in ["EIDOGRAPH", "FOOTBRIDGE"] {
            let names = ["ENDPOINT", "TOKEN", "DISCOVERY_FILE"].map(|name| format!("{prefix}_{name}"));
            serve(&home, &names.each_ref().map(|name| (name.as_str(), nothing))).assert_works();
        }
    }
}

#[test]
fn eidographs_variables_do_not_apply_to_other_apps() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let run = home.footbridge(&["serve", "--endpoint", &app.url()]);
    run.env("EIDOGRAPH_TOKEN", "for-eidograph-alone").client().legacy().assert_works();
    assert!(authorizations(&app).is_empty());
}

#[test]
fn a_file_that_cannot_be_used_is_named_without_its_token_until_it_can() {
    let (home, app) = (Home::new(), eidograph(Some("published-token")));
    let mut client = serve(&home, &[]);
    for broken in [r#"{"token": "published-token", "mc"#, r#"{"token": "published-token"}"#, r#""published-token""#] {
        home.write(home.eidograph_file(), broken);
        let words = refusal(&mut client, "echo");
        assert!(words.contains("server.json") && !words.contains("published-token"), "{words}");
        home.publish(&app);
        client.assert_works();
    }
}

#[test]
fn a_file_is_read_in_the_encodings_that_windows_tools_save() {
    let (home, app) = (Home::new(), eidograph(Some("published")));
    let text = format!("\u{feff}{}\r\n", home.read(home.publish(&app)).replace('\n', "\r\n"));
    let mut client = serve(&home, &[]);
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        home.write(home.eidograph_file(), bytes);
        client.assert_works();
    }
}

#[test]
fn a_file_left_by_a_crash_counts_as_absent_so_whoever_has_the_port_gets_nothing() {
    let (home, stranger) = (Home::new(), eidograph(None));
    home.publish_at(home.eidograph_file(), &stranger, json!({"pid": finished_pid(), "token": "published"}));
    assert_mentions(&refusal(&mut serve(&home, &[]), "echo"), &["not running", SETTING]);
    assert!(stranger.seen().is_empty());
}
