//! Signing in once, and staying signed in. The official suite covers discovery, registration and `iss`.

use std::net::TcpStream;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use footbridge_tests::*;

use crate::support::*;

fn protected(home: &Home, options: Options) -> Protected {
    let studio = Protected::new(options);
    home.run(&["add", "studio", "--endpoint", &studio.app.url()]);
    studio
}

fn signed_in(home: &Home) -> (Protected, Client) {
    let studio = protected(home, Options::default());
    Protected::sign_in(home, "studio");
    let mut client = home.serve(&["studio"]).legacy();
    client.assert_works();
    (studio, client)
}

fn needs_sign_in(home: &Home) -> bool {
    home.run(&["status", "--json"]).json()["connections"][0]["needsSignIn"] == true
}

#[test]
fn a_bridge_only_asks_for_a_sign_in_and_then_picks_it_up_in_either_era() {
    for era in [Era::Legacy, Era::Modern] {
        let home = Home::new();
        let (_keyring, studio) = (Keyring::start(&home), protected(&home, Options { era, ..Options::default() }));
        let mut client = home.serve(&["studio"]).legacy();
        assert_mentions(
            &refusal(&mut client, "echo"),
            &["The user needs to sign in to studio", "footbridge login studio"],
        );
        assert!(studio.server.seen().is_empty() && needs_sign_in(&home));
        client.request("tools/list", json!({}));

        Protected::sign_in(&home, "studio");
        client.incoming(LIST_CHANGED);
        client.assert_works();
        let token = studio.grants().issued[0].clone();
        let asked = studio.grants().asked[0].clone();
        assert_eq!((&*asked["scope"], &asked["resource"]), ("read", &studio.app.url()));
        assert_eq!(home.run(&["headers", "studio"]).json(), json!({"Authorization": format!("Bearer {token}")}));
        assert_mentions(&home.run(&["doctor", "studio"]).stdout, &["your sign-in was accepted"]);
        client.call("echo", json!({ "text": token }));
        client.finish();
        assert!(home.files_containing("t0ken").is_empty() && !needs_sign_in(&home));
    }
}

#[test]
fn the_callback_ignores_a_wrong_state_and_listens_only_until_the_answer() {
    let home = Home::new();
    let (_keyring, _studio) = (Keyring::start(&home), protected(&home, Options::default()));
    let (mut login, page) = Protected::begin_login(&home, "studio");
    let asked = |name: &str| page.query_pairs().find(|(its, _)| its == name).unwrap().1.into_owned();
    let back = |query: &str| format!("{}?{query}", asked("redirect_uri")).parse::<url::Url>().unwrap();
    let _unused = TcpStream::connect(back("").authority()).unwrap();
    assert_mentions(&browse(&back("code=x&state=old")), &["400", "out of date"]);
    let shown = browse(&back(&format!("error=%3Cscript%3E&state={}", asked("state"))));
    assert!(shown.contains("declined (&lt;script&gt;)") && !shown.contains("<script>"), "{shown}");
    assert_eq!(login.wait().code(), Some(1));
    assert!(TcpStream::connect(back("").authority()).is_err());
}

#[test]
fn a_server_that_cannot_be_used_safely_is_named_before_any_browser_opens() {
    let home = Home::new();
    let studio = protected(&home, Options::default());
    assert_mentions(&home.footbridge(&["login", "studio", "--no-browser"]).fails().stderr, &["keychain"]);
    let _keyring = Keyring::start(&home);
    for (metadata, words) in [
        (json!({"authorization_endpoint": "file:///etc/passwd"}), "not safe"),
        (json!({"token_endpoint": "http://example.com/token"}), "not safe"),
        (json!({"code_challenge_methods_supported": ["plain"]}), "PKCE"),
        (json!({"registration_endpoint": null}), "--client-id"),
    ] {
        studio.grants().metadata = metadata;
        let refused = home.footbridge(&["login", "studio", "--no-browser"]).fails();
        assert!(refused.stdout.is_empty() && refused.stderr.contains(words), "{refused:?}");
    }
}

#[test]
fn a_refresh_is_unseen_and_keeps_the_session_and_its_stream() {
    let home = Home::new();
    let (_keyring, studio) = (Keyring::start(&home), protected(&home, Options { push: true, ..Options::default() }));
    Protected::sign_in(&home, "studio");
    let mut client = home.serve(&["studio"]).legacy();
    client.assert_works();
    let sessions = studio.app.requests("initialize").len();
    studio.grants().access = None;
    client.assert_works();
    assert_eq!(studio.grants().refreshes, 1);

    // From here on each token is short-lived, and is renewed before the app has to refuse it.
    let refreshed = {
        let mut grants = studio.grants();
        (grants.expires_in, grants.access) = (Some(1), None);
        grants.refreshes
    };
    client.assert_works();
    eventually("an idle bridge renews its token", || studio.grants().refreshes >= refreshed + 3);
    client.assert_works();
    assert_eq!(studio.app.requests("initialize").len(), sessions);
    assert!(!studio.app.listeners().is_empty());
}

#[test]
fn a_server_that_is_down_signs_nobody_out_and_a_withdrawn_sign_in_is_not_retried() {
    let home = Home::new();
    let (_keyring, (studio, mut client)) = (Keyring::start(&home), signed_in(&home));
    studio.grants().is_down = true;
    studio.grants().access = None;
    assert_mentions(&refusal(&mut client, "echo"), &["does not answer", "not lost"]);
    studio.grants().is_down = false;
    client.assert_works();

    let mut other = home.serve(&["studio"]).legacy();
    other.assert_works();
    *studio.grants() = Grants::default();
    for client in [&mut client, &mut other] {
        (0..3).for_each(|_| assert_mentions(&refusal(client, "echo"), &["sign in to studio again"]));
    }
    assert!(studio.grants().refreshes == 1 && needs_sign_in(&home));
    Protected::sign_in(&home, "studio");
    other.assert_works();
}

#[test]
fn an_app_that_takes_no_token_at_all_does_not_start_a_loop_of_refreshes() {
    let home = Home::new();
    let (_keyring, (studio, mut client)) = (Keyring::start(&home), signed_in(&home));
    studio.grants().is_deaf = true;
    (0..10).for_each(|_| assert_mentions(&refusal(&mut client, "echo"), &["sign in"]));
    assert_eq!(studio.grants().refreshes, 3);
    let sent = studio.app.seen().len();
    let idle = home.serve(&["studio"]).legacy();
    eventually("it knows of the refusal", || idle.stderr().contains("sign in"));
    home.footbridge(&["doctor", "studio", "--unasked"]).fails();
    assert_eq!((studio.grants().refreshes, studio.app.seen().len()), (3, sent), "it was offered again unasked");

    studio.grants().is_deaf = false;
    studio.grants().access = None;
    home.serve(&["studio"]).legacy().assert_works();
    client.assert_works();
    assert_eq!(studio.grants().refreshes, 4, "the resting bridge takes the other's token");
}

#[test]
fn a_tool_that_answers_401_to_a_working_token_asks_for_no_sign_in() {
    let home = Home::new();
    let (_keyring, (studio, mut client)) = (Keyring::start(&home), signed_in(&home));
    studio.app.tool("mail", |x| x.status(401));
    assert_mentions(&refusal(&mut client, "mail"), &["forbidden this request"]);
    assert_eq!((studio.app.calls("mail").len(), studio.grants().refreshes), (2, 1));
    client.assert_works();
}

#[test]
fn a_withdrawn_sign_in_is_not_retried_even_if_the_settings_do_not_say_so() {
    let home = Home::new();
    let (_keyring, (studio, mut client)) = (Keyring::start(&home), signed_in(&home));
    let settings = std::fs::read(home.settings_file()).unwrap();
    studio.grants().access = None;
    studio.grants().refresh = None;
    for _ in 0..3 {
        assert_mentions(&refusal(&mut client, "echo"), &["sign in"]);
        std::fs::write(home.settings_file(), &settings).unwrap();
    }
    assert_eq!(studio.grants().refreshes, 1);
}

#[test]
fn a_bridge_that_is_killed_while_it_refreshes_holds_up_nobody() {
    let home = Home::new();
    let (_keyring, (studio, mut victim)) = (Keyring::start(&home), signed_in(&home));
    let (mut other, before) = (home.serve(&["studio"]).legacy(), studio.server.seen().len());
    other.assert_works();
    studio.grants().hold = Some(Gate::default());
    studio.grants().access = None;
    victim.begin_call("echo", json!({}));
    eventually("it is refreshing", || studio.server.seen().len() > before);
    studio.grants().hold = None;
    victim.process.kill();
    other.assert_works();
}

#[test]
fn a_new_bridge_renews_a_token_that_only_another_has_seen_refused() {
    let home = Home::new();
    let (_keyring, studio) = (Keyring::start(&home), protected(&home, Options::default()));
    Protected::sign_in(&home, "studio");
    let before = studio.server.seen().len();
    studio.grants().hold = Some(Gate::default());
    studio.grants().access = None;
    let mut victim = home.serve(&["studio"]).legacy();
    eventually("it is refreshing", || studio.server.seen().len() > before);
    studio.grants().hold = None;
    victim.process.kill();
    let mut client = home.serve(&["studio"]).legacy();
    eventually("the tools are listed", || client.tool_names().contains(&"echo".to_owned()));
}

#[test]
fn a_first_call_outlasts_tokens_that_another_bridge_keeps_overtaking() {
    let home = Home::new();
    let (_keyring, (studio, peer)) = (Keyring::start(&home), signed_in(&home));
    let (studio, peer, handshakes) = (Arc::new(studio), Mutex::new(peer), AtomicUsize::new(0));
    let (shared, overtaken) = (Arc::downgrade(&studio), 8);
    studio.app.intercept(move |x| {
        if x.method() == "initialize" && handshakes.fetch_add(1, SeqCst) < overtaken {
            shared.upgrade().unwrap().grants().access = None;
            peer.lock().unwrap().assert_works();
        }
        false
    });
    home.serve(&["studio"]).modern().assert_works();
    assert_eq!(studio.grants().refreshes, overtaken);
}

#[test]
fn a_missing_scope_is_asked_for_once_and_other_tools_go_on_working() {
    let home = Home::new();
    let (_keyring, (studio, mut client)) = (Keyring::start(&home), signed_in(&home));
    studio.app.tool("write", |x| {
        x.respond(403, &[("WWW-Authenticate", r#"Bearer error="insufficient_scope", scope="write""#)], "")
    });
    assert_mentions(&refusal(&mut client, "write"), &["sign in", "allow more"]);
    client.assert_works();
    Protected::sign_in(&home, "studio");
    assert_eq!(studio.grants().asked[1]["scope"], "read write");
    assert!(!refusal(&mut client, "write").contains("sign in"));
}

#[test]
fn a_sign_in_stays_with_its_origin_and_signing_out_or_removing_revokes_it() {
    let home = Home::new();
    let (keyring, (studio, mut client), elsewhere) = (Keyring::start(&home), signed_in(&home), MockApp::legacy());
    assert_mentions(
        &home.run(&["set", "studio", "--endpoint", &elsewhere.url()]).stderr,
        &["belongs to the old address"],
    );
    client.assert_works();
    assert_eq!(authorizations(&elsewhere), [""; 0]);
    home.run(&["set", "studio", "--endpoint", &studio.app.url()]);
    client.assert_works();

    home.run(&["logout", "studio"]);
    assert_mentions(&refusal(&mut client, "echo"), &["sign in"]);
    Protected::sign_in(&home, "studio");
    client.finish();
    home.run(&["remove", "--all"]);
    assert_eq!((studio.grants().revoked.len(), keyring.count()), (4, 0));
    assert!(!home.data_folder().join("footbridge").exists());
}

#[test]
fn a_gateways_header_goes_with_the_sign_in_for_as_long_as_it_is_saved() {
    let home = Home::new();
    let (_keyring, (studio, mut client)) = (Keyring::start(&home), signed_in(&home));
    let mut gate = || {
        client.assert_works();
        studio.app.last("tools/call").header("x-gate").map(str::to_owned)
    };
    home.footbridge(&["token", "set", "studio"]).stdin("X-Gate: open").succeeds();
    assert_eq!(gate().as_deref(), Some("open"));
    home.run(&["token", "clear", "studio"]);
    assert_eq!((gate(), studio.grants().asked.len()), (None, 1));
}

#[test]
fn an_entry_that_signs_in_is_taken_over_only_if_footbridge_could_too() {
    let (home, studio) = (Home::new(), Protected::new(Options::default()));
    home.write(
        ".mcp.json",
        json!({"mcpServers": {"studio": {"command": "npx", "args": ["mcp-remote", studio.app.url()]}}}).to_string(),
    );
    studio.grants().metadata = json!({"registration_endpoint": null});
    assert_mentions(&home.footbridge(&["import", "studio"]).fails().stderr, &["client ID", "left as it is"]);
    studio.grants().metadata = Value::Null;
    assert_mentions(&home.run(&["import", "studio"]).text(), &["Took over", "footbridge login studio"]);
}

#[test]
fn eight_bridges_lose_no_sign_in_while_tokens_expire_and_rotate() {
    soak(800, 16);
}

#[test]
#[ignore = "the long form, which scripts/soak runs"]
fn soak_of_eight_bridges_through_hundreds_of_refreshes() {
    soak(40_000, 400);
}

/// Tokens last two seconds, and the app also drops `drops` of them early. Every call must run exactly once.
fn soak(calls: usize, drops: usize) {
    let home = Home::new();
    let (_keyring, studio) = (Keyring::start(&home), protected(&home, Options::default()));
    let (begun, runs) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let counted = runs.clone();
    studio.app.tool("count", move |x| x.text(&counted.fetch_add(1, SeqCst).to_string()));
    studio.grants().expires_in = Some(2);
    Protected::sign_in(&home, "studio");
    std::thread::scope(|scope| {
        for version in BOTH_ERAS.into_iter().cycle().take(8) {
            let (mut client, begun, studio) = (home.serve(&["studio"]).speaking(version), &begun, &studio);
            scope.spawn(move || {
                while let Some(number) = Some(begun.fetch_add(1, SeqCst)).filter(|number| *number < calls) {
                    studio.grants().access.take_if(|_| number % (calls / drops) == 0);
                    text_of(&client.call("count", json!({})));
                }
                client.finish();
            });
        }
    });
    home.serve(&["studio"]).legacy().assert_works();
    let grants = studio.grants();
    println!("{calls} calls over 8 bridges, {} refreshes, {} sign-in(s)", grants.refreshes, grants.asked.len());
    assert_eq!((runs.load(SeqCst), grants.issued.len()), (calls, 2 * (grants.refreshes + 1)), "no refresh was refused");
}
