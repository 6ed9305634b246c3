//! Over any sequence of faults, every request gets exactly one answer and no call runs twice.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use footbridge_tests::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::faults::{cut_in_mid_body, cut_in_mid_stream};
use super::sessions::WAYS_TO_SAY_IT;
use crate::support::*;

const OWN_ERROR: &str = "The printer's session has expired";

/// What a tool does once it has acted, or what a list meets.
type Reply = fn(&mut Exchange);

/// Two proper answers, then the faults.
const REPLIES: [(&str, Reply); 11] = [
    ("json", |x| x.text(&x.arguments()["serial"].to_string())),
    ("stream", |x| {
        x.open_stream();
        x.text(&x.arguments()["serial"].to_string());
    }),
    ("hang up", |x| x.hang_up()),
    ("cut in mid-body", cut_in_mid_body),
    ("cut in mid-stream", cut_in_mid_stream),
    ("stream that ends", |x| x.chunk(": working\n\n")),
    ("stream that cannot be resumed", |x| x.chunk("id: 1\nretry: 1\ndata:\n\n")),
    ("html", |x| x.html(500, "<h1>Error</h1>")),
    ("empty", |x| x.status(200)),
    ("other json", |x| x.json(200, "[]")),
    ("own error", |x| x.error(200, -32603, OWN_ERROR)),
];

/// What an app may say after it has run the tool. Much of it reads like a reason to send the call again.
const WORDINGS: [&str; 9] = [
    "",
    "Session closed",
    "Session not found",
    "No valid session ID provided",
    "Server not initialized",
    "Unsupported protocol version",
    "Request timed out; try again",
    "Token expired",
    "Too many requests",
];

#[derive(Clone, Debug)]
struct Refusal {
    status: u16,
    /// The JSON-RPC error's code, and whether it has the request's id.
    error: Option<(i64, bool)>,
    words: &'static str,
    /// The session goes with it, and is refused in the same words from then on.
    spoils_session: bool,
}

impl Refusal {
    /// Whether it is one of the proofs that docs/protocol.md lists.
    fn proves_nothing_ran(&self) -> bool {
        let (code, has_id) = self.error.map_or((0, false), |error| error);
        let words = self.words.to_lowercase();
        let is_about_setup = ["session", "not initialized"].iter().any(|it| words.contains(it));
        let is_believed = !has_id || self.spoils_session;
        matches!(self.status, 307 | 308 | 429)
            || (self.status == 404 && is_believed)
            || (matches!(self.status, 400 | 401 | 422) && !has_id && is_about_setup)
            || (self.status == 400 && !has_id && words.contains("protocol version"))
            || (self.status < 500
                && code == -32600
                && is_believed
                && (words.contains("session") || words.contains("version")))
    }

    fn send(&self, x: &mut Exchange) {
        let Some((code, has_id)) = self.error else { return x.html(self.status, self.words) };
        let id = if has_id { x.id() } else { &Value::Null };
        x.json(
            self.status,
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": self.words}}).to_string(),
        );
    }
}

fn refusals() -> impl Strategy<Value = Refusal> {
    let status = prop_oneof![select(vec![200, 302, 400, 401, 403, 404, 408, 409, 422, 500, 503]), 400..600_u16];
    let error = prop::option::weighted(0.7, (select(vec![-32000, -32001, -32020, -32600, -32603]), any::<bool>()));
    (status, error, select(WORDINGS.to_vec()), any::<bool>())
        .prop_map(|(status, error, words, spoils_session)| Refusal { status, error, words, spoils_session })
        .prop_filter("a proof that nothing ran would be a lie", |refusal| !refusal.proves_nothing_ran())
}

#[derive(Clone, Debug)]
enum Step {
    Call(&'static str),
    RunThenRefuse(Refusal),
    List(&'static str),
    HandshakeMeets(&'static str),
    AwaitAnswers,
    ForgetSessions,
    CloseConnections,
    Quit,
    Start,
    RestartAs(Era),
}

fn reply_named(name: &str) -> Reply {
    REPLIES.iter().find(|(known, _)| *known == name).unwrap().1
}

fn eras() -> impl Strategy<Value = Era> {
    select(vec![Era::Legacy, Era::Modern, Era::Dual])
}

fn steps() -> impl Strategy<Value = Step> {
    let names =
        |range: std::ops::Range<usize>| select(REPLIES[range].iter().map(|(name, _)| *name).collect::<Vec<_>>());
    prop_oneof![
        4 => names(0..2).prop_map(Step::Call),
        6 => names(2..11).prop_map(Step::Call),
        6 => refusals().prop_map(Step::RunThenRefuse),
        2 => names(2..11).prop_map(Step::List),
        1 => names(2..11).prop_map(Step::HandshakeMeets),
        5 => Just(Step::AwaitAnswers),
        3 => Just(Step::ForgetSessions),
        1 => Just(Step::CloseConnections),
        1 => Just(Step::Quit),
        2 => Just(Step::Start),
        2 => eras().prop_map(Step::RestartAs),
    ]
}

fn play(version: &str, options: Options, steps: Vec<Step>) {
    let (_home, app, mut client) = connected_as(version, MockApp::with(options));
    let runs = Arc::new(Mutex::new(BTreeMap::<u64, u32>::new()));
    let spoiled = Arc::new(Mutex::new(BTreeMap::<String, Refusal>::new()));
    let (counted, spoiling, script) = (runs.clone(), spoiled.clone(), steps.clone());
    app.tool("act", move |x| {
        let serial = x.arguments()["serial"].as_u64().unwrap();
        *counted.lock().unwrap().entry(serial).or_default() += 1;
        match &script[serial as usize] {
            Step::Call(reply) => reply_named(reply)(x),
            Step::RunThenRefuse(refusal) => {
                let session = x.header("mcp-session-id").filter(|_| refusal.spoils_session);
                spoiling.lock().unwrap().extend(session.map(|session| (session.to_owned(), refusal.clone())));
                refusal.send(x);
            }
            other => unreachable!("{other:?}"),
        }
    });
    app.intercept(move |x| {
        let refusal = x.header("mcp-session-id").and_then(|session| spoiled.lock().unwrap().get(session).cloned());
        refusal.map(|refusal| refusal.send(x)).is_some()
    });

    let (mut waiting, mut answers) = (Vec::new(), Vec::new());
    for (serial, step) in (0_u64..).zip(steps.iter().cloned().chain([Step::AwaitAnswers, Step::Start])) {
        match step {
            Step::Call(_) | Step::RunThenRefuse(_) => {
                waiting.push((Some(serial), client.begin_call("act", json!({"serial": serial}))));
            }
            Step::List(fault) => {
                app.once("prompts/list", reply_named(fault));
                waiting.push((None, client.begin("prompts/list", json!({}))));
            }
            Step::HandshakeMeets(fault) => {
                app.once("initialize", reply_named(fault));
                app.once("server/discover", reply_named(fault));
            }
            Step::AwaitAnswers => answers.extend(waiting.drain(..).map(|(serial, id)| (serial, client.reply(id)))),
            Step::ForgetSessions => app.forget_sessions(),
            Step::CloseConnections => app.close_connections(),
            Step::Quit => app.stop(),
            Step::Start => app.start(),
            Step::RestartAs(era) => {
                app.stop();
                app.change(|options| options.era = era);
                app.start();
            }
        }
    }
    recovers(&mut client);
    let stray: Vec<Value> = client.finish().into_iter().filter(|message| message["method"].is_null()).collect();
    assert!(stray.is_empty(), "answers that nobody asked for: {stray:?}");

    let runs = runs.lock().unwrap();
    for (serial, answer) in answers.iter().filter_map(|(serial, answer)| Some(((*serial)?, answer))) {
        let succeeded = answer["result"].is_object() && answer["result"]["isError"] != true;
        match runs.get(&serial) {
            None => assert!(!succeeded, "step {serial} succeeded without running: {answer}"),
            Some(1) if succeeded => assert_eq!(text_of(answer), serial.to_string()),
            Some(1) if failure_of(answer) == OWN_ERROR => {}
            // The app's own verdict on the call, or on the credential, is passed on as it is.
            Some(1)
                if matches!(
                    steps[serial as usize],
                    Step::RunThenRefuse(Refusal { error: Some((_, true)), .. } | Refusal { status: 401, .. })
                ) => {}
            Some(1) => assert_mentions(failure_of(answer), &["unknown"]),
            Some(times) => panic!("step {serial} ran {times} times"),
        }
    }
}

proptest! {
    // PROPTEST_CASES and PROPTEST_RNG_SEED ask for a longer or a different run.
    #![proptest_config({
        let asked = Config::default();
        Config {
            cases: if std::env::var_os("PROPTEST_CASES").is_some() { asked.cases } else { 96 },
            rng_seed: if asked.rng_seed == RngSeed::Random { RngSeed::Fixed(2026) } else { asked.rng_seed },
            failure_persistence: None,
            max_shrink_time: 60_000,
            ..asked
        }
    })]

    #[test]
    fn every_request_is_answered_once_and_no_call_runs_twice(
        version in select(BOTH_ERAS.to_vec()),
        era in eras(),
        push: bool,
        lost_session in select(WAYS_TO_SAY_IT.to_vec()),
        steps in prop::collection::vec(steps(), 1..30),
    ) {
        play(version, Options { era, push, lost_session, ..Options::default() }, steps);
    }
}
