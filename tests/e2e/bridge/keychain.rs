//! Saved tokens, in a real gnome-keyring.

use footbridge_tests::*;

use crate::support::*;

const TOKEN: &str = "kept-in-the-keychain";

fn with_demo() -> (Home, MockApp) {
    let (home, app) = (Home::new(), with_token(TOKEN));
    home.run(&["add", "demo", "--endpoint", &app.url()]);
    (home, app)
}

fn save(home: &Home, pasted: &str) -> Output {
    home.footbridge(&["token", "set", "demo"]).stdin(pasted).succeeds()
}

#[test]
fn a_pasted_token_is_saved_in_the_keychain_and_nowhere_else() {
    let (home, _app) = with_demo();
    let keyring = Keyring::start(&home);
    for pasted in [TOKEN.to_owned(), format!("  Bearer {TOKEN} \r\n"), format!("\u{feff}{TOKEN}\n\n")] {
        let shown = save(&home, &pasted).text() + &home.run(&["status", "--json"]).text();
        let mut client = home.serve(&["demo"]).legacy();
        client.assert_works();
        client.finish();
        assert!(!(shown + &client.stderr()).contains(TOKEN));
    }
    assert_eq!(keyring.count(), 1);
    assert!(home.files_containing(TOKEN).is_empty());
}

#[test]
fn clearing_the_token_or_removing_the_connection_empties_the_keychain() {
    let (home, _app) = with_demo();
    let keyring = Keyring::start(&home);
    save(&home, TOKEN);
    let mut client = home.serve(&["demo"]).legacy();
    client.assert_works();
    home.run(&["token", "clear", "demo"]);
    assert_eq!(keyring.count(), 0);
    assert_mentions(&refusal(&mut client, "echo"), &["needs an access token"]);
    save(&home, TOKEN);
    client.assert_works();
    home.run(&["remove", "demo"]);
    assert_eq!(keyring.count(), 0);
}

#[test]
fn after_a_401_the_keychain_is_read_again() {
    let (home, app) = with_demo();
    let _keyring = Keyring::start(&home);
    save(&home, TOKEN);
    let mut client = home.serve(&["demo"]).legacy();
    client.assert_works();
    // Saved through other settings, so that nothing but the 401 can tell the running bridge.
    let elsewhere = |args: &[&str]| home.footbridge(args).env("FOOTBRIDGE_HOME", home.join("elsewhere"));
    elsewhere(&["add", "demo", "--endpoint", &app.url()]).succeeds();
    elsewhere(&["token", "set", "demo"]).stdin("rotated").succeeds();
    app.change(|options| options.token = Some("rotated"));
    client.assert_works();
}

#[test]
fn a_variable_beats_the_keychain_which_beats_the_discovery_file() {
    let (home, app) = (Home::new(), MockApp::legacy());
    let _keyring = Keyring::start(&home);
    home.publish_at(home.eidograph_file(), &app, json!({"token": "published"}));
    home.footbridge(&["token", "set", "eidograph"]).stdin("saved").succeeds();
    for (variable, sent) in [("", "Bearer saved"), ("given", "Bearer given")] {
        home.footbridge(&["serve", "eidograph"]).env("FOOTBRIDGE_TOKEN", variable).client().legacy().assert_works();
        assert_eq!(app.last("tools/call").header("authorization"), Some(sent));
    }
}

#[test]
fn with_no_keychain_saving_says_so_and_falls_back_to_no_file() {
    let (home, _app) = with_demo();
    let refused = home.footbridge(&["token", "set", "demo"]).stdin(TOKEN).fails();
    assert_mentions(&refused.stderr, &["keychain", "FOOTBRIDGE_TOKEN"]);
    assert!(home.files_containing(TOKEN).is_empty());
    assert_mentions(&refusal(&mut home.serve(&["demo"]).legacy(), "echo"), &["needs an access token"]);
}

#[test]
fn a_keychain_that_is_locked_hanging_or_gone_spares_the_handshake_and_is_named_by_a_call() {
    let troubles: [fn(Keyring) -> Option<Keyring>; 3] =
        [|keyring| Some(keyring).inspect(Keyring::lock), |keyring| Some(keyring).inspect(Keyring::freeze), |_| None];
    for trouble in troubles {
        let (home, _app) = with_demo();
        let keyring = Keyring::start(&home);
        save(&home, TOKEN);
        let _keyring = trouble(keyring);
        let mut client = home.serve(&["demo"]).legacy();
        assert_mentions(&refusal(&mut client, "echo"), &["keychain", "FOOTBRIDGE_TOKEN"]);
        client.finish();
        home.footbridge(&["serve", "demo"]).env("FOOTBRIDGE_TOKEN", TOKEN).client().legacy().assert_works();
    }
}

#[test]
fn the_keychain_is_left_alone_when_no_token_was_saved() {
    let (home, app) = with_demo();
    let bus = std::os::unix::net::UnixListener::bind(home.bus_address().trim_start_matches("unix:path=")).unwrap();
    bus.set_nonblocking(true).unwrap();
    let mut client = home.serve(&["demo"]).legacy();
    assert_mentions(&refusal(&mut client, "echo"), &["needs an access token"]);
    app.change(|options| options.token = None);
    client.assert_works();
    for args in [&["status"][..], &["token", "clear", "demo"], &["remove", "demo"]] {
        home.run(args);
    }
    assert!(bus.accept().is_err(), "something connected to the session bus");
}

#[test]
fn what_cannot_be_a_token_is_refused_without_being_shown() {
    let (home, _app) = with_demo();
    let keyring = Keyring::start(&home);
    for pasted in ["", " \n", "Bearer ", "line-one\nline-two"] {
        let refused = home.footbridge(&["token", "set", "demo"]).stdin(pasted).fails().text();
        assert!(refused.contains("token") && !refused.contains("line-one"), "{refused}");
    }
    assert!(!home.footbridge(&["token", "set", "demo", TOKEN]).fails().text().contains(TOKEN));
    assert_eq!(keyring.count(), 0);
}
