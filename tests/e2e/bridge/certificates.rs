//! A self-signed certificate is refused until the user pins it, for one connection.

use footbridge_tests::*;

use crate::support::*;

/// An app on HTTPS, saved as `demo`.
fn saved(certificate: &Certificate) -> (Home, MockApp) {
    let (home, app) = (Home::new(), MockApp::with(Options { tls: Some(certificate.clone()), ..Options::default() }));
    home.run(&["add", "demo", "--endpoint", &app.url()]);
    (home, app)
}

#[track_caller]
fn assert_shows(text: &str, certificate: &Certificate) {
    assert_mentions(&text.replace(':', ""), &[&certificate.fingerprint]);
}

#[test]
fn a_self_signed_certificate_is_refused_by_name_until_it_is_trusted() {
    let certificates = [
        Certificate::self_signed(),
        Certificate::self_signed_for(&["localhost", "127.0.0.1"], true),
        Certificate::self_signed_for(&["some-other-name"], false),
    ];
    for certificate in certificates {
        let (home, app) = saved(&certificate);
        let mut client = home.footbridge(&["serve", "demo"]).env("FOOTBRIDGE_TOKEN", "secret").client().legacy();
        let words = refusal(&mut client, "echo");
        assert_mentions(&words, &["self-signed", "footbridge trust demo"]);
        assert_shows(&words, &certificate);
        assert!(app.seen().is_empty());

        assert_shows(&home.run(&["trust", "demo", "--yes"]).text(), &certificate);
        recovers(&mut client);
    }
}

#[test]
fn a_changed_certificate_is_refused_until_it_is_trusted_in_turn() {
    let ((home, app), changed) = (saved(&Certificate::self_signed()), Certificate::self_signed());
    home.run(&["trust", "demo", "--yes"]);
    let mut client = home.serve(&["demo"]).legacy();
    client.assert_works();
    app.stop();
    app.change(|options| options.tls = Some(changed.clone()));
    app.start();
    client.result("ping", json!({}));
    let words = refusal(&mut client, "echo");
    assert_mentions(&words, &["changed"]);
    assert_shows(&words, &changed);
    assert_eq!(app.calls("echo").len(), 1);
    home.run(&["trust", "demo", "--yes"]);
    recovers(&mut client);
}

#[test]
fn trust_given_to_one_connection_is_given_to_no_other() {
    let (home, app) = saved(&Certificate::self_signed());
    home.run(&["trust", "demo", "--yes"]);
    home.run(&["add", "twin", "--endpoint", &app.url()]);
    assert_mentions(&refusal(&mut home.serve(&["twin"]).legacy(), "echo"), &["footbridge trust twin"]);
    assert_mentions(&refusal(&mut home.bridge(&app).legacy(), "echo"), &["self-signed"]);
}

#[test]
fn with_nobody_to_ask_trust_shows_the_fingerprint_and_pins_nothing() {
    let certificate = Certificate::self_signed();
    let (home, _app) = saved(&certificate);
    assert_shows(&home.footbridge(&["trust", "demo"]).output().text(), &certificate);
    assert_mentions(&refusal(&mut home.serve(&["demo"]).legacy(), "echo"), &["self-signed"]);
}

#[test]
fn trust_says_why_when_there_is_no_certificate_to_see() {
    let (home, app) = saved(&Certificate::self_signed());
    app.stop();
    assert_mentions(&home.footbridge(&["trust", "demo", "--yes"]).fails().stderr, &["not running"]);
}

#[test]
fn https_to_an_app_that_speaks_plain_http_says_to_change_the_address() {
    let (home, plain) = (Home::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let mut client = home.serve(&["--endpoint", &format!("https://{}", plain.local_addr().unwrap())]).legacy();
    std::thread::spawn(move || {
        for mut socket in plain.incoming().flatten() {
            let _ = std::io::Write::write_all(&mut socket, b"HTTP/1.1 400 Bad Request\r\n\r\n");
            let _ = std::io::copy(&mut socket, &mut std::io::sink());
        }
    });
    assert_mentions(&refusal(&mut client, "echo"), &["http://"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_certificate_from_a_known_authority_needs_no_pin_but_must_name_the_computer() {
    for (name, is_accepted) in [("127.0.0.1", true), ("some-other-name", false)] {
        let (certificate, authority) = Certificate::issued_for(name);
        let (home, app) = saved(&certificate);
        let run = home.footbridge(&["serve", "demo"]).env("SSL_CERT_FILE", home.write("authority.pem", authority));
        let reply = run.client().legacy().call("echo", json!({"text": "x"}));
        assert_eq!(
            (reply["result"] == text_result("x"), !app.seen().is_empty()),
            (is_accepted, is_accepted),
            "{reply}"
        );
    }
}
