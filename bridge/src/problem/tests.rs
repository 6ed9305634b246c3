use serde_json::json;

use super::*;

fn app() -> Box<AppFacts> {
    let (title, name) = ("Studio".into(), Some("studio".into()));
    Box::new(AppFacts {
        title,
        name,
        how_to_start: "Open it.".into(),
        token_word: "API key".into(),
        token_hint: "Look there.".into(),
        bans: false,
        signs_in: true,
        is_unknown: false,
        twin_advice: String::new(),
    })
}

#[test]
fn the_terminal_is_given_a_command_where_the_window_has_a_button() {
    let command = || "footbridge install studio".to_owned();
    for problem in [
        Problem::unknown_connection("studio"),
        InputProblem::ConnectionExists { name: "studio".into() }.into(),
        InputProblem::NoAddress { app: "Studio".into() }.into(),
        SystemProblem::KeychainUnavailable(KeychainError::Absent).into(),
        SystemProblem::TokenMissing { name: "studio".into() }.into(),
        AppProblem::TokenRejected { app: app(), was_sent: true, origin: TokenOrigin::Keychain }.into(),
        AppProblem::CertificateUntrusted { app: app(), fingerprint: "AA:BB".into() }.into(),
        ClientProblem::EntryTaken { name: "studio".into(), file: "/a".into(), variable: None }.into(),
        ClientProblem::NeedsRepair { client: "Codex".into(), cause: EntryError::SwitchedOff, command: command() }
            .into(),
        ClientProblem::GuardsBypassed { app: "Studio".into(), client: "Claude Code".into(), command: command() }.into(),
        ClientProblem::NotSetUp { app: "Studio".into(), name: "studio".into() }.into(),
    ] {
        let is_for_a_shell = |reader| {
            let words = problem.report(reader).to_string();
            ["`footbridge", " --", "(--", "FOOTBRIDGE_"].iter().any(|sign| words.contains(sign))
        };
        assert_eq!([Reader::Terminal, Reader::Window].map(is_for_a_shell), [true, false], "{problem:?}");
    }
}

#[test]
fn a_mac_user_is_told_to_allow_the_keychain_for_good() {
    let step = |is_macos| KeychainError::Locked.next_step(Reader::Claude, is_macos);
    assert!(step(true).contains("Always Allow") && !step(true).contains("FOOTBRIDGE_"));
    assert!(step(false).starts_with("Unlock the keychain"));
}

#[test]
fn the_record_gets_an_apps_status_but_not_its_words() {
    let cause =
        ReplyError::Http(HttpReply { status: 500, excerpt: "The code is 4711 (HTTP 200)".into(), sign_in: None });
    let unlisted = CallProblem::UnexpectedReply { app: app(), cause, may_have_run: false }.into();
    let problem = Problem::ToolsUnknown { app: app(), cause: Box::new(unlisted) };
    assert!(problem.report(Reader::Claude).sentence.ends_with("(HTTP 500: The code is 4711 (HTTP 200))."));
    assert!(problem.report(Reader::Record).sentence.ends_with("Studio did not give a proper answer (HTTP 500)."));
}

#[test]
fn a_report_has_the_released_json_form() {
    let report = Problem::App(AppProblem::NotRunning { app: app(), address: None }).report(Reader::Terminal);
    let sentence = "Studio is not running, or its server is turned off.";
    assert_eq!(json!(report), json!({"kind": "not-running", "sentence": sentence, "nextStep": "Open it."}));
}

#[test]
fn no_headline_is_a_path_an_address_a_code_a_variable_or_a_parsers_message() {
    let (file, why, address) = (|| "/ada/a.json".into(), || "expected `,`".to_owned(), || "http://nas/mcp".to_owned());
    let reply = || HttpReply { status: 404, excerpt: why(), sign_in: None };
    for problem in [
        SystemProblem::SettingsDamaged { file: file(), why: why(), is_json: false, way_out: WayOut::Restore }.into(),
        Problem::file_unwritable("/ada".as_ref(), std::io::Error::other(why())),
        ClientProblem::ClientFileBroken { client: "Codex".into(), file: file(), line: 2, why: why() }.into(),
        ClientProblem::EntryTaken { name: "studio".into(), file: file(), variable: Some("FOOTBRIDGE_HOME".into()) }
            .into(),
        AppProblem::DiscoveryFileUnreadable { app: "Studio".into(), file: file(), why: why() }.into(),
        AppProblem::DiscoveryFileMissing { app: app(), file: file() }.into(),
        AppProblem::NotRunning { app: app(), address: Some(address()) }.into(),
        AppProblem::NoEndpointThere { app: app(), address: address(), reply: reply() }.into(),
        AppProblem::HandshakeRefused { app: app(), reply: reply() }.into(),
        AppProblem::TokenRejected { app: app(), was_sent: true, origin: TokenOrigin::Keychain }.into(),
        AppProblem::SecureConnectionFailed { app: app(), address: address(), why: why() }.into(),
    ] {
        let is_technical = |text: &str| ["/", "HTTP", "`", "_"].iter().any(|sign| text.contains(sign));
        assert!(
            is_technical(&problem.report(Reader::Window).sentence)
                && !is_technical(&problem.explain(Reader::Window).headline.unwrap())
        );
    }
}
