//! What takes time, tried with a clock that can be moved on. The app is real, on a real socket.

use std::rc::Rc;
use std::time::Duration;

use footbridge_tests::{
    Gate, LEGACY, MODERN, MockApp, Options, TIMEOUT, Value, assert_mentions, failure_of, json, meta_key, text_of,
};
use tokio::io::{AsyncBufReadExt, BufReader, DuplexStream, Lines};
use tokio::task::spawn_local;
use tokio::time::{self, Instant, sleep, timeout};

use super::dispatch::Relay;
use crate::guard::questions::Desk;
use crate::manage::{self, Edit};
use crate::protocol::message;
use crate::settings::Overrides;
use crate::settings::config::Config;
use crate::system::environment::{Environment, Platform};
use crate::system::home::Home;
use crate::system::threads;

const MINUTE: Duration = Duration::from_secs(60);

struct Conversation {
    relay: Rc<Relay>,
    lines: Lines<BufReader<DuplexStream>>,
    environment: Environment,
    last_id: u64,
    _home: tempfile::TempDir,
}

impl Conversation {
    fn with(app: &MockApp, edits: &[Edit]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let environment = Environment::new(Platform::Linux, home.path(), &[]);
        manage::Transaction::add("studio", [edits, &[Edit::Address(app.url())]].concat()).commit(&environment).unwrap();
        let relay = Relay::start(Config::new(Some("studio".into()), Overrides::default(), environment.clone()));
        let ((ours, theirs), writing) = (tokio::io::duplex(1 << 16), relay.clone());
        spawn_local(async move { writing.output().write_to(theirs).await });
        Self { relay, lines: BufReader::new(ours).lines(), environment, last_id: 0, _home: home }
    }

    async fn initialized(mut self) -> Self {
        self.begin("initialize", json!({"protocolVersion": LEGACY, "capabilities": {}}));
        self.next_reply().await;
        self
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        message::parse(&message.to_string().into()).into_iter().for_each(|message| self.relay.receive(message));
    }

    fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    async fn reply_within(&mut self, time: Duration) -> Option<Value> {
        let reply = async {
            loop {
                let message: Value = serde_json::from_str(&self.lines.next_line().await.unwrap().unwrap()).unwrap();
                if message["method"].is_null() {
                    return message;
                }
            }
        };
        timeout(time, reply).await.ok()
    }

    async fn next_reply(&mut self) -> Value {
        self.reply_within(TIMEOUT).await.expect("a reply")
    }

    /// Moves the clock on until there is a reply, or by `time` at most. The app must have nothing to say meanwhile.
    async fn skip(&mut self, time: Duration) -> Option<Value> {
        time::pause();
        let reply = self.reply_within(time).await;
        time::resume();
        reply
    }
}

fn check(test: impl Future<Output = ()>) {
    threads::block_on(test).unwrap();
}

async fn until(mut holds: impl FnMut() -> bool) {
    let wait = async {
        while !holds() {
            sleep(Duration::from_millis(5)).await;
        }
    };
    timeout(TIMEOUT, wait).await.unwrap();
}

/// Adds a tool, `slow`, that answers "done" once the gate is opened.
fn slow_tool(app: &MockApp) -> Gate {
    let gate = Gate::default();
    let held = gate.clone();
    app.tool("slow", move |x| {
        held.wait();
        x.text("done");
    });
    gate
}

fn booting_indigo() -> (MockApp, Conversation) {
    let app = MockApp::closed(Options::default());
    let conversation = Conversation::with(&app, &[Edit::Preset("indigo".into())]);
    (app, conversation)
}

#[test]
fn an_hours_silence_ends_neither_a_call_nor_a_stream() {
    check(async {
        let app = MockApp::with(Options { push: true, ..Options::default() });
        let (gate, mut client) = (slow_tool(&app), Conversation::with(&app, &[]).initialized().await);
        client.begin_call("slow", json!({}));
        until(|| !app.calls("slow").is_empty() && !app.listeners().is_empty()).await;
        assert_eq!(client.skip(60 * MINUTE).await, None);
        gate.open();
        assert_eq!(text_of(&client.next_reply().await), "done");
        assert_eq!(app.seen().iter().filter(|seen| seen.verb == "GET").count(), 1);
    });
}

#[test]
fn a_call_made_while_indigo_boots_waits_for_it() {
    check(async {
        let (app, mut client) = booting_indigo();
        client.begin_call("echo", json!({"text": "booted"}));
        assert_eq!(client.skip(Duration::from_secs(15)).await, None);
        app.start();
        assert_eq!(text_of(&client.next_reply().await), "booted");
    });
}

#[test]
fn the_wait_for_a_boot_ends_for_a_list_before_claude_code_gives_up_and_later_for_a_call() {
    check(async {
        let ((_app, mut client), began) = (booting_indigo(), Instant::now());
        let (call, list) = (client.begin_call("echo", json!({})), client.begin("tools/list", json!({})));
        for (id, seconds) in [(list, 20), (call, 45)] {
            let reply = client.skip(MINUTE).await.unwrap();
            assert_eq!(reply["id"], id);
            assert!(began.elapsed().as_secs_f64().round() as u64 >= seconds);
            assert_mentions(failure_of(&reply), &["Indigo is not running", "Claude Bridge plugin"]);
            assert!(id == call || began.elapsed() < Duration::from_secs(30));
        }
    });
}

#[test]
fn a_client_that_has_not_seen_the_job_tool_gets_the_result_itself() {
    check(async {
        let app = MockApp::legacy();
        let (gate, mut client) = (slow_tool(&app), Conversation::with(&app, &[]).initialized().await);
        client.begin("tools/list", json!({}));
        client.next_reply().await;
        manage::Transaction::change("studio", vec![Edit::Set { setting: "job-after".into(), value: "1".into() }])
            .commit(&client.environment)
            .unwrap();
        client.relay.tick();
        client.begin_call("slow", json!({}));
        until(|| !app.calls("slow").is_empty()).await;
        assert_eq!(client.skip(MINUTE).await, None);
        gate.open();
        assert_eq!(text_of(&client.next_reply().await), "done");
    });
}

#[test]
fn a_jobs_result_is_kept_for_ten_minutes() {
    check(async {
        let app = MockApp::legacy();
        let gate = slow_tool(&app);
        let mut client = Conversation::with(&app, &[Edit::Set { setting: "job-after".into(), value: "600".into() }])
            .initialized()
            .await;
        client.begin_call("slow", json!({}));
        until(|| !app.calls("slow").is_empty()).await;
        let job: Value = serde_json::from_str(text_of(&client.skip(11 * MINUTE).await.unwrap())).unwrap();
        gate.open();
        for (minutes, expected) in [(0, "done"), (9, "done"), (2, "no job")] {
            client.skip(minutes * MINUTE).await;
            client.relay.tick();
            client.begin_call("footbridge_job", json!({"job_id": job["job_id"]}));
            assert_mentions(&client.next_reply().await.to_string(), &[expected]);
        }
    });
}

#[test]
fn a_parked_call_is_given_up_after_ten_minutes_and_its_ticket_runs_nothing() {
    check(async {
        let app = MockApp::legacy();
        app.tool("ask", |x| drop(x.ask("roots/list", json!({}))));
        let mut client = Conversation::with(&app, &[]);
        let meta = json!({meta_key("protocolVersion"): MODERN, meta_key("clientCapabilities"): {"roots": {}}});
        client.begin("tools/call", json!({"name": "ask", "_meta": meta}));
        let ticket = client.next_reply().await["result"]["requestState"].take();
        client.skip(11 * MINUTE).await;
        client.relay.tick();
        client.begin("tools/call", json!({"name": "ask", "_meta": meta, "requestState": ticket}));
        assert_mentions(failure_of(&client.next_reply().await), &["no longer open"]);
        until(|| !app.requests("notifications/cancelled").is_empty()).await;
        assert_eq!(app.calls("ask").len(), 1);
    });
}

#[test]
fn a_question_that_nobody_answers_is_withdrawn_after_45_seconds_and_a_late_yes_runs_nothing() {
    check(async {
        let app = MockApp::legacy();
        app.tool("delete_note", |x| x.text("deleted"));
        let asking = Edit::Set { setting: "access".into(), value: "ask".into() };
        let mut client = Conversation::with(&app, &[asking]).initialized().await;
        let mut desk = Desk::open(&Home::of(&client.environment)).unwrap();
        let began = Instant::now();
        client.begin_call("delete_note", json!({}));
        until(|| {
            desk.look();
            !desk.questions.is_empty()
        })
        .await;
        assert_mentions(failure_of(&client.skip(MINUTE).await.unwrap()), &["did not answer in time"]);
        assert!(began.elapsed() >= Duration::from_secs(45));
        assert_eq!(desk.answer(&desk.questions[0].id.clone(), true), None);
        assert!(app.calls("delete_note").is_empty());
    });
}

#[test]
fn ten_thousand_waiting_calls_can_be_cancelled_and_none_runs() {
    check(async {
        let (app, mut client) = booting_indigo();
        let ids: Vec<u64> = (0..10_000).map(|_| client.begin_call("unlock", json!({}))).collect();
        tokio::task::yield_now().await;
        ids.iter()
            .for_each(|id| client.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}})));
        app.start();
        client.begin_call("echo", json!({"text": "next"}));
        assert_eq!(text_of(&client.next_reply().await), "next");
        assert!(app.calls("unlock").is_empty());
    });
}
