//! Plays Claude: spawns a bridge and speaks either era of the protocol to it.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::{LEGACY, MODERN, Process, TIMEOUT, meta_key, text_of};

/// Whatever else a test checks, it fails if the bridge prints anything but JSON-RPC or answers a request twice.
pub struct Client {
    pub process: Process,
    /// What the client declares. Change it before the handshake.
    pub capabilities: Value,
    /// How long it waits for a message.
    pub timeout: Duration,
    stdin: Option<ChildStdin>,
    stdout: Receiver<Vec<u8>>,
    stderr: NamedTempFile,
    lines: Vec<String>,
    unread: Vec<Value>,
    answered: HashSet<u64>,
    last_id: u64,
    modern: bool,
}

impl Client {
    pub fn spawn(mut command: Command) -> Self {
        let stderr = NamedTempFile::new().unwrap();
        let mut process =
            Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.reopen().unwrap()));
        let output = BufReader::new(process.0.stdout.take().unwrap());
        let (sender, stdout) = mpsc::channel();
        std::thread::spawn(move || output.split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self {
            stdin: process.0.stdin.take(),
            process,
            capabilities: json!({"elicitation": {}, "sampling": {}, "roots": {}}),
            timeout: TIMEOUT,
            stdout,
            stderr,
            lines: Vec::new(),
            unread: Vec::new(),
            answered: HashSet::new(),
            last_id: 0,
            modern: false,
        }
    }

    /// Opens as a 2025 client.
    #[track_caller]
    pub fn legacy(mut self) -> Self {
        self.initialize(LEGACY);
        self
    }

    /// Opens as a 2026 client.
    #[track_caller]
    pub fn modern(mut self) -> Self {
        self.discover();
        self
    }

    /// Opens in the era of `version`, for tests that loop over `[LEGACY, MODERN]`.
    #[track_caller]
    pub fn speaking(self, version: &str) -> Self {
        if version == MODERN { self.modern() } else { self.legacy() }
    }

    /// Makes the handshake and gives its result.
    #[track_caller]
    pub fn initialize(&mut self, version: &str) -> Value {
        let params = json!({"protocolVersion": version, "capabilities": self.capabilities, "clientInfo": identity()});
        let result = self.result("initialize", params);
        self.send(json!({"method": "notifications/initialized"}));
        result
    }

    /// Gives the result of `server/discover`. Requests carry the 2026 `_meta` from here on.
    #[track_caller]
    pub fn discover(&mut self) -> Value {
        self.modern = true;
        self.result("server/discover", json!({}))
    }

    /// Opens a 2026 subscription, waits for its acknowledgement and gives its id.
    #[track_caller]
    pub fn listen(&mut self, notifications: Value) -> u64 {
        let id = self.begin("subscriptions/listen", json!({"notifications": notifications}));
        self.incoming("notifications/subscriptions/acknowledged");
        id
    }

    #[track_caller]
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.stdin.as_mut().unwrap().write_all(bytes.as_ref()).expect("the bridge reads its input");
    }

    /// Sends one message, adding `jsonrpc`.
    #[track_caller]
    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.write(format!("{message}\n"));
    }

    /// Sends a request without waiting, and gives its id.
    #[track_caller]
    pub fn begin(&mut self, method: &str, mut params: Value) -> u64 {
        if self.modern {
            let capabilities = self.capabilities.clone();
            for (name, value) in
                [("protocolVersion", json!(MODERN)), ("clientInfo", identity()), ("clientCapabilities", capabilities)]
            {
                let slot = &mut params["_meta"][meta_key(name)];
                if slot.is_null() {
                    *slot = value;
                }
            }
        }
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    #[track_caller]
    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// Gives the whole reply, whether result or error.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.reply(id)
    }

    /// Gives the result of a request that must succeed.
    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.request(method, params);
        assert!(reply["result"].is_object(), "{method} failed: {reply}");
        reply["result"].take()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin_call(tool, arguments);
        self.reply(id)
    }

    #[track_caller]
    pub fn cancel(&mut self, id: u64) {
        self.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    }

    /// Answers a request that came from the bridge.
    #[track_caller]
    pub fn answer(&mut self, request: &Value, result: Value) {
        self.send(json!({"id": request["id"], "result": result}));
    }

    /// Checks that a call reaches the mock app's `echo` tool and comes back.
    #[track_caller]
    pub fn assert_works(&mut self) {
        assert_eq!(text_of(&self.call("echo", json!({"text": "there and back"}))), "there and back");
    }

    #[track_caller]
    pub fn tool_names(&mut self) -> Vec<String> {
        let listing = self.result("tools/list", json!({}));
        listing["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn reply(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        self.take(&format!("the reply to {id}"), |message| message["method"].is_null() && message["id"] == id)
    }

    /// The next notification or request of that name.
    #[track_caller]
    pub fn incoming(&mut self, method: &str) -> Value {
        self.take(method, |message| message["method"] == method)
    }

    /// Waits for the first unread message that matches.
    #[track_caller]
    pub fn take(&mut self, what: &str, matches: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + self.timeout;
        loop {
            if let Some(index) = self.unread.iter().position(&matches) {
                return self.unread.remove(index);
            }
            match self.stdout.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) => self.record(line),
                Err(why) => panic!("{what} never came ({why}). Unread: {:.1500}", json!(self.unread).to_string()),
            }
        }
    }

    /// Takes every message that has arrived and was not asked for.
    pub fn drain(&mut self) -> Vec<Value> {
        self.catch_up();
        std::mem::take(&mut self.unread)
    }

    /// All that the bridge has printed, exactly.
    pub fn stdout(&mut self) -> String {
        self.catch_up();
        self.lines.join("\n")
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.stderr.path()).unwrap()).into_owned()
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Closes the input, checks for a clean exit and gives the messages that were never asked for.
    #[track_caller]
    pub fn finish(&mut self) -> Vec<Value> {
        self.close_input();
        assert_eq!(self.process.wait().code(), Some(0));
        self.read_to_end()
    }

    /// Waits for the bridge to close its output, and gives the messages that were never asked for.
    #[track_caller]
    pub fn read_to_end(&mut self) -> Vec<Value> {
        loop {
            match self.stdout.recv_timeout(self.timeout) {
                Ok(line) => self.record(line),
                Err(RecvTimeoutError::Disconnected) => return self.drain(),
                Err(RecvTimeoutError::Timeout) => panic!("the bridge is still running"),
            }
        }
    }

    fn catch_up(&mut self) {
        while let Ok(line) = self.stdout.try_recv() {
            self.record(line);
        }
    }

    fn record(&mut self, line: Vec<u8>) {
        let line = String::from_utf8(line).expect("stdout is UTF-8");
        let message = parse(&line);
        assert!(message["jsonrpc"] == "2.0", "not JSON-RPC on stdout: {line:.300}");
        if let Some(id) = message["id"].as_u64().filter(|id| message["method"].is_null() && *id <= self.last_id) {
            assert!(self.answered.insert(id), "request {id} was answered twice: {line:.300}");
        }
        self.unread.push(message);
        self.lines.push(line);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the bridge's stderr ---\n{:.4000}", self.stderr());
        } else {
            self.catch_up();
        }
    }
}

fn identity() -> Value {
    json!({"name": "test-client", "version": "1.0.0"})
}

/// Valid JSON that a `Value` cannot hold, being too deep or having too large a number, is cut to its envelope.
pub(crate) fn parse(text: &str) -> Value {
    #[derive(Deserialize)]
    struct Envelope {
        jsonrpc: String,
        id: Option<Value>,
        method: Option<String>,
        params: Option<Named>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: Option<String>,
    }
    let envelope = |Envelope { jsonrpc, id, method, params }| json!({"jsonrpc": jsonrpc, "id": id, "method": method, "params": {"name": params.and_then(|named| named.name)}});
    serde_json::from_str(text).or_else(|_| serde_json::from_str(text).map(envelope)).unwrap_or_default()
}
